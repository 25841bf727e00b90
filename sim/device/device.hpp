// What the engine needs of the processor that runs the kernels: a GPU, or the CPU standing in.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "kernels/common/gather.hpp"
#include "kernels/common/launcher.hpp"
#include "sim/device/buffer.hpp"
#include "sim/device/managed.hpp"

namespace spillway {

// Work on one stream runs in order. Streams overlap on a GPU.
enum class Stream : std::uint8_t { upload, compute, download };
constexpr std::array<Stream, 3> all_streams{Stream::upload, Stream::compute, Stream::download};

enum class Space : std::uint8_t {
  device,   // A plain allocation, which other processes may open.
  scratch,  // Device memory from a pool, ordered with the compute stream.
  host,     // Zeroed and pinned; kernels can reach it over the link.
};

// Names a buffer or an event to another process on the same node.
using IpcHandle = std::array<std::byte, 64>;

// A point in a stream's work.
class Event {
 public:
  virtual ~Event() = default;
  virtual void record(Stream stream) = 0;
  // Later work on `stream` waits for the latest record.
  virtual void hold(Stream stream) const = 0;
  virtual void wait() const = 0;
  // For timed events that have both completed.
  [[nodiscard]] virtual double seconds_since(const Event& earlier) const = 0;
};

// CUDA IPC. The optional results are empty where the platform refuses.
class Sharing {
 public:
  virtual ~Sharing() = default;
  virtual std::optional<IpcHandle> share(const Buffer& buffer) = 0;
  virtual std::unique_ptr<Event> shared_event(IpcHandle& handle) = 0;
  virtual std::optional<Buffer> open_buffer(const IpcHandle& handle) = 0;
  virtual std::unique_ptr<Event> open_event(const IpcHandle& handle) = 0;
};

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  // Equal on ranks that share the device.
  [[nodiscard]] virtual std::string identity() const = 0;
  // What a run may still allocate, after headroom. Load the run's kernels first.
  [[nodiscard]] virtual Index spare_bytes() const = 0;
  // FP64 instructions per second, on a device with so few FP64 units that they may bound a kernel.
  [[nodiscard]] virtual double fp64_rate() const { return INFINITY; }

  virtual Buffer allocate(Space space, Index bytes) = 0;
  // Makes pages of the host as good as those of `Space::host`.
  virtual Buffer pin(Buffer pages) { return pages; }

  // These queue their work and may return before it is done.
  virtual void copy(Stream stream, void* to, const void* from, Index bytes) = 0;
  virtual void fill(Stream stream, void* to, std::uint8_t value, Index bytes) = 0;
  virtual void gather(const Gather& task) = 0;
  // A copy made by a kernel on the compute stream, not by a copy engine.
  virtual void copy_by_kernel(void* to, const void* from, Index bytes) = 0;

  virtual std::unique_ptr<Event> event(bool timed = false) = 0;
  virtual void synchronize() = 0;

  // Named ranges for a profiler.
  virtual void push_range(const char* /*name*/) {}
  virtual void pop_range() {}

  // Null on the CPU.
  virtual Launcher* launcher() { return nullptr; }
  virtual Sharing* sharing() { return nullptr; }
  [[nodiscard]] bool is_gpu() { return launcher() != nullptr; }

  [[nodiscard]] virtual bool can_oversubscribe() const = 0;
  // `capacity` is the part of the device that managed pages may fill.
  virtual std::unique_ptr<ManagedMemory> managed_memory(Index capacity) = 0;

  // For measuring how kernels are best launched. `record` turns the compute stream's work into a
  // graph and returns a function that queues it again.
  virtual void use_dependent_launch(bool /*enabled*/) {}
  virtual std::function<void()> record(const std::function<void()>& work) { return work; }
};

std::unique_ptr<Device> open_cpu();

// A copy of `items` on the device, complete on return.
template <class Item>
Buffer upload(Device& device, std::span<const Item> items) {
  Buffer buffer = device.allocate(Space::device, static_cast<Index>(items.size_bytes()));
  if (!items.empty()) device.copy(Stream::compute, buffer.data(), items.data(), buffer.size());
  device.synchronize();
  return buffer;
}

}  // namespace spillway
