// Takes one tile through many launches while it is in the cache.
#pragma once

#include <weft/core/array/layout.hpp>

namespace weft {

/// A promise about a chain: where items of two launches that are pending together use one element, and one of
/// them writes it, their indices differ by at most `distance` on every axis.
struct Reach {
  constexpr explicit Reach(detail::Bound at_most) : distance(at_most.value) {}
  Index distance;
};

namespace detail {

// A function of the caller's, without its type.
class HostCode {
 public:
  template <class Function>
  explicit HostCode(const Function& function)
      : function_(&function), call_([](const void* erased) { (*static_cast<const Function*>(erased))(); }) {}
  void operator()() const { call_(function_); }

 private:
  const void* function_;
  void (*call_)(const void*);
};

void run_in_chain(Reach reach, HostCode code);

}  // namespace detail

/// Calls `function()`. Meanwhile the host defers this thread's `for_each` and `for_packs` launches, and runs
/// them together, tile by tile, with the bits that they would give one by one. Every other call that uses
/// elements first runs what is pending. All has run on return, also by an exception. On a GPU the launches
/// are queued as usual.
template <class Function>
void chain(Reach reach, Function&& function) {
  detail::run_in_chain(reach, detail::HostCode([&] { function(); }));
}

}  // namespace weft
