cmake_minimum_required(VERSION 3.25)
project(find_smoke LANGUAGES CXX)

find_package(firesight REQUIRED)
add_executable(find_smoke find_smoke.cpp)
target_link_libraries(find_smoke PRIVATE firesight::firesight)
