// Reaching an array's elements from another device, without a copy where none is needed.
#pragma once

#include <weft/core/array/offset_array.hpp>

namespace weft {

/// The array itself if that place can use it, and otherwise a copy there, with the same origin. A mirror on
/// the host is ready for use on return. `copy(array, mirror)` and its reverse cost nothing if they are one.
template <detail::AnyOrigin A, class Where>
  requires std::is_convertible_v<Where, Device>
A mirror(const A& array, Where place) {
  const Device device = place;
  const detail::Reference memory = detail::ArrayAccess::reference(detail::base_of(array));
  const bool usable = detail::kind_of(memory) != detail::MemoryKind::local || array.device() == device;
  A result = usable ? array : A(array.to(place));
  if (device.is_host()) weft::wait(result);
  return result;
}

/// One element, from any device. Waits for the array, and throws for an index out of bounds.
template <detail::AnyOrigin A, detail::Integer... Indices>
typename A::value_type value_at(const A& array, Indices... indices) {
  static_assert(sizeof...(Indices) == A::rank, "weft::value_at takes one index per axis.");
  using T = typename A::value_type;
  const Index at[] = {static_cast<Index>(indices)...};
  struct {
    alignas(T) unsigned char bytes[sizeof(T)];
  } value;
  detail::read_element(detail::view_of(array), at, &value);
  return __builtin_bit_cast(T, value);
}

}  // namespace weft
