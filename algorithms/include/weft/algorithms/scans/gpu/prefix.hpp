// Sums of integers on a GPU, by the vendor's scan. Every order gives them the same bits.
#pragma once

#include <weft/algorithms/layer/gpu/primitives.hpp>
#include <weft/algorithms/scans/prefix_in_groups.hpp>

namespace weft::detail {

// Sums wrap, so one scan of each size serves both signs. It is inclusive without an `initial`.
void add_up_words(const char* operation, Device device, Index count, const Operand& in, const Operand& out,
                  const void* initial);

template <bool Exclusive, class T, class U, class From, class To>
  requires(has_gpu_primitives && std::is_integral_v<T> && std::is_integral_v<U> && is_word<T> &&
           sizeof(U) == sizeof(T))
void run_prefix(OnGpu version, const Label& label,
                const Prefix<Exclusive, T, Array<U, 1, From>, StoreTo<Array<T, 1, To>>, Plus>& prefix) {
  const bool is_dense = prefix.read.stride(0) == 1 && prefix.write.out.stride(0) == 1;
  if (!is_dense || !prefix.total.empty() || prefix.size > most_for_primitives)
    return run_prefix(Portable(version), label, prefix);
  add_up_words(label.text.data(), version.device, prefix.size, Operand(prefix.read),
               Operand(prefix.write.out), Exclusive ? prefix.initial.data() : nullptr);
}

}  // namespace weft::detail
