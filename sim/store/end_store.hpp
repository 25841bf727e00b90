// A field of the kind `ends`, such as the state of an absorbing layer across z. Its planes are too
// few to gain from a window, so they stay on the device whatever the store of the others.
#pragma once

#include "sim/store/plane_store.hpp"

namespace spillway {

// The field numbers its planes from 0, and counts on across its gap.
class EndStore {
 public:
  // It starts as zeros.
  EndStore(const StoreContext& context, FieldId id);

  [[nodiscard]] FieldId id() const { return id_; }
  [[nodiscard]] const RingView& view() const { return view_; }
  [[nodiscard]] Index device_bytes() const { return buffer_.size(); }

  // Those of the field's planes that lie among some of the grid's.
  [[nodiscard]] PlaneRange among(PlaneRange planes) const;

  void clear() const;

  // These wait for the device.
  [[nodiscard]] std::vector<std::byte> read(PlaneRange own_planes) const;
  void write(int first_own_plane, std::span<const std::byte> bytes) const;

  // Does nothing unless a rank's ghosts reach into the field. Collective.
  void fill_ghosts(int ghosts) const;

 private:
  const StoreContext* context_;
  FieldId id_;
  Buffer buffer_;
  RingView view_;
};

// Seams do not carry such fields, so they must lie in the gaps of all of them.
bool seams_miss_ends(const Problem& problem, const Sweep& sweep, int ranks);

}  // namespace spillway
