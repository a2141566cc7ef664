# Describes an installed back end to pkg-config, as weft-<name>.

# Sets `result` to the linker's flags for the libraries that the variables name.
function(_weft_link_by_name result)
  set(flags "")
  foreach(variable IN LISTS ARGN)
    cmake_path(GET ${variable} PARENT_PATH directory)
    cmake_path(GET ${variable} FILENAME file)
    string(REGEX REPLACE "^lib(.*)\\.(so|a)$" "\\1" library ${file})
    if(library STREQUAL file)
      set(library :${file})
    endif()
    if(NOT directory IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
      string(APPEND flags " -L${directory} -Wl,-rpath,${directory}")
    endif()
    string(APPEND flags " -Wl,--push-state,--as-needed,-l${library},--pop-state")
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# weft_install_pkg_config(<back end> <dependency>...)
function(weft_install_pkg_config name)
  weft_backend_property(language ${name} LANGUAGE)
  weft_compiler_is_hipcc(hipcc)
  set(CMAKE_CXX_FLAGS "")  # The -march of this build is not the user's.
  _weft_kernel_options(options ${name})
  if(language STREQUAL "CUDA")
    list(PREPEND options --x=cu)
  elseif(language STREQUAL "HIP" AND hipcc)
    set(language CXX)
  elseif(language STREQUAL "HIP")
    list(PREPEND options -xhip)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    get_property(passes GLOBAL PROPERTY WEFT_GNU_LOOP_PASSES)
    list(APPEND options ${passes})
  endif()
  list(JOIN options " " options)
  weft_arch_flags(tuning)
  if(language STREQUAL "CUDA")
    list(TRANSFORM tuning PREPEND -Xcompiler= REGEX "^-m")
  endif()
  list(JOIN tuning " " tuning)

  set(blas WEFT_BLAS_LIBRARY)
  set(highway WEFT_HIGHWAY_CONTRIB_LIBRARY WEFT_HIGHWAY_LIBRARY)
  set(cuda_runtime WEFT_CUDART_LIBRARY)
  set(hip_runtime WEFT_AMDHIP64_LIBRARY)
  set(variables "")
  foreach(dependency IN ITEMS blas highway cuda_runtime hip_runtime)
    if(dependency IN_LIST ARGN)
      list(APPEND variables ${${dependency}})
    endif()
  endforeach()
  _weft_link_by_name(libraries ${variables})
  if("openmp_runtime" IN_LIST ARGN AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    string(APPEND libraries " -lgomp")
  elseif("openmp_runtime" IN_LIST ARGN)
    string(APPEND libraries " ${OpenMP_CXX_FLAGS}")
  endif()
  if(WEFT_SHARED_LIBRARY)
    string(APPEND libraries " -Wl,-rpath,\${libdir}")
  endif()

  file(RELATIVE_PATH prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" prefix "${prefix}")
  file(RELATIVE_PATH includes ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(macros "$<TARGET_PROPERTY:weft_${name},INTERFACE_COMPILE_DEFINITIONS>")
  set(folder ${PROJECT_BINARY_DIR}/package/pkgconfig/$<CONFIG>)
  file(GENERATE OUTPUT ${folder}/$<COMPILE_LANGUAGE>/weft-${name}.pc CONTENT "\
prefix=\${pcfiledir}/${prefix}
libdir=\${pcfiledir}/..
includedir=\${prefix}/${includes}
tuning=-O3 ${tuning}

Name: weft-${name}
Description: ${PROJECT_DESCRIPTION}
Version: ${PROJECT_VERSION}
Cflags: -std=c++20 -I\${includedir} -I\${includedir}/weft/backends/${name}/include \
$<$<BOOL:${macros}>:-D$<JOIN:${macros}, -D>> ${options}
Libs: -L\${libdir} -lweft_${name}${libraries} -lpthread -ldl
" TARGET weft_${name})
  install(FILES ${folder}/${language}/weft-${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
