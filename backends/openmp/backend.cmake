weft_find_dependency(openmp_runtime)
if(NOT TARGET weft::openmp_runtime)
  weft_declare_backend(openmp UNAVAILABLE "the C++ compiler has no OpenMP (for clang, install libomp-dev)")
  return()
endif()

# The pragmas are all in the library, so users' files are compiled without OpenMP.
weft_declare_backend(openmp CPU_HOST SOURCES backends/openmp/*.cpp PRIVATE_LIBRARIES weft::openmp_runtime)
