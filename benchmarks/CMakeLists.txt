add_executable(time_detect time_detect.cpp)
target_link_libraries(time_detect PRIVATE firesight::firesight)
