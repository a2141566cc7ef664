# The logic of `./run gpu` does not depend on the build, so one preset checks it.
if(WEFT_SELECTED_BACKEND STREQUAL "openmp" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND WEFT_BUILD_HOST_TESTS
   AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME gpu_run COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check)
endif()
