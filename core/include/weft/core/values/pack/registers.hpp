// The width of the registers that packs lie in. It decides how a pack is aligned and passed, so files with
// different widths must not share a function of packs.
#pragma once

#include <weft/core/contract/file_build.hpp>

#define WEFT_DETAIL_REGISTERS "registers_of_" WEFT_DETAIL_TEXT_OF(WEFT_DETAIL_VECTOR_BYTES)

// On a type of packs: each function that takes or gives one has a name of its own for each width. The two
// passes of a GPU's compiler must agree on names, and need not on the width.
#ifdef WEFT_GPU_COMPILER
#define WEFT_DETAIL_PACK_ABI
#else
#define WEFT_DETAIL_PACK_ABI [[gnu::abi_tag(WEFT_DETAIL_REGISTERS)]]
#endif

// On the destructor of a type that is smaller in the device's pass. It stays trivial, and all that holds the
// type inherits the mark, by which a launch on a GPU refuses it.
#ifdef WEFT_GPU_COMPILER
#define WEFT_DETAIL_NOT_FOR_CAPTURE noexcept(false)
#else
#define WEFT_DETAIL_NOT_FOR_CAPTURE
#endif

// No name shows the packs inside a user's struct, so files that launch pack kernels must agree on the width.
// The linker keeps one such section for each width, and two of them define one symbol twice.
#define WEFT_DETAIL_NEEDS_ONE_WIDTH()                                                                    \
  asm(".ifndef .Lweft_" WEFT_DETAIL_REGISTERS                                                            \
      "\n"                                                                                               \
      ".pushsection .rodata.weft_" WEFT_DETAIL_REGISTERS ",\"aG\",%progbits,weft_" WEFT_DETAIL_REGISTERS \
      ",comdat\n"                                                                                        \
      ".globl weft_files_with_pack_kernels_need_the_same_march\n"                                        \
      ".hidden weft_files_with_pack_kernels_need_the_same_march\n"                                       \
      ".Lweft_" WEFT_DETAIL_REGISTERS                                                                    \
      ":\n"                                                                                              \
      "weft_files_with_pack_kernels_need_the_same_march: .byte 0\n"                                      \
      ".popsection\n"                                                                                    \
      ".endif")
