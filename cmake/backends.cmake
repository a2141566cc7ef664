# Builds the back ends' libraries from their declarations in backends/<name>/backend.cmake.

# Sets `result` to the files that match the patterns, which are relative to weft's root. That may have any name.
function(_weft_glob result kind)
  string(REGEX REPLACE "[][*?]" "[\\0]" root "${weft_SOURCE_DIR}")
  set(files "")
  foreach(pattern IN LISTS ARGN)
    if(NOT IS_ABSOLUTE "${pattern}")
      set(pattern "${root}/${pattern}")
    endif()
    file(${kind} more CONFIGURE_DEPENDS "${pattern}")
    list(APPEND files ${more})
  endforeach()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

function(weft_glob result)
  _weft_glob(files GLOB ${ARGN})
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

# The same, with the folders below the patterns' too.
function(weft_glob_below result)
  _weft_glob(files GLOB_RECURSE ${ARGN})
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

function(weft_report_library name switch title benefit cost)
  if(NOT ${switch})
    message(STATUS "weft: ${title} is off (${switch}): ${cost}")
    return()
  endif()
  weft_find_dependency(${name})
  if(TARGET weft::${name})
    message(STATUS "weft: ${title} found: ${benefit}")
  else()
    message(STATUS "weft: ${title} not found: ${cost}")
  endif()
endfunction()

function(weft_report_optional_libraries)
  weft_report_library(blas WEFT_USE_BLAS CBLAS
    "matmul calls it on the host" "matmul uses weft's own, slower, kernel on the host")
  weft_report_library(highway WEFT_USE_HIGHWAY Highway
    "sort calls its vqsort where that wins" "sort is slower for small arrays and few distinct keys")
  # weft's libraries do not link MPI, so a glance is enough; a program that uses it calls find_package(MPI).
  find_program(WEFT_MPI_COMPILER NAMES ${MPI_CXX_COMPILER} mpicxx mpic++ mpiicpx HINTS ENV MPI_HOME PATH_SUFFIXES bin)
  if(WEFT_MPI_COMPILER)
    message(STATUS "weft: MPI found: programs that link it can use <weft/distributed.hpp>")
  else()
    message(STATUS "weft: MPI not found: <weft/distributed.hpp> cannot be used")
  endif()
  find_file(WEFT_KOKKOS_PACKAGE KokkosConfig.cmake HINTS ${Kokkos_DIR} ${Kokkos_ROOT} ENV Kokkos_ROOT
    PATHS ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH} ENV CMAKE_PREFIX_PATH
    PATH_SUFFIXES lib/cmake/Kokkos lib64/cmake/Kokkos lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/Kokkos)
  if(WEFT_KOKKOS_PACKAGE OR TARGET Kokkos::kokkos)
    message(STATUS "weft: Kokkos found: programs that link it can use <weft/kokkos.hpp> and the kokkos back end")
  else()
    message(STATUS "weft: Kokkos not found: <weft/kokkos.hpp> and the kokkos back end cannot be used")
  endif()
endfunction()

# What every compiled part of the library has in common.
function(_weft_compile_as_library target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${weft_SOURCE_DIR}/core/include> $<BUILD_INTERFACE:${weft_SOURCE_DIR}/algorithms/include>)
  # Default visibility lets a program and its shared libraries agree on one pool and one set of queues.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET default UNITY_BUILD OFF)
  # The library's own checks need NaN and infinity, whatever flags the project around it has.
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug,Release>>:-O3>
    $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fno-fast-math -fno-math-errno -fno-trapping-math>)
  target_compile_definitions(${target} PRIVATE WEFT_DETAIL_LIBRARY)
  weft_compiler_is_hipcc(hipcc)
  if(hipcc)
    # A file that is marked as holding kernels has flags of its own, and must not get these.
    weft_plain_cxx_options(plain)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    if(target MATCHES "^weft_(common|cpu)$")
      target_compile_options(${target} PRIVATE ${plain})
    else()
      set_property(SOURCE ${sources} PROPERTY COMPILE_OPTIONS ${plain})
    endif()
  endif()
  if(WEFT_USE_BLAS AND TARGET weft::blas)
    target_compile_definitions(${target} PRIVATE WEFT_HAVE_BLAS)
    target_link_libraries(${target} PRIVATE weft::blas)
  endif()
  if(WEFT_USE_HIGHWAY AND TARGET weft::highway)
    target_compile_definitions(${target} PRIVATE WEFT_HAVE_HIGHWAY)
    target_link_libraries(${target} PRIVATE weft::highway)
  endif()
  weft_find_dependency(threads)
  target_link_libraries(${target} PRIVATE weft::threads ${CMAKE_DL_LIBS})
  if(WEFT_BUILD_TESTS OR WEFT_WARNINGS_AS_ERRORS)
    weft_warnings(${target})
  endif()
