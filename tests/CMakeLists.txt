find_package(GTest REQUIRED)
find_package(Python3 3.9 REQUIRED)
include(GoogleTest)

file(GLOB support RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
mpitrace_compile_by_folder(test_support "^([^/]+)/")
target_compile_options(test_support PUBLIC -O1)
target_compile_definitions(test_support PUBLIC MPITRACE_SCENES="${PROJECT_SOURCE_DIR}/scenes")
target_link_libraries(test_support PUBLIC mpitrace_readers mpitrace_tracer GTest::gmock_main)

# Further arguments are the folders that hold the program's tests.
function(add_unit_tests name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources})
  mpitrace_compile_by_folder(${name} "^([^/]+)/")
  target_link_libraries(${name} PRIVATE test_support)
  gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)
endfunction()

# This program reads and renders files with the scene, readers and tracer layers alone.
add_unit_tests(render_tests scene formats tracer)
# This one links MPI, but needs no launcher and starts no rank.
add_unit_tests(rank_tests transport master worker)
target_link_libraries(rank_tests PRIVATE mpitrace_master mpitrace_worker mpitrace_mpi)
add_custom_target(unit_tests DEPENDS render_tests rank_tests)

# So that they keep compiling, and are linted, without libFuzzer.
add_library(fuzzers_unlinked OBJECT fuzz/checkpoint_fuzzer.cpp fuzz/particle_fuzzer.cpp
  fuzz/scene_fuzzer.cpp)
target_link_libraries(fuzzers_unlinked PRIVATE mpitrace_master mpitrace_worker)

add_library(faults MODULE faults/faults.cpp)
set_target_properties(faults PROPERTIES CXX_VISIBILITY_PRESET default)
target_link_libraries(faults PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})

# Further arguments are a command that pytest runs within.
function(add_end_to_end file)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME end_to_end.${name}
           COMMAND ${ARGN} ${Python3_EXECUTABLE} -B -m pytest -q -rfs -p no:cacheprovider ${file})
  set_tests_properties(end_to_end.${name} PROPERTIES
    ENVIRONMENT "MPITRACE_BUILD=${PROJECT_BINARY_DIR};MPITRACE_MPIRUN=${MPIEXEC_EXECUTABLE}"
    # pytest's last line names any failures first.
    SKIP_REGULAR_EXPRESSION "\n([0-9]+ passed, )?[0-9]+ skipped in"
    SKIP_RETURN_CODE 77
    # They start many ranks.
    RUN_SERIAL ON
    TIMEOUT 900)
endfunction()

file(GLOB end_to_end CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(file IN LISTS end_to_end)
  add_end_to_end(${file})
endforeach()
add_end_to_end(${CMAKE_CURRENT_SOURCE_DIR}/end_to_end/slurm_jobs.py
               ${CMAKE_CURRENT_SOURCE_DIR}/clusters/with_slurm.sh)
