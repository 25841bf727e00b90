#include "sim/device/kernel_cache.hpp"

#include <atomic>
#include <cstdlib>
#include <exception>
#include <random>

#include "io/base/checksum.hpp"
#include "io/base/error.hpp"
#include "io/base/file.hpp"
#include "io/base/stopwatch.hpp"
#include "io/base/version.hpp"
#include "sim/device/nvrtc.hpp"

namespace spillway {
namespace {

namespace fs = std::filesystem;

std::atomic<double> filling_seconds = 0;

// Empty if there is none.
fs::path cache_folder() {
  if (const char* named = std::getenv("SPILLWAY_KERNEL_CACHE")) return named;
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return fs::path(cache) / "spillway/kernels";
  return home != nullptr ? fs::path(home) / ".cache/spillway/kernels" : fs::path();
}

// A file starts with the checksum of its code, so a damaged one is compiled again.
constexpr std::size_t seal_length = 16;
std::string sealed(const std::string& code) {
  return fmt::format("{:016x}", checksum(code)) + code;
}

// Empty if it is not there.
std::string recall(const fs::path& file) {
  try {
    const std::string content = file_content(file);
    std::string code = content.substr(std::min(seal_length, content.size()));
    return sealed(code) == content ? code : "";
  } catch (const Error&) {
    return {};
  }
}

// Says whether it could.
bool keep(const fs::path& file, const std::string& code) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  const fs::path own = fmt::format("{}.{:x}", file.string(), std::random_device()());
  try {
    replace_file(own, sealed(code));
  } catch (const Error&) {
    return false;
  }
  fs::rename(own, file, error);
  return !error;
}

}  // namespace

std::vector<std::string> compile_or_recall(std::span<const KernelSource> sources,
                                           std::span<const SourceFile> headers, int architecture) {
  const fs::path folder = cache_folder();
  std::string common = fmt::format("{} {} {}", program_version, nvrtc_version(), architecture);
  for (const SourceFile& header : headers) common += header.name + header.text;

  std::vector<std::string> codes(sources.size());
  std::exception_ptr error;
  const Stopwatch watch;
  int compiled = 0, kept = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : compiled, kept)
  for (std::size_t i = 0; i < sources.size(); ++i) {
    try {
      const fs::path file =
          folder / fmt::format("{:016x}{:016x}", checksum(common), checksum(sources[i].text));
      if (!folder.empty()) codes[i] = recall(file);
      if (!codes[i].empty()) continue;
      codes[i] = compile_cuda(sources[i].text, headers, architecture);
      ++compiled;
      if (!folder.empty() && keep(file, codes[i])) ++kept;
    } catch (...) {
#pragma omp critical
      error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
  if (compiled > 0 && kept == compiled) filling_seconds += watch.seconds();
  return codes;
}

double seconds_filling_kernel_cache() { return filling_seconds; }

}  // namespace spillway
