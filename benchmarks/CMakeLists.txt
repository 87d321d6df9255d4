add_executable(time_feature time_feature.cpp)
target_link_libraries(time_feature PRIVATE firesight::firesight)
