# What the kernels of users' equations need from the build.

# The headers that generated kernels include, as C++ literals.
set(headers common/hd.hpp common/ring.hpp common/elementary.hpp common/formula.hpp
            common/async_copy.cuh pde/elementary32.hpp pde/operations.hpp pde/mirror.hpp pde/launch.hpp
            pde/gpu_level.cuh pde/gpu_plain.cuh pde/gpu_feed.cuh pde/gpu_march.cuh pde/gpu_fused.cuh)
set(entries "")
foreach(header ${headers})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${header})
  file(READ kernels/${header} text)
  string(APPEND entries "{\"kernels/${header}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/kernel_headers.inc CONTENT "@entries@" @ONLY)
set_source_files_properties(kernels/pde/gpu_headers.cpp PROPERTIES
  COMPILE_OPTIONS "-isystem;${PROJECT_BINARY_DIR}/generated" SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(spillway_kernels PRIVATE fmt::fmt)

# With these, the compiler may make vectors of roots and of choices. No result changes.
set_source_files_properties(kernels/pde/cpu_rows.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-trapping-math;-fno-math-errno" SKIP_UNITY_BUILD_INCLUSION ON)

# NVRTC is looked for in the toolkit that built the program too.
set_source_files_properties(sim/device/nvrtc.cpp PROPERTIES
  COMPILE_DEFINITIONS "SPILLWAY_TOOLKIT_LIBRARIES=\"${CUDAToolkit_LIBRARY_DIR}\""
  SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(spillway_engine PUBLIC ${CMAKE_DL_LIBS})
