#include "sim/device/nvrtc.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "io/base/error.hpp"

namespace spillway {
namespace {

// NVRTC has no standard library. These hold the little that kernels take from it.
const std::vector<SourceFile>& standard_headers() {
  constexpr const char* all = R"(#pragma once
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FFFFFFF)
namespace std {
enum class byte : unsigned char {};
using uint8_t = unsigned char;
using int64_t = long;
using uint64_t = unsigned long;
template <class T> constexpr bool is_trivially_copyable_v = __is_trivially_copyable(T);
})";
  constexpr const char* same = "#include <cmath>";
  static const std::vector<SourceFile> headers{{"cmath", all},
                                               {"cstddef", same},
                                               {"cstdint", same},
                                               {"cstring", same},
                                               {"type_traits", same}};
  return headers;
}

void* open_library() {
  if (const char* named = std::getenv("SPILLWAY_NVRTC")) return dlopen(named, RTLD_NOW);
  // A driver loads code from a toolkit as old as its own, or older. The one that built the program
  // is known to suit it.
  const char* own = SPILLWAY_TOOLKIT_LIBRARIES "/libnvrtc.so";
  for (const char* name : {own, "libnvrtc.so.12", "libnvrtc.so.13", "libnvrtc.so",
                           "/usr/local/cuda/lib64/libnvrtc.so"}) {
    if (void* library = dlopen(name, RTLD_NOW)) return library;
  }
  return nullptr;
}

void* library() {
  static void* const loaded = open_library();
  return loaded;
}

// Its functions take pointers and ints, and return 0 on success.
template <class... Arguments>
bool succeeds(const char* name, Arguments... arguments) {
  void* function = library() != nullptr ? dlsym(library(), name) : nullptr;
  if (function == nullptr) {
    throw failure(
        "equations on a GPU need NVRTC, from CUDA 12 or later, and libnvrtc.so could not be "
        "loaded. Load your cluster's CUDA module, install the package cuda-nvrtc or the Python "
        "package's extra nvrtc, or set "
        "SPILLWAY_NVRTC to the library's path; or set run.backend to \"cpu\"");
  }
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  if (!succeeds(name, arguments...)) throw failure("NVRTC failed in {}", name);
}

// `getter` has a twin that gives the size.
std::string text_from(const std::string& getter, void* program) {
  std::size_t size = 0;
  call((getter + "Size").c_str(), program, &size);
  std::string text(size, '\0');
  call(getter.c_str(), program, text.data());
  return text;
}

// The newest that NVRTC knows, up to the one that is asked for.
int nearest_architecture(int architecture) {
  int count = 0;
  call("nvrtcGetNumSupportedArchs", &count);
  std::vector<int> known(count);
  call("nvrtcGetSupportedArchs", known.data());
  std::erase_if(known, [&](int other) { return other > architecture; });
  if (known.empty()) {
    throw failure("NVRTC {} no longer compiles for sm_{}; set SPILLWAY_NVRTC to an older one",
                  nvrtc_version(), architecture);
  }
  return std::ranges::max(known);
}

}  // namespace

bool has_nvrtc() { return library() != nullptr; }

std::string nvrtc_version() {
  int major = 0, minor = 0;
  call("nvrtcVersion", &major, &minor);
  return fmt::format("{}.{}", major, minor);
}

std::string compile_cuda(const std::string& source, std::span<const SourceFile> headers,
                         int architecture) {
  std::vector<const char*> names, texts;
  for (const auto& files : {headers, std::span(standard_headers())}) {
    for (const SourceFile& file : files)
      names.push_back(file.name.c_str()), texts.push_back(file.text.c_str());
  }
  void* program = nullptr;
  call("nvrtcCreateProgram", &program, source.c_str(), "generated.cu",
       static_cast<int>(names.size()), texts.data(), names.data());
  const std::unique_ptr<void*, void (*)(void**)> owner(
      &program, [](void** made) { succeeds("nvrtcDestroyProgram", made); });

  const int nearest = nearest_architecture(architecture);
  const bool is_known = nearest == architecture;
  const std::string target = fmt::format("-arch={}_{}", is_known ? "sm" : "compute", nearest);
  const std::array options{target.c_str(), "-std=c++20", "-default-device", "-fmad=false"};
  if (!succeeds("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data())) {
    throw failure("NVRTC {} could not compile a generated kernel; please report this:\n{:.3000}",
                  nvrtc_version(), text_from("nvrtcGetProgramLog", program).c_str());
  }
  return text_from(is_known ? "nvrtcGetCUBIN" : "nvrtcGetPTX", program);
}

}  // namespace spillway
