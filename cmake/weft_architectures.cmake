# An installed library holds kernels of its own, for the GPUs and the toolkit that it was built with. These functions
# compare them with those of the project that uses it.

# Sets `result` to CUDA architectures by their numbers.
function(weft_spell_out_architectures result)
  set(spelt "")
  foreach(architecture IN LISTS ARGN)
    if(architecture MATCHES "^(all|all-major|native)$")
      string(MAKE_C_IDENTIFIER ${architecture} name)
      string(TOUPPER ${name} name)
      list(APPEND spelt ${CMAKE_CUDA_ARCHITECTURES_${name}})
    else()
      list(APPEND spelt ${architecture})
    endif()
  endforeach()
  set(${result} "${spelt}" PARENT_SCOPE)
endfunction()

# Sets `result` to whether code for one of the architectures that follow runs on a GPU of `wanted`. NVIDIA's machine
# code serves later GPUs of its generation and its PTX all later ones, and AMD's code only its own.
function(_weft_serves result language wanted)
  set(${result} TRUE PARENT_SCOPE)
  string(REGEX MATCH "^[0-9]+|^gfx[0-9a-f]+" wanted "${wanted}")
  foreach(built IN LISTS ARGN)
    string(REGEX MATCH "^[0-9]+|^gfx[0-9a-f]+" number "${built}")
    if(wanted STREQUAL "" OR number STREQUAL wanted)
      return()
    elseif(language STREQUAL "CUDA" AND number LESS wanted AND NOT built MATCHES "^[0-9]+a")
      math(EXPR generations "${wanted} / 10 - ${number} / 10")
      if(generations EQUAL 0 OR built MATCHES "^[0-9]+(-virtual)?$")
        return()
      endif()
    endif()
  endforeach()
  set(${result} FALSE PARENT_SCOPE)
endfunction()

# Warns of the target's architectures that the installed library lacks. The program still runs on the others.
function(weft_check_architectures target backend language)
  weft_backend_property(built ${backend} ARCHITECTURES)
  get_property(wanted TARGET ${target} PROPERTY ${language}_ARCHITECTURES)
  if(NOT wanted)
    set(wanted ${CMAKE_${language}_ARCHITECTURES})
  endif()
  weft_spell_out_architectures(wanted ${wanted})
  set(lacking "")
  foreach(architecture IN LISTS wanted)
    _weft_serves(served ${language} ${architecture} ${built})
    if(built AND NOT served)
      list(APPEND lacking ${architecture})
    endif()
  endforeach()
  if(lacking)
    list(JOIN lacking ", " lacking)
    list(JOIN built ", " built)
    message(WARNING "weft_link(${target}): the installed weft has kernels for ${built}, which do not run on ${lacking}. "
      "Sorts, scans and strided copies would fail on such a GPU. Install weft with these in "
      "CMAKE_${language}_ARCHITECTURES, or add it to the project with add_subdirectory.")
  endif()
endfunction()

# Makes an installed back end unavailable under a toolkit of another major version, whose interface differs.
function(weft_check_toolkit backend)
  weft_backend_property(built ${backend} TOOLKIT)
  weft_backend_property(language ${backend} LANGUAGE)
  if(built)
    weft_toolkit_version(found ${language})
    if(NOT found STREQUAL built)
      set_property(GLOBAL PROPERTY WEFT_BACKEND_${backend}_UNAVAILABLE "it was built with ${language} ${built}, and \
this project has ${language} ${found}; use the same toolkit, or install weft again with this one")
    endif()
  endif()
endfunction()
