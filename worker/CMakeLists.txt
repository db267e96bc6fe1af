# These use the shapes' headers, but no lanes, so they are compiled for the scalar target alone.
set(packing_sources kernel/build/pack_shapes.cpp kernel/build/unpack_shapes.cpp
    kernel/loose_shapes.cpp)

# The tracer layer.
add_library(mpitrace_tracer STATIC
  kernel/build/build_bricks.cpp
  kernel/build/build_bvh.cpp
  kernel/build/build_particles.cpp
  kernel/build/bvh_split.cpp
  kernel/build/choose_spaces.cpp
  kernel/build/choose_view_space.cpp
  kernel/build/origin_depth.cpp
  kernel/build/plan_bvh.cpp
  kernel/build/presplit.cpp
  kernel/build/split_blocks.cpp
  kernel/footprint.cpp
  kernel/hull.cpp
  kernel/item_buffer.cpp
  kernel/paging/brick_cache.cpp
  kernel/paging/brick_pins.cpp
  kernel/paging/brick_plan.cpp
  kernel/screen_extent.cpp
  render/build_buffers.cpp
  render/build_instances.cpp
  render/build_scene.cpp
  render/flatten.cpp
  render/kernels.cpp
  render/open_caches.cpp
  render/tracer.cpp
  shade/material_records.cpp
  shade/scene_in_view.cpp
  ${packing_sources})
set_source_files_properties(${packing_sources}
  PROPERTIES COMPILE_DEFINITIONS "HWY_COMPILE_ONLY_STATIC;HWY_BASELINE_TARGETS=HWY_SCALAR")
target_link_libraries(mpitrace_tracer PUBLIC mpitrace_scene hwy::hwy)

# The worker's role. The program that links it adds mpitrace_mpi or mpitrace_smpi.
add_library(mpitrace_worker STATIC
  block_relay.cpp
  set_up.cpp
  strip_assembler.cpp
  threaded_renderer.cpp
  worker.cpp)
target_link_libraries(mpitrace_worker PUBLIC mpitrace_protocol mpitrace_tracer)

# Left alone, GCC copies structs of vectors through memory in 16-byte pieces, and every wider load
# of the copy stalls. With these the kernel is an eighth faster. None enables an instruction set.
set(kernel_options "" CACHE INTERNAL "")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12
   AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(kernel_options -mmove-max=512 -mstore-max=512 --param=sra-max-scalarization-size-Ospeed=4096
      -fno-tree-vectorize -fschedule-insns -fsched-pressure CACHE INTERNAL "")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Highway marks NEON code so, and implicit constructors must match. No such instruction is used.
  set(kernel_options -march=armv8-a+crypto CACHE INTERNAL "")
endif()

# Compiles `source` for one of Highway's targets. Highway marks just the kernel's functions with
# the instruction set: a flag such as -mavx2 would leak into library code that all targets share.
function(mpitrace_add_kernel owner source target)
  add_library(${owner}_${target} OBJECT ${source})
  target_compile_definitions(${owner}_${target}
    PRIVATE HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=HWY_${target})
  target_compile_options(${owner}_${target} PRIVATE ${kernel_options})
  target_link_libraries(${owner}_${target} PRIVATE mpitrace_scene hwy::hwy ${ARGN})
  target_sources(${owner} PRIVATE $<TARGET_OBJECTS:${owner}_${target}>)
endfunction()

set(kernel_targets SCALAR)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND kernel_targets SSE4 AVX2 AVX3)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND kernel_targets NEON)
endif()
foreach(target IN LISTS kernel_targets)
  mpitrace_add_kernel(mpitrace_tracer render/lane_kernel.cpp ${target})
endforeach()
