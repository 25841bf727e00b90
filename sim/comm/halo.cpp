#include "sim/comm/halo.hpp"

#include <set>

namespace spillway {

std::vector<int> Halo::host_sources() const {
  std::set<int> sources;
  for (const Side side : both_sides) {
    for (const Route& route : domain_.routes(side, domain_.ghosts())) sources.insert(route.from);
  }
  sources.erase(domain_.comm().rank());
  for (const int rank : ipc_sources()) sources.erase(rank);
  return {sources.begin(), sources.end()};
}

}  // namespace spillway
