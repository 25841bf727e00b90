// Where the planes of a model's fields lie at some moment. All of it is borrowed.
#pragma once

#include "kernels/common/kernels.hpp"
#include "sim/model/field.hpp"

namespace spillway {

// The items of a sparse field, from plane `origin` on.
struct SparseView {
  std::byte* data = nullptr;
  const Index* first_byte = nullptr;
  int origin = 0;

  [[nodiscard]] SparseItems items(PlaneRange planes) const {
    if (data == nullptr) return {};
    const Index first = first_byte[planes.begin - origin];
    return {data + (first - first_byte[0]), first_byte[planes.end - origin] - first};
  }
};

class FieldViews {
 public:
  // The view is empty for a field that is not here, and for a handle that names none.
  const RingView& operator[](FieldId id) const { return entry(id).ring; }
  [[nodiscard]] SparseItems raw_items(FieldId id, PlaneRange planes) const {
    return entry(id).sparse.items(planes);
  }
  template <class Item>
  [[nodiscard]] std::span<Item> items(SparseFieldId<Item> id, PlaneRange planes) const {
    return raw_items(id, planes).template as<Item>();
  }

  void set(FieldId id, const RingView& ring) { new_entry(id).ring = ring; }
  void set(FieldId id, const SparseView& sparse) { new_entry(id).sparse = sparse; }
  void swap(FieldId a, FieldId b) { std::swap(entries_.at(a.index()), entries_.at(b.index())); }

  // Gives each plane of a dense field a number that is higher by `shift`.
  void renumber(int shift) {
    for (Entry& entry : entries_) entry.ring.origin += shift;
  }

 private:
  struct Entry {
    RingView ring;
    SparseView sparse;
  };

  [[nodiscard]] const Entry& entry(FieldId id) const {
    static const Entry none;
    return id && id.index() < std::ssize(entries_) ? entries_[id.index()] : none;
  }
  Entry& new_entry(FieldId id) {
    if (id.index() >= std::ssize(entries_)) entries_.resize(id.index() + 1);
    return entries_[id.index()];
  }

  std::vector<Entry> entries_;
};

// Is shown some planes in host memory.
using PlaneVisitor = std::function<void(const FieldViews& on_host, PlaneRange planes)>;

// Cells [begin, end) of plane z of the persistent fields, in host memory.
struct CellRun {
  const FieldViews* views;
  int z;
  Index area, begin, end;
  std::span<const CellAddress> gathered;  // Where each cell is from, if not from that plane.

  [[nodiscard]] CellAddress address(Index cell) const {
    return gathered.empty() ? CellAddress{z, static_cast<int>(cell)} : gathered[cell];
  }

  template <class T>
  [[nodiscard]] T* plane(FieldId id) const {
    return (*views)[id].plane<T>(z);
  }
};

}  // namespace spillway
