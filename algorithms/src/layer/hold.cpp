#include <algorithm>
#include <weft/algorithms/layer/hold.hpp>

namespace weft::detail {

Hold Hold::of_object(Device device, std::string_view label, void* object, void (*release)(void*)) {
  Index nothing = 0;
  ArrayRequest request{1, &nothing, 1, device};
  request.label = label;
  return Hold(wrap_memory(request, nullptr, &nothing, {object, release}));
}

bool Hold::is_among(const Reference* arrays, int count) const {
  return std::any_of(arrays, arrays + count,
                     [&](Reference array) { return array.allocation() == handle_.reference().allocation(); });
}

Operand Operand::scratch_on(Device device) const {
  const Temporary made(device, hold.label(), size(), static_cast<Index>(element_size));
  Operand result = *this;
  result.hold = made.hold;
  result.reference = result.hold.handle_.reference();
  result.data = made.data;
  std::uint64_t stride = 1;  // may wrap before it meets an extent of 0
  for (int axis = rank - 1; axis >= 0; stride *= static_cast<std::uint64_t>(extents[axis--]))
    result.strides[axis] = static_cast<Index>(stride);
  return result;
}

Operand Operand::copy_to(Device device) const {
  Operand result = scratch_on(device);
  copy(result, *this);
  return result;
}

Temporary::Temporary(Device device, std::string_view label, Index count, Index element_size) {
  const NewArray made =
      allocate({static_cast<std::size_t>(element_size), &count, 1, device, MemoryKind::local, false, label});
  hold = Hold(made.reference);
  data = static_cast<std::byte*>(made.data);
}

}  // namespace weft::detail
