// Makes a program whose files disagree fail to link, with the reason in the linker's message.
#pragma once

#include <cstddef>

// These options change the layout of the standard containers that weft's headers share with its library.
#if defined(_GLIBCXX_DEBUG)
#define WEFT_DETAIL_CONTAINERS weft_library_must_be_built_with_GLIBCXX_DEBUG_as_this_file_is
#elif defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#define WEFT_DETAIL_CONTAINERS weft_library_must_be_built_with_GLIBCXX_USE_CXX11_ABI_0_as_this_file_is
#elif defined(_LIBCPP_VERSION)
#define WEFT_DETAIL_CONTAINERS weft_library_must_be_built_with_libcxx_as_this_file_is
#else
#define WEFT_DETAIL_CONTAINERS weft_library_must_be_built_with_plain_libstdcxx_as_this_file_is
#endif

// In a back end's header: every file that includes it needs that back end's library. No linker drops a
// constructor as unused.
#define WEFT_DETAIL_NEEDS_BACKEND(name)                                                     \
  extern "C" const char weft_file_was_built_for_backend_##name;                             \
  extern "C" const char WEFT_DETAIL_CONTAINERS;                                             \
  namespace weft::detail {                                                                  \
  [[gnu::constructor]] static void needs_backend_##name() {                                 \
    asm("" : : "r"(&weft_file_was_built_for_backend_##name), "r"(&WEFT_DETAIL_CONTAINERS)); \
  }                                                                                         \
  }

// In a back end's library: two such libraries define the second symbol twice.
#define WEFT_DETAIL_DEFINES_BACKEND(name)                             \
  extern "C" const char weft_file_was_built_for_backend_##name = 0;   \
  extern "C" const char weft_a_program_can_have_only_one_backend = 0; \
  extern "C" const char WEFT_DETAIL_CONTAINERS = 0;
