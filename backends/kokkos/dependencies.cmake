# Kokkos belongs to the application: its version and options decide its binary interface, and loading its package
# changes settings. So it is looked for only when this back end is used, and the one file that includes it, workers.cpp,
# is compiled then, even for an installed weft.

# Defines Kokkos::kokkos unless the application has, and sets `reason` if it cannot.
function(weft_find_kokkos reason)
  set(${reason} "" PARENT_SCOPE)
  if(NOT TARGET Kokkos::kokkos)
    set(CMAKE_CXX_EXTENSIONS OFF)  # Kokkos 3 would force this into the cache.
    find_package(Kokkos QUIET COMPONENTS separable_compilation)
  endif()
  if(NOT TARGET Kokkos::kokkos)
    set(${reason} "Kokkos was not found; set Kokkos_ROOT, or add Kokkos to the project before weft" PARENT_SCOPE)
    return()
  endif()
  foreach(space IN ITEMS CUDA HIP SYCL OPENMPTARGET OPENACC HPX)
    set(Kokkos_ENABLE_${space} "${Kokkos_ENABLE_${space}}" PARENT_SCOPE)
  endforeach()
  # Debian's target names an include folder that does not exist.
  get_target_property(imported Kokkos::kokkos IMPORTED)
  get_target_property(includes Kokkos::kokkos INTERFACE_INCLUDE_DIRECTORIES)
  if(imported AND includes MATCHES "^/[^;]*$" AND NOT EXISTS "${includes}")
    find_path(WEFT_KOKKOS_INCLUDE_DIR Kokkos_Core.hpp HINTS ${Kokkos_INCLUDE_DIRS} PATH_SUFFIXES trilinos)
    set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${WEFT_KOKKOS_INCLUDE_DIR}")
  endif()
endfunction()

# Empty until the back end is used.
function(_weft_find_kokkos_workers)
  add_library(weft::kokkos_workers INTERFACE IMPORTED GLOBAL)
endfunction()

function(_weft_build_kokkos_workers reason)
  weft_find_kokkos(obstacle)
  foreach(space IN ITEMS CUDA HIP)
    if(Kokkos_ENABLE_${space})
      string(TOLOWER ${space} backend)
      set(obstacle "it runs on the host, and this Kokkos was built for ${space}. Configure with -DWEFT_BACKEND=${backend}, \
and share Views and the stream through <weft/kokkos.hpp>")
    endif()
  endforeach()
  foreach(space IN ITEMS SYCL OPENMPTARGET OPENACC HPX)
    if(Kokkos_ENABLE_${space})
      set(obstacle "weft cannot share the ${space} space of this Kokkos. Configure with -DWEFT_BACKEND=openmp, and share \
Views in host memory through <weft/kokkos.hpp>")
    endif()
  endforeach()
  set(${reason} "${obstacle}" PARENT_SCOPE)
  if(obstacle)
    return()
  endif()

  add_library(weft_kokkos_workers STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/workers.cpp")
  target_compile_features(weft_kokkos_workers PRIVATE cxx_std_20)
  set_target_properties(weft_kokkos_workers PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET default CXX_EXTENSIONS OFF UNITY_BUILD OFF)
  target_link_libraries(weft_kokkos_workers PUBLIC Kokkos::kokkos)
  set_property(TARGET weft::kokkos_workers PROPERTY INTERFACE_LINK_LIBRARIES weft_kokkos_workers)
endfunction()
