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
  weft_skip_test(fuzz.csv "this clang lacks libFuzzer (on Debian, libclang-rt-dev)")
  return()
endif()

weft_glob(reader algorithms/src/csv/*.cpp)
list(FILTER reader EXCLUDE REGEX "/write\\.cpp$")
add_executable(weft_fuzz_csv csv.cpp ${reader})
target_compile_features(weft_fuzz_csv PRIVATE cxx_std_20)
target_include_directories(weft_fuzz_csv PRIVATE
  ${weft_SOURCE_DIR}/core/include ${weft_SOURCE_DIR}/algorithms/include ${weft_SOURCE_DIR}/algorithms/src/csv)
target_compile_definitions(weft_fuzz_csv PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(weft_fuzz_csv PRIVATE -O1 -gline-tables-only ${sanitizers})
target_link_options(weft_fuzz_csv PRIVATE ${sanitizers})
weft_warnings(weft_fuzz_csv)

add_test(NAME fuzz.csv COMMAND weft_fuzz_csv -seed=1 -runs=20000 -print_funcs=0 -max_len=200 -dict=${CMAKE_CURRENT_SOURCE_DIR}/csv.dict)
set_tests_properties(fuzz.csv PROPERTIES LABELS fuzz)
