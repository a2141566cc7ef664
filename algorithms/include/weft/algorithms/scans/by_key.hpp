// Scans and reductions within each run of equal neighbouring keys.
#pragma once

#include <weft/algorithms/scans/scan.hpp>
#include <weft/core/launch/reductions/reduce.hpp>

namespace weft {

/// What `reduce_by_key` returns: one key and one value for each run.
template <class Key, class Value>
struct KeysAndValues {
  Array<Key> keys;
  Array<Value> values;
};

namespace detail {

// A stretch of elements: how many runs start in it, and the combination of its values since the last start.
template <class T>
struct Stretch {
  Index starts;
  T value;
};

template <class T>
inline constexpr bool scans_exactly<Stretch<T>> = scans_exactly<T>;

template <class Op>
struct JoinStretches {
  Op op;
  template <class T>
  WEFT_INLINE Stretch<T> operator()(const Stretch<T>& a, const Stretch<T>& b) const {
    return {a.starts + b.starts, b.starts != 0 ? b.value : static_cast<T>(op(a.value, b.value))};
  }
};

template <class T, class Starts, class Read>
struct ReadStretch {
  Starts starts;
  Read values;
  WEFT_INLINE Stretch<T> operator()(Index i) const { return {starts(i) ? 1 : 0, static_cast<T>(values(i))}; }
};

template <class Out>
struct StoreInclusive {
  StoreTo<Out> store;
  template <class T>
  WEFT_INLINE void operator()(Index i, const Stretch<T>& through) const {
    store(i, through.value);
  }
};

template <class T, class Out, class Starts, class Op>
struct StoreExclusive {
  StoreTo<Out> store;
  Starts starts;
  Op op;
  T initial;
  WEFT_INLINE void operator()(Index i, const Stretch<T>& before) const {
    store(i, starts(i) ? initial : static_cast<T>(op(initial, before.value)));
  }
};

// A run's sum or product is taken in 64 bits, so that one which its output cannot hold is noticed. The
// language's own modular types wrap.
template <class T, class Op>
using RunTotal =
    std::conditional_t<adds_or_multiplies<Op> && std::is_integral_v<T> &&
                           (sizeof(T) < sizeof(int) || (std::is_signed_v<T> && sizeof(T) < sizeof(Index))),
                       Index, T>;

template <class OutKeys, class OutValues, class Starts>
struct StoreRuns {
  OutKeys keys;
  StoreTo<OutValues> values;
  Starts starts;
  Index last;
  template <class T>
  WEFT_INLINE void operator()(Index i, const Stretch<T>& through) const {
    if (starts(i)) keys(through.starts - 1) = static_cast<typename OutKeys::value_type>(starts.read(i));
    if (i == last || starts(i + 1)) values(through.starts - 1, through.value);
  }
};

// Keys and values of one length, as kernels hold them.
template <class Keys, class Values, class Same>
struct Keyed {
  using Starts = StartsRun<decltype(reader_of("", std::declval<Keys>())), Same>;
  using Read = decltype(reader_of("", std::declval<Values>()));

  Keyed(const char* name, const Keys& given_keys, const Values& given_values, const Same& same)
      : operation(name), starts{reader_of(name, given_keys), same}, values(reader_of(name, given_values)) {
    check_same_length(operation, argument("keys", starts.read), argument("values", values));
  }

  // Keys are read beside their own place, so only values can be overwritten as the scan goes.
  template <class Out>
  bool disturbed_by(const Out& out, Sharing harmless) const {
    return sharing(out, starts.read) != Sharing::none || sharing(out, values) > harmless;
  }

  template <bool Exclusive, class T, class Write, class Op>
  void scan(Device device, const Write& write, const Op& op,
            const Storage<Stretch<T>, 1>& initial = {}) const {
    using P = Prefix<Exclusive, Stretch<T>, ReadStretch<T, Starts, Read>, Write, JoinStretches<Op>>;
    if (values.size() == 0) return;
    run_prefix(operation, device, P{{starts, values}, write, {op}, values.size(), initial, {}});
  }

  Index count_runs(Device device) const {
    return weft::reduce(device, operation, values.size(), Index{0}, Plus{}, starts);
  }

  template <class OutKeys, class OutValues, class Op>
  void reduce(Device device, const OutKeys& out_keys, const OutValues& out_values, const Op& op) const {
    const StoreRuns<OutKeys, OutValues, Starts> store{out_keys, {out_values}, starts, values.size() - 1};
    scan<false, RunTotal<Running<typename OutValues::value_type, Values, Op>, Op>>(device, store, op);
  }

