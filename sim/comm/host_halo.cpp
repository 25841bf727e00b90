#include "sim/comm/halo.hpp"

namespace spillway {
namespace {

// The whole exchange happens in `start`, since the planes are sent from where they lie. The
// schedule starts the high side late, when the device has work queued to hide it behind.
class HostHalo final : public Halo {
 public:
  using Halo::Halo;

  void start(Side side, int ghosts, Arrays state, Stream /*stream*/) override {
    domain_.fill_ghosts(state, side, ghosts);
  }
  void finish(Side /*side*/, int /*ghosts*/, Arrays /*state*/, Stream /*stream*/) override {}
};

}  // namespace

std::unique_ptr<Halo> make_host_halo(const Domain& domain) {
  return std::make_unique<HostHalo>(domain);
}

}  // namespace spillway
