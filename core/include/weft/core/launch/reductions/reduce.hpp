#pragma once

#include <weft/core/launch/items/for_each.hpp>
#include <weft/core/launch/reductions/reduce_groups.hpp>

namespace weft {

namespace detail {

template <class T>
struct WriteValue {
  Array<T> target;
  T value;
  WEFT_INLINE void operator()(Index /*i*/) const { target(0) = value; }
};

template <class Where, class T>
void write_value(const Where& where, const Label& label, const Array<T>& target, const T& value) {
  const Unchained unchained;
  WriteValue<T> write{target, value};
  launch_items<NoHints>(where, label, Range<1>(1), write);
}

void check_reduce_target(const Label& label, Reference target, Index size);

// A `reduce` by the host's own loop.
template <class T, int Rank, class Order, class Op, class Kernel, class Items>
struct ReduceWork {
  Kernel kernel;
  Items box;
  Op op;
  T initial;
  T* result;

  T combine(Launch& launch) {
    if constexpr (runs_in_packs<Kernel>) {
      return HostFor<Kernel>::reduce_packs(launch, box, op, kernel);
    } else {
      auto&& body = in_order<Order, Rank>(kernel);
      return HostFor<Kernel>::template reduce<T>(launch, box, op, body);
    }
  }

  static void run(Launch& launch, void* erased) {
    ReduceWork& work = *static_cast<ReduceWork*>(erased);
    const T total =
        work.box.size() == 0 ? work.initial : static_cast<T>(work.op(work.initial, work.combine(launch)));
    __builtin_memcpy(static_cast<void*>(work.result), __builtin_addressof(total), sizeof total);
  }
};

// Leaves the result in the target, or without one in `result`.
template <int Rank, class Order, class Where, class Items, class T, class Op, class Callable>
[[gnu::always_inline]] inline void reduce_on_host(const Where& where, const Label& label, const Items& box,
                                                  const T& initial, Op& op, Callable& callable,
                                                  const Array<T>* target, T& result) {
  using Work = ReduceWork<T, Rank, Order, Op, Held<Callable>, Items>;
  const WorkType& type = type_of_work<Work, is_borrowed<Held<Callable>>>;
  Launch launch(where, label);
  LocalRoom<Work> local;
  T* const out = target != nullptr ? target->data() : __builtin_addressof(result);
  Work* const work = ::new (launch.room_for(type, &local))
      Work{capture(launch, callable), box, static_cast<Op&&>(op), initial, out};
  if (target != nullptr) launch.note(ArrayAccess::reference(*target));
  launch.submit(type, work, box.size());
  if constexpr (ReducesAsHost<Backend>) {
    if (target == nullptr && !launch.device().is_host()) launch.queue().wait();
  }
}

// The portable `reduce`, with `launch_reduce`'s result.
template <class T, int Rank, class Op, class Kernel>
T reduce_on_groups(const Queue& queue, const Label& label, const Box<Rank>& box, const T& initial,
                   const Op& op, const Kernel& kernel, const Array<T>* target) {
  // Pinned memory lets the last group hand its result to the host without a copy.
  const Array<T> out =
      target != nullptr ? *target : Array<T>(queue, pinned, uninitialized, "reduce's result", 1);
  if (box.size() == 0) {
    write_value(queue, label, out, initial);
  } else {
    reduce_in_groups(queue, label, out, box, initial, op, kernel);
  }
  if (target != nullptr) return initial;
  weft::wait(out);
  return *out.data();
}

// Returns the result, or with a `target` leaves it there and does not wait.
template <class Where, int Rank, class Order, class T, class Op, class Callable>
T launch_reduce(const Where& where, const Label& label, const Range<Rank, Order>& range, const T& initial,
                Op op, Callable& callable, const Array<T>* target = nullptr) {
  using Kernel = Held<Callable>;
  require_launchable<Where, Kernel>();
  static_assert(std::is_trivially_copyable_v<T>, "The value of a reduce must be trivially copyable.");
  constexpr bool fits = takes_indices<Kernel>(std::make_integer_sequence<int, Rank>{});
  static_assert(fits,
                "A reduce kernel takes one integer, such as weft::Index, for each axis of its range, and "
                "returns a value.");
  T result = initial;
  if constexpr (fits) {
    check_indices<Kernel>(label, range);
    const Box<Rank> box = box_of<Order>(range);
    if (target == nullptr) settle("A reduction that returns its result");
    constexpr bool host_has_loop = HasReduce<HostBackend>;
    if constexpr (may_use_device<Where>) {
      if (box.size() == 0 && target == nullptr) return result;
    }
    if constexpr (!host_has_loop || (may_use_device<Where> && !ReducesAsHost<Backend>)) {
      Launch probe(where, label);
      static_cast<void>(capture(probe, callable));
      if (target != nullptr) probe.note(ArrayAccess::reference(*target));
      if (!probe.resolve().is_host() || !host_has_loop) {
        // The probe's copy held no references, so no later launch would see its arrays.
        Kernel counted = hold(callable);
        return reduce_on_groups(probe.queue(), label, box, initial, op, in_order<Order, Rank>(counted),
                                target);
      }
    }
    if constexpr (is_device_only<Kernel>) {
      reject_device_only_kernel(label);
    } else if constexpr (host_has_loop) {
      reduce_on_host<Rank, Order>(where, label, box, initial, op, callable, target, result);
    }
  }
  return result;
}

template <class Where, OwnLaunches Items, class T, class Op, class Callable>
T launch_reduce(const Where& where, const Label& label, const Items& items, const T& initial, Op op,
                Callable& callable, const Array<T>* target = nullptr) {
  return items.weft_reduce(where, label, initial, op, callable, target);
}

}  // namespace detail

/// Combines `initial`, once, with `kernel(i, ...)` for every index of a range or a count, and waits for the
/// result, which has `initial`'s type. The operator is associative and commutative and needs no identity. The
/// order of combination depends on the number of items alone, so the bits do not vary with the thread count.
/// A Device, Queue or `host()` and then a label may come first.
template <detail::PlaceLike Where, detail::RangeLike Items, class T, class Op, class Kernel>
T reduce(const Where& where, std::string_view label, const Items& range, T initial, Op op, Kernel&& kernel,
         detail::SourceLine source = detail::SourceLine()) {
  return detail::launch_reduce(where, {label, source}, detail::as_range(range), initial, op, kernel);
}

template <detail::PlaceLike Where, detail::RangeLike Items, class T, class Op, class Kernel>
T reduce(const Where& where, const Items& range, T initial, Op op, Kernel&& kernel,
         detail::SourceLine source = detail::SourceLine()) {
  return detail::launch_reduce(where, {{}, source}, detail::as_range(range), initial, op, kernel);
}

template <detail::RangeLike Items, class T, class Op, class Kernel>
T reduce(std::string_view label, const Items& range, T initial, Op op, Kernel&& kernel,
         detail::SourceLine source = detail::SourceLine()) {
  return detail::launch_reduce(detail::Anywhere{}, {label, source}, detail::as_range(range), initial, op,
                               kernel);
}

template <detail::RangeLike Items, class T, class Op, class Kernel>
T reduce(const Items& range, T initial, Op op, Kernel&& kernel,
         detail::SourceLine source = detail::SourceLine()) {
  return detail::launch_reduce(detail::Anywhere{}, {{}, source}, detail::as_range(range), initial, op,
                               kernel);
}

/// As `reduce`, but leaves the result in an array of one element, and on a GPU does not wait.
template <detail::RangeLike Items, class T, class Op, class Kernel>
void reduce_into(const Array<T>& result, std::string_view label, const Items& range,
                 std::type_identity_t<T> initial, Op op, Kernel&& kernel,
                 detail::SourceLine source = detail::SourceLine()) {
  detail::check_reduce_target({label, source}, detail::ArrayAccess::reference(result), result.size());
  detail::launch_reduce(detail::Anywhere{}, {label, source}, detail::as_range(range), initial, op, kernel,
                        &result);
}

template <detail::RangeLike Items, class T, class Op, class Kernel>
void reduce_into(const Array<T>& result, const Items& range, std::type_identity_t<T> initial, Op op,
                 Kernel&& kernel, detail::SourceLine source = detail::SourceLine()) {
  weft::reduce_into(result, std::string_view(), range, initial, op, kernel, source);
}

template <class... Arguments>
void reduce_into(const Queue& queue, Arguments&&... arguments) {
  const QueueScope scope(queue);
  weft::reduce_into(arguments...);
}

}  // namespace weft
