# Programs whose flags are unusual, or disagree between files. Only `plain` is built unless one is asked for.
cmake_minimum_required(VERSION 3.25)
project(builds CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(weft REQUIRED)

function(add_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  weft_link(${name})
endfunction()

add_executable(plain main.cpp kernel.cpp)
weft_link(plain)
add_executable(through_target EXCLUDE_FROM_ALL main.cpp kernel.cpp)
target_link_libraries(through_target PRIVATE weft::weft)

# The user's own choice, made in each of the ways that CMake has.
add_program(own_flags kernel.cpp)
target_compile_options(own_flags PRIVATE -mtune=generic -O1 -march=x86-64-v2)
add_library(options INTERFACE)
target_compile_options(options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-mavx;-Os>")
add_program(linked_flags kernel.cpp)
target_link_libraries(linked_flags PRIVATE options)
add_program(flags_for_others kernel.cpp)
target_compile_options(flags_for_others PRIVATE $<$<CONFIG:MinSizeRel>:-Oz> $<$<COMPILE_LANGUAGE:Fortran>:-march=native>)

# The kernel file gets weft's header only from the list of precompiled ones.
add_executable(precompiled EXCLUDE_FROM_ALL ../chain/user/main.cpp relies_on_headers.cpp)
target_precompile_headers(precompiled PRIVATE <vector> kernel.hpp "$<$<COMPILE_LANGUAGE:CXX>:<numeric$<ANGLE-R>>")
weft_link(precompiled SOURCES relies_on_headers.cpp)

add_program(static main.cpp kernel.cpp)
target_link_options(static PRIVATE -static)
add_program(sanitized main.cpp kernel.cpp)
target_compile_options(sanitized PRIVATE -fsanitize=address)
target_link_options(sanitized PRIVATE -fsanitize=address)
add_program(debug_containers main.cpp kernel.cpp)
target_compile_definitions(debug_containers PRIVATE _GLIBCXX_DEBUG)
target_link_options(debug_containers PRIVATE -Wl,--gc-sections)

foreach(kind IN ITEMS functions kernels)
  foreach(arch IN ITEMS x86-64 x86-64-v3)
    add_library(${kind}_${arch} OBJECT EXCLUDE_FROM_ALL packs.cpp)
    weft_link(${kind}_${arch})
    target_compile_options(${kind}_${arch} PRIVATE -O0 -march=${arch} -DWITH_${kind})
  endforeach()
  add_executable(mixed_${kind} EXCLUDE_FROM_ALL)
  target_link_libraries(mixed_${kind} PRIVATE ${kind}_x86-64 ${kind}_x86-64-v3)
endforeach()

add_library(captures_this OBJECT EXCLUDE_FROM_ALL ../../host/compile_errors/implicit_this.cpp)
weft_link(captures_this)
