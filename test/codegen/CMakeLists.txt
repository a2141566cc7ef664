# Tests that read what a compiler made of weft's kernels.

weft_glob(cpu test/codegen/cpu/CMakeLists.tx[t])
if(cpu)
  add_subdirectory(cpu)
endif()

# The GPU compilers' output does not depend on the C++ compiler, so one build checks it.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR NOT WEFT_SELECTED_BACKEND STREQUAL "openmp")
  return()
endif()

function(weft_add_gpu_codegen_test backend compiler name)
  if(NOT compiler)
    weft_skip_test(codegen.${backend} "${name} was not found")
  elseif(backend STREQUAL "cuda" AND NOT CMAKE_READELF)
    weft_skip_test(codegen.${backend} "readelf was not found")
  else()
    add_test(NAME codegen.${backend}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/check ${backend} ${compiler} ${CMAKE_CURRENT_BINARY_DIR}/${backend})
    set_tests_properties(codegen.${backend} PROPERTIES LABELS codegen)
  endif()
endfunction()

weft_add_gpu_codegen_test(cuda "${WEFT_NVCC}" nvcc)
weft_add_gpu_codegen_test(hip "${WEFT_HIPCC}" hipcc)
