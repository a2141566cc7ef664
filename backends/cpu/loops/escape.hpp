// Takes a kernel's exception out of a loop under `omp simd`, where it would end the program.
#pragma once

#include "vector_hints.hpp"

namespace weft::detail::cpu {

// These two hand the current exception from a `catch` to a later place on the same thread.
void keep_exception() noexcept;
[[noreturn]] void throw_kept_exception();

// For a kernel that cannot throw, nothing of this is left by the time that the loop is vectorised.
class Escape {
 public:
  template <class Item, class Counter>
  WEFT_IN_LOOP void call(const Item& item, Counter index) {
#if defined(WEFT_DETAIL_OPENMP_SIMD) && defined(__cpp_exceptions)
    if (thrown_) return;
    try {
      item(index);
    } catch (...) {
      keep_exception();
      thrown_ = true;
    }
#else
    item(index);
#endif
  }

  // After the loop.
  WEFT_IN_LOOP void pass_on() const {
    if (thrown_) throw_kept_exception();
  }

 private:
  bool thrown_ = false;
};

}  // namespace weft::detail::cpu
