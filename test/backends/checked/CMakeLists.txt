if(NOT WEFT_SELECTED_BACKEND STREQUAL "checked")
  return()
endif()

set(files bounds races uninitialized devices groups teams packs chains members ports origins operators)
list(TRANSFORM files APPEND .cpp OUTPUT_VARIABLE sources)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
weft_batch_sources(sources checked ${WEFT_TEST_BATCH} ${sources})
weft_add_program(weft_checked_tests ${sources} settings.cpp $<TARGET_OBJECTS:weft_doctest_suite_main>)
target_link_libraries(weft_checked_tests PRIVATE weft_doctest)
foreach(name IN LISTS files)
  add_test(NAME checked.${name} COMMAND weft_checked_tests --source-file=*/${name}.cpp)
endforeach()

weft_add_program(weft_checked_modes modes.cpp)
add_test(NAME checked.modes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/modes.sh $<TARGET_FILE:weft_checked_modes>)

# What a stack frame holds depends on the optimiser.
foreach(level IN ITEMS O0 O3)
  weft_add_program(weft_checked_groups_${level} groups.cpp teams.cpp $<TARGET_OBJECTS:weft_doctest_suite_main>)
  target_link_libraries(weft_checked_groups_${level} PRIVATE weft_doctest)
  target_compile_options(weft_checked_groups_${level} PRIVATE -${level})
  add_test(NAME checked.groups_${level} COMMAND weft_checked_groups_${level})
endforeach()

# The environment is read once, so each setting takes a process.
function(add_setting_test name test_case)
  add_test(NAME checked.${name} COMMAND weft_checked_tests --no-skip "--test-case=${test_case}")
  set_tests_properties(checked.${name} PROPERTIES ENVIRONMENT "${ARGN}" FAIL_REGULAR_EXPRESSION "test cases: +0 \\|")
endfunction()
add_setting_test(three_small_devices "three devices of 8 MB" WEFT_DEVICES=3 WEFT_DEVICE_MEMORY=8M)
add_setting_test(no_device "no device" WEFT_DEVICES=0)
add_setting_test(host_device "the host as the current device" WEFT_DEVICE=host)
add_setting_test(no_seed "the seed chooses the order")
add_setting_test(seed "the seed chooses the order" WEFT_ORDER_SEED=7)
foreach(setting IN ITEMS DEVICES=-1 DEVICES=two DEVICES=65 DEVICE_MEMORY=0 DEVICE_MEMORY=G DEVICE_MEMORY=1.5G
                         DEVICE_MEMORY=12T DEVICE_MEMORY=99999999999G ORDER_SEED=x)
  add_setting_test(bad_${setting} "a setting that makes no sense" WEFT_${setting} BAD_SETTING=WEFT_${setting})
endforeach()
