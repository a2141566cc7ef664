#include "watcher.hpp"

#include "../reports/ledger.hpp"
#include "../reports/settings.hpp"
#include "halos.hpp"
#include "poison.hpp"

namespace weft::detail::checked {

namespace {

// The type with which a view's array was made fresh, if the view still has elements of that size.
std::optional<ElementType> fresh_type_of(const View& view) {
  const Allocation* const memory = view.reference.allocation();
  if (memory == nullptr || view.size() == 0 || memory->freshness.element_size != view.element_size) return {};
  return ElementType{memory->freshness.element_size, static_cast<Poison>(memory->freshness.pattern), true};
}

// Calls visit(indices) for each index of a view that is not empty, until it returns false.
template <class Visit>
void for_indices(const View& view, const Visit& visit) {
  Index at[max_rank] = {};
  while (visit(at)) {
    int axis = view.rank - 1;
    for (; axis >= 0 && ++at[axis] == view.extents[axis]; --axis) at[axis] = 0;
    if (axis < 0) return;
  }
}

std::byte* address_in(const View& view, const Index* at) {
  Index offset = 0;
  for (int axis = 0; axis < view.rank; ++axis) offset += at[axis] * view.strides[axis];
  return view.data + offset * static_cast<Index>(view.element_size);
}

bool is_fresh(const View& view, const Index* at, ElementType element) {
  const std::byte* const address = address_in(view, at);
  if (element.poison < Poison::integer || !is_poison(address, element, 0)) return false;
  const unsigned char* const flag = written_flag(view.reference, address, element);
  return flag == nullptr || *flag == 0;
}

void note_in_halos(const View& view) {
  Halos* const halos = Halos::of(view.reference);
  if (halos == nullptr || view.size() == 0) return;
  for_indices(view, [&](const Index* at) {
    const Index cell = halos->cell_at(address_in(view, at), view.element_size);
    if (cell >= 0) halos->note_write(cell);
    return cell >= 0;
  });
  halos->conclude();
}

class Watcher final : public MemoryWatcher {
 public:
  void wrapped(const Allocation& memory, const void* data) override {
    if (memory.bytes == 0 || memory.kind != MemoryKind::local || machine().driver == nullptr) return;
    const std::optional<DeviceBlock> block = device_block_at(data);
    const int lies_on = block ? block->device : -1;
    if (lies_on == memory.device.number() || (block && block->kind != MemoryKind::local)) return;
    const Site site{{reinterpret_cast<std::uintptr_t>(&memory)}, 0, 0, nullptr, nullptr};
    deliver(wrongly_wrapped(site, memory.device,
                            block ? "on " + device(lies_on).name() : "the host's, as a std::vector's is"));
  }

  void copied(const View& to, const View& from) override {
    reject_escaped("weft::copy", to);
    reject_escaped("weft::copy", from);
    note_in_halos(to);
    const std::optional<ElementType> type = fresh_type_of(to), source_type = fresh_type_of(from);
    if (!type || type->poison != Poison::integer) return;
    for_indices(to, [&](const Index* at) {
      *written_flag(to.reference, address_in(to, at), *type) =
          !source_type || !is_fresh(from, at, *source_type);
      return true;
    });
  }

  void read(const char* operation, const View& view) override {
    reject_escaped(operation, view);
    const std::optional<ElementType> type = fresh_type_of(view);
    if (!type || is_recording()) return;
    for_indices(view, [&](const Index* at) {
      if (!is_fresh(view, at, *type)) return true;
      deliver(uninitialized_read({operation, "it"}, {view.reference, 0, view.rank, at, view.extents}));
      return false;
    });
  }

  void has_halos(const View& view, const HaloSides& sides) override {
    if (!settings().bounds_only) view.reference.allocation()->halos = std::make_shared<Halos>(view, sides);
  }

  void exchanged(Reference array, bool is_over) override {
    Halos* const halos = Halos::of(array);
    if (halos == nullptr) return;
    if (!is_over && halos->has_deposits()) deliver(lost_deposits({array, 0, 0, nullptr, nullptr}));
    is_over ? halos->end_exchange() : halos->begin_exchange();
  }

  void written(const View& view) override {
    note_in_halos(view);
    const std::optional<ElementType> type = fresh_type_of(view);
    if (!type || type->poison != Poison::integer) return;
    for_indices(view, [&](const Index* at) {
      *written_flag(view.reference, address_in(view, at), *type) = 1;
      return true;
    });
  }

 private:
  static void reject_escaped(const char* operation, const View& view) {
    if (has_escaped(view.reference)) escaped_handle({operation, "it"}).raise();
  }
};

}  // namespace

bool has_escaped(Reference array) {
  return array.allocation() != nullptr && !array.is(Reference::counted) && thread_state.running == nullptr &&
         thread_state.capturing == nullptr;
}

unsigned char* written_flag(Reference array, const void* address, ElementType element) {
  Allocation* const memory = array.allocation();
  if (element.poison != Poison::integer || memory == nullptr ||
      memory->freshness.element_size != element.size ||
      static_cast<Poison>(memory->freshness.pattern) != Poison::integer) {
    return nullptr;
  }
  const auto offset =
      static_cast<const std::byte*>(address) - static_cast<const std::byte*>(memory->block.data);
  return &memory->freshness.written[static_cast<std::size_t>(offset) / element.size];
}

void made_uninitialized(Reference array, void* first, Index count, ElementType element) {
  if (count == 0 || settings().bounds_only) return;
  fill_with_poison(first, count, element);
  Freshness& freshness = array.allocation()->freshness;
  freshness.element_size = element.size;
  freshness.pattern = static_cast<std::uint8_t>(element.poison);
  freshness.written.assign(element.poison == Poison::integer ? static_cast<std::size_t>(count) : 0, 0);
}

void forget_what_goes_unseen(const Launch& launch) {
  for (int at = 0; at < launch.array_count(); ++at) {
    if (Halos* const halos = Halos::of(launch.arrays()[at])) halos->forget();
    Freshness& freshness = launch.arrays()[at].allocation()->freshness;
    if (access_of(launch.arrays()[at]) != Access::read && freshness.element_size != 0 &&
        !freshness.written.empty())
      freshness.element_size = 0;
  }
}

MemoryWatcher& memory_watcher() {
  static auto* const watcher = new Watcher;  // never destroyed, as arrays may outlive `main`
  return *watcher;
}

}  // namespace weft::detail::checked