  const char* operation;
  Starts starts;
  Read values;
};

}  // namespace detail

/// An `inclusive_scan` of `values` that starts afresh wherever a key differs from the one before it. `out`
/// may be `values`.
template <detail::Sequence Keys, detail::Sequence Values, class T, int Rank, class Layout, class Op = Plus,
          class Same = detail::SameValue>
void inclusive_scan_by_key(const Keys& keys, const Values& values, const Array<T, Rank, Layout>& out,
                           Op op = {}, Same same = {}) {
  using Out = Array<T, Rank, Layout>;
  detail::require_output<Out>();
  const detail::Keyed in("inclusive_scan_by_key", keys, values, same);
  detail::check_same_length(in.operation, detail::argument("values", in.values),
                            detail::argument("output", out));
  const Device device = detail::device_for(in.operation, in, out, op);
  detail::write_through(in.operation, in.disturbed_by(out, detail::Sharing::same_elements), device, out,
                        [&](const Out& target) {
                          in.template scan<false, detail::Running<T, Values, Op>>(
                              device, detail::StoreInclusive<Out>{{target}}, op);
                        });
}

/// An `exclusive_scan` of `values` that starts from `initial` in each run of equal keys. `out` may be
/// `values`.
template <detail::Sequence Keys, detail::Sequence Values, class T, int Rank, class Layout, class Initial = T,
          class Op = Plus, class Same = detail::SameValue>
void exclusive_scan_by_key(const Keys& keys, const Values& values, const Array<T, Rank, Layout>& out,
                           const Initial& initial, Op op = {}, Same same = {}) {
  using Out = Array<T, Rank, Layout>;
  detail::require_output<Out>();
  const detail::Keyed in("exclusive_scan_by_key", keys, values, same);
  detail::check_same_length(in.operation, detail::argument("values", in.values),
                            detail::argument("output", out));
  const Device device = detail::device_for(in.operation, in, out, op);
  using Value = detail::Running<T, Values, Op>;
  const Value first = detail::expressions::as_element<Value>(in.operation, "the initial value", initial);
  detail::write_through(in.operation, in.disturbed_by(out, detail::Sharing::same_elements), device, out,
                        [&](const Out& target) {
                          const detail::StoreExclusive<Value, Out, decltype(in.starts), Op> store{
                              {target}, in.starts, op, first};
                          in.template scan<true, Value>(
                              device, store, op,
                              detail::stored<detail::Stretch<Value>>(detail::Stretch<Value>{0, first}));
                        });
}

/// For each run of equal neighbouring keys, its first key and the combination of its values, in new arrays.
/// The operator need only be associative. Waits for the number of runs.
template <detail::Sequence Keys, detail::Sequence Values, class Op = Plus, class Same = detail::SameValue>
  requires(!detail::Sequence<Op>)
auto reduce_by_key(const Keys& keys, const Values& values, Op op = {}, Same same = {}) {
  using Key = typename Keys::value_type;
  using Value = typename Values::value_type;
  const detail::Keyed in("reduce_by_key", keys, values, same);
  const Device device = detail::device_for(in.operation, in, op);
  const Index runs = in.count_runs(device);
  KeysAndValues<Key, Value> result{Array<Key>(device, uninitialized, "reduce_by_key's keys", runs),
                                   Array<Value>(device, uninitialized, "reduce_by_key's values", runs)};
  in.reduce(device, result.keys, result.values, op);
  return result;
}

/// Writes to the front of the given arrays, in their types, and returns the number of runs. Throws
/// ShapeMismatch if either is too short.
template <detail::Sequence Keys, detail::Sequence Values, class Key, class KeyLayout, class Value,
          class ValueLayout, class Op = Plus, class Same = detail::SameValue>
Index reduce_by_key(const Keys& keys, const Values& values, const Array<Key, 1, KeyLayout>& out_keys,
                    const Array<Value, 1, ValueLayout>& out_values, Op op = {}, Same same = {}) {
  using namespace detail;
  require_output<Array<Key>>();
  require_output<Array<Value>>();
  const Keyed in("reduce_by_key", keys, values, same);
  const Argument keys_argument = argument("output keys", out_keys);
  const Argument values_argument = argument("output values", out_values);
  if (sharing(out_keys, out_values) != Sharing::none)
    reject_overlap(in.operation, keys_argument, values_argument);
  const Device device = detail::device_for(in.operation, in, out_keys, out_values, op);
  const Index runs = in.count_runs(device);
  check_room(in.operation, keys_argument, runs);
  check_room(in.operation, values_argument, runs);
  const auto front_keys = out_keys.slice(Span{0, runs});
  const auto front_values = out_values.slice(Span{0, runs});
  write_through(
      in.operation, in.disturbed_by(front_keys, Sharing::none), device, front_keys, [&](const auto& to_keys) {
        write_through(in.operation, in.disturbed_by(front_values, Sharing::none), device, front_values,
                      [&](const auto& to_values) { in.reduce(device, to_keys, to_values, op); });
      });
  return runs;
}

WEFT_DETAIL_ON_QUEUE(inclusive_scan_by_key)
WEFT_DETAIL_ON_QUEUE(exclusive_scan_by_key)
WEFT_DETAIL_ON_QUEUE(reduce_by_key)

}  // namespace weft
