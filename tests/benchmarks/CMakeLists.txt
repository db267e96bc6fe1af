find_package(embree 3 REQUIRED)

# The peer is built where it runs, for that processor alone.
file(READ /proc/cpuinfo processor)
set(target SSE4)
if(processor MATCHES avx512bw)
  set(target AVX3)
elseif(processor MATCHES avx2)
  set(target AVX2)
endif()

add_executable(embree_peer embree_peer.cpp)
target_compile_definitions(embree_peer
  PRIVATE HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=HWY_${target})
target_compile_options(embree_peer PRIVATE ${kernel_options})
target_link_libraries(embree_peer PRIVATE mpitrace_readers mpitrace_tracer mpitrace_mpi embree)
