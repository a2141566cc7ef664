weft_find_dependency(hip_runtime)
if(NOT TARGET weft::hip_runtime)
  weft_declare_backend(hip UNAVAILABLE "no HIP toolkit was found (put hipcc on PATH or set ROCM_PATH)")
  return()
endif()

weft_report_library(rocblas WEFT_USE_GPU_BLAS rocBLAS
  "matmul calls it on AMD GPUs" "matmul uses weft's own, slower, kernel on AMD GPUs")
set(blas "")
if(WEFT_USE_GPU_BLAS AND TARGET weft::rocblas)
  # It is loaded on first use rather than linked.
  set(blas PRIVATE_DEFINITIONS WEFT_HAVE_GPU_BLAS)
endif()

weft_report_library(rocprim WEFT_USE_GPU_PRIMITIVES rocPRIM
  "sorts, scans, selections and histograms call it on AMD GPUs" "sorts use weft's own, slower, kernels on AMD GPUs")
set(primitives "")
if(WEFT_USE_GPU_PRIMITIVES AND TARGET weft::rocprim)
  set(primitives VENDOR_PRIMITIVES)
endif()

weft_declare_backend(hip LANGUAGE HIP CPU_HOST OPENMP_HOST VENDOR_LIBRARIES ${primitives}
  SOURCES backends/gpu/runtime/*.cpp backends/hip/*.cpp
  KERNEL_SOURCES backends/gpu/kernels/*.cpp LIBRARIES weft::hip_runtime ${blas})

# No macro lists the architectures, and they are chosen only when a target first uses the back end.
function(_weft_name_hip_architectures)
  list(JOIN CMAKE_HIP_ARCHITECTURES ", " names)
  target_compile_definitions(weft_hip PRIVATE "WEFT_GPU_ARCHITECTURES=\"${names}\"")
endfunction()
cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL _weft_name_hip_architectures)
