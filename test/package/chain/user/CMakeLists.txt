# Uses that library and names no back end, with weft_link and without.
cmake_minimum_required(VERSION 3.25)
project(user CXX)
enable_testing()
find_package(mine REQUIRED)

foreach(name IN ITEMS plain with_kernels)
  add_executable(${name} main.cpp)
  if(name STREQUAL "with_kernels")
    weft_link(${name})
  endif()
  target_link_libraries(${name} PRIVATE mine::mine)
  add_test(NAME ${name} COMMAND ${name} ${MINE_BACKEND})
endforeach()
