# The scene layer, which every other layer uses.
add_library(mpitrace_scene STATIC
  base/available_memory.cpp
  base/error.cpp
  base/hash.cpp
  base/pages.cpp
  base/process.cpp
  base/stop_signals.cpp
  image/ap_chunks.cpp
  image/bgr_chunks.cpp
  image/deflate.cpp
  image/exr_chunks.cpp
  image/jpeg_chunks.cpp
  image/png_chunks.cpp
  image/prefix_code.cpp
  image/quantizer.cpp
  image/strip_codec.cpp
  image/tiff_chunks.cpp
  math/affine.cpp
  math/elementary.cpp
  scene/particles/packed_bricks.cpp
  scene/particles/selection.cpp
  scene/particles/style.cpp
  scene/serialization.cpp
  scene/shape_blocks.cpp)
mpitrace_compile_by_folder(mpitrace_scene "^(.+)/")
target_link_libraries(mpitrace_scene
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE Boost::serialization JPEG::JPEG OpenEXR::OpenEXR PkgConfig::sleef PkgConfig::xxhash
          ZLIB::ZLIB)
target_compile_definitions(mpitrace_scene PRIVATE ZLIB_CONST)

add_subdirectory(formats)

# The transport layer, as far as it makes no MPI call.
add_library(mpitrace_protocol STATIC
  mpi/core_share.cpp
  mpi/failure_detector.cpp
  mpi/launcher.cpp
  protocol/folder_probe.cpp
  protocol/wire.cpp)
mpitrace_compile_by_folder(mpitrace_protocol "^(.+)/")
target_link_libraries(mpitrace_protocol PUBLIC mpitrace_scene Boost::serialization)

# The rest of the transport layer. A program links mpitrace_mpi for a real cluster or mpitrace_smpi
# for a simulated one; all its other code is the same.
set(mpi_sources mpi/broadcast.cpp mpi/calls.cpp mpi/collectives.cpp mpi/heartbeat.cpp
    mpi/mailbox.cpp mpi/node_memory.cpp mpi/rank.cpp mpi/shared_file.cpp mpi/watchdog.cpp
  mpi/world.cpp)
add_library(mpitrace_mpi OBJECT ${mpi_sources} mpi/real_platform.cpp)
target_link_libraries(mpitrace_mpi PUBLIC mpitrace_protocol PRIVATE MPI::MPI_CXX)

if(MPITRACE_SIMULATOR)
  pkg_check_modules(simgrid REQUIRED IMPORTED_TARGET simgrid)
  find_path(SMPI_INCLUDE_DIR smpi.h PATH_SUFFIXES smpi HINTS ${simgrid_INCLUDEDIR} REQUIRED)
  add_library(mpitrace_smpi OBJECT ${mpi_sources} mpi/simulated_platform.cpp)
  target_include_directories(mpitrace_smpi SYSTEM PRIVATE ${SMPI_INCLUDE_DIR})
  target_link_libraries(mpitrace_smpi PUBLIC mpitrace_protocol PRIVATE PkgConfig::simgrid)
endif()
