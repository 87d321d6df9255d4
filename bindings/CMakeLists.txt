find_package(pybind11 3 CONFIG REQUIRED)

# One extension module for each folder, so that Python loads torch and OpenCV only when needed.
# Each links the component of its name, or the one that is given here.
set(component_of_chat pipeline)
set(component_of_watch pipeline)
foreach(name core pipeline nn scene chat watch)
  set(component ${name})
  if(DEFINED component_of_${name})
    set(component ${component_of_${name}})
  endif()
  if(NOT TARGET firesight::${component})
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  pybind11_add_module(_${name} NO_EXTRAS ${sources})
  compile_in_groups(_${name} 30)
  target_include_directories(_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(_${name} PRIVATE firesight::${component})
  target_compile_options(_${name} PRIVATE -O1)
  set_target_properties(_${name} PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
  install(TARGETS _${name} DESTINATION .)
endforeach()

file(STRINGS ${LibTorch_ROOT}/version.py torch_version REGEX "^__version__")
string(REGEX MATCH "[0-9][^'\"+]*" torch_version "${torch_version}")
target_compile_definitions(_core PRIVATE
  FIRESIGHT_VERSION="${PROJECT_VERSION}" FIRESIGHT_TORCH_VERSION="${torch_version}")
