# How weft's own programs and tests are built. None of this reaches a project that uses weft.

option(WEFT_WARNINGS_AS_ERRORS "Treat warnings in weft's own code as errors, under the tested compilers" OFF)
option(WEFT_USE_CCACHE "Compile weft's own code through ccache where it is found" OFF)
set(WEFT_PROGRAM_FLAGS "" CACHE STRING "Extra flags for weft's tests and examples, such as -O1")
set(WEFT_TEST_BATCH 1 CACHE STRING "How many files of tests or examples to compile as one")
set(WEFT_LIBRARY_BATCH 1 CACHE STRING "How many of the library's files to compile as one")
option(WEFT_ONE_ARCHITECTURE "Compile the library, the tests and most examples for the first GPU architecture only" OFF)
mark_as_advanced(WEFT_WARNINGS_AS_ERRORS WEFT_USE_CCACHE WEFT_PROGRAM_FLAGS WEFT_TEST_BATCH WEFT_LIBRARY_BATCH
  WEFT_ONE_ARCHITECTURE)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

if(WEFT_USE_CCACHE)
  find_program(WEFT_CCACHE ccache)
  if(WEFT_CCACHE)
    # Relative paths let checkouts share results. ccache does not see what -march=native stands for, so each kind
    # of processor has results of its own.
    cmake_host_system_information(RESULT processor QUERY PROCESSOR_NAME)
    if(EXISTS /proc/cpuinfo)
      file(STRINGS /proc/cpuinfo processor REGEX "^(flags|Features)" LIMIT_COUNT 1)
    endif()
    string(MD5 processor "${processor}")
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
        CCACHE_NAMESPACE=weft-${processor} CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime ${WEFT_CCACHE})
  endif()
  # Huge pages, and fewer rounds of g++'s garbage collector, save a quarter of its time and change no code.
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env GLIBC_TUNABLES=glibc.malloc.hugetlb=1)
  if(NOT WEFT_BUILD_BENCH)  # The benchmarks time the compiler too.
    add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1000000>)
  endif()
endif()

