// Selections on a GPU by the vendor's library: of words by a mask of bytes, and of the first of each run of
// integers. A user's test could not be compiled into weft's library, and is quickest in the portable version.
#pragma once

#include <weft/algorithms/layer/gpu/primitives.hpp>
#include <weft/algorithms/scans/selection.hpp>

namespace weft::detail {

// Without a mask, keeps the words that differ from the one before. `out` has room for all.
void select_words(const char* operation, Device device, Index count, const Operand& in, const Operand& mask,
                  const Operand& out, const Operand& total);

template <class Keep>
inline constexpr bool is_byte_mask = false;
template <class Flag, class Layout>
inline constexpr bool is_byte_mask<IsSet<Array<Flag, 1, Layout>>> =
    std::is_integral_v<Flag> && sizeof(Flag) == 1;

template <class T, class From, class Keep, class To>
  requires(has_gpu_primitives && is_word<T> &&
           (is_byte_mask<Keep> ||
            (std::is_integral_v<T> && std::is_same_v<Keep, StartsRun<Array<const T, 1, From>, SameValue>>)))
Index run_selection(OnGpu version, const char* operation,
                    const Selection<Array<const T, 1, From>, Keep, Array<T, 1, To>>& selection) {
  const auto& [in, keep, out] = selection;
  const bool is_dense = in.stride(0) == 1 && keep.read.stride(0) == 1 && out.stride(0) == 1;
  if (!is_dense || out.size() < in.size() || in.size() > most_for_primitives)
    return run_selection(Portable(version), operation, selection);
  return awaited_count(version.device, [&](const Array<Index>& total) {
    select_words(operation, version.device, selection.read.size(), Operand(selection.read),
                 is_byte_mask<Keep> ? Operand(selection.keep.read) : Operand(), Operand(selection.out),
                 Operand(total));
  });
}

}  // namespace weft::detail
