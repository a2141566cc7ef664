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
concept TotalRequest = std::is_same_v<T, NoTotal> || std::is_same_v<T, WithTotal> || is_any_array<T>;

template <class T>
concept NotTotalRequest = !TotalRequest<T>;

template <class P>
void run_prefix(const char* operation, Device device, const P& prefix) {
  with_kept_version(device, [=](auto version) { run_prefix(version, label_for(operation), prefix); });
}

// An array of one element for the total, or an empty one where none is wanted.
template <class T, class Read, class Out, class Total>
Array<T> place_for_total(const char* operation, Device device, const Read& read, const Out& out,
                         [[maybe_unused]] const Total& total) {
  if constexpr (is_any_array<Total>) {
    static_assert(std::is_convertible_v<Total, Array<typename Out::value_type>>,
                  "A scan's total has the type of its output.");
    check_one_element(operation, argument("total", total));
    if (sharing(total, read) != Sharing::none)
      reject_overlap(operation, argument("total", total), argument("input", read));
    if (sharing(total, out) != Sharing::none)
      reject_overlap(operation, argument("total", total), argument("output", out));
  }
  if constexpr (std::is_convertible_v<Total, Array<T>>) {
    return total;
  } else {
    return std::is_same_v<Total, NoTotal> ? Array<T>() : Array<T>(device, uninitialized, "a scan's total", 1);
  }
}

template <bool Exclusive, class In, class Out, class T, class Op, class Total>
auto scan(const char* operation, const In& in, const Out& out, const Storage<T, 1>& initial, const Op& op,
          const Total& request) {
  require_output<Out>();
  if constexpr (std::is_same_v<Total, WithTotal>) settle("A scan that returns its total");
  const auto read = reader_of(operation, in);
  check_same_length(operation, argument("input", read), argument("output", out));
  const Device device = detail::device_for(operation, read, out, op, request);
  const Array<T> total = place_for_total<T>(operation, device, read, out, request);
  if constexpr (is_any_array<In>) {
    check_input(operation, in);
  } else {
    expressions::check_inputs<decltype(in.node)>(operation, in.operands);
  }
  if (out.size() > 0) {
    using P = Prefix<Exclusive, T, std::remove_const_t<decltype(read)>, StoreTo<Out>, Op>;
    write_through(operation, sharing(out, read) == Sharing::other_elements, device, out,
                  [&](const Out& target) {
                    run_prefix(operation, device, P{read, {target}, op, out.size(), initial, total});
                  });
  } else if (!total.empty()) {
    if (!Exclusive && !std::is_same_v<Op, Plus>) reject_empty_total(operation, argument("input", read));
    detail::copy(view_of(total), host_view(initial.data(), total.extents()));
  }
  if constexpr (is_any_array<Total> && !std::is_convertible_v<Total, Array<T>>) {
    using namespace expressions;
    assign_as(operation, request, make_call(Narrow<typename Out::value_type>{}, total));
  }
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
/// The operator need only be associative:
/// the earlier value is on its left. The bits depend on neither the thread count nor the back end. `out` may
/// be `in`. A last argument asks for the total: `with_total` waits and returns it, and an array of one
/// element receives it. Otherwise a GPU is not waited for.
template <detail::Sequence In, class T, int Rank, class Layout, detail::NotTotalRequest Op = Plus,
          detail::TotalRequest Total = detail::NoTotal>
auto inclusive_scan(const In& in, const Array<T, Rank, Layout>& out, Op op = {}, const Total& total = {}) {
  return detail::scan<false>("inclusive_scan", in, out, detail::Storage<detail::Running<T, In, Op>, 1>{}, op,
                             total);
}

template <detail::Sequence In, class T, int Rank, class Layout, detail::TotalRequest Total>
auto inclusive_scan(const In& in, const Array<T, Rank, Layout>& out, const Total& total) {
  return weft::inclusive_scan(in, out, Plus{}, total);
}

/// Sets out(i) to the combination of `initial` and in(0) to in(i - 1). The total takes in the last element
/// too. Otherwise as `inclusive_scan`.
template <detail::Sequence In, class T, int Rank, class Layout, class Initial = T,
          detail::NotTotalRequest Op = Plus, detail::TotalRequest Total = detail::NoTotal>
auto exclusive_scan(const In& in, const Array<T, Rank, Layout>& out, const Initial& initial, Op op = {},
                    const Total& total = {}) {
  using Value = detail::Running<T, In, Op>;
  const Value first = detail::expressions::as_element<Value>("exclusive_scan", "the initial value", initial);
  return detail::scan<true>("exclusive_scan", in, out, detail::stored<Value>(first), op, total);
}

template <detail::Sequence In, class T, int Rank, class Layout, class Initial = T, detail::TotalRequest Total>
auto exclusive_scan(const In& in, const Array<T, Rank, Layout>& out, const Initial& initial,
                    const Total& total) {
  return weft::exclusive_scan(in, out, initial, Plus{}, total);
}

WEFT_DETAIL_ON_QUEUE(inclusive_scan)
WEFT_DETAIL_ON_QUEUE(exclusive_scan)

}  // namespace weft
