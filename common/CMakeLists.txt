add_library(mpitrace_common STATIC
  base/error.cpp
  base/hash.cpp
  base/process.cpp
  base/stop_signals.cpp
  image/encode.cpp
  image/encode_ap.cpp
  image/encode_exr.cpp
  image/encode_png.cpp
  image/quantizer.cpp
  math/affine.cpp
  math/elementary.cpp
  mpi/core_share.cpp
  mpi/failure_detector.cpp
  mpi/launcher.cpp
  protocol/wire.cpp)
mpitrace_compile_by_folder(mpitrace_common "^(.+)/")
target_link_libraries(mpitrace_common
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE Boost::serialization OpenEXR::OpenEXR PkgConfig::sleef PkgConfig::xxhash ZLIB::ZLIB)

# A program links one of these two. All else is the same on a real cluster and a simulated one.
set(mpi_sources mpi/broadcast.cpp mpi/calls.cpp mpi/heartbeat.cpp mpi/leave.cpp mpi/mailbox.cpp
    mpi/node_memory.cpp mpi/watchdog.cpp mpi/world.cpp)
add_library(mpitrace_mpi OBJECT ${mpi_sources} mpi/real_platform.cpp)
target_link_libraries(mpitrace_mpi PUBLIC mpitrace_common PRIVATE MPI::MPI_CXX)

if(MPITRACE_SIMULATOR)
  pkg_check_modules(simgrid REQUIRED IMPORTED_TARGET simgrid)
  find_path(SMPI_INCLUDE_DIR smpi.h PATH_SUFFIXES smpi HINTS ${simgrid_INCLUDEDIR} REQUIRED)
  add_library(mpitrace_smpi OBJECT ${mpi_sources} mpi/simulated_platform.cpp)
  target_include_directories(mpitrace_smpi SYSTEM PRIVATE ${SMPI_INCLUDE_DIR})
  target_link_libraries(mpitrace_smpi PUBLIC mpitrace_common PRIVATE PkgConfig::simgrid)
endif()
