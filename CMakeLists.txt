cmake_minimum_required(VERSION 3.20)
project(mpitrace VERSION 0.2.0 DESCRIPTION "A Whitted ray tracer for clusters" LANGUAGES C CXX)

option(MPITRACE_WERROR "Treat compiler warnings as errors" OFF)
option(MPITRACE_TESTS "Build the tests (needs GoogleTest)" OFF)
option(MPITRACE_BENCHMARKS "Build the benchmark's peers (needs Embree 4 and OSPRay 3)" OFF)
option(MPITRACE_FUZZERS "Build the fuzzers (needs clang)" OFF)
option(MPITRACE_SIMULATOR "Build the program for simulated clusters too (needs SimGrid)" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The simulator loads the program as a library.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# Libraries loaded as modules are then found without the modules.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A fused multiply-add rounds differently, so it would tie pixels to the instruction set.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow
                    $<$<BOOL:${MPITRACE_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR})

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS serialization)
find_package(OpenEXR 3.1 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF 4 REQUIRED)
find_package(draco 1.5 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
# Only its table of the elements is used, which needs no library.
find_path(GEMMI_INCLUDE_DIR gemmi/elem.hpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
pkg_check_modules(lcms2 REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef>=3.5)

# Compiles, and so lints, those of a target's files as one whose paths give `folder_pattern` the
# same first group. The libraries' headers cost more than the files themselves.
function(mpitrace_compile_by_folder target folder_pattern)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    if(source MATCHES "${folder_pattern}")
      string(MAKE_C_IDENTIFIER "in_${CMAKE_MATCH_1}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

add_subdirectory(common)
add_subdirectory(worker)
add_subdirectory(master)

# Every layer uses the scene layer, so every build runs this check first.
add_custom_target(check_layers VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
          -P ${PROJECT_SOURCE_DIR}/scripts/check_layers.cmake)
add_dependencies(mpitrace_scene check_layers)

add_executable(mpitrace master/main.cpp master/out_of_memory.cpp)
target_link_libraries(mpitrace PRIVATE mpitrace_master mpitrace_worker mpitrace_mpi)

if(MPITRACE_SIMULATOR)
  add_library(mpitrace_simulated MODULE master/main.cpp)
  set_target_properties(mpitrace_simulated PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET default)
  target_link_libraries(mpitrace_simulated PRIVATE mpitrace_master mpitrace_worker mpitrace_smpi)
  # Its own MPI functions must come before the simulator's.
  target_link_options(mpitrace_simulated PRIVATE LINKER:-Bsymbolic-functions)
endif()
add_subdirectory(scripts/packaging)

if(MPITRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(MPITRACE_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(MPITRACE_BENCHMARKS)
  add_subdirectory(tests/benchmarks)
endif()
