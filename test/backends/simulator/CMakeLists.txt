# The back ends cuda-sim and hip-sim: the real CUDA and HIP back ends, compiled as C++ against a simulated runtime.

find_program(WEFT_SIM_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH PATH_SUFFIXES bin)
set(beside_nvcc "")
if(WEFT_SIM_NVCC)
  file(REAL_PATH ${WEFT_SIM_NVCC} beside_nvcc)
  cmake_path(SET beside_nvcc NORMALIZE ${beside_nvcc}/../..)
endif()
find_path(WEFT_SIM_CUDA_HEADERS cuda_runtime_api.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${beside_nvcc}
          PATHS /usr/local/cuda PATH_SUFFIXES include)
find_path(WEFT_SIM_HIP_HEADERS hip/hip_runtime_api.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
mark_as_advanced(WEFT_SIM_NVCC WEFT_SIM_CUDA_HEADERS WEFT_SIM_HIP_HEADERS)

function(weft_declare_simulated_backend vendor)
  string(TOUPPER ${vendor} title)
  weft_compiler_is_hipcc(hipcc)
  set(obstacle "")
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(obstacle "the simulator switches stacks in x86-64 assembly and runs only on Linux")
  elseif(hipcc OR CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*(address|thread)")
    set(obstacle "the simulator needs a plain C++ compiler, without the address or thread sanitizer")
  elseif(NOT WEFT_SIM_${title}_HEADERS)
    set(obstacle "the headers of the ${title} runtime were not found (set WEFT_SIM_${title}_HEADERS)")
  endif()
  if(obstacle)
    weft_declare_backend(${vendor}-sim UNAVAILABLE "${obstacle}")
    return()
  endif()

  set(simulator weft_simulated_${vendor})
  weft_glob(sources test/backends/simulator/runtime/*.cpp)
  add_library(${simulator} STATIC EXCLUDE_FROM_ALL ${sources} front.cpp ${vendor}/front.cpp)
  weft_warnings(${simulator})
  weft_batch_library(${simulator} ${sources})
  weft_find_dependency(threads)
  set_target_properties(${simulator} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${simulator} PUBLIC weft::threads)
  target_compile_features(${simulator} PUBLIC cxx_std_20)
  # A shadow stack would refuse the switch between fibers.
  target_compile_options(${simulator} PRIVATE -O2 -fcf-protection=none -fno-semantic-interposition
    PUBLIC $<$<CXX_COMPILER_ID:Clang>:-Wno-constant-evaluated> -ftls-model=initial-exec
    "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/include/weft_sim/prelude.hpp")
  target_compile_definitions(${simulator} PUBLIC WEFT_SIM_${title} $<$<STREQUAL:${vendor},hip>:__HIP_PLATFORM_AMD__>)
  # Ordinary folders are searched before system ones, so the stand-in's header hides the vendor's.
  target_include_directories(${simulator} PUBLIC include ${vendor})
  target_include_directories(${simulator} SYSTEM PUBLIC ${WEFT_SIM_${title}_HEADERS})

  # The simulator's folder has stand-ins for CUB's and rocPRIM's headers.
  set(primitives "")
  if(WEFT_USE_GPU_PRIMITIVES)
    set(primitives VENDOR_PRIMITIVES)
  endif()
  weft_declare_backend(${vendor}-sim CPU_HOST OPENMP_HOST VENDOR_LIBRARIES ${primitives}
    NO_INSTALL INCLUDE_DIRECTORIES backends/${vendor}/include
    SOURCES backends/gpu/runtime/*.cpp backends/${vendor}/*.cpp KERNEL_SOURCES backends/gpu/kernels/*.cpp
    LIBRARIES ${simulator})
endfunction()

weft_declare_simulated_backend(cuda)
weft_declare_simulated_backend(hip)

# The back end's static assertions: one under the simulator, and one without it, where no GPU compiler is at work.
function(weft_add_gpu_compile_errors vendor)
  set(here ${weft_SOURCE_DIR}/test/backends/simulator)
  string(TOUPPER ${vendor} title)
  set(plain_compiler ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${weft_SOURCE_DIR}/core/include
    -I${weft_SOURCE_DIR}/backends/${vendor}/include)
  set(large_capture ${plain_compiler} -include ${here}/include/weft_sim/prelude.hpp -I${here}/include -I${here}/${vendor}
    -idirafter ${WEFT_SIM_${title}_HEADERS} -D__HIP_PLATFORM_AMD__)
  set(narrow_initial ${large_capture})
  set(captured_pack ${large_capture})
  foreach(name IN ITEMS plain_compiler large_capture narrow_initial captured_pack)
    set(command ${weft_BINARY_DIR}/test/backends/simulator/${name}.txt)
    file(GENERATE OUTPUT ${command} CONTENT "${${name}}")
    add_test(NAME sim.compile_error.${name} COMMAND ${CMAKE_COMMAND} -DCOMMAND_FILE=${command}
      -DSOURCE=${here}/compile_errors/${name}.cpp -P ${weft_SOURCE_DIR}/cmake/expect_compile_error.cmake)
  endforeach()
  add_test(NAME sim.plain_compiler COMMAND ${plain_compiler} -DHOST_ONLY ${here}/compile_errors/plain_compiler.cpp)
endfunction()

# backend/ tests what of the back end only the simulator can reach.
function(weft_add_simulator_tests)
  if(NOT TARGET weft_doctest OR NOT WEFT_SELECTED_BACKEND MATCHES "^(cuda|hip)-sim$")
    return()
  endif()
  weft_add_gpu_compile_errors(${CMAKE_MATCH_1})
  add_library(weft_sim_harness OBJECT test/backends/simulator/isolation.cpp)
  target_link_libraries(weft_sim_harness PUBLIC weft_doctest)
  target_compile_options(weft_sim_harness PRIVATE -O0)
  weft_warnings(weft_sim_harness)

  weft_glob(sources test/backends/simulator/backend/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_test(NAME sim.backend.${name} COMMAND weft_sim_backend --source-file=*/${name}.cpp)
    set_tests_properties(sim.backend.${name} PROPERTIES LABELS sim FAIL_REGULAR_EXPRESSION "test cases: +0 \\|")
  endforeach()
  weft_add_program(weft_sim_backend ${sources})
  # The back end looks for the vendor's libraries in the program first, where it finds stand-ins.
  set_target_properties(weft_sim_backend PROPERTIES ENABLE_EXPORTS ON)
  if(NOT WEFT_LINT)
    set_target_properties(weft_sim_backend PROPERTIES UNITY_BUILD ON)
  endif()
  target_sources(weft_sim_backend PRIVATE $<TARGET_OBJECTS:weft_doctest_suite_main>)
  target_link_libraries(weft_sim_backend PRIVATE weft_sim_harness)
endfunction()

# The back end is chosen, and doctest found, after this folder has been read.
cmake_language(DEFER DIRECTORY ${weft_SOURCE_DIR} CALL weft_add_simulator_tests)
