// Keeps compiled kernels between runs, in spillway/kernels under the user's cache folder.
#pragma once

#include "kernels/common/kernel_compiler.hpp"

namespace spillway {

// As `compile_cuda`, for several sources on all threads. A cache that cannot be read or written
// only costs time, and any number of processes may share one.
std::vector<std::string> compile_or_recall(std::span<const KernelSource> sources,
                                           std::span<const SourceFile> headers, int architecture);

// The wall time that this process has spent on kernels which the next one will find in the cache.
double seconds_filling_kernel_cache();

}  // namespace spillway
