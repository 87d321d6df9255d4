# The libraries are shared and keep their dependencies private, so there is nothing else to find.
include(${CMAKE_CURRENT_LIST_DIR}/firesightTargets.cmake)

foreach(component IN LISTS firesight_FIND_COMPONENTS)
  if(TARGET firesight::${component})
    set(firesight_${component}_FOUND TRUE)
  elseif(firesight_FIND_REQUIRED_${component})
    set(firesight_FOUND FALSE)
    set(firesight_NOT_FOUND_MESSAGE "This firesight was built without \"${component}\".")
  endif()
endforeach()
