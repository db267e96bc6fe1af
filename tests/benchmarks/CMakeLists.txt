# scripts/lib/setup.sh installs the peers here.
set(MPITRACE_PEERS ${PROJECT_BINARY_DIR}/peers CACHE PATH "Holds Embree 4 and OSPRay 3")
find_library(EMBREE4_LIBRARY embree4 HINTS ${MPITRACE_PEERS}/lib REQUIRED)
find_library(OSPRAY_LIBRARY ospray HINTS ${MPITRACE_PEERS}/lib REQUIRED)
include_directories(SYSTEM ${MPITRACE_PEERS}/include)
# Their libraries need a later libstdc++ than the linker's, and bring it along.
add_link_options(LINKER:--allow-shlib-undefined)

# The peers are built where they run, for that processor alone.
file(READ /proc/cpuinfo processor)
set(target SSE4)
if(processor MATCHES avx512bw)
  set(target AVX3)
elseif(processor MATCHES avx2)
  set(target AVX2)
endif()

add_executable(embree_peer embree_peer.cpp)
# The peers' folder has copies of our own libraries, which CMake would warn of in an RPATH.
set_target_properties(embree_peer PROPERTIES SKIP_BUILD_RPATH ON)
target_link_options(embree_peer PRIVATE LINKER:-rpath,${MPITRACE_PEERS}/lib)
target_compile_definitions(embree_peer
  PRIVATE HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=HWY_${target})
target_compile_options(embree_peer PRIVATE ${kernel_options})
target_link_libraries(embree_peer PRIVATE mpitrace_readers mpitrace_tracer
  mpitrace_mpi ${EMBREE4_LIBRARY})

add_executable(embree_renderer race/embree_renderer.cpp)
target_compile_options(embree_renderer PRIVATE -march=native -ffp-contract=fast)
target_link_libraries(embree_renderer PRIVATE ${EMBREE4_LIBRARY} Imath::Imath)

add_executable(ospray_renderer race/ospray_renderer.cpp)
target_link_libraries(ospray_renderer PRIVATE ${OSPRAY_LIBRARY} Imath::Imath)

add_custom_target(peers DEPENDS embree_peer embree_renderer ospray_renderer)
