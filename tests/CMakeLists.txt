add_library(fuzzed_parsers OBJECT EXCLUDE_FROM_ALL fuzz/parsers.cpp)
target_link_libraries(fuzzed_parsers PUBLIC spillway_io)
optimise(fuzzed_parsers 0)
if(SPILLWAY_FUZZ)
  add_executable(fuzzer fuzz/main.cpp)
  target_link_libraries(fuzzer PRIVATE fuzzed_parsers)
endif()

find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  message(STATUS "Catch2 was not found, so the tests are not built")
  return()
endif()

# Not part of the default target, so that users wait only for the program.
add_custom_target(tests DEPENDS spillway)

add_library(catch_main OBJECT EXCLUDE_FROM_ALL catch_main.cpp)
target_link_libraries(catch_main PUBLIC Catch2::Catch2 spillway_options)
optimise(catch_main 0)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_sources})
target_link_libraries(unit_tests PRIVATE catch_main fuzzed_parsers spillway_run)
target_compile_definitions(unit_tests PRIVATE SPILLWAY_FUZZ_CASES="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/cases")
optimise(unit_tests 0)
unite_folders(unit_tests)
add_dependencies(tests unit_tests)
add_test(NAME unit COMMAND unit_tests)

# A library that the system tests preload, to make one file operation fail.
add_library(failing_files MODULE EXCLUDE_FROM_ALL faults/failing_files.cpp)
target_compile_features(failing_files PRIVATE cxx_std_20)
target_link_libraries(failing_files PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(tests failing_files)

if(SPILLWAY_CUDA)
  # The program with the managed-memory calls, and only those, replaced at link time.
  add_executable(spillway_managed_double EXCLUDE_FROM_ALL gpu/managed_double.cpp)
  target_link_libraries(spillway_managed_double PRIVATE spillway_main)
  target_link_options(spillway_managed_double PRIVATE
    LINKER:--wrap=cudaMallocManaged,--wrap=cudaMemAdvise,--wrap=cudaMemPrefetchAsync)
  add_dependencies(tests spillway_managed_double)
endif()
