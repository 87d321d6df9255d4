find_package(pybind11 3 CONFIG REQUIRED)

# One extension module for each folder, so that Python loads torch and OpenCV only when needed.
foreach(name core pipeline nn watch)
  if(NOT TARGET firesight::${name})
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  pybind11_add_module(_${name} NO_EXTRAS ${sources})
  target_include_directories(_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(_${name} PRIVATE firesight::${name})
  target_compile_options(_${name} PRIVATE -O1)
  set_target_properties(_${name} PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
  install(TARGETS _${name} DESTINATION .)
endforeach()

if(TARGET _watch)
  target_link_libraries(_watch PRIVATE firesight::pipeline)
endif()

file(STRINGS ${LibTorch_ROOT}/version.py torch_version REGEX "^__version__")
string(REGEX MATCH "[0-9][^'\"+]*" torch_version "${torch_version}")
target_compile_definitions(_core PRIVATE
  FIRESIGHT_VERSION="${PROJECT_VERSION}" FIRESIGHT_TORCH_VERSION="${torch_version}")
