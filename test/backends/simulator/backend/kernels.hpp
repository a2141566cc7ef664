// What the back end's tests share.
#pragma once

#include <cstdio>
#include <string>
#include <vector>
#include <weft/core.hpp>

#include "../vendor.hpp"

namespace backend_test {

using weft::Array;
using weft::Index;
namespace sim = weft_sim;

/// y = x + amount.
struct Add {
  Array<int> y;
  Array<const int> x;
  int amount;
  WEFT_INLINE void operator()(Index i) const { y(i) = x(i) + amount; }
};

inline void add(const weft::Queue& queue, const Array<int>& y, const Array<const int>& x, int amount) {
  weft::for_each(queue, "add", y.size(), Add{y, x, amount});
}
inline void add(const Array<int>& y, int amount) { add(weft::current_queue(y.device()), y, y, amount); }

inline int total_of(const Array<const int>& values) {
  return weft::reduce(values.size(), 0, weft::plus, weft::detail::ReadElement<int>{values});
}

inline bool all_are(const Array<const int>& values, int expected) {
  return weft::to_vector(values) == std::vector<int>(static_cast<std::size_t>(values.size()), expected);
}

/// Whether `action` throws an `Expected` whose message has all the parts.
template <class Expected = weft::Error, class Action>
bool throws(const Action& action, std::initializer_list<const char*> parts) {
  try {
    action();
  } catch (const Expected& error) {
    std::fprintf(stderr, "the message is: %s\n", error.what());
    bool complete = true;
    for (const char* part : parts)
      complete = complete && std::string(error.what()).find(part) != std::string::npos;
    return complete;
  }
  return false;
}

}  // namespace backend_test
