#include "named_loads.hpp"

#include <utility>

namespace weft::detail::checked {

void NamedLoads::begin(const void* value, std::size_t size, std::size_t part_size, const void* caller,
                       std::size_t touch) {
  alive_.push_back({reinterpret_cast<std::uintptr_t>(value), size, part_size, caller, touch});
}

std::vector<NamedLoads::Load>::iterator NamedLoads::find(const void* pack) {
  return std::ranges::find_if(alive_, [&](const Load& load) {
    return reinterpret_cast<std::uintptr_t>(pack) - load.begin < load.size;
  });
}

void NamedLoads::note(PackEvent event, const void* pack) {
  const auto load = find(pack);
  if (load == alive_.end()) return;
  const std::size_t part = (reinterpret_cast<std::uintptr_t>(pack) - load->begin) / load->part_size;
  const std::uint64_t bit = std::uint64_t{1} << (part % 64);
  if (event == PackEvent::assigned) {
    load->changed |= bit;
  } else if (event == PackEvent::updating) {
    load->is_updating = true;
  } else if (!std::exchange(load->is_updating, false) && (load->changed & bit) != 0) {
    load->is_read = true;
  }
}

std::optional<Report> NamedLoads::first_loss() const {
  const Place* first = nullptr;
  for (const auto& [caller, place] : places_) {
    if (!place.is_read && (first == nullptr || place.number < first->number)) first = &place;
  }
  return first != nullptr ? first->report : std::nullopt;
}

}  // namespace weft::detail::checked
