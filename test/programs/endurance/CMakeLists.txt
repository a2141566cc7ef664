# A short, seeded run. For the long one, start the program with --seconds 600.

if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND NOT WEFT_SELECTED_BACKEND MATCHES "^(checked|cuda-sim)$")
  return()
endif()

weft_add_program(weft_endurance endurance.cpp)
add_test(NAME endurance COMMAND weft_endurance --steps 150)
if(WEFT_SELECTED_BACKEND STREQUAL "checked")
  # So little that ordinary allocations fail at random moments.
  set_tests_properties(endurance PROPERTIES ENVIRONMENT WEFT_DEVICE_MEMORY=64K)
endif()

# The queues and the device pools run only where there are devices, so the thread sanitizer gets simulated ones.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  weft_add_program(weft_endurance_devices endurance.cpp BACKEND checked)
  add_test(NAME endurance.devices COMMAND weft_endurance_devices --steps 60 --largest 3000)
  set_tests_properties(endurance.devices PROPERTIES ENVIRONMENT WEFT_DEVICE_MEMORY=12K)
endif()
