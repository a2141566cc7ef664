// Copies between any two arrays. Between two ends that one processor can reach, that processor follows the
// strides. Across a bus only dense bytes move, and a temporary on one side or both changes the layout.
#include <weft/core/array/view.hpp>
#include <weft/core/error.hpp>
#include <weft/runtime/host_memory.hpp>
#include <weft/runtime/observer.hpp>
#include <weft/runtime/recording.hpp>

namespace weft::detail {

namespace {

// Ordinary host memory crosses the bus through pinned blocks of this size, so that the two halves overlap.
constexpr Index staging_bytes = Index{4} << 20;

// One end of a copy.
struct End {
  explicit End(const View& of)
      : view(of), memory(of.reference.allocation()), device(device_of(of.reference)) {}

  bool is_shared() const { return memory != nullptr && memory->is_shared() && machine().driver != nullptr; }
  bool is_pageable() const { return device.is_host() && !is_shared(); }
  bool is_accessible_from(Device other) const { return is_shared() || device == other; }
  int driver_number() const { return is_shared() ? -1 : device.number(); }

  Access access(Access wanted) const {
    return view.reference.is(Reference::unordered) ? Access::unordered : wanted;
  }
  void wait(Access wanted) const {
    if (memory != nullptr) memory->uses.wait(access(wanted));
  }
  void order(QueueState& queue, Access wanted) const { memory->uses.order(queue, access(wanted)); }
  void record(Use use, Access wanted) const { memory->uses.record(use, access(wanted)); }

  const View& view;
  Allocation* memory;
  Device device;
};

// The axes from the largest stride to the smallest.
struct AxisOrder {
  explicit AxisOrder(const View& view) {
    for (int axis = 0; axis < view.rank; ++axis) {
      int at = axis;
      for (; at > 0 && view.strides[axes[at - 1]] < view.strides[axis]; --at) axes[at] = axes[at - 1];
      axes[at] = axis;
    }
  }
  int axes[max_rank] = {};
};

// The copy in the destination's order, with as few axes as describe it.
StridedCopy simplified(const View& to, const View& from) {
  const auto size = static_cast<Index>(to.element_size);
  StridedCopy copy{to.data, from.data, to.element_size, 0, {1}, {size}, {size}};
  const AxisOrder order(to);
  for (int at = 0; at < to.rank; ++at) {
    const int axis = order.axes[at];
    const Index extent = to.extents[axis];
    if (extent == 1) continue;
    const Index to_step = to.strides[axis] * size;
    const Index from_step = from.strides[axis] * size;
    const bool merges = copy.rank > 0 && copy.to_strides[copy.rank - 1] == extent * to_step &&
                        copy.from_strides[copy.rank - 1] == extent * from_step;
    if (!merges) copy.extents[copy.rank++] = 1;
    copy.extents[copy.rank - 1] *= extent;
    copy.to_strides[copy.rank - 1] = to_step;
    copy.from_strides[copy.rank - 1] = from_step;
  }
  if (copy.rank == 0) copy.rank = 1;
  return copy;
}

bool is_linear(const StridedCopy& copy) {
  const auto size = static_cast<Index>(copy.element_size);
  return copy.rank == 1 && copy.to_strides[0] == size && copy.from_strides[0] == size;
}

bool is_dense(const View& view) { return is_linear(simplified(view, view)); }

Index bytes_in(const View& view) { return view.size() * static_cast<Index>(view.element_size); }

// Uninitialised memory with a view's extents and order of axes, and no gaps.
class StagingArray {
 public:
  StagingArray(View like, Place place, MemoryKind kind) : view_(like) {
    const NewArray made =
        allocate({like.element_size, like.extents, like.rank, place, kind, false, "copy's buffer"});
    handle_ = Handle(made.reference);
    view_.reference = made.reference;
    view_.data = static_cast<std::byte*>(made.data);
    const AxisOrder order(like);
    Index stride = 1;
    for (int at = like.rank - 1; at >= 0; --at) {
      view_.strides[order.axes[at]] = stride;
      stride *= like.extents[order.axes[at]];
    }
  }
  const View& view() const { return view_; }