if(WEFT_BUILD_TESTS)
  find_file(WEFT_DOCTEST_HEADER doctest.h HINTS ${weft_SOURCE_DIR}/.cache ${WEFT_DOCTEST_INCLUDE_DIR} PATH_SUFFIXES doctest)
  if(WEFT_DOCTEST_HEADER)
    # A copy, since a compiler with a system of its own does not look in /usr/include.
    configure_file(${WEFT_DOCTEST_HEADER} ${weft_BINARY_DIR}/include/doctest/doctest.h COPYONLY)
    add_library(weft_doctest INTERFACE)
    target_include_directories(weft_doctest SYSTEM INTERFACE ${weft_BINARY_DIR}/include)
    # Each assertion becomes one call instead of a try block, which compiles much faster.
    target_compile_definitions(weft_doctest INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
    # Under clang doctest includes <ciso646>, which C++20 has dropped.
    target_compile_options(weft_doctest INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-cpp>)
    target_compile_features(weft_doctest INTERFACE cxx_std_20)
  else()
    message(WARNING "weft: the tests need doctest; install doctest-dev, put doctest.h in .cache/, "
                    "or configure with -DWEFT_BUILD_TESTS=OFF")
  endif()
endif()

# Applies the project's warnings to a target.
function(weft_warnings target)
  set(warnings -Wall -Wextra -Wconversion -Wshadow)
  # clang counts changes of sign among conversions and g++ does not; indices are signed and std::vector's are not.
  # The lint holds the headers, which users compile, to that warning too.
  list(APPEND warnings -Wno-sign-conversion)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
    list(APPEND warnings $<$<NOT:$<COMPILE_LANGUAGE:HIP>>:-Wno-restrict>)  # False on "text" + std::string: bug 105329.
  endif()
  # A newer compiler's new warning should not keep anyone from running the examples.
  if(WEFT_WARNINGS_AS_ERRORS AND "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^(GNU 12|Clang 1[5-9])\\.")
    list(APPEND warnings -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Werror=all-warnings>)
  endif()
  list(JOIN warnings "$<COMMA>" for_host)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX,HIP>:${warnings}>" "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${for_host}>")
endfunction()

# Where WEFT_ONE_ARCHITECTURE is on, keeps the first of a language's architectures for the caller's next targets.
macro(weft_keep_one_architecture language)
  if(WEFT_ONE_ARCHITECTURE AND NOT "${language}" STREQUAL "CXX")
    list(GET CMAKE_${language}_ARCHITECTURES 0 first)
    set(CMAKE_${language}_ARCHITECTURES ${first})
  endif()
endmacro()

# weft_add_program(<name> <source>... [BACKEND <name>] [ONE_ARCHITECTURE] [LIBRARY])
#
# An executable in bin/ with weft, the project's warnings and the preset's level of optimisation. With
# ONE_ARCHITECTURE it obeys WEFT_ONE_ARCHITECTURE, which saves time where no GPU will run the code. With
# LIBRARY it is a static library that is compiled in the same way.
function(weft_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ONE_ARCHITECTURE;LIBRARY" BACKEND "")
  set(backend ${WEFT_SELECTED_BACKEND})
  if(arg_BACKEND)
    set(backend ${arg_BACKEND})
  endif()
  weft_require_backend(${backend})
  weft_backend_property(language ${backend} LANGUAGE)
  if(arg_ONE_ARCHITECTURE)
    weft_keep_one_architecture(${language})
  endif()
  if(arg_LIBRARY)
    add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  else()
    add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  endif()
  weft_link(${name} BACKEND ${backend})
  weft_warnings(${name})
  separate_arguments(flags NATIVE_COMMAND "${WEFT_PROGRAM_FLAGS}")
  if(language STREQUAL "CUDA")
    list(TRANSFORM flags PREPEND -Xcompiler=)  # nvcc's own -O would win, so the preset gives none.
  endif()
  target_compile_options(${name} PRIVATE ${flags})
endfunction()

# Adds a test that ctest reports as skipped, with the reason.
function(weft_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endfunction()

# weft_add_doctest(<name> <source> <target> [RANKS <ranks>] [LABELS <label>...] [ARGUMENTS <argument>...])
# A test of the cases of one source file, and one more for each TEST_CASE_IF in it, so that each can be reported as
# skipped.
function(weft_add_doctest name source target)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" RANKS "LABELS;ARGUMENTS")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX MATCHALL "TEST_CASE_IF\\([ \n]*\"[^\"]*" cases "${text}")
  list(TRANSFORM cases REPLACE "^[^\"]*\"" "")
  cmake_path(GET source FILENAME file)
  foreach(case IN ITEMS "" ${cases})
    if(case STREQUAL "")
      set(test ${name})
      set(filter --test-suite-exclude=conditional)
      # doctest is content when a filter matches nothing, as it does for a file that this back end has no use for.
      set(properties SKIP_REGULAR_EXPRESSION "test cases: +0 \\|")
    else()
      set(test "${name}: ${case}")
      string(REPLACE "," "?" filter --test-case=${case})  # A comma would end the pattern.
      set(properties SKIP_REGULAR_EXPRESSION "skipped: " FAIL_REGULAR_EXPRESSION "test cases: +0 \\|")
    endif()
    if(arg_RANKS)
      weft_add_mpi_test(${test} ${arg_RANKS} ${target} --source-file=*/${file} ${filter} ${arg_ARGUMENTS})
    else()
      add_test(NAME ${test} COMMAND ${target} --source-file=*/${file} ${filter} ${arg_ARGUMENTS})
      set_tests_properties(${test} PROPERTIES LABELS "${arg_LABELS}")
    endif()
    set_tests_properties(${test} PROPERTIES ${properties})
  endforeach()
endfunction()

# Sets `result` to the text after each `// <key>: ` comment of a source, and configures again when the file changes.
function(weft_read_comment result source key)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} lines REGEX "// ${key}: ")
  list(TRANSFORM lines REPLACE "^.*// ${key}: " "")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

# Sets `result` to whether a source needs MPI.
function(weft_needs_mpi result source)
  file(STRINGS ${source} lines REGEX "^#include <(weft/distributed\\.hpp|mpi\\.h)>")
  if(lines)
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Finds MPI's C interface for C++, as MPI::MPI_CXX, and sets MPI_CXX_FOUND.
macro(weft_find_mpi)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's withdrawn C++ bindings")
  find_package(MPI QUIET COMPONENTS CXX)
endmacro()

# Containers run as root and have fewer cores than a test has ranks.
set(weft_mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1 OMP_WAIT_POLICY=passive)

# weft_add_mpi_test(<name> <ranks> <target> <argument>...)
function(weft_add_mpi_test name ranks target)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
    $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${weft_mpi_environment}" PROCESSORS ${ranks} LABELS mpi)
endfunction()

# Puts the sources of every back end that is plain C++ into the compilation database, for clang-tidy.
function(weft_require_cxx_backends)
  get_property(names GLOBAL PROPERTY WEFT_BACKENDS)
  foreach(name IN LISTS names)
    weft_backend_property(language ${name} LANGUAGE)
    weft_backend_obstacle(reason ${name})
    if(NOT reason AND language STREQUAL "CXX")
      weft_require_backend(${name})
    endif()
  endforeach()
endfunction()
