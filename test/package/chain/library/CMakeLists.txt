# A library that stands on weft, and is installed for others to find.
cmake_minimum_required(VERSION 3.25)
project(mine CXX)

find_package(weft REQUIRED)
add_library(mine ../../builds/kernel.cpp)
weft_link(mine BACKEND ${MINE_BACKEND})
install(TARGETS mine EXPORT mine)
install(EXPORT mine NAMESPACE mine:: FILE mine-targets.cmake DESTINATION lib/cmake/mine)
install(FILES mine-config.cmake DESTINATION lib/cmake/mine)
