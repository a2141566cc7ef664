# Finds the libraries that back ends link. The installed package runs this again on the user's machine, so an
# install records no path of the machine that built it.

# Defines weft::<name> from libraries that a program loads only if it calls them: OpenBLAS starts its threads
# and cuBLAS maps hundreds of megabytes before main.
function(_weft_import_as_needed name include_directory)
  set(items "")
  foreach(library IN LISTS ARGN)
    cmake_path(GET library PARENT_PATH directory)
    if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" OR NOT library MATCHES "\\.so[.0-9]*$" OR library MATCHES "[ ,]")
      list(APPEND items "${library}")
    elseif(directory IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND items "-Wl,--push-state,--as-needed,${library},--pop-state")
    else()
      list(APPEND items "-Wl,-rpath,${directory},--push-state,--as-needed,${library},--pop-state")
    endif()
  endforeach()
  add_library(weft::${name} INTERFACE IMPORTED GLOBAL)
  set_target_properties(weft::${name} PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${include_directory}" INTERFACE_LINK_LIBRARIES "${items}")
endfunction()

function(_weft_find_threads)
  find_package(Threads QUIET)
  if(Threads_FOUND)
    add_library(weft::threads INTERFACE IMPORTED GLOBAL)
    target_link_libraries(weft::threads INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
  endif()
endfunction()

function(_weft_find_openmp_runtime)
  # A failed search is slow and CMake does not remember it.
  if(NOT WEFT_OPENMP_MISSING_FOR STREQUAL CMAKE_CXX_COMPILER OR NOT CMAKE_CXX_COMPILER MATCHES "hipcc$")
    find_package(OpenMP QUIET COMPONENTS CXX)
  endif()
  if(OpenMP_CXX_FOUND)
    add_library(weft::openmp_runtime INTERFACE IMPORTED GLOBAL)
    target_link_libraries(weft::openmp_runtime INTERFACE OpenMP::OpenMP_CXX)
    return()
  endif()
  set(WEFT_OPENMP_MISSING_FOR "${CMAKE_CXX_COMPILER}" CACHE INTERNAL "")
  # An installed library holds the pragmas already compiled, so the runtime that they call is enough.
  get_property(names GLOBAL PROPERTY WEFT_OPENMP_RUNTIME_NAMES)
  if(names)
    find_library(WEFT_OPENMP_LIBRARY NAMES ${names})
    if(WEFT_OPENMP_LIBRARY)
      _weft_import_as_needed(openmp_runtime "" ${WEFT_OPENMP_LIBRARY})
    endif()
  endif()
endfunction()

function(_weft_find_blas)
  # Only tuned libraries are looked for: the reference BLAS is slower than weft's own product.
  find_library(WEFT_BLAS_LIBRARY NAMES openblas flexiblas blis DOC "A library with the cblas_ functions")
  find_path(WEFT_BLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas flexiblas blis)
  if(WEFT_BLAS_LIBRARY AND WEFT_BLAS_INCLUDE_DIR)
    _weft_import_as_needed(blas ${WEFT_BLAS_INCLUDE_DIR} ${WEFT_BLAS_LIBRARY})
  endif()
endfunction()

# Sets `result` to the toolkit of the CUDA compiler in use or at hand, or to nothing.
function(_weft_cuda_root result)
  find_program(WEFT_NVCC NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc
    HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  set(root "")
  if(WEFT_NVCC)
    file(REAL_PATH "${WEFT_NVCC}" root)
    cmake_path(GET root PARENT_PATH root)
    cmake_path(GET root PARENT_PATH root)
  endif()
  set(${result} "${root}" PARENT_SCOPE)
endfunction()

function(_weft_find_cuda_library name library header)
  _weft_cuda_root(root)
  if(NOT root)
    return()
  endif()
  # The last three are where NVIDIA's HPC SDK and conda keep the toolkit's parts.
  set(roots ${root} ${root}/../cuda ${root}/../math_libs ${root}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
  string(TOUPPER ${library} upper)
  find_library(WEFT_${upper}_LIBRARY ${library} HINTS ${roots} PATH_SUFFIXES lib64 lib)
  find_path(WEFT_${upper}_INCLUDE_DIR ${header} HINTS ${roots} PATH_SUFFIXES include)
  if(WEFT_${upper}_LIBRARY AND WEFT_${upper}_INCLUDE_DIR)
    _weft_import_as_needed(${name} ${WEFT_${upper}_INCLUDE_DIR} ${WEFT_${upper}_LIBRARY})
  endif()
endfunction()

function(_weft_find_cuda_runtime)
  _weft_find_cuda_library(cuda_runtime cudart cuda_runtime.h)
endfunction()

function(_weft_find_cublas)
  _weft_find_cuda_library(cublas cublas cublas_v2.h)
endfunction()

# CUB and rocPRIM are headers beside the runtime's, which the GPU's compiler finds by itself.
function(_weft_find_cub)
  if(EXISTS ${WEFT_CUDART_INCLUDE_DIR}/cub/cub.cuh OR EXISTS ${WEFT_CUDART_INCLUDE_DIR}/cccl/cub/cub.cuh)
    add_library(weft::cub INTERFACE IMPORTED GLOBAL)
  endif()
endfunction()

function(_weft_find_rocprim)
  if(EXISTS ${WEFT_AMDHIP64_INCLUDE_DIR}/rocprim/rocprim.hpp)
    add_library(weft::rocprim INTERFACE IMPORTED GLOBAL)
  endif()
endfunction()

function(_weft_find_rocm_library name library header)
  string(TOUPPER ${library} upper)
  set(places HINTS ${ROCM_PATH} ENV ROCM_PATH ENV HIP_PATH PATHS /opt/rocm)
  find_library(WEFT_${upper}_LIBRARY ${library} ${places} PATH_SUFFIXES lib lib64)
  find_path(WEFT_${upper}_INCLUDE_DIR ${header} ${places} PATH_SUFFIXES include)
  if(WEFT_${upper}_LIBRARY AND WEFT_${upper}_INCLUDE_DIR)
    _weft_import_as_needed(${name} ${WEFT_${upper}_INCLUDE_DIR} ${WEFT_${upper}_LIBRARY})
  endif()
endfunction()

function(_weft_find_hip_runtime)
  find_program(WEFT_HIPCC hipcc HINTS ${ROCM_PATH} ENV ROCM_PATH ENV HIP_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
  if(WEFT_HIPCC OR CMAKE_HIP_COMPILER)
    _weft_find_rocm_library(hip_runtime amdhip64 hip/hip_runtime.h)
  endif()
  if(TARGET weft::hip_runtime)
    target_compile_definitions(weft::hip_runtime INTERFACE __HIP_PLATFORM_AMD__=1)
  endif()
endfunction()

function(_weft_find_rocblas)
  _weft_find_rocm_library(rocblas rocblas rocblas/rocblas.h)
endfunction()

# Sets `result` to a folder with the Fortran compiler's ISO_Fortran_binding.h and nothing else, since that compiler's
# other headers would hide the C++ compiler's own. g++ needs none beside gfortran.
function(weft_fortran_binding result)
  set(${result} "" PARENT_SCOPE)
  set(fortran "$CACHE{CMAKE_Fortran_COMPILER}")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND (NOT fortran OR fortran MATCHES "(gfortran|f95)[^/]*$"))
    return()
  endif()
  find_program(WEFT_FORTRAN_COMPILER NAMES ${fortran} $ENV{FC} gfortran)
  if(WEFT_FORTRAN_COMPILER AND NOT WEFT_FORTRAN_BINDING)
    execute_process(COMMAND ${WEFT_FORTRAN_COMPILER} -print-file-name=include
      OUTPUT_VARIABLE own OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    file(REAL_PATH "${WEFT_FORTRAN_COMPILER}" bin)
    cmake_path(GET bin PARENT_PATH bin)
    find_file(WEFT_FORTRAN_BINDING ISO_Fortran_binding.h HINTS ${own} ${bin}/../include ${bin}/../opt/compiler/include
      PATH_SUFFIXES flang NO_DEFAULT_PATH DOC "The Fortran compiler's header, for <weft/fortran.hpp>")
  endif()
  if(WEFT_FORTRAN_BINDING)
    configure_file(${WEFT_FORTRAN_BINDING} ${CMAKE_BINARY_DIR}/weft_fortran/ISO_Fortran_binding.h COPYONLY)
    set(${result} ${CMAKE_BINARY_DIR}/weft_fortran PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the major version of the CUDA or HIP runtime that was found.
function(weft_toolkit_version result language)
  if(language STREQUAL "CUDA")
    file(STRINGS ${WEFT_CUDART_INCLUDE_DIR}/cuda_runtime_api.h line REGEX "^#define CUDART_VERSION ")
    string(REGEX REPLACE "^.* ([0-9]+)[0-9][0-9][0-9]$" "\\1" version "${line}")
  else()
    file(STRINGS ${WEFT_AMDHIP64_INCLUDE_DIR}/hip/hip_version.h line REGEX "^#define HIP_VERSION_MAJOR ")
    string(REGEX MATCH "[0-9]+" version "${line}")
  endif()
  set(${result} ${version} PARENT_SCOPE)
endfunction()

# Defines the target weft::<name> if that dependency is present, by calling _weft_find_<name>.
function(weft_find_dependency name)
  if(NOT TARGET weft::${name})
    cmake_language(CALL _weft_find_${name})
  endif()
endfunction()
