target_compile_options(transom_core PRIVATE -fsanitize=fuzzer-no-link)
target_compile_options(transom_launcher PRIVATE -fsanitize=fuzzer-no-link)

foreach(name layouts options pmi wire)
  add_executable(fuzz_${name} ${name}.cpp)
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE transom_launcher)
endforeach()
