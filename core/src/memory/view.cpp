#include <algorithm>
#include <weft/core/array/view.hpp>
#include <weft/core/error.hpp>
#include <weft/runtime/driver.hpp>

namespace weft::detail {

namespace {

// One past the last byte of a view that is not empty.
std::uintptr_t end_of(const View& view) {
  Index last = 0;
  for (int axis = 0; axis < view.rank; ++axis) last += (view.extents[axis] - 1) * view.strides[axis];
  return reinterpret_cast<std::uintptr_t>(view.data) +
         static_cast<std::uintptr_t>(last + 1) * view.element_size;
}

}  // namespace

View::View(Reference of, const void* first, std::size_t bytes_each, int axes, const Index* along,
           const Index* steps)
    : reference(of), data(static_cast<std::byte*>(const_cast<void*>(first))), element_size(bytes_each) {
  rank = axes;
  for (int axis = 0; axis < rank; ++axis) {
    extents[axis] = along[axis];
    strides[axis] = steps[axis];
  }
}

Index Domain::size() const {
  std::uint64_t product = 1;
  for (int axis = 0; axis < rank; ++axis) product *= static_cast<std::uint64_t>(extents[axis]);
  return static_cast<Index>(product);
}

std::string Domain::text() const {
  const bool from_zero = std::all_of(origin, origin + rank, [](Index first) { return first == 0; });
  return from_zero ? extents_text(rank, extents) : bounds_text(rank, origin, extents);
}

std::string View::describe() const { return name_of(reference) + " (" + text() + ")"; }

// Host and device memory share one address space, so addresses alone decide.
bool may_overlap(const View& a, const View& b) {
  return a.size() != 0 && b.size() != 0 && reinterpret_cast<std::uintptr_t>(a.data) < end_of(b) &&
         reinterpret_cast<std::uintptr_t>(b.data) < end_of(a);
}

void note_read(const char* operation, const View& view) {
  if (MemoryWatcher* const watcher = backend_runtime().watcher) watcher->read(operation, view);
}

void note_written(const View& view) {
  if (MemoryWatcher* const watcher = backend_runtime().watcher) watcher->written(view);
}

void note_halos(const View& view, const HaloSides& sides) {
  if (MemoryWatcher* const watcher = backend_runtime().watcher) watcher->has_halos(view, sides);
}

void note_exchange(Reference array, bool is_over) {
  if (MemoryWatcher* const watcher = backend_runtime().watcher) watcher->exchanged(array, is_over);
}

void copy_common_part(View to, View from) {
  for (int axis = 0; axis < to.rank; ++axis) {
    if (from.extents[axis] < to.extents[axis]) to.extents[axis] = from.extents[axis];
    from.extents[axis] = to.extents[axis];
  }
  copy(to, from);
  if (kind_of(to.reference) != MemoryKind::local) wait_for(to.reference);  // new, and so ready for the host
}

ArrayRequest request_like(const View& view, Index* extents) {
  ArrayRequest request{view.element_size, extents, view.rank};
  if (view.reference.allocation() != nullptr) request.place = device_of(view.reference);
  request.kind = kind_of(view.reference);
  request.label = label_of(view.reference);
  return request;
}

void check_element_count(const View& view, Index given) {
  if (view.size() == given) return;
  throw ShapeMismatch("from_host was given " + std::to_string(given) + " values for " + view.describe() +
                      ", which has " + std::to_string(view.size()) + " elements. Make the extents match.");
}

}  // namespace weft::detail
