# weft inside a program that uses OpenMP itself.

if(NOT WEFT_SELECTED_BACKEND STREQUAL "openmp" OR NOT WEFT_BUILD_HOST_TESTS)
  return()
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
weft_add_program(weft_openmp_tests regions.cpp $<TARGET_OBJECTS:weft_doctest_suite_main>)
target_link_libraries(weft_openmp_tests PRIVATE weft_doctest OpenMP::OpenMP_CXX)
add_test(NAME openmp.regions COMMAND weft_openmp_tests)
add_test(NAME openmp.regions_cut_short COMMAND weft_openmp_tests)
set_tests_properties(openmp.regions PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=3;OMP_WAIT_POLICY=passive")
set_tests_properties(openmp.regions_cut_short PROPERTIES
  ENVIRONMENT "OMP_NUM_THREADS=3;OMP_THREAD_LIMIT=3;OMP_WAIT_POLICY=passive")
