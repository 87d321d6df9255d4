add_subdirectory(../fuzz ${PROJECT_BINARY_DIR}/tests/fuzz)

# `./dev run` does without it.
find_package(doctest QUIET)
if(NOT doctest_FOUND)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT FIRESIGHT_NN)
  list(FILTER sources EXCLUDE REGEX "/cpp/nn/")
endif()
add_executable(firesight_tests ${sources})
compile_in_groups(firesight_tests 20)
target_include_directories(firesight_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_options(firesight_tests PRIVATE -O0)
target_link_libraries(firesight_tests PRIVATE firesight::firesight doctest::doctest PkgConfig::httplib
                      SQLite::SQLite3 Eigen3::Eigen fmt::fmt-header-only)
if(FIRESIGHT_NN)
  target_link_libraries(firesight_tests PRIVATE LibTorch)
endif()
add_test(NAME cpp COMMAND firesight_tests)
