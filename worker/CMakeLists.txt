add_library(mpitrace_worker STATIC
  kernel/bvh.cpp
  kernel/bvh_split.cpp
  kernel/frame.cpp
  render/coarse_tracer.cpp
  render/screen_extent.cpp
  render/threaded_renderer.cpp
  render/tracer.cpp
  worker.cpp)
target_link_libraries(mpitrace_worker PUBLIC mpitrace_common hwy::hwy)

# Compiles `source` for one of Highway's targets. Highway marks just the kernel's functions with
# the instruction set: a flag such as -mavx2 would leak into library code that all targets share.
function(mpitrace_add_kernel owner source target)
  add_library(${owner}_${target} OBJECT ${source})
  target_compile_definitions(${owner}_${target}
    PRIVATE HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=HWY_${target})
  target_link_libraries(${owner}_${target} PRIVATE mpitrace_common hwy::hwy ${ARGN})
  target_sources(${owner} PRIVATE $<TARGET_OBJECTS:${owner}_${target}>)
endfunction()

set(kernel_targets SCALAR)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND kernel_targets SSE4 AVX2 AVX3)
endif()
foreach(target IN LISTS kernel_targets)
  mpitrace_add_kernel(mpitrace_worker render/lane_tracer.cpp ${target})
endforeach()
