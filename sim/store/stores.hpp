// The kinds of store. No other file knows one memory mode from another.
#pragma once

#include "io/base/words.hpp"
#include "sim/store/plane_store.hpp"

namespace spillway {

// The values of `memory.mode`, without "auto".
WordList store_names();

// The store of that name. With none, those that "auto" tries, in order.
std::vector<StoreTraits> stores_to_try(const std::optional<std::string>& name, Prefetch prefetch);

// The one that the context's sweep names.
std::unique_ptr<PlaneStore> make_store(const StoreContext& context);

}  // namespace spillway
