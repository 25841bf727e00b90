cmake_minimum_required(VERSION 3.22)

file(STRINGS io/base/version.hpp version_line REGEX "program_version")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
# FindHDF5 needs C.
project(spillway VERSION ${version} LANGUAGES C CXX)

option(SPILLWAY_TESTS "Build the tests, if Catch2 is installed" ON)
option(SPILLWAY_UNITY "Compile each folder as one unit" ON)
option(SPILLWAY_WERROR "Treat warnings as errors" OFF)
option(SPILLWAY_FUZZ "Build the fuzzer, under sanitizers; needs Clang" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Examples.cmake)

# Compiles the .cpp files of each folder as one unit, which halves the time of a build.
function(unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SPILLWAY_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# A library of every source file under the folders.
function(spillway_library name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE cpp_files)
  list(TRANSFORM ARGN APPEND /*.cu OUTPUT_VARIABLE cu_files)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${cpp_files} ${cu_files})
  list(FILTER sources EXCLUDE REGEX "/sim/app/main\\.cpp$")
  if(SPILLWAY_CUDA)
    list(FILTER sources EXCLUDE REGEX "/no_cuda\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "(/cuda_[a-z]+\\.cpp|\\.cu)$")
  endif()
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC spillway_options)
  unite_folders(${name})
endfunction()

spillway_library(spillway_kernels kernels)
target_compile_options(spillway_kernels PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${cpu_flags}>")
optimise(spillway_kernels 3)
# With this, the compiler may make vectors of loops that choose between values. No result changes.
set_source_files_properties(kernels/thermal/cpu.cpp PROPERTIES
  COMPILE_OPTIONS -fno-trapping-math SKIP_UNITY_BUILD_INCLUSION ON)
if(SPILLWAY_CPU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  # Flow, heat and waves have a second form, which a run takes if its processor has the instructions.
  target_compile_definitions(spillway_kernels PRIVATE SPILLWAY_AVX512)
  set_source_files_properties(kernels/lbm/cpu_avx512.cpp PROPERTIES
    COMPILE_OPTIONS -march=x86-64-v4 SKIP_UNITY_BUILD_INCLUSION ON)
endif()

spillway_library(spillway_io io)
target_link_libraries(spillway_io
  PUBLIC fmt::fmt PkgConfig::xxhash
  PRIVATE ${hdf5_target} ${mpi_target} TIFF::TIFF ZLIB::ZLIB PkgConfig::muparser tomlplusplus::tomlplusplus
          nlohmann_json::nlohmann_json PNG::PNG pugixml::pugixml
          ICU::uc ICU::data ${csv_library} ${teem_library})
target_include_directories(spillway_io SYSTEM PRIVATE ${csv_headers} ${stb_headers} ${teem_headers})

spillway_library(spillway_engine sim/device sim/comm sim/model sim/schedule sim/store sim/plan
                 sim/execute sim/output)
target_link_libraries(spillway_engine PUBLIC spillway_io nlohmann_json::nlohmann_json PRIVATE ${mpi_target})
file(GLOB mpi_sources CONFIGURE_DEPENDS sim/comm/mpi_*.cpp)
set_source_files_properties(${mpi_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(SPILLWAY_CUDA)
  # The static runtime lets the program start without a driver.
  target_link_libraries(spillway_engine PUBLIC CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()

include(cmake/Equations.cmake)

spillway_library(spillway_physics sim/geometry sim/physics)
target_link_libraries(spillway_physics PUBLIC spillway_engine spillway_kernels)
optimise(spillway_physics 2)

# All that runs a deck. It leaves the process to its caller.
spillway_library(spillway_run sim/setup sim/run)
target_link_libraries(spillway_run PUBLIC spillway_physics)

spillway_library(spillway_commands sim/app)
target_link_libraries(spillway_commands PUBLIC spillway_run)
embed_examples(spillway_commands)
include(cmake/Manual.cmake)

add_library(spillway_main OBJECT sim/app/main.cpp)
target_link_libraries(spillway_main PUBLIC spillway_commands PRIVATE CLI11::CLI11)
if(SPILLWAY_CPU STREQUAL "x86-64-v3")
  target_compile_definitions(spillway_main PRIVATE SPILLWAY_NEEDS_AVX2)
endif()

add_executable(spillway)
target_link_libraries(spillway PRIVATE spillway_main)
if(SKBUILD)
  include(cmake/Wheel.cmake)
else()
  include(cmake/Install.cmake)
endif()

if(SPILLWAY_TESTS AND EXISTS ${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt)
  enable_testing()
  add_subdirectory(tests)
endif()

if(TARGET tests)
  # The program as it is without MPI, for the price of a link: these objects displace the engine's.
  add_executable(spillway_without_mpi EXCLUDE_FROM_ALL ${mpi_sources})
  target_link_libraries(spillway_without_mpi PRIVATE no_mpi spillway_main)
  set_target_properties(spillway_without_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  add_dependencies(tests spillway_without_mpi)
endif()
