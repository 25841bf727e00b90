// The CPU as a device. Every call does its work at once, so streams and events cost nothing.
#include <chrono>
#include <cstring>

#include "sim/device/device.hpp"
#include "sim/device/host_limits.hpp"
#include "sim/device/host_memory.hpp"
#include "sim/device/residency_model.hpp"

namespace spillway {
namespace {

class CpuEvent final : public Event {
 public:
  void record(Stream /*stream*/) override { time_ = std::chrono::steady_clock::now(); }
  void hold(Stream /*stream*/) const override {}
  void wait() const override {}
  [[nodiscard]] double seconds_since(const Event& earlier) const override {
    return std::chrono::duration<double>(time_ - dynamic_cast<const CpuEvent&>(earlier).time_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point time_;
};

class CpuDevice final : public Device {
 public:
  [[nodiscard]] std::string name() const override { return processor_name(); }
  [[nodiscard]] std::string identity() const override { return "cpu"; }
  [[nodiscard]] Index spare_bytes() const override { return available_host_bytes(); }

  Buffer allocate(Space /*space*/, Index bytes) override { return allocate_pages(bytes); }

  void copy(Stream /*stream*/, void* to, const void* from, Index bytes) override {
    copy_in_parallel(to, from, bytes);
  }
  void copy_by_kernel(void* to, const void* from, Index bytes) override {
    copy_in_parallel(to, from, bytes);
  }
  void fill(Stream /*stream*/, void* to, std::uint8_t value, Index bytes) override {
    std::memset(to, value, bytes);
  }
  void gather(const Gather& task) override {
#pragma omp parallel for if (task.values() > 16384)
    for (Index value = 0; value < task.values(); ++value) task.move(value);
  }

  std::unique_ptr<Event> event(bool /*timed*/) override { return std::make_unique<CpuEvent>(); }
  void synchronize() override {}

  [[nodiscard]] bool can_oversubscribe() const override { return true; }
  std::unique_ptr<ManagedMemory> managed_memory(Index capacity) override {
    return std::make_unique<ResidencyModel>(capacity);
  }
};

}  // namespace

std::unique_ptr<Device> open_cpu() { return std::make_unique<CpuDevice>(); }

}  // namespace spillway
