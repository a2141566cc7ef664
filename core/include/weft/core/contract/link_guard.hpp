// Makes a program that mixes back ends fail to link, with their names in the linker's message.
#pragma once

// In a back end's header: every file that includes it needs that back end's library.
#define WEFT_DETAIL_NEEDS_BACKEND(name)                                                                  \
  extern "C" const char weft_file_was_built_for_backend_##name;                                          \
  namespace weft::detail {                                                                               \
  [[gnu::used]] static const char* const needs_backend_##name = &weft_file_was_built_for_backend_##name; \
  }

// In a back end's library: two such libraries define the second symbol twice.
#define WEFT_DETAIL_DEFINES_BACKEND(name)                           \
  extern "C" const char weft_file_was_built_for_backend_##name = 0; \
  extern "C" const char weft_a_program_can_have_only_one_backend = 0;
