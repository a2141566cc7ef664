// Inclusive and exclusive scans.
#pragma once

#include <weft/algorithms/expressions/assign.hpp>
#include <weft/algorithms/scans/gpu/prefix.hpp>
#include <weft/algorithms/scans/host/prefix.hpp>

namespace weft {

/// As a scan's last argument: waits, and returns the total.
inline constexpr struct WithTotal {
} with_total;

namespace detail {

struct NoTotal {};

template <class T>
concept TotalRequest = std::is_same_v<T, NoTotal> || std::is_same_v<T, WithTotal> || AnyOrigin<T>;

template <class T>
concept NotTotalRequest = !TotalRequest<T>;

template <class Where, class P>
void run_prefix(const char* operation, Where device, const P& prefix) {
  with_kept_version(device, [=](auto version) { run_prefix(version, label_for(operation), prefix); });
}

// An array of one element for the total, or an empty one where none is wanted.
template <class T, class In, class Out, class Total>
Array<T> place_for_total(const char* operation, Device device, const In& in, const Out& out,
                         [[maybe_unused]] const Total& request) {
  if constexpr (AnyOrigin<Total>) {
    const auto& total = base_of(request);
    static_assert(Total::rank == 1 && std::is_same_v<typename Total::element_type, typename Out::value_type>,
                  "A scan's total has the type of its output.");
    check_one_element(operation, argument("total", request));
    if (sharing(total, reader_of(operation, in)) != Sharing::none)
      reject_overlap(operation, argument("total", request), argument("input", in));
    if (sharing(total, out) != Sharing::none)
      reject_overlap(operation, argument("total", request), argument("output", out));
    if (std::is_same_v<T, typename Out::value_type>) return array_of<Array<T>, false>(Operand(total));
  }
  return std::is_same_v<Total, NoTotal> ? Array<T>() : Array<T>(device, uninitialized, "a scan's total", 1);
}

template <bool Exclusive, class Where, class In, class Given, class T, class Op, class Total>
auto scan_sequence(const char* operation, const In& in, const Given& given, const Storage<T, 1>& initial,
                   const Op& op, const Total& request) {
  using namespace expressions;
  require_output<Given>();
  if constexpr (std::is_same_v<Total, WithTotal>) before_waiting("A scan that returns its total");
  const auto read = reader_of(operation, in);
  check_same_indices(operation, argument("input", in), argument("output", given));
  const auto& out = base_of(given);
  using Out = std::remove_cvref_t<decltype(out)>;
  const Where device = device_for<Where>(operation, read, out, op, request);
  const Array<T> total = place_for_total<T>(operation, device, in, out, request);
  note_sequence(operation, in);
  if (out.size() > 0) {
    using P = Prefix<Exclusive, T, std::remove_const_t<decltype(read)>, StoreTo<Out>, Op>;
    write_through(operation, sharing(out, read) == Sharing::other_elements, device, out,
                  [&](const Out& target) {
                    run_prefix(operation, device, P{read, {target}, op, out.size(), initial, total});
                  });
  } else if (!total.empty()) {
    if (!Exclusive && !std::is_same_v<Op, Plus>) reject_empty_total(operation, argument("input", in));
    detail::copy(view_of(total), host_view(initial.data(), total.extents()));
  }
  if constexpr (AnyOrigin<Total> && !std::is_same_v<T, typename Out::value_type>)
    assign_as<Where>(operation, base_of(request), make_call(Narrow<typename Out::value_type>{}, total));
  if constexpr (std::is_same_v<Total, WithTotal>) return weft::value_at(total, 0);
}

template <class T, class Initial>
Storage<T, 1> stored(const Initial& initial) {
  Storage<T, 1> result{};
  result[0] = static_cast<T>(initial);
  return result;
}

}  // namespace detail

/// Sets out(i) to the combination of in(0) to in(i), in `out`'s type. But real numbers are added or
/// multiplied in double precision for an `out` of integers, which gets each result's whole part.
///
/// The operator need only be associative: the earlier value is on its left. The bits depend on neither the
/// thread count nor the back end. `out` may be `in`. A last argument asks for the total: `with_total` waits
/// and returns it, and an array of one element receives it. Otherwise a GPU is not waited for.
template <class Where = Device, detail::Sequence In, detail::AnyOrigin Out, detail::NotTotalRequest Op = Plus,
          detail::TotalRequest Total = detail::NoTotal>
auto inclusive_scan(const In& in, const Out& out, Op op = {}, const Total& total = {}) {
  return detail::scan_sequence<false, Where>(
      "inclusive_scan", in, out, detail::Storage<detail::Running<typename Out::value_type, In, Op>, 1>{}, op,
      total);
}

template <class Where = Device, detail::Sequence In, detail::AnyOrigin Out, detail::TotalRequest Total>
auto inclusive_scan(const In& in, const Out& out, const Total& total) {
  return weft::inclusive_scan<Where>(in, out, Plus{}, total);
}

/// Sets out(i) to the combination of `initial` and in(0) to in(i - 1). The total takes in the last element
/// too. Otherwise as `inclusive_scan`.
template <class Where = Device, detail::Sequence In, detail::AnyOrigin Out,
          class Initial = typename Out::value_type, detail::NotTotalRequest Op = Plus,
          detail::TotalRequest Total = detail::NoTotal>
auto exclusive_scan(const In& in, const Out& out, const Initial& initial, Op op = {},
                    const Total& total = {}) {
  using Value = detail::Running<typename Out::value_type, In, Op>;
  const Value first = detail::expressions::as_element<Value>("exclusive_scan", "the initial value", initial);
  return detail::scan_sequence<true, Where>("exclusive_scan", in, out, detail::stored<Value>(first), op,
                                            total);
}

template <class Where = Device, detail::Sequence In, detail::AnyOrigin Out,
          class Initial = typename Out::value_type, detail::TotalRequest Total>
auto exclusive_scan(const In& in, const Out& out, const Initial& initial, const Total& total) {
  return weft::exclusive_scan<Where>(in, out, initial, Plus{}, total);
}

WEFT_DETAIL_PLACE_FIRST(inclusive_scan)

// The initial value may be in braces.
template <detail::PlaceLike Where, class In, class Out, class Initial = typename Out::value_type,
          class... Rest>
auto exclusive_scan(const Where& where, const In& in, const Out& out, const Initial& initial,
                    const Rest&... rest) {
  const QueueScope scope(detail::queue_at(where));
  return weft::exclusive_scan<detail::CompiledFor<Where>>(in, out, initial, rest...);
}

}  // namespace weft
