// The arrays of a model, and the handles by which everything else names them.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/base/value_type.hpp"
#include "kernels/common/extent.hpp"
#include "sim/model/sparse_limit.hpp"

namespace spillway {

enum class FieldKind : std::uint8_t {
  state,     // Carries the solution from one step to the next.
  constant,  // Never written after set-up: a mask, a wave speed.
  scratch,   // Needed only within a pass.
  sparse,    // A list of items for each plane, such as the cells beside a body.
  ends,      // State in the first and last planes alone, which only its own cell reads.
};

// The items of a sparse field in consecutive planes.
struct SparseList {
  std::vector<Index> first_byte{0};  // Of each plane, and one past the last.
  std::vector<std::byte> bytes;
};

struct Field {
  std::string name;  // Checkpoints use it.
  FieldKind kind = FieldKind::state;
  int components = 1;
  ValueType type = ValueType::f32;
  bool optional = false;  // A checkpoint may lack it, and then it starts as zeros.
  // For each component, a byte that is repeated to make the state on which kernels are timed. It is
  // empty if zeros will do.
  std::vector<std::uint8_t> trial_bytes;
  // Of a plane that holds only some cells. Unless the problem has a `Packing`, the host and
  // checkpoints see it as it is.
  Index packed_bytes = 0;
  PlaneRange gap;  // The planes that lack an `ends` field.

  // Only a sparse field has these. The first lists its items once the geometry is prepared, and the
  // second is for the plan.
  std::function<SparseList(PlaneRange)> list;
  SparseLimit most_bytes;

  [[nodiscard]] Index cell_bytes() const { return Index{components} * size_of(type); }
  [[nodiscard]] Index plane_bytes(Index area) const {
    return packed_bytes > 0 ? packed_bytes : area * cell_bytes();
  }
  [[nodiscard]] bool is_persistent() const {
    return kind == FieldKind::state || kind == FieldKind::constant;
  }
};

// Only a `FieldSet` makes one that names a field. The default names none.
class FieldId {
 public:
  FieldId() = default;

  explicit operator bool() const { return index_ >= 0; }
  [[nodiscard]] int index() const { return index_; }
  bool operator==(const FieldId&) const = default;

 private:
  friend class FieldSet;
  explicit FieldId(int index) : index_(index) {}

  int index_ = -1;
};

using FieldIds = std::vector<FieldId>;

template <class Item>
struct SparseFieldId : FieldId {};

class FieldSet {
 public:
  FieldId add(Field field) {
    fields_.push_back(std::move(field));
    return FieldId(size() - 1);
  }

  // `list(planes)` gives the items of each of a range of planes, which may include ghosts. The
  // limit counts items.
  template <class Item>
  SparseFieldId<Item> add_sparse(
      const std::string& name, const SparseLimit& most,
      const std::function<std::vector<std::vector<Item>>(PlaneRange)>& list) {
    return {add({.name = name,
                 .kind = FieldKind::sparse,
                 .components = 0,
                 .list = [list](PlaneRange planes) { return flatten(list(planes)); },
                 .most_bytes = most.times(sizeof(Item))})};
  }

  [[nodiscard]] int size() const { return static_cast<int>(fields_.size()); }
  const Field& operator[](FieldId id) const { return fields_.at(id.index()); }
  Field& operator[](FieldId id) { return fields_.at(id.index()); }

  [[nodiscard]] FieldIds all() const {
    FieldIds ids(fields_.size());
    for (int i = 0; i < size(); ++i) ids[i] = FieldId(i);
    return ids;
  }

  [[nodiscard]] FieldIds of_kind(FieldKind kind) const {
    FieldIds found = all();
    std::erase_if(found, [&](FieldId id) { return (*this)[id].kind != kind; });
    return found;
  }

  // The state and then the constants, which outlive a pass.
  [[nodiscard]] FieldIds persistent() const {
    FieldIds found = of_kind(FieldKind::state);
    for (const FieldId id : of_kind(FieldKind::constant)) found.push_back(id);
    return found;
  }

  [[nodiscard]] Index cell_bytes(const FieldIds& ids) const {
    Index bytes = 0;
    for (const FieldId id : ids) bytes += (*this)[id].cell_bytes();
    return bytes;
  }

 private:
  template <class Item>
  static SparseList flatten(std::vector<std::vector<Item>> planes) {
    SparseList list;
    for (const auto& plane : planes)
      list.first_byte.push_back(list.first_byte.back() + std::ssize(plane) * Index{sizeof(Item)});
    list.bytes.reserve(list.first_byte.back());
    for (auto& plane : planes) {
      const auto bytes = std::as_bytes(std::span(plane));
      list.bytes.insert(list.bytes.end(), bytes.begin(), bytes.end());
      plane = std::vector<Item>();
    }
    return list;
  }

  std::vector<Field> fields_;
};

}  // namespace spillway
