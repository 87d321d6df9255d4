# Compiles a target's sources in groups of neighbours, as most of the time goes into the headers that
# they share. So the private names of one folder must differ. -DFIRESIGHT_UNITY=OFF compiles each
# file alone.
option(FIRESIGHT_UNITY "Compile the files of a folder in groups" ON)

function(compile_in_groups target files_per_group)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
    cmake_path(GET path PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} folder)
    list(APPEND files_in_${folder} ${source})
    list(LENGTH files_in_${folder} count)
    math(EXPR group "(${count} - 1) / ${files_per_group}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${group})
  endforeach()
  # GCC takes the files of a group for headers.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FIRESIGHT_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
