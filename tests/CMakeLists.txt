find_package(GTest REQUIRED)
find_package(Python3 3.9 REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
     support/*.cpp common/*.cpp master/*.cpp worker/*.cpp)
add_executable(unit_tests ${sources})
mpitrace_compile_by_folder(unit_tests "^([^/]+)/")
target_compile_options(unit_tests PRIVATE -O1)
target_compile_definitions(unit_tests PRIVATE MPITRACE_SCENES="${PROJECT_SOURCE_DIR}/scenes")
target_link_libraries(unit_tests PRIVATE mpitrace_master mpitrace_worker mpitrace_mpi GTest::gmock_main)
gtest_discover_tests(unit_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)

# So that they keep compiling, and are linted, without libFuzzer.
add_library(fuzzers_unlinked OBJECT fuzz/checkpoint_fuzzer.cpp fuzz/scene_fuzzer.cpp)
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
