# libFuzzer's programs. scripts/fuzz.sh builds them, and all that they call, with the sanitizers.
foreach(name IN ITEMS scene particle checkpoint)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE mpitrace_master mpitrace_worker mpitrace_mpi)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
