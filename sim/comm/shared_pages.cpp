#include "sim/comm/shared_pages.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

namespace spillway {
namespace {

// Names a file in memory. It vanishes with its last user, and takes no room in /dev/shm.
struct Offer {
  Index process = 0, descriptor = -1, inode = 0, bytes = 0;
};

// Empty if the system refuses.
Buffer map_and_pin(int descriptor, Index bytes, Device& device) {
  void* data =
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, descriptor, 0);
  if (data == MAP_FAILED) return {};
  try {
    return device.pin({data, bytes, [bytes](std::byte* start) { ::munmap(start, bytes); }});
  } catch (const Error&) {
    return {};
  }
}

Index inode_of(int descriptor) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 ? static_cast<Index>(status.st_ino) : -1;
}

// In another container, the same process number may be another process.
Buffer open_offer(const Offer& offer, Device& device) {
  const std::string path = fmt::format("/proc/{}/fd/{}", offer.process, offer.descriptor);
  std::error_code ignored;
  if (!std::filesystem::read_symlink(path, ignored).string().starts_with("/memfd:spillway"))
    return {};
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return {};
  Buffer pages =
      inode_of(descriptor) == offer.inode ? map_and_pin(descriptor, offer.bytes, device) : Buffer{};
  ::close(descriptor);
  return pages;
}

// For tests, since all their ranks are on one node.
bool keeps_to_itself(int rank) {
  const char* apart = std::getenv("SPILLWAY_RANK_APART");
  return apart != nullptr && std::strtol(apart, nullptr, 10) == rank;
}

}  // namespace

SharedPages::SharedPages(const MpiCommunicator& comm, Device& device, Index bytes,
                         const std::set<int>& sources)
    : rank_(comm.rank()) {
  const std::vector<int> node = comm.node_ranks();
  const bool offers = bytes > 0 && node.size() > 1 && !keeps_to_itself(comm.rank());
  const int descriptor = offers ? ::memfd_create("spillway", MFD_CLOEXEC) : -1;
  if (descriptor >= 0 && ::posix_fallocate(descriptor, 0, bytes) == 0)
    own_ = map_and_pin(descriptor, bytes, device);
  const Offer mine{::getpid(), descriptor, inode_of(descriptor), own_.size()};
  const auto offered = comm.gather<Offer>({&mine, 1});

  std::vector<int> found;
  for (const int source : sources) {
    const Offer& offer = offered.at(source).front();
    if (source == comm.rank() || offer.bytes == 0 || std::ranges::count(node, source) == 0)
      continue;
    if (Buffer pages = open_offer(offer, device); pages.size() > 0)
      opened_.emplace(found.emplace_back(source), std::move(pages));
  }
  for (int reader = 0; const std::vector<int>& opened : comm.gather<int>(found)) {
    if (std::ranges::count(opened, comm.rank()) > 0) readers_.insert(reader);
    ++reader;
  }
  if (descriptor >= 0) ::close(descriptor);
  comm.agree([&] {
    if (own_.size() == 0) own_ = device.allocate(Space::host, bytes);
  });
}

void SharedPages::tell_readers(int tag) const {
  Messages messages;
  for (const int reader : readers_) messages.send(reader, tag, {});
  messages.wait();
}

void SharedPages::await_sources(int tag) const {
  Messages messages;
  for (const auto& [source, pages] : opened_) messages.receive(source, tag, {});
  messages.wait();
}

void SharedPages::release_sources(int tag) const {
  Messages messages;
  for (const auto& [source, pages] : opened_) messages.send(source, tag, {});
  for (const int reader : readers_) messages.receive(reader, tag, {});
  messages.wait();
}

}  // namespace spillway
