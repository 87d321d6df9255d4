cmake_minimum_required(VERSION 3.25)
project(confirm_boxes LANGUAGES CXX)

find_package(firesight REQUIRED COMPONENTS core)
add_executable(confirm_boxes confirm_boxes.cpp)
target_link_libraries(confirm_boxes PRIVATE firesight::core)
