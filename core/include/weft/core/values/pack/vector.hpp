// The compiler's vector of L numbers, on which packs and the algorithms' host versions are written.
#pragma once

namespace weft::detail {

template <class T, int L>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from an alias of a dependent type
  typedef T type __attribute__((vector_size(sizeof(T) * L)));
};
template <class T>
struct VectorOf<T, 1> {
  using type = T;
};

}  // namespace weft::detail
