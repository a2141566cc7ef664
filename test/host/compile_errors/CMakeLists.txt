# Each file must fail to compile, and the compiler must print the text of each `// expect: ...` comment.
# The files are compiled with the flags that weft_link gives, and without the project's warnings.

weft_backend_property(language ${WEFT_SELECTED_BACKEND} LANGUAGE)
if(NOT WEFT_BUILD_HOST_TESTS OR NOT language STREQUAL "CXX" OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

# Never built: it is here for its flags.
add_library(weft_compile_errors OBJECT EXCLUDE_FROM_ALL ../../suite/main.cpp)
weft_link(weft_compile_errors)
set_target_properties(weft_compile_errors PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set(command ${CMAKE_CURRENT_BINARY_DIR}/command_$<CONFIG>_CXX.txt)
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/command_$<CONFIG>_$<COMPILE_LANGUAGE>.txt CONTENT
  "${CMAKE_CXX_COMPILER};-std=c++20;-fsyntax-only;$<TARGET_PROPERTY:COMPILE_OPTIONS>;\
-I$<JOIN:$<TARGET_PROPERTY:INCLUDE_DIRECTORIES>,;-I>;\
$<$<BOOL:$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>:-D$<JOIN:$<TARGET_PROPERTY:COMPILE_DEFINITIONS>,;-D>>"
  TARGET weft_compile_errors)

weft_glob(sources test/host/compile_errors/*.cpp)
# g++ only warns of it in a build for the host. test/package tries the other back ends.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(FILTER sources EXCLUDE REGEX "/implicit_this\\.cpp$")
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_test(NAME compile_error.${name} COMMAND ${CMAKE_COMMAND} -DCOMMAND_FILE=${command} -DSOURCE=${source}
    -P ${weft_SOURCE_DIR}/cmake/expect_compile_error.cmake)
  set_tests_properties(compile_error.${name} PROPERTIES LABELS compile_error)
endforeach()
