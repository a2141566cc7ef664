// The selection on the host, of which only the reading of values is compiled for each type.
#pragma once

#include <weft/algorithms/quantiles/host/select_keys.hpp>
#include <weft/algorithms/quantiles/pick.hpp>

namespace weft::detail::quantiles {

template <class T>
void load_keys(const void* values, Index first, Index step, Index count, Key* keys) {
  const T* const from = static_cast<const T*>(values) + first;
  if (step == 1) {
    for (Index k = 0; k < count; ++k) keys[k] = Keys<T>::of(from[k]);
  } else {
    for (Index k = 0; k < count; ++k) keys[k] = Keys<T>::of(from[k * step]);
  }
}

template <class T>
void pick(OnHost /*version*/, const Lines<T>& lines) {
  Task::run(host(), "quantile", lines.values.size(), lines, [](Task& task, const Lines<T>& held) {
    select_keys(task, {held.values.data(), load_keys<T>, held.values.extent(0), held.length(),
                       held.values.extent(2), held.place, held.picked.data()});
  });
}

}  // namespace weft::detail::quantiles
