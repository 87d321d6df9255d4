add_library(firesight INTERFACE)
add_library(firesight::firesight ALIAS firesight)
install(TARGETS firesight EXPORT firesightTargets)

# A shared library from every source file in its FOLDERS, or else in the folder of its name.
function(add_component name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  set(target firesight_${name})
  if(NOT ARG_FOLDERS)
    set(ARG_FOLDERS ${name})
  endif()
  list(TRANSFORM ARG_FOLDERS APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARG_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/(simd/loops|cuda/graph).cpp$")
  add_library(${target} SHARED ${sources})
  compile_in_groups(${target} 10)
  add_library(firesight::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} INSTALL_RPATH "$ORIGIN")
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # Header-only fmt, because torch's headers hold another version that shadows the system's.
  target_link_libraries(${target}
    PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE} fmt::fmt-header-only Threads::Threads)
  target_link_libraries(firesight INTERFACE ${target})
  install(TARGETS ${target} EXPORT firesightTargets)
endfunction()

add_component(core FOLDERS base detect data metrics flame events
  PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json ZLIB::ZLIB ${plain_libraries})
add_component(scene PUBLIC firesight_core PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json ZLIB::ZLIB)
# Fused multiply-adds would round differently from pycocotools and scikit-learn.
target_compile_options(firesight_core PRIVATE -ffp-contract=off)
target_compile_options(firesight_scene PRIVATE -ffp-contract=off)

# The same loops for each instruction set. flame/simd.cpp chooses among them at run time.
function(add_loops name)
  add_library(loops_${name} OBJECT flame/simd/loops.cpp)
  set_target_properties(loops_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(loops_${name} PRIVATE .)
  target_link_libraries(loops_${name} PRIVATE Eigen3::Eigen)
  target_compile_definitions(loops_${name} PRIVATE FIRESIGHT_LOOPS=k${name} Eigen=Eigen${name})
  # GCC 12 raises false alarms inside its own AVX-512 header.
  target_compile_options(loops_${name} PRIVATE ${ARGN} -ffp-contract=fast -Wno-uninitialized
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_sources(firesight_core PRIVATE $<TARGET_OBJECTS:loops_${name}>)
endfunction()

add_loops(Baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_loops(Avx2 -mavx2 -mfma)
  add_loops(Avx512 -mavx2 -mfma -mavx512f -mavx512bw -mavx512dq -mavx512vl)
endif()

if(FIRESIGHT_MEDIA)
  add_component(media PUBLIC firesight_core
    PRIVATE opencv_core opencv_imgproc opencv_imgcodecs JPEG::JPEG TIFF::TIFF PkgConfig::FFmpeg)
  add_component(net PUBLIC firesight_core
    PRIVATE CURL::libcurl OpenSSL::SSL nlohmann_json::nlohmann_json plain::yaml-cpp)
  add_component(watch PUBLIC firesight_core PRIVATE SQLite::SQLite3 PkgConfig::httplib
    PkgConfig::toml plain::pugixml nlohmann_json::nlohmann_json ZLIB::ZLIB)
  add_component(pipeline PUBLIC firesight_media firesight_net firesight_scene firesight_watch
    PRIVATE nlohmann_json::nlohmann_json)
endif()

if(FIRESIGHT_NN)
  add_component(nn PUBLIC firesight_core
    PRIVATE LibTorch Eigen3::Eigen nlohmann_json::nlohmann_json ZLIB::ZLIB ${CMAKE_DL_LIBS})
  target_precompile_headers(firesight_nn PRIVATE nn/kernels/torch.hpp)

  set(model ${PROJECT_SOURCE_DIR}/models/smoke.safetensors)
  set_source_files_properties(nn/io/bundled_model.cpp PROPERTIES
    COMPILE_DEFINITIONS FIRESIGHT_BUNDLED_MODEL="${model}" OBJECT_DEPENDS ${model}
    SKIP_PRECOMPILE_HEADERS ON)

  set(torch_users firesight_nn)
  if(TARGET LibTorchCuda)
    add_library(firesight_cuda MODULE nn/kernels/cuda/graph.cpp)
    target_include_directories(firesight_cuda PRIVATE . ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(firesight_cuda PRIVATE LibTorchCuda)
    install(TARGETS firesight_cuda DESTINATION ${CMAKE_INSTALL_LIBDIR})
    list(APPEND torch_users firesight_cuda)
  endif()

  # A wheel finds torch beside itself: the one it was built with is deleted after the build.
  if(SKBUILD)
    set_property(TARGET ${torch_users} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../../torch/lib")
  endif()
  if(NOT SKBUILD_STATE STREQUAL "wheel")
    set_property(TARGET ${torch_users} APPEND PROPERTY INSTALL_RPATH ${LibTorch_ROOT}/lib)
  endif()
endif()