 private:
  View view_;
  Handle handle_;
};

Activity copying(const End& to, const End& from) {
  const End& named = label_of(to.view.reference).empty() ? from : to;
  return {Activity::Kind::copy,
          {label_of(named.view.reference), SourceLine(nullptr, 0)},
          bytes_in(to.view),
          to.device,
          from.device};
}

Activity copying(const End& to, const End& from, const QueueState& queue) {
  Activity activity = copying(to, from);
  activity.queue = queue.number();
  activity.stream = queue.stream();
  return activity;
}

// Up to `staging_bytes` of a dense view, from an offset on.
View piece_of(const View& dense, Index offset) {
  const Index left = bytes_in(dense) - offset;
  const Index length = left < staging_bytes ? left : staging_bytes;
  const Index stride = 1;
  return {dense.reference, dense.data + offset, 1, 1, &length, &stride};
}

void put_copy_on(Stream stream, const End& to, const End& from) {
  const StridedCopy copy = simplified(to.view, from.view);
  if (is_linear(copy)) {
    machine().driver->copy(stream, copy.to, to.driver_number(), copy.from, from.driver_number(),
                           static_cast<std::size_t>(bytes_in(to.view)));
  } else {
    machine().driver->copy(stream, copy);
  }
}

void queue_copy(QueueState& queue, const End& to, const End& from) {
  put_copy_on(queue.stream(), to, from);
  const Use use = queue.submitted();
  to.record(use, Access::write);
  from.record(use, Access::read);
}

void upload(const Queue& queue, const End& to, const End& from) {
  QueueState& state = *Place(queue).queue;
  for (Index offset = 0; offset < bytes_in(to.view); offset += staging_bytes) {
    const View target = piece_of(to.view, offset);
    const StagingArray staged(target, queue, MemoryKind::pinned);
    copy_on_host(simplified(staged.view(), piece_of(from.view, offset)));
    queue_copy(state, End(target), End(staged.view()));
    state.mark();
  }
}

void download(const Queue& queue, const End& to, const End& from) {
  QueueState& state = *Place(queue).queue;
  std::optional<StagingArray> staged[2];
  const Index pieces = (bytes_in(to.view) - 1) / staging_bytes + 1;
  for (Index piece = 0; piece <= pieces; ++piece) {
    if (piece < pieces) {
      const View source = piece_of(from.view, piece * staging_bytes);
      queue_copy(state, End(staged[piece % 2].emplace(source, queue, MemoryKind::pinned).view()),
                 End(source));
      state.mark();
    }
    if (const std::optional<StagingArray>& landed = staged[(piece + 1) % 2]) {
      End(landed->view()).wait(Access::read);
      copy_on_host(simplified(piece_of(to.view, (piece - 1) * staging_bytes), landed->view()));
    }
  }
}

// The scoped queue's device if it can do the copy, else one that holds an end.
Device device_for(const End& to, const End& from) {
  const QueueState* const scoped = thread_state.scoped_queue;
  if (scoped != nullptr && !scoped->device().is_host()) {
    const Device device = scoped->device();
    if (to.device == device || from.device == device || (to.is_shared() && from.is_shared())) return device;
  }
  if (!to.device.is_host() && !to.is_shared()) return to.device;
  return from.device.is_host() ? to.device : from.device;
}

void copy_disjoint(const End& to, const End& from);

class CopyStep final : public GraphStep {
 public:
  // The vendors capture neither a copy between two GPUs nor the staging of ordinary host memory.
  CopyStep(const End& to, const End& from, Device by) : to_(to.view), from_(from.view) {
    if (to.is_accessible_from(by) && from.is_accessible_from(by)) device = by;
    arrays.push_back(handle_to(to_.reference));
    arrays.push_back(handle_to({from_.reference.bits | Reference::read_only}));
  }

  void replay() const override { copy_disjoint(End(to_), End(from_)); }
  void capture(Stream stream, QueueState& /*queue*/) const override {
    put_copy_on(stream, End(to_), End(from_));
  }

