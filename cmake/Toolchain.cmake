# Compilers and their flags. Defines SPILLWAY_CUDA, cpu_flags and the target spillway_options.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Only code that loops over cells gains from more than -O1, and it asks for that itself.
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
function(optimise target level)
  target_compile_options(${target} PRIVATE
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O${level}>")
endfunction()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The default runs on any x86 server since about 2015, so a login node can build for its cluster.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(default_cpu x86-64-v3)
endif()
set(SPILLWAY_CPU "${default_cpu}" CACHE STRING "The -march of the CPU kernels, such as native")
if(SPILLWAY_CPU)
  set(cpu_flags -march=${SPILLWAY_CPU})
endif()

if(NOT DEFINED SPILLWAY_CUDA OR SPILLWAY_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin
               PATHS /usr/local/cuda)
endif()
set(has_cuda OFF)
if(CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_version)
  if(nvcc_version MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
    set(has_cuda ON)
  endif()
endif()
option(SPILLWAY_CUDA "Build the CUDA back end" ${has_cuda})

if(SPILLWAY_CUDA)
  if(NOT has_cuda)
    message(FATAL_ERROR "SPILLWAY_CUDA needs nvcc 12 or later; put it on PATH, or turn the option off")
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "GPU architectures")
  enable_language(CUDA)
  # CMake before 3.25.2 does not know this flag.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  find_package(CUDAToolkit REQUIRED)
else()
  message(STATUS "Building without CUDA: runs will use the CPU")
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(spillway_options INTERFACE)
target_include_directories(spillway_options INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(spillway_options INTERFACE OpenMP::OpenMP_CXX)
target_compile_definitions(spillway_options INTERFACE $<$<BOOL:${SPILLWAY_CUDA}>:SPILLWAY_CUDA>)

# Same bits in every mode need the same rounding in every loop, so nothing is fused implicitly.
set(cxx_flags -ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers)
set(cuda_flags -fmad=false --expt-relaxed-constexpr -Xcompiler=-ffp-contract=off,-Wall)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND cxx_flags -Wno-restrict)  # GCC 12 raises it falsely inside std::string.
endif()
if(SPILLWAY_WERROR)
  list(APPEND cxx_flags -Werror)
  list(APPEND cuda_flags -Werror=all-warnings)
endif()
target_compile_options(spillway_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

if(SPILLWAY_FUZZ)
  set(sanitizers address,undefined,float-cast-overflow)
  target_compile_options(spillway_options INTERFACE -fsanitize=fuzzer-no-link,${sanitizers}
    -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -gline-tables-only)
  target_link_options(spillway_options INTERFACE -fsanitize=fuzzer,${sanitizers})
endif()
