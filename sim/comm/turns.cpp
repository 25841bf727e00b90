#include "sim/comm/turns.hpp"

#include <algorithm>

namespace spillway {
namespace {

constexpr int turn_tag = 6;  // The halos use those below.

}  // namespace

std::vector<int> ranks_sharing(const World& world, const Device& device) {
  const std::string identity = device.identity();
  const auto all = world.gather<char>(identity);
  std::vector<int> ranks = world.node_ranks();
  std::erase_if(ranks, [&](int rank) { return !std::ranges::equal(all[rank], identity); });
  return ranks;
}

Turns::Turns(const World& world, Device& device) : device_(&device) {
  const std::vector<int> ranks = ranks_sharing(world, device);
  const auto self = std::ranges::find(ranks, world.rank());
  if (self != ranks.begin()) previous_ = self[-1];
  if (self + 1 != ranks.end()) next_ = self[1];
}

void Turns::take() const {
  if (previous_ < 0) return;
  Messages messages;
  messages.receive(previous_, turn_tag, {});
  messages.wait();
}

void Turns::give() const {
  if (previous_ >= 0 || next_ >= 0) device_->synchronize();
  if (next_ < 0) return;
  Messages messages;
  messages.send(next_, turn_tag, {});
  messages.wait();
}

}  // namespace spillway
