# Only `tests/sanitize fuzz` links these. In other builds they are listed for clang-tidy.
foreach(name choice documents image_header label_lines names tensor_file)
  add_executable(fuzz_${name} ${name}.cpp entry.cpp)
  target_link_libraries(fuzz_${name} PRIVATE firesight::core)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(fuzz_choice PRIVATE firesight::scene)
target_link_libraries(fuzz_documents PRIVATE firesight::scene firesight::watch)
