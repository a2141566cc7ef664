# Tests that run the examples as a user would.

if(NOT WEFT_BUILD_EXAMPLES)
  return()
endif()

# Runs a script on a program, if this build makes that program.
function(weft_add_program_test name script program)
  get_target_property(type ${program} TYPE)
  get_target_property(excluded ${program} EXCLUDE_FROM_ALL)
  if(type STREQUAL "EXECUTABLE" AND NOT excluded)
    add_test(NAME program.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:${program}>)
    set_tests_properties(program.${name} PROPERTIES LABELS program)
  endif()
endfunction()

get_directory_property(examples DIRECTORY ${weft_SOURCE_DIR}/examples BUILDSYSTEM_TARGETS)
foreach(example IN LISTS examples ITEMS weft-doctor)
  weft_add_program_test(flags.${example} flags.sh ${example})
endforeach()

weft_add_program_test(batch_map batch_map.sh batch_map)
weft_add_program_test(kinetics kinetics.sh kinetics)
weft_add_program_test(lorenz lorenz.sh lorenz)

weft_find_mpi()
# The checked back end is too slow for runs of that size.
if(MPI_CXX_FOUND AND NOT WEFT_SELECTED_BACKEND STREQUAL "checked")
  foreach(example IN ITEMS deposit hydro)
    weft_add_program_test(${example}_on_ranks ${example}.sh ${example})
    if(TEST program.${example}_on_ranks)
      set_tests_properties(program.${example}_on_ranks PROPERTIES PROCESSORS 6
        ENVIRONMENT "${weft_mpi_environment};LAUNCHER=${MPIEXEC_EXECUTABLE}")
    endif()
  endforeach()
endif()
