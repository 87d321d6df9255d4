find_package(doctest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(firesight_tests ${sources})
target_include_directories(firesight_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(firesight_tests PRIVATE -O0)
target_link_libraries(firesight_tests PRIVATE firesight::firesight doctest::doctest)
add_test(NAME cpp COMMAND firesight_tests)
