include(CheckLanguage)
check_language(Fortran)
if(NOT CMAKE_Fortran_COMPILER)
  weft_skip_test(example.fortran "there is no Fortran compiler")
  return()
endif()

# [build]
enable_language(Fortran)
add_library(fortran_kernels smooth.cpp)
weft_link(fortran_kernels)
add_executable(fortran main.f90)
target_link_libraries(fortran PRIVATE fortran_kernels)
# [/build]

weft_warnings(fortran_kernels)
target_compile_options(fortran PRIVATE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018 -Wall -Wextra -Wno-uninitialized>)
add_test(NAME example.fortran COMMAND fortran)
set_tests_properties(example.fortran PROPERTIES LABELS example)
