add_subdirectory(../fuzz ${PROJECT_BINARY_DIR}/tests/fuzz)

# `./dev run` does without it.
find_package(doctest QUIET)
if(NOT doctest_FOUND)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT FIRESIGHT_NN)
  list(FILTER sources EXCLUDE REGEX "/cpp/(nn/|adapters/torch)")
endif()
add_executable(firesight_tests ${sources})
compile_in_groups(firesight_tests 20)
# LibTorch's headers have names and macros that clash with the other tests'.
foreach(source IN LISTS sources)
  file(STRINGS ${source} with_torch REGEX "^#include.*(ATen|torch|nn/kernels/(conv|onednn|winograd))")
  if(with_torch)
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endforeach()
target_include_directories(firesight_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_options(firesight_tests PRIVATE -O0)
target_link_libraries(firesight_tests PRIVATE firesight::firesight doctest::doctest PkgConfig::httplib
                      SQLite::SQLite3 Eigen3::Eigen fmt::fmt-header-only opencv_core opencv_imgproc)
if(FIRESIGHT_NN)
  target_link_libraries(firesight_tests PRIVATE LibTorch)
endif()
add_test(NAME cpp COMMAND firesight_tests)
