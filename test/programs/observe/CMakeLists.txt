# Runs a small program under WEFT_PROFILE, WEFT_TRACE and WEFT_MONITOR, and reads what it leaves.
if(NOT WEFT_SELECTED_BACKEND MATCHES "^(openmp|cuda-sim)$" OR CMAKE_CROSSCOMPILING)
  return()
endif()

weft_add_program(weft_observed observed.cpp)
weft_find_dependency(threads)
target_link_libraries(weft_observed PRIVATE weft::threads)

add_executable(weft_observe_tests reports.cpp child.cpp json.cpp $<TARGET_OBJECTS:weft_doctest_suite_main>)
add_dependencies(weft_observe_tests weft_observed)
weft_warnings(weft_observe_tests)
target_link_libraries(weft_observe_tests PRIVATE weft_doctest)
target_compile_options(weft_observe_tests PRIVATE -O0)
target_compile_definitions(weft_observe_tests PRIVATE OBSERVED_PROGRAM="$<TARGET_FILE:weft_observed>")
set(arguments "")
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  # Most of the resident memory would be the sanitizer's own.
  set(arguments "--test-case-exclude=memory stays level*")
endif()
add_test(NAME observe.reports COMMAND weft_observe_tests ${arguments})
set_tests_properties(observe.reports PROPERTIES LABELS observe)
