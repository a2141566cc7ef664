# Plugins that hold kernels and export one function each, and programs that load them.
cmake_minimum_required(VERSION 3.25)
project(plugins CXX)
enable_testing()
add_subdirectory(${WEFT_SOURCE} weft)

foreach(name IN ITEMS first second)
  add_library(${name} MODULE plugin.cpp)
  weft_link(${name})
  target_link_options(${name} PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endforeach()
add_executable(loader loader.cpp)
target_link_libraries(loader PRIVATE ${CMAKE_DL_LIBS})

add_test(NAME one COMMAND loader $<TARGET_FILE:first>)
add_test(NAME two COMMAND loader $<TARGET_FILE:first> $<TARGET_FILE:second>)
set_tests_properties(one two PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=2;OMP_WAIT_POLICY=active")
set_tests_properties(one PROPERTIES PASS_REGULAR_EXPRESSION "^1 kept\ncounted 1\n$")
if(WEFT_SHARED_LIBRARY)
  set_tests_properties(two PROPERTIES PASS_REGULAR_EXPRESSION "^1 kept\ncounted 1\n2 kept\ncounted 2\n$")
else()
  set_tests_properties(two PROPERTIES PASS_REGULAR_EXPRESSION 
                       "^1 kept\ncounted 1\n1 kept\n[^\n]*another copy of weft.*WEFT_SHARED_LIBRARY")
endif()
