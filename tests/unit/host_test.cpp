#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "io/base/quantities.hpp"
#include "sim/device/host_limits.hpp"
#include "sim/device/pinned_pieces.hpp"
#include "sim/device/residency_model.hpp"
#include "tests/catch.hpp"
#include "tests/unit/errors.hpp"

namespace spillway::test {
namespace {

TEST_CASE("A job's memory and cores are its control group's") {
  const auto root =
      std::filesystem::temp_directory_path() / fmt::format("spillway-root-{}", ::getpid());
  const auto put = [&](const std::string& file, const std::string& text) {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  };
  ::unsetenv("SLURM_MEM_PER_NODE");
  put("proc/meminfo", "MemTotal:  99999999 kB\nMemAvailable:   67108864 kB\n");
  CHECK(available_host_bytes(root) == 64 * GiB);
  put("proc/self/cgroup", "4:memory:/slurm/job\n0::/job/step\n");
  put("sys/fs/cgroup/job/step/memory.max", "max\n");
  put("sys/fs/cgroup/job/memory.max", "8589934592\n");
  put("sys/fs/cgroup/job/cpu.max", "50000 100000\n");
  CHECK(available_host_bytes(root) == 8 * GiB);
  CHECK(core_quota(root) == 1);
  put("sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "4294967296\n");
  CHECK(available_host_bytes(root) == 4 * GiB);
  std::filesystem::remove_all(root);
}

TEST_CASE("A device without concurrent managed access is pointed to streamed") {
  const std::string message = refusal([] { require_managed("an old card", false, 1); });
  CHECK(says(message, "an old card"));
  CHECK(says(message, "streamed"));
}

TEST_CASE("The residency model counts moves and faults") {
  constexpr Index block = managed_block_bytes;
  ResidencyModel model(2 * block);
  const Buffer state = model.allocate(3 * block), mask = model.allocate(block);
  const auto totals = [&] { return model.residency().value_or(Residency{}); };
  model.prefetch(state.bytes());  // The third block pushes the first out.
  CHECK(totals().bytes_to_device == 3 * block);
  CHECK(totals().bytes_to_host == block);
  model.touch(state.bytes(), false);
  CHECK(totals().faults == 1);

  model.mark_read_only(mask.bytes());
  model.prefetch(mask.bytes());
  model.evict(mask.bytes());  // The duplicate stays.
  model.touch(mask.bytes(), false);
  CHECK(totals().faults == 1);
  model.drop_duplicates(mask.bytes());
  model.touch(mask.bytes(), false);
  CHECK(totals().faults == 2);
  CHECK(totals().peak_bytes == 2 * block);
  model.touch(mask.bytes(), false);  // The last read made a duplicate.
  CHECK(totals().faults == 2);
}

TEST_CASE("A large block is pinned in pieces, and no copy spans two") {
  std::array<std::byte, 25> block{};
  PinnedPieces pinned(10);
  const auto pieces = pinned.add(block);
  REQUIRE(pieces.size() == 3);
  CHECK((pieces[2].data() == &block[20] && pieces[2].size() == 5));
  CHECK(pinned.before_cut(&block[3], 20) == 7);
  CHECK(pinned.before_cut(&block[10], 10) == 10);
  CHECK(pinned.before_cut(&block[20], 5) == 5);
  pinned.remove(block);
  CHECK(pinned.before_cut(&block[3], 20) == 20);
}

}  // namespace
}  // namespace spillway::test
