# Kernels of both kinds, for -DWEFT_EXPLAIN=ON. They are compiled and never linked.
cmake_minimum_required(VERSION 3.25)
project(explained CXX)
find_package(weft 0.1 REQUIRED)

add_library(kernels OBJECT kernels.cpp)
weft_link(kernels)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(kernels PRIVATE -march=x86-64-v3)
endif()
