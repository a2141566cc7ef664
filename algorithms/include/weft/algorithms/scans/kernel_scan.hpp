// A scan whose values are computed by one kernel, and whose results are handed to another.
#pragma once

#include <string>
#include <weft/algorithms/layer/plans.hpp>
#include <weft/algorithms/scans/host/kernel_prefix.hpp>
#include <weft/algorithms/scans/scan.hpp>
#include <weft/core/launch/reductions/reduce.hpp>

namespace weft {

namespace detail {

template <class T, class Value, class Use, class Op>
inline constexpr bool is_device_only<ScanTile<KernelPrefix<T, Value, Use, Op>>> =
    is_device_only<Value> || is_device_only<Use> || is_device_only<Op>;

// The type in which a scan from a T combines the values of a kernel.
template <class T, class Value>
struct ScanValueOf : std::type_identity<T> {};
template <class T, class Value>
  requires(CallingAt<Value, 1>::takes())
struct ScanValueOf<T, Value>
    : std::type_identity<Reduced<T, typename CallingAt<Value, 1>::template Result<>>> {};
template <class T, class Value>
using ScanValue = typename ScanValueOf<T, Value>::type;

template <class Where, class P>
void run_kernel_prefix(Device device, const Label& label, const P& prefix) {
  if constexpr (is_device_only<ScanTile<P>>) {
    run_prefix(Portable{device}, label, prefix);
  } else {
    // A graph keeps this, so it owns the label.
    const auto run = [prefix, text = std::string(label.text), source = label.source](auto version) {
      run_prefix(version, Label{text, source}, prefix);
    };
    if constexpr (std::is_same_v<CompiledFor<Where>, Host>) {
      with_kept_version(host(), run);
    } else {
      with_kept_version(device, run);
    }
  }
}

// Returns the total, or with a `target` leaves it there and does not wait.
template <class Where, class Items, class Initial, class Op, class ValueCallable, class UseCallable>
auto launch_scan(const Where& where, const Label& label, const Items& range, const Initial& initial,
                 const Op& op, ValueCallable& value, UseCallable& use,
                 const Array<Initial>* target = nullptr) {
  using Value = Held<ValueCallable>;
  using UseKernel = Held<UseCallable>;
  using T = ScanValue<Initial, Value>;
  require_launchable<Where, Value>();
  require_launchable<Where, UseKernel>();
  static_assert(std::is_trivially_copyable_v<T>, "The value of a scan must be trivially copyable.");
  constexpr bool is_line = requires { Range<1>(range, RowMajor{}); };
  static_assert(is_line, "weft::scan takes a count or a Range of rank 1.");
  constexpr bool gives = [] {
    if constexpr (is_device_only<Value>) {
      return true;
    } else {
      return requires(Value& kernel, typename IndexFor<Value, 1, 0>::type i) {
        requires !std::is_void_v<decltype(kernel(i))>;
      };
    }
  }();
  static_assert(gives, "The first kernel of a scan takes an index, and returns that item's value.");
  using UseIndex = IndexAt<UseKernel, 0, Index, T&>;
  constexpr bool uses = takes<UseKernel, UseIndex, T&>();
  static_assert(uses,
                "The second kernel of a scan takes an index, and the combination of all values before it.");
  const T total = starting_value<T, Op>(initial);
  if constexpr (is_line && gives && uses) {
    check_indices<Value>(label, range);
    check_indices<void (*)(UseIndex)>(label, range);
    if (target == nullptr) before_waiting("A scan that returns its total");
    if (is_borrowed<Value> || is_borrowed<UseKernel>) before_waiting("A scan whose kernel cannot be copied");
    KernelPrefix<T, Value, UseKernel, Op> prefix{
        {hold(value), range.begin(0)}, {hold(use), range.begin(0)}, op, range.size(), stored<T>(total), {}};
    const Array<Initial> wanted = target != nullptr ? *target : Array<Initial>();
    const Device device = device_for(where, label, Both{prefix, wanted});
    if constexpr (std::is_same_v<T, Initial>) prefix.total = wanted;
    if (prefix.total.empty()) prefix.total = Array<T>(device, uninitialized, "a scan's total", 1);
    run_kernel_prefix<Where>(device, label, prefix);
    if (target == nullptr) return weft::value_at(prefix.total, 0);
    if constexpr (!std::is_same_v<T, Initial>)
      launch_each(device, label.text, 1, ConvertResult<Array<Initial>, T>{wanted, prefix.total});
  }
  return total;
}

template <class Plan, class... Arguments>
auto scan_at(const Plan& plan, Arguments&&... arguments) {
  if constexpr (std::is_same_v<typename Plan::place_type, Queue>) {
    const QueueScope scope(plan.where);
    return launch_scan(plan.where, plan.label, as_range(plan.range), arguments...);
  } else {
    return launch_scan(plan.where, plan.label, as_range(plan.range), arguments...);
  }
}

template <class Plan, class Total, class T, class Op, class Value, class Use>
void scan_into(const Plan& plan, const Total& given, const T& initial, const Op& op, Value& value, Use& use) {
  require_output<Total>();
  check_one_element("scan_into", argument("total", given));
  const Array<T> total = array_of<Array<T>, false>(Operand(given));
  scan_at(plan, initial, op, value, use, &total);
}

}  // namespace detail

/// Calls `use(i, before)` once for every index of a count or a range of rank 1, in no promised order, where
/// `before` combines `initial` and `value(j)` for all j below i. Waits, and returns the combination of all.
/// `value(i)` may be called more than once, but never after `use(i, ...)`. The operator need only be
/// associative. The type is chosen as by `reduce`, and the order of combination is `exclusive_scan`'s.
/// A Device, Queue or `host()` and then a label may come first.
WEFT_DETAIL_LAUNCH((detail::RangeLike Items, class T, class Op, class Value, class Use), auto, scan, (),
                   (T initial, Op op, Value&& value, Use&& use),
                   detail::scan_at(plan, initial, op, value, use))

/// As `scan`, but leaves the total in an array of one element, and on a GPU does not wait.
WEFT_DETAIL_LAUNCH((detail::RangeLike Items, detail::AnyOrigin Total, class Op, class Value, class Use), void,
                   scan_into, (const Total& total, ),
                   (typename Total::value_type initial, Op op, Value&& value, Use&& use),
                   detail::scan_into(plan, total, initial, op, value, use))

}  // namespace weft
