# The program. The other files here are part of the library.

weft_add_program(weft-doctor main.cpp)
if(WEFT_INSTALL)
  install(TARGETS weft-doctor)
  set_target_properties(weft-doctor PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
    INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
endif()
if(WEFT_BUILD_TESTS)
  add_test(NAME doctor COMMAND weft-doctor)
endif()
