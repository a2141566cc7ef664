// What the families' gpu/ versions hand to CUB or rocPRIM. Those are compiled once, into the library, for
// words of 4 and 8 bytes, so an array is handed over as an Operand, of rank 1 and without gaps.
#pragma once

#include <weft/algorithms/layer/hold.hpp>

namespace weft::detail {

// Whether the back end's library has them. The families' functions that call them exist only then.
#ifdef WEFT_DETAIL_GPU_PRIMITIVES
inline constexpr bool has_gpu_primitives = true;
#else
inline constexpr bool has_gpu_primitives = false;
#endif

// Older releases of all but the sorts count in an int, and overflow just short of its end. The portable
// versions take what is longer.
inline constexpr Index most_for_primitives = (Index{1} << 31) - (Index{1} << 20);

template <class T>
inline constexpr bool is_word = (sizeof(T) == 4 || sizeof(T) == 8) && alignof(T) == sizeof(T);

}  // namespace weft::detail
