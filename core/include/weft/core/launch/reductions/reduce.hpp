#pragma once

#include <weft/core/launch/reductions/large_values.hpp>

namespace weft {

namespace detail {

void check_reduce_target(const Label& label, Reference target, Index size);
[[noreturn]] void reject_negative_start(const Label& label, Index initial);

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
template <int Rank, class Order, class Plan, class Items, class T, class Op, class Callable>
[[gnu::always_inline]] inline void reduce_on_host(const Plan& plan, const Items& box, const T& initial,
                                                  Op& op, Callable& callable, const Array<T>* target,
                                                  T& result) {
  using Work = ReduceWork<T, Rank, Order, Op, Held<Callable>, Items>;
  Launch launch(plan.where, plan.label);
  T* const out = target != nullptr ? target->data() : __builtin_addressof(result);
  if (target != nullptr) launch.note(ArrayAccess::reference(*target));
  launch.submit(type_of_work<Work, is_borrowed<Held<Callable>>>, box.size(),
                [&] { return Work{capture(launch, callable), box, static_cast<Op&&>(op), initial, out}; });
  if constexpr (ReducesAsHost<Backend>) {
    if (target == nullptr && !launch.device().is_host()) launch.queue().wait();
  }
}

// The portable way, with `reduce_as`'s result.
template <class Plan, class T, int Rank, class Op, class Kernel>
T reduce_on_queue(const Plan& plan, const Queue& queue, const Box<Rank>& box, const T& initial, const Op& op,
                  const Kernel& kernel, const Array<T>* target) {
  // Pinned memory lets the last group hand its result to the host without a copy.
  const Array<T> out =
      target != nullptr ? *target : Array<T>(queue, pinned, uninitialized, "reduce's result", 1);
  if constexpr (sizeof(T) <= large_value_bytes) {
    if (box.size() == 0) {
      write_value(queue, plan.label, out, initial);
    } else {
      reduce_in_groups<typename Plan::hints>(queue, plan.label, out, box, initial, op, kernel);
    }
  } else if constexpr (std::is_same_v<typename Plan::place_type, Host>) {
    reduce_large(plan.where, queue, plan.label, out, box, initial, op, kernel);
  } else {
    reduce_large(queue, queue, plan.label, out, box, initial, op, kernel);
  }
  if (target != nullptr) return initial;
  weft::wait(out);
  return *out.data();
}

// The threads of a reduction cannot also form teams, so those store their values first.
template <class Plan, class T, int Rank, class Op, RunsInTeams Kernel>
T reduce_on_queue(const Plan& plan, const Queue& queue, const Box<Rank>& box, const T& initial, const Op& op,
                  const Kernel& kernel, const Array<T>* target) {
  const Array<T> values(queue, uninitialized, "the teams' values", box.size());
  const StoreTeamValue<T, Rank, Kernel> store{kernel, box, values};
  launch_items(plan.over(range_of<RowMajor>(box)), store);
  return reduce_on_queue(plan, queue, Box<1>{{0}, {box.size()}}, initial, op, ReadElement<T>{values}, target);
}

template <class Plan, class T, class Op, class Callable>
T reduce_as(const Plan& plan, const T& initial, Op op, Callable& callable, const Array<T>* target = nullptr);

// A range whose parts are combined in an order of its own overloads this.
template <class Plan, InParts Items, class T, class Op, class Callable>
T reduce_parts(const Plan& plan, const Items& items, T total, const Op& op, Callable& callable) {
  items.for_parts(plan.where, true, [&](const Range<Items::rank, typename Items::order>& part) {
    total = reduce_as(plan.over(part), total, op, callable);
  });
  return total;
}

// A reduction that computes in T. Returns the result, or with a `target` leaves it there and does not wait.
template <class Plan, class T, class Op, class Callable>
T reduce_as(const Plan& plan, const T& initial, Op op, Callable& callable, const Array<T>* target) {
  using Kernel = Held<Callable>;
  using Items = PlainRange<typename Plan::range_type>;
  using Order = typename Items::order;
  constexpr int rank = Items::rank;
  constexpr bool has_devices = may_use_device<typename Plan::place_type>;
  constexpr bool host_has_loop =
      HasReduce<HostBackend> && (sizeof(T) <= large_value_bytes || runs_in_packs<Kernel>);
  const Items& items = as_range(plan.range);
  const Reference out = target != nullptr ? ArrayAccess::reference(*target) : Reference{};
  if (target == nullptr) settle("A reduction that returns its result");
  T result = initial;

  if constexpr (InParts<Items>) {
    result = reduce_parts(plan, items, initial, op, callable);
    if (target != nullptr) write_value(plan.where, plan.label, *target, result);
  } else if constexpr (ManyBoxes<Items>) {
    check_indices<Kernel>(plan.label, items);
    if (items.size() == 0) {
      if (target != nullptr) write_value(plan.where, plan.label, *target, result);
      return result;
    }
    const Device device = place_of_launch(plan, callable, out);
    if constexpr (host_walks_boxes<Kernel> && host_has_loop) {
      if (device.is_host()) {
        reduce_on_host<rank, Order>(plan, items.boxes_on_host(), initial, op, callable, target, result);
        return result;
      }
    }
    if constexpr (!host_walks_boxes<Kernel> || !host_has_loop || has_devices) {
      auto kernel = at_position(items, device, callable);
      result = reduce_as(plan.over(items.size()), initial, op, kernel, target);
    }
  } else {
    check_indices<Kernel>(plan.label, items);
    const Box<rank> box = box_of<Order>(items);
    if (has_devices && box.size() == 0 && target == nullptr) return result;
    if constexpr (!host_has_loop || (has_devices && !ReducesAsHost<Backend>)) {
      const Queue queue = queue_of_launch(plan, callable, out);
      if (!host_has_loop || !queue.device().is_host()) {
        Kernel kernel = hold(callable);
        result = reduce_on_queue(plan, queue, box, initial, op, in_order<Order, rank>(kernel), target);
        return result;
      }
    }
    if constexpr (is_device_only<Kernel>) {
      reject_device_only_kernel(plan.label);
    } else if constexpr (host_has_loop) {
      reduce_on_host<rank, Order>(plan, box, initial, op, callable, target, result);
    }
  }
  return result;
}

// In place of a kernel that has stopped at a sentence already.
struct Refused {};

// Whether a reduction can be launched. If not, it stops at one sentence.
template <class Plan, class Initial, class Callable>
constexpr bool can_reduce() {
  static_assert(std::is_trivially_copyable_v<Initial>, "The value of a reduce must be trivially copyable.");
  if constexpr (std::is_same_v<Callable, Refused> || !std::is_trivially_copyable_v<Initial>) {
    return false;
  } else {
    return fits_range<Plan, Held<Callable>, true>();
  }
}

template <class Plan, class Initial, class Callable>
using ReducedBy =
    Reduced<Initial, typename CallingAt<Held<Callable>,
                                        PlainRange<typename Plan::range_type>::rank>::template Result<>>;

// The initial value as a T. Only a signed integer that meets unsigned values needs care.
template <class T, class Op, class Plan, class Initial>
decltype(auto) start_of([[maybe_unused]] const Plan& plan, const Initial& initial) {
  if constexpr (std::is_same_v<T, Initial>) {
    return initial;
  } else {
    if constexpr (std::is_unsigned_v<T> && std::is_integral_v<Initial> && std::is_signed_v<Initial>) {
      if (std::is_same_v<Op, Min> && initial < 0) reject_negative_start(plan.label, initial);
      if constexpr (!InParts<PlainRange<typename Plan::range_type>>) {
        if (as_range(plan.range).size() == 0) return static_cast<T>(initial);
      }
    }
    return starting_value<T, Op>(initial);
  }
}

template <class Plan, class Initial, class Op, class Callable>
auto launch_reduce(const Plan& plan, const Initial& initial, Op& op, Callable&& callable) {
  using Kernel = std::remove_reference_t<Callable>;
  if constexpr (!can_reduce<Plan, Initial, Kernel>()) {
    return initial;
  } else if constexpr (sizeof(Initial) > most_value_bytes) {
    reject_value_size(plan.label, sizeof(Initial), most_value_bytes);
    return initial;
  } else {
    using T = ReducedBy<Plan, Initial, Kernel>;
    return reduce_as(plan, start_of<T, Op>(plan, initial), static_cast<Op&&>(op), callable);
  }
}

template <class A>
concept ResultArray = A::rank == 1 && requires(const A& array) {
  typename A::layout;
  array.as_const();
};

// What a reduction into an array starts from: its element, unless that is too narrow for the initial value.
template <class Result, class Initial>
using StartOf = Reduced<typename Result::value_type, Initial>;

template <class Plan, class Result, class Initial, class Op, class Callable>
void launch_reduce_into(const Plan& plan, const Result& result, const Initial& initial, Op& op,
                        Callable&& callable) {
  using Kernel = std::remove_reference_t<Callable>;
  using Start = StartOf<Result, Initial>;
  constexpr bool writable = !std::is_const_v<typename Result::element_type>;
  static_assert(writable, "This reduction leaves its result in an array that is read-only.");
  if constexpr (requires { result.base(); }) {
    launch_reduce_into(plan, result.base(), initial, op, callable);
  } else if constexpr (sizeof(Start) > most_value_bytes) {
    reject_value_size(plan.label, sizeof(Start), most_value_bytes);
  } else if constexpr (writable && can_reduce<Plan, Start, Kernel>()) {
    using T = ReducedBy<Plan, Start, Kernel>;
    check_reduce_target(plan.label, ArrayAccess::reference(result), result.size());
    const Start given = static_cast<Start>(initial);
    const T& start = start_of<T, Op>(plan, given);
    if constexpr (std::is_same_v<Result, Array<T>>) {
      reduce_as(plan, start, static_cast<Op&&>(op), callable, &result);
    } else {
      const Queue queue = queue_of_launch(plan, callable, ArrayAccess::reference(result));
      const Array<T> wide(queue, uninitialized, "reduce's result", 1);
      reduce_as(plan, start, static_cast<Op&&>(op), callable, &wide);
      const ConvertResult<Result, T> convert{result, wide};
      launch_items(plan_of(plan.where, plan.label, 1), convert);
    }
  }
}

}  // namespace detail

/// Combines `initial`, once, with `kernel(i, ...)` for every index of a range or a count, and waits for the
/// result. That has `initial`'s type, unless it is an integer too narrow for the kernel's values: then their
/// common type. The operator is associative and commutative and needs no identity. The order of combination
/// depends on the number of items alone, so the bits do not vary with the thread count. A Device, Queue or
/// `host()` and then a label may come first.
WEFT_DETAIL_LAUNCH((detail::RangeLike Items, class T, class Op, class Kernel), auto, reduce, (),
                   (T initial, Op op, Kernel&& kernel),
                   detail::launch_reduce(plan, initial, op, detail::as_item_kernel(plan, kernel)))

/// As `reduce`, but leaves the result in an array of one element, and on a GPU does not wait. If that element
/// is too narrow for the values, only the result is converted to it. The array comes before the label.
WEFT_DETAIL_LAUNCH((detail::ResultArray Result, detail::RangeLike Items,
                    class Initial = typename Result::value_type, class Op, class Kernel),
                   void, reduce_into, (const Result& result, ),
                   (const Initial& initial, Op op, Kernel&& kernel),
                   detail::launch_reduce_into(plan, result, initial, op,
                                              detail::as_item_kernel(plan, kernel)))

}  // namespace weft
