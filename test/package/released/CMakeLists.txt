# The examples of an earlier release, unchanged, as a user's programs that are built against the present weft.
cmake_minimum_required(VERSION 3.25)
project(released CXX)
enable_testing()

set(EXAMPLES "" CACHE PATH "That release's examples folder")
find_package(weft 0.1 REQUIRED)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources ${EXAMPLES}/*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  weft_link(${name})
  target_link_libraries(${name} PRIVATE Threads::Threads)

  file(STRINGS ${source} needs_mpi REGEX "^#include <(mpi\\.h|weft/distributed\\.hpp)>")
  if(needs_mpi)  # It runs as a single rank.
    target_link_libraries(${name} PRIVATE MPI::MPI_CXX)
  endif()

  file(STRINGS ${source} arguments REGEX "// test-args: ")
  string(REGEX REPLACE "^.*// test-args: " "" arguments "${arguments}")
  separate_arguments(arguments UNIX_COMMAND "${arguments}")
  add_test(NAME ${name} COMMAND ${name} ${arguments})
endforeach()
