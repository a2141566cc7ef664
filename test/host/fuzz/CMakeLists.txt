# libFuzzer targets, where the compiler has it. They hold only the code under test, with sanitizers of their own.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT WEFT_BUILD_HOST_TESTS OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
include(CheckCXXSourceCompiles)
block()
  list(JOIN sanitizers " " CMAKE_REQUIRED_FLAGS)
  check_cxx_source_compiles([[extern "C" int LLVMFuzzerTestOneInput(const char*, unsigned long) { return 0; }]]
    WEFT_HAS_LIBFUZZER)
endblock()
if(NOT WEFT_HAS_LIBFUZZER)
  weft_skip_test(fuzz "this clang lacks libFuzzer (on Debian, libclang-rt-dev)")
  return()
endif()

function(weft_add_fuzzer name)
  set(target weft_fuzz_${name})
  add_executable(${target} ${name}.cpp ${ARGN})
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE
    ${weft_SOURCE_DIR}/core/include ${weft_SOURCE_DIR}/algorithms/include ${weft_SOURCE_DIR}/algorithms/src/${name})
  target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
  target_compile_options(${target} PRIVATE -O1 -gline-tables-only ${sanitizers})
  target_link_options(${target} PRIVATE ${sanitizers})
  weft_warnings(${target})
  add_test(NAME fuzz.${name}
    COMMAND ${target} -seed=1 -runs=20000 -print_funcs=0 -max_len=200 -dict=${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz)
endfunction()

weft_glob(reader algorithms/src/csv/*.cpp core/src/error.cpp)
list(FILTER reader EXCLUDE REGEX "/write\\.cpp$")
weft_add_fuzzer(csv ${reader})
weft_add_fuzzer(npy ${weft_SOURCE_DIR}/algorithms/src/npy/header.cpp)
