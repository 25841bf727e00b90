#include "sim/comm/halo.hpp"
#include "sim/comm/shared_pages.hpp"
#include "sim/comm/tags.hpp"

namespace spillway {
namespace {

// The whole exchange happens in `start`, since the planes are sent from where they lie. The
// schedule starts the high side late, when the device has work queued to hide it behind.
class HostHalo final : public Halo {
 public:
  HostHalo(const Domain& domain, Device& device, std::array<HaloEnds, 2> by_side,
           const SharedPages* shared)
      : Halo(domain), device_(&device), by_side_(std::move(by_side)), shared_(shared) {}

  void start(Side side, int ghosts, Arrays /*state*/, Stream /*stream*/) override {
    const bool is_low = side == Side::low;
    if (shared_ != nullptr && is_low) {
      shared_->tell_readers(tags::pages_ready);
      shared_->await_sources(tags::pages_ready);
    } else if (shared_ != nullptr) {
      // The rank below overwrites the shared planes once it has this rank's seams or, in a pass too
      // short for those, these ghosts.
      device_->synchronize();
    }
    const auto& [from, to] = by_side_.at(is_low ? 0 : 1);
    domain_.fill_ghosts(from, to, side, ghosts, is_low ? shared_ : nullptr);
  }
  void finish(Side /*side*/, int /*ghosts*/, Arrays /*state*/, Stream /*stream*/) override {}

 private:
  Device* device_;
  std::array<HaloEnds, 2> by_side_;
  const SharedPages* shared_;
};

}  // namespace

std::unique_ptr<Halo> make_host_halo(const Domain& domain, Device& device,
                                     std::array<HaloEnds, 2> by_side, const SharedPages* shared) {
  return std::make_unique<HostHalo>(domain, device, std::move(by_side), shared);
}

}  // namespace spillway
