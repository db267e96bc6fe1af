add_library(mpitrace_common STATIC
  base/error.cpp
  base/process.cpp
  image/encode.cpp
  image/encode_ap.cpp
  image/encode_exr.cpp
  image/encode_png.cpp
  image/quantizer.cpp
  math/affine.cpp
  mpi/broadcast.cpp
  mpi/core_share.cpp
  mpi/mailbox.cpp
  mpi/world.cpp
  protocol/wire.cpp)
target_link_libraries(mpitrace_common
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE MPI::MPI_CXX Boost::serialization OpenEXR::OpenEXR ZLIB::ZLIB)