endfunction()

# The code that sees no back end is compiled once. The objects of weft_common go into every back end's library, and
# those of weft_cpu into the ones that stand on backends/cpu.
function(weft_add_common_code)
  weft_glob_below(sources backends/cpu/*.cpp)
  add_library(weft_cpu OBJECT EXCLUDE_FROM_ALL ${sources})
  _weft_compile_as_library(weft_cpu)

  weft_glob_below(sources core/src/*.cpp core/tools/*.cpp algorithms/src/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/core/tools/doctor/main\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "/algorithms/src/([a-z]+/gpu/[a-z0-9_/]+|layer/no_vendor)\\.cpp$")
  add_library(weft_common OBJECT EXCLUDE_FROM_ALL ${sources})
  _weft_compile_as_library(weft_common)
  # The tuned loops stay alone, where what is inlined into them does not depend on their neighbours.
  list(FILTER sources EXCLUDE REGEX "/algorithms/src/[a-z]+/host/")
  weft_batch_library(weft_common ${sources})
endfunction()

# weft_declare_backend(<name> UNAVAILABLE <reason>)
# weft_declare_backend(<name>
#   [LANGUAGE CXX|CUDA|HIP]          the language of files that hold kernels; default CXX
#   [SOURCES <pattern>...]           compiled as C++; core and the algorithms are always added
#   [KERNEL_SOURCES <pattern>...]    compiled as a user's kernels are
#   [INCLUDE_DIRECTORIES <dir>...]   seen by users too; default backends/<name>/include
#   [DEFINITIONS <macro>...] [OPTIONS <flag>...] [LIBRARIES <target>...]   for the library and all its users
#   [PRIVATE_DEFINITIONS <macro>...] [PRIVATE_OPTIONS <flag>...] [PRIVATE_LIBRARIES <target>...]
#   [KERNEL_OPTIONS <flag>...]       for files that hold kernels
#   [PREPARE <function>]             runs in the user's project before the first use, and sets the variable that it is
#                                    given to why the back end cannot be used, if it cannot
#   [NOTE <text>]                    printed when the back end is chosen
#   [CPU_HOST]                       the host is the back end in backends/cpu, whose compiled code is added
#   [VENDOR_LIBRARIES]               the devices are CUDA's or HIP's, and the algorithms' gpu/ sources are added
#   [VENDOR_PRIMITIVES]              CUB or rocPRIM is there, and the algorithms' gpu/kernels/ are added too
#   [OPENMP_HOST]                    the host runs on the OpenMP scheduler where OpenMP is found
#   [NO_INSTALL])
#
# Defines the library weft_<name>, alias weft::<name>, which is built only if something needs it. One with a PREPARE
# function is finished in the user's project, and so is static whatever WEFT_SHARED_LIBRARY says.
# Patterns and directories are relative to weft's root. A library named weft::<x> is found by the function
# _weft_find_<x>, which a back end may define in a dependencies.cmake beside its backend.cmake; that file is installed
# with the folder's headers.
function(weft_declare_backend name)
  set(lists SOURCES KERNEL_SOURCES INCLUDE_DIRECTORIES DEFINITIONS OPTIONS LIBRARIES PRIVATE_DEFINITIONS
            PRIVATE_OPTIONS PRIVATE_LIBRARIES KERNEL_OPTIONS)
  set(switches CPU_HOST VENDOR_LIBRARIES VENDOR_PRIMITIVES OPENMP_HOST NO_INSTALL)
  cmake_parse_arguments(PARSE_ARGV 1 arg "${switches}" "UNAVAILABLE;LANGUAGE;NOTE;PREPARE" "${lists}")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "weft_declare_backend(${name}): unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_LANGUAGE)
    set(arg_LANGUAGE CXX)
  endif()
  if(NOT arg_INCLUDE_DIRECTORIES)
    set(arg_INCLUDE_DIRECTORIES backends/${name}/include)
  endif()
  if(arg_OPENMP_HOST)
    weft_find_dependency(openmp_runtime)
    if(TARGET weft::openmp_runtime)
      list(APPEND arg_SOURCES backends/openmp/scheduler.cpp)
      list(APPEND arg_DEFINITIONS WEFT_HOST_OPENMP)
      list(APPEND arg_PRIVATE_LIBRARIES weft::openmp_runtime)
    else()
      string(APPEND arg_NOTE "the C++ compiler has no OpenMP, so launches on the host use one thread")
    endif()
  endif()
  set(objects $<TARGET_OBJECTS:weft_common>)
  if(arg_CPU_HOST)
    list(APPEND objects $<TARGET_OBJECTS:weft_cpu>)
  else()
    list(APPEND arg_DEFINITIONS WEFT_DETAIL_PLAIN_HOST)
  endif()
  if(arg_VENDOR_LIBRARIES)
    list(APPEND arg_SOURCES algorithms/src/*/gpu/*.cpp)
  else()
    list(APPEND arg_SOURCES algorithms/src/layer/no_vendor.cpp)
  endif()
  if(arg_VENDOR_PRIMITIVES)
    list(APPEND arg_KERNEL_SOURCES algorithms/src/*/gpu/kernels/*.cpp)
    list(APPEND arg_DEFINITIONS WEFT_DETAIL_GPU_PRIMITIVES)
  endif()
  set(arg_LOADER _weft_add_kernel_sources)
  set_property(GLOBAL APPEND PROPERTY WEFT_BACKENDS ${name})
  foreach(key IN ITEMS UNAVAILABLE LANGUAGE NOTE KERNEL_SOURCES KERNEL_OPTIONS PREPARE NO_INSTALL LOADER)
    set_property(GLOBAL PROPERTY WEFT_BACKEND_${name}_${key} "${arg_${key}}")
  endforeach()
  if(arg_UNAVAILABLE)
    return()
  endif()

  set(target weft_${name})
  weft_glob(sources ${arg_SOURCES})
  if(WEFT_SHARED_LIBRARY AND NOT arg_PREPARE)
    add_library(${target} SHARED EXCLUDE_FROM_ALL ${sources} ${objects})
    # A program is compiled with much of weft inside it, so it needs the release that it was built with.
    set_target_properties(${target} PROPERTIES SOVERSION ${weft_VERSION} INSTALL_RPATH_USE_LINK_PATH ON DEFINE_SYMBOL "")
  else()
    add_library(${target} STATIC EXCLUDE_FROM_ALL ${sources} ${objects})
  endif()
  add_library(weft::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX)
  _weft_compile_as_library(${target})
  foreach(directory IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH directory BASE_DIRECTORY ${weft_SOURCE_DIR} NORMALIZE)
    file(RELATIVE_PATH relative ${weft_SOURCE_DIR} ${directory})
    target_include_directories(${target} PUBLIC
      $<BUILD_INTERFACE:${directory}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/weft/${relative}>)
  endforeach()
  target_compile_definitions(${target} PUBLIC ${arg_DEFINITIONS} PRIVATE ${arg_PRIVATE_DEFINITIONS})
  target_compile_options(${target} PUBLIC ${arg_OPTIONS} PRIVATE ${arg_PRIVATE_OPTIONS})
  target_link_libraries(${target} PUBLIC ${arg_LIBRARIES} PRIVATE ${arg_PRIVATE_LIBRARIES})
  list(FILTER sources INCLUDE REGEX "/backends/${name}/[a-z_]+/")  # which no other back end shares
  weft_batch_library(${target} ${sources})
endfunction()

# These sources wait for the first use of their back end, because finding a GPU compiler takes seconds.
function(_weft_add_kernel_sources name)
  weft_backend_property(patterns ${name} KERNEL_SOURCES)
  weft_glob(sources ${patterns})
  if(sources)
    weft_backend_property(language ${name} LANGUAGE)
    weft_keep_one_architecture(${language})
    if(WEFT_ONE_ARCHITECTURE)
      set_property(TARGET weft_${name} PROPERTY ${language}_ARCHITECTURES ${CMAKE_${language}_ARCHITECTURES})
    endif()
    target_sources(weft_${name} PRIVATE ${sources})
    _weft_mark_kernels(weft_${name} ${name} ${sources})
  endif()
endfunction()
