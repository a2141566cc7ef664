# Tests that read what a compiler made of weft's kernels.

function(weft_add_gpu_codegen_test backend compiler)
  add_test(NAME codegen.${backend}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/check ${backend} ${compiler} ${CMAKE_CURRENT_BINARY_DIR}/${backend})
  set_tests_properties(codegen.${backend} PROPERTIES LABELS codegen)
endfunction()

if(WEFT_SELECTED_BACKEND STREQUAL "hip")
  weft_add_gpu_codegen_test(hip "${WEFT_HIPCC}")
  return()
endif()

weft_glob(cpu test/codegen/cpu/CMakeLists.tx[t])
if(cpu)
  add_subdirectory(cpu)
endif()

# nvcc's output does not depend on the C++ compiler, so one build checks it.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR NOT WEFT_SELECTED_BACKEND STREQUAL "openmp")
  return()
elseif(NOT WEFT_NVCC)
  weft_skip_test(codegen.cuda "nvcc was not found")
elseif(NOT CMAKE_READELF)
  weft_skip_test(codegen.cuda "readelf was not found")
else()
  weft_add_gpu_codegen_test(cuda "${WEFT_NVCC}")
endif()
