# <weft/dlpack.hpp> and <weft/fortran.hpp>. The first is tested on every kind of device, and the second, with
# descriptors that a Fortran compiler makes, wherever the Fortran example is built.

find_path(WEFT_DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(NOT WEFT_DLPACK_INCLUDE_DIR)
  weft_skip_test(interop.dlpack "dlpack/dlpack.h was not found")
elseif(NOT WEFT_SELECTED_BACKEND MATCHES "^(minimal|kokkos)$")
  weft_add_program(weft_dlpack_tests dlpack.cpp $<TARGET_OBJECTS:weft_doctest_suite_main> ONE_ARCHITECTURE)
  target_link_libraries(weft_dlpack_tests PRIVATE weft_doctest)
  target_include_directories(weft_dlpack_tests SYSTEM PRIVATE ${WEFT_DLPACK_INCLUDE_DIR})
  weft_add_doctest(interop.dlpack dlpack.cpp weft_dlpack_tests)
endif()

if(TARGET fortran)
  enable_language(Fortran)
  weft_add_program(weft_fortran_callee fortran.cpp ONE_ARCHITECTURE LIBRARY)
  add_executable(weft_fortran_tests fortran.f90)
  target_link_libraries(weft_fortran_tests PRIVATE weft_fortran_callee)
  add_test(NAME interop.fortran COMMAND weft_fortran_tests)
endif()

if(TARGET weft_example)
  add_test(NAME interop.numpy COMMAND ${CMAKE_BINARY_DIR}/bin/python ${CMAKE_CURRENT_SOURCE_DIR}/test_numpy.py)
endif()