 private:
  View to_, from_;
};

void copy_disjoint(const End& to, const End& from) {
  prepare_use(to.memory, to.access(Access::write));
  prepare_use(from.memory, from.access(Access::read));
  const Device device = device_for(to, from);
  const auto record = [&] { deferral.recording->add(std::make_shared<const CopyStep>(to, from, device)); };
  if (device.is_host()) {
    if (is_recording()) return record();
    to.wait(Access::write);
    from.wait(Access::read);
    {
      const Observed observed(copying(to, from));
      copy_on_host(simplified(to.view, from.view));
    }
    if (from.is_shared()) from.memory->uses.throw_fault();
    return;
  }

  if (!is_linear(simplified(to.view, from.view)) &&
      !(to.is_accessible_from(device) && from.is_accessible_from(device))) {
    // A device changes a layout faster than the host does.
    const bool arrives_as_it_is = is_dense(from.view) && (!to.device.is_host() || !is_dense(to.view));
    const bool changes_on_arrival = arrives_as_it_is || !is_dense(to.view);
    const StagingArray between(arrives_as_it_is ? from.view : to.view,
                               changes_on_arrival ? to.device : from.device, MemoryKind::local);
    copy_disjoint(End(between.view()), from);
    copy_disjoint(to, End(between.view()));
    return;
  }

  if (is_recording()) return record();
  const Queue queue = current_queue(device);
  QueueState& state = *Place(queue).queue;
  state.require_usable();
  if (!to.is_pageable()) to.order(state, Access::write);
  if (!from.is_pageable()) from.order(state, Access::read);
  {
    const Observed observed(copying(to, from, state));
    if (from.is_pageable()) {
      upload(queue, to, from);
    } else if (to.is_pageable()) {
      download(queue, to, from);
    } else {
      queue_copy(state, to, from);
    }
  }
  if (to.is_pageable()) from.memory->uses.throw_fault();
}

// Whether a copy brings elements from a GPU to ordinary host memory, or would in a build for one.
bool is_download(const End& to, const End& from) {
  if (to.memory == nullptr || (to.is_pageable() && !from.is_pageable())) return true;
  return to.memory->residence == Residence::host && from.memory != nullptr &&
         from.memory->residence == Residence::device;
}

// Memory that is no array may be gone by the time that the graph runs, so the graph gets its values now.
void record_values(const End& to, const End& from) {
  std::optional<StagingArray> values;
  {
    const DeferralScope plainly;
    values.emplace(to.view, to.device, to.is_shared() ? to.memory->kind : MemoryKind::local);
    copy_disjoint(End(values->view()), from);
  }
  copy_disjoint(to, End(values->view()));
}

}  // namespace

void copy(const View& to, const View& from) {
  bool same_elements = to.data == from.data;
  for (int axis = 0; axis < to.rank; ++axis) {
    if (to.extents[axis] != from.extents[axis]) {
      throw ShapeMismatch("cannot copy " + from.describe() + " into " + to.describe() +
                          ": the extents differ. Slice the larger one, or resize the destination.");
    }
    same_elements = same_elements && (to.extents[axis] == 1 || to.strides[axis] == from.strides[axis]);
  }
  run_pending();
  if (to.size() == 0 || same_elements) return;

  if (MemoryWatcher* const watcher = backend_runtime().watcher) watcher->copied(to, from);
  for (int axis = 0; axis < to.rank; ++axis) {
    if (to.strides[axis] != 0 || to.extents[axis] == 1) continue;
    // Each index of this axis has the same element to write.
    View target = to, source = from;
    target.extents[axis] = source.extents[axis] = 1;
    return copy(target, source);
  }

  const End target(to);
  const End source(from);
  const bool recorded = is_recording();
  if (recorded && is_download(target, source))
    reject_wait("A copy of " + from.describe() + " to the host's memory");
  if (recorded && source.memory == nullptr) return record_values(target, source);
  if (may_overlap(to, from)) {
    const StagingArray between(to, source.device, MemoryKind::local);
    copy_disjoint(End(between.view()), source);
    copy_disjoint(target, End(between.view()));
  } else {
    copy_disjoint(target, source);
  }
  // Whoever fills a unified array from the host's memory may well read it there next.
  if (!recorded && source.is_pageable() && target.is_shared()) target.memory->uses.wait_all();
}

}  // namespace weft::detail
