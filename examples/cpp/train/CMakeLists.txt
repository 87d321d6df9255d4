cmake_minimum_required(VERSION 3.25)
project(train_density LANGUAGES CXX)

find_package(firesight REQUIRED)
add_executable(train_density train_density.cpp)
target_link_libraries(train_density PRIVATE firesight::firesight)
