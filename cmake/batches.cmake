# Joins source files into batches, so that the headers and the templates they share are compiled once
# per batch.

# Sets `result` to whether a source can be put in a namespace. One that needs the global namespace or defines macros
# cannot, and a `// batch: no` comment says the same.
function(weft_can_batch result source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  set(${result} FALSE PARENT_SCOPE)
  if(text MATCHES "\n(namespace (std|weft|doctest)|template <>|extern \"C\"|# *(define|undef)|# +include)"
     OR text MATCHES "// batch: no|operator (new|delete)|\n#if[^\n]*\n#include")
    return()
  endif()
  # Only the real main may end without a return.
  if(text MATCHES "\nint main" AND NOT text MATCHES "\nint main.*(\n  |{ )return ")
    return()
  endif()
  set(${result} TRUE PARENT_SCOPE)
endfunction()

# Sets `result` to the namespace that a source has in a batch.
function(weft_batch_namespace result source)
  file(RELATIVE_PATH path ${weft_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${path} space)
  set(${result} ${space} PARENT_SCOPE)
endfunction()

# weft_write_batch(<result> <name> <source>...)
#
# Sets `result` to a new file in which each source has a namespace of its own, after the headers that it includes, so
# that two sources may use the same names. A program's main can be called as <namespace>::start(argc, argv).
function(weft_write_batch result name)
  set(headers "")
  set(bodies "")
  foreach(source IN LISTS ARGN)
    # Relative paths keep a batch the same in every checkout, for ccache.
    file(RELATIVE_PATH path ${weft_SOURCE_DIR} ${source})
    cmake_path(GET path PARENT_PATH directory)
    file(STRINGS ${source} includes REGEX "^#include ")
    list(TRANSFORM includes REPLACE "^#include \"" "#include \"${directory}/")
    list(APPEND headers ${includes})
    weft_batch_namespace(space ${source})
    string(APPEND bodies "namespace ${space} {\n#include \"${path}\"\n")
    file(STRINGS ${source} main REGEX "^int main")
    if(main MATCHES "main\\(\\)")
      string(APPEND bodies "int start(int, char**) { return main(); }\n")
    elseif(main)
      string(APPEND bodies "int start(int argc, char** argv) { return main(argc, argv); }\n")
    endif()
    string(APPEND bodies "}\n")
  endforeach()
  list(REMOVE_DUPLICATES headers)
  list(JOIN headers "\n" headers)
  set(batch ${CMAKE_CURRENT_BINARY_DIR}/batches/${name}.cpp)
  file(CONFIGURE OUTPUT ${batch} CONTENT "@headers@\n@bodies@" @ONLY)
  set_property(SOURCE ${batch} PROPERTY INCLUDE_DIRECTORIES ${weft_SOURCE_DIR})
  set(${result} ${batch} PARENT_SCOPE)
endfunction()

# weft_batch_sources(<result> <name> <files per batch> <source>...)
#
# Sets `result` to the files to compile instead. Each source that joined a batch names it in its property WEFT_BATCH.
function(weft_batch_sources result name size)
  set(files "")
  set(joinable "")
  foreach(source IN LISTS ARGN)
    weft_can_batch(can ${source})
    if(can AND size GREATER 1)
      list(APPEND joinable ${source})
    else()
      list(APPEND files ${source})
    endif()
  endforeach()

  # Batches of equal size, first in the list, keep all cores busy to the end.
  list(LENGTH joinable left)
  math(EXPR batches "(${left} + ${size} - 1) / ${size}")
  while(left GREATER 0)
    math(EXPR count "${left} / ${batches}")
    set(members "")
    foreach(unused RANGE 1 ${count})
      list(POP_FRONT joinable source)
      list(APPEND members ${source})
    endforeach()
    weft_write_batch(batch ${name}_${batches} ${members})
    set_property(SOURCE ${members} PROPERTY WEFT_BATCH ${batch})
    list(PREPEND files ${batch})
    math(EXPR left "${left} - ${count}")
    math(EXPR batches "${batches} - 1")
  endwhile()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

# Sets `result` to a new file that includes the sources. CMake's own unity files hold absolute paths, so ccache would
# not know them in a copy of the sources.
function(weft_join_sources result name)
  set(text "")
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH path ${weft_SOURCE_DIR} ${source})
    string(APPEND text "#include \"${path}\"\n")
  endforeach()
  set(file ${CMAKE_CURRENT_BINARY_DIR}/batches/${name}.cpp)
  file(CONFIGURE OUTPUT ${file} CONTENT "@text@" @ONLY)
  set_property(SOURCE ${file} PROPERTY INCLUDE_DIRECTORIES ${weft_SOURCE_DIR})
  set(${result} ${file} PARENT_SCOPE)
endfunction()

# weft_batch_library(<target> <files per batch> <source>...)
#
# Compiles a library's sources in batches. They cannot be given namespaces, so files that declare the same name at
# namespace scope, where nothing is indented, go to different batches.
function(weft_batch_library target size)
  set(word "[A-Za-z_][A-Za-z0-9_]*")
  foreach(source IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    if(text MATCHES "\n#define|\nusing namespace|// batch: no")
      continue()
    endif()
    # What is left of a line before its first bracket or = then ends in the name.
    string(REGEX REPLACE "\n(namespace|template|static_assert)[^\n]*|\\[\\[[^]]*\\]\\] |alignas\\([0-9]+\\) " "" text "${text}")
    string(REGEX REPLACE "[][]| : " "=" text "${text}")
    string(REGEX MATCHALL "\n[A-Za-z][^\n({=;]*" names "${text}")
    list(TRANSFORM names REPLACE "( final| )+$" "")
    list(TRANSFORM names REPLACE "^.*[ *&\n](${word}(::~?${word})*)$" "\\1")
    set(batch 0)
    while(TRUE)
      set(free ${names})
      list(REMOVE_ITEM free - ${names_${batch}})
      list(LENGTH members_${batch} count)
      if(count LESS size AND "${free}" STREQUAL "${names}")
        break()
      endif()
      math(EXPR batch "${batch} + 1")
    endwhile()
    list(APPEND names_${batch} ${names})
    list(APPEND members_${batch} ${source})
    set_property(SOURCE ${source} PROPERTY HEADER_FILE_ONLY ON)
  endforeach()

  set(batch 0)
  while(members_${batch})
    weft_join_sources(file ${target}_${batch} ${members_${batch}})
    target_sources(${target} PRIVATE ${file})
    math(EXPR batch "${batch} + 1")
  endwhile()
  # One file's local may now hide another's constant, and g++ takes an included file for a header.
  target_compile_options(${target} PRIVATE -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
