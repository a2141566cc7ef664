# <weft/distributed.hpp> under the MPI launcher, on a CPU, the checked back end and a simulated GPU.

if(NOT WEFT_SELECTED_BACKEND MATCHES "^(openmp|checked|cuda-sim)$" OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()
weft_find_mpi()
if(NOT MPI_CXX_FOUND)
  weft_skip_test(mpi "MPI was not found")
  return()
endif()

weft_add_program(weft_mpi_tests distributed.cpp)
add_library(weft_mpi_main OBJECT main.cpp)
target_compile_options(weft_mpi_main PRIVATE -O0)
target_link_libraries(weft_mpi_main PUBLIC weft_doctest MPI::MPI_CXX)
target_link_libraries(weft_mpi_tests PRIVATE weft_mpi_main)
foreach(ranks RANGE 1 4)
  weft_add_doctest(mpi.ranks_${ranks} distributed.cpp weft_mpi_tests RANKS ${ranks} ARGUMENTS --minimal)
endforeach()
