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
    check_same_indices(operation, argument("keys", given_keys), argument("values", given_values));
  }

  // Keys are read beside their own place, so only values can be overwritten as the scan goes.
  template <class Out>
  bool disturbed_by(const Out& out, Sharing harmless) const {
    return sharing(out, starts.read) != Sharing::none || sharing(out, values) > harmless;
  }

  // Calls write(device, target) to fill an output with the values' indices.
  template <class Where, class Out, class Op, class Write>
  void fill_output(const Values& given_values, const Out& given, const Op& op, const Write& write) const {
    require_output<Out>();
    check_same_indices(operation, argument("values", given_values), argument("output", given));
    const auto& out = base_of(given);
    const Where device = device_for<Where>(operation, *this, out, op);
    write_through(operation, disturbed_by(out, Sharing::same_elements), device, out,
                  [&](const auto& target) { write(device, target); });
  }

  template <bool Exclusive, class T, class Where, class Write, class Op>
  void scan(Where device, const Write& write, const Op& op,
            const Storage<Stretch<T>, 1>& initial = {}) const {
    using P = Prefix<Exclusive, Stretch<T>, ReadStretch<T, Starts, Read>, Write, JoinStretches<Op>>;
    if (values.size() == 0) return;
    run_prefix(operation, device, P{{starts, values}, write, {op}, values.size(), initial, {}});
  }

  template <class Where>
  Index count_runs(Where device) const {
    return weft::reduce(device, operation, values.size(), Index{0}, Plus{}, starts);
  }

  template <class Where, class OutKeys, class OutValues, class Op>
  void reduce(Where device, const OutKeys& out_keys, const OutValues& out_values, const Op& op) const {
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
template <class Where = Device, detail::Sequence Keys, detail::Sequence Values, detail::AnyOrigin Out,
          class Op = Plus, class Same = detail::SameValue>
void inclusive_scan_by_key(const Keys& keys, const Values& values, const Out& out, Op op = {},
                           Same same = {}) {
  using namespace detail;
  using T = Running<typename Out::value_type, Values, Op>;
  const Keyed in("inclusive_scan_by_key", keys, values, same);
  in.template fill_output<Where>(values, out, op, [&]<class Target>(Where device, const Target& target) {
    in.template scan<false, T>(device, StoreInclusive<Target>{{target}}, op);
  });
}

/// An `exclusive_scan` of `values` that starts from `initial` in each run of equal keys. `out` may be
/// `values`.
template <class Where = Device, detail::Sequence Keys, detail::Sequence Values, detail::AnyOrigin Out,
          class Initial = typename Out::value_type, class Op = Plus, class Same = detail::SameValue>
void exclusive_scan_by_key(const Keys& keys, const Values& values, const Out& out, const Initial& initial,
                           Op op = {}, Same same = {}) {
  using namespace detail;
  using T = Running<typename Out::value_type, Values, Op>;
  const Keyed in("exclusive_scan_by_key", keys, values, same);
  const T first = expressions::as_element<T>(in.operation, "the initial value", initial);
  in.template fill_output<Where>(values, out, op, [&]<class Target>(Where device, const Target& target) {
    const StoreExclusive<T, Target, decltype(in.starts), Op> store{{target}, in.starts, op, first};
    in.template scan<true, T>(device, store, op, stored<Stretch<T>>(Stretch<T>{0, first}));
  });
}

/// For each run of equal neighbouring keys, its first key and the combination of its values, in new arrays.
/// The operator need only be associative. Waits for the number of runs.
template <class Where = Device, detail::Sequence Keys, detail::Sequence Values, class Op = Plus,
          class Same = detail::SameValue>
  requires(!detail::Sequence<Op>)
auto reduce_by_key(const Keys& keys, const Values& values, Op op = {}, Same same = {}) {
  using Key = typename Keys::value_type;
  using Value = typename Values::value_type;
  const detail::Keyed in("reduce_by_key", keys, values, same);
  const Where device = detail::device_for<Where>(in.operation, in, op);
  const Index runs = in.count_runs(device);
  KeysAndValues<Key, Value> result{Array<Key>(device, uninitialized, "reduce_by_key's keys", runs),
                                   Array<Value>(device, uninitialized, "reduce_by_key's values", runs)};
  in.reduce(device, result.keys, result.values, op);
  return result;
}

/// Writes to the front of the given arrays, in their types, and returns the number of runs. Throws
/// ShapeMismatch if either is too short.
template <class Where = Device, detail::Sequence Keys, detail::Sequence Values, detail::AnyOrigin OutKeys,
          detail::AnyOrigin OutValues, class Op = Plus, class Same = detail::SameValue>
Index reduce_by_key(const Keys& keys, const Values& values, const OutKeys& given_keys,
                    const OutValues& given_values, Op op = {}, Same same = {}) {
  using namespace detail;
  require_output<OutKeys>();
  require_output<OutValues>();
  const auto& out_keys = base_of(given_keys);
  const auto& out_values = base_of(given_values);
  const Keyed in("reduce_by_key", keys, values, same);
  const Argument keys_argument = argument("output keys", out_keys);
  const Argument values_argument = argument("output values", out_values);
  if (sharing(out_keys, out_values) != Sharing::none)
    reject_overlap(in.operation, keys_argument, values_argument);
  const Where device = detail::device_for<Where>(in.operation, in, out_keys, out_values, op);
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

WEFT_DETAIL_PLACE_FIRST(inclusive_scan_by_key)
WEFT_DETAIL_PLACE_FIRST(reduce_by_key)

// The initial value may be in braces.
template <detail::PlaceLike Where, class Keys, class Values, class Out,
          class Initial = typename Out::value_type, class... Rest>
void exclusive_scan_by_key(const Where& where, const Keys& keys, const Values& values, const Out& out,
                           const Initial& initial, const Rest&... rest) {
  const QueueScope scope(detail::queue_at(where));
  weft::exclusive_scan_by_key<detail::CompiledFor<Where>>(keys, values, out, initial, rest...);
}

}  // namespace weft
