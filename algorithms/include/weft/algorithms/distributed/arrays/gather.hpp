// gather and scatter_add by global index, and the plan that both follow.
#pragma once

#include <optional>
#include <weft/algorithms/distributed/arrays/requests.hpp>
#include <weft/algorithms/indexed/gather.hpp>

namespace weft {

/// A pattern of indices, worked out once: each later gather or scatter_add with it is one exchange of the
/// distinct rows. It serves every array that is split like the one it was made for, one call at a time. The
/// indices, and the values and results of its calls, may be on any device.
template <class T, int Rank = 1>
class AccessPlan {
 public:
  template <class I, class Layout>
  AccessPlan(const DistributedArray<T, Rank>& array, const Array<I, 1, Layout>& indices)
      : model_(array), destination_(detail::Hold(indices).empty() ? array.device() : indices.device()) {
    using namespace detail::mpi;
    static_assert(std::is_integral_v<I>, "The indices of gather and scatter_add are integers.");
    const Intent intent = Intent("the planning of a gather or scatter_add").on(distribution().identity);
    collectively(network(), intent, [&](CollectiveCall& call) {
      serial_ = static_cast<Digest>(call.number());
      requests_.find(call, distribution(), "indices into " + describe(array), [&] {
        const Array<Index> copied(array.device(), uninitialized, "a plan's indices", indices.size());
        weft::assign(copied, indices);
        return copied;
      });
      call.together([&] {
        asked_ = rows_on(array.device(), requests_.asked_of.back());
        served_ = rows_on(array.device(), requests_.served_to.back());
        asked_buffer_ = {network(), asked_, requests_.asked_of};
        served_buffer_ = {network(), served_, requests_.served_to};
      });
    });
  }
  AccessPlan(const AccessPlan&) = delete;
  AccessPlan& operator=(const AccessPlan&) = delete;
  /// It finishes a gather that is under way. If an exception has cut that short, the other ranks throw.
  ~AccessPlan() {
    try {
      if (!call_ || !detail::mpi::is_running()) return;
      finish_second_half([] {
        if (std::uncaught_exceptions() == 0) return;
        throw Error("an exception came between start_gather and finish_gather. The latest error was: " +
                    std::string(detail::latest_error()));
      });
    } catch (...) {  // NOLINT(bugprone-empty-catch): finish_gather is the way to learn of it
    }
  }

  /// How many indices this rank gave, and how many of them differ.
  Index size() const { return requests_.slots.size(); }
  Index distinct() const { return requests_.asked_of.back(); }

  /// Reads the array and sends the rows on their way. The array may change once this returns.
  void start_gather(const DistributedArray<T, Rank>& array) { begin_gather("start_gather", array); }
  /// The same, for `finish_gather` to put the rows in `out`.
  void start_gather(const DistributedArray<T, Rank>& array, const Array<T, Rank>& out) {
    begin_gather("start_gather", array, out);
  }

  /// Whether the rows have arrived. Not collective. Most MPIs move large messages only during their calls.
  bool poll() {
    bool is_done = true;
    if (call_) detail::mpi::with_device_of(served_buffer_, asked_buffer_, [&] { is_done = call_->poll(); });
    return is_done;
  }

  /// Waits, and returns the row for each index, on the indices' device. Throws any rank's error from the
  /// start, and that of a kernel which the current queue has run since.
  Array<T, Rank> finish_gather() {
    if (!call_)
      throw Error("finish_gather was called on a plan with no gather under way. Call start_gather first.");
    finish_second_half([&] { current_queue(model_.device()).wait(); });
    return unpack();
  }

  /// Adds row k of the values to the array's row at index k. Duplicates are added up before they are sent. An
  /// expression or a scalar is broadcast.
  template <class Values>
  void scatter_add(const DistributedArray<T, Rank>& array, const Values& values) {
    start("scatter_add", array, asked_buffer_, served_buffer_, [&] { add_up(values); });
    finish(asked_buffer_, served_buffer_);
    weft::scatter_add(array.local(), requests_.served, served_);
  }

 private:
  friend struct detail::mpi::Inside;

  // Both halves in one call.
  Array<T, Rank> gather(const DistributedArray<T, Rank>& array, const auto&... out) {
    begin_gather("gather", array, out...);
    finish(served_buffer_, asked_buffer_);
    return unpack();
  }

  static std::string describe(const DistributedArray<T, Rank>& array) {
    return detail::Hold(array.local()).name() + " (" + detail::extents_text(Rank, array.extents().values) +
           ")";
  }
  const detail::mpi::Distribution& distribution() const { return detail::mpi::Inside::distribution(model_); }
  const detail::mpi::Network& network() const { return *distribution().network; }

  Extents<Rank> extents_of(Index rows) const {
    Extents<Rank> extents = model_.extents();
    extents[0] = rows;
    return extents;
  }
  Array<T, Rank> rows_on(Device device, Index rows) const {
    return Array<T, Rank>(device, uninitialized, "gathered rows", extents_of(rows));
  }

  void check_array(const char* operation, const DistributedArray<T, Rank>& array) const {
    if (!network().matches(*detail::mpi::Inside::distribution(array).network)) {
      throw ShapeMismatch(
          operation + (" on " + describe(array)) + " was given a plan for " + describe(model_) +
          ", whose communicator has other ranks or another order. Make a plan for this array.");
    }
    if (array.extents() == model_.extents() &&
        detail::mpi::Inside::distribution(array).bounds == distribution().bounds)
      return;
    throw ShapeMismatch(operation + (" on " + describe(array)) + " was given a plan for " + describe(model_) +
                        ", whose extents or split differ. Make a plan for this array.");
  }
  void check_rows(const char* operation, const detail::View& rows) const {
    const Extents<Rank> wanted = extents_of(size());
    for (int axis = 0; axis < Rank; ++axis) {
      if (rows.extents[axis] == wanted[axis] || (rows.size() == 0 && wanted.product() == 0)) continue;
      throw ShapeMismatch(operation + (" on " + describe(model_)) + " has " + std::to_string(size()) +
                          " indices, but was given " + rows.describe() + ". Give it the extents " +
                          detail::extents_text(Rank, wanted.values) + ".");
    }
  }

  template <class U, class Layout>
  void add_up(const Array<U, Rank, Layout>& values) const {
    check_rows("scatter_add", detail::view_of(values));
    weft::fill(asked_, T{});
    if (values.empty()) return;
    const Device device = model_.device();
    weft::scatter_add(asked_, requests_.slots,
                      values.device() == device ? values.as_const() : values.to(device).as_const());
  }
  template <class Values>
  void add_up(const Values& values) const {
    const Array<T, Rank> rows = rows_on(destination_, size());
    weft::assign(rows, values);
    add_up(rows);
  }

  // All that can fail comes before the exchange, where the other ranks learn of it.
  void begin_gather(const char* operation, const DistributedArray<T, Rank>& array,
                    const std::optional<Array<T, Rank>>& out = {}) {
    start(operation, array, served_buffer_, asked_buffer_, [&] {
      if (out) check_rows("gather", detail::view_of(*out));
      result_ = out && !out->empty() ? *out : rows_on(destination_, size());
      unpacked_ = result_.device() == array.device() ? result_ : rows_on(array.device(), size());
      weft::gather(array.local(), requests_.served, served_);
    });
  }

  Array<T, Rank> unpack() {
    const Array<T, Rank> unpacked = std::move(unpacked_);
    Array<T, Rank> result = std::move(result_);
    weft::gather(asked_, requests_.slots, unpacked);
    weft::copy(result, unpacked);
    return result;
  }

  template <class Fill>
  void start(const char* operation, const DistributedArray<T, Rank>& array, const detail::mpi::Buffer& from,
             const detail::mpi::Buffer& to, const Fill& fill) {
    using namespace detail::mpi;
    if (call_)
      throw Error("a plan for " + describe(model_) +
                  " is in the middle of a gather. Call finish_gather first.");
    call_.emplace(network(),
                  Intent(operation).on(Inside::distribution(array).identity).with("plans", serial_));
    start_exchange(*call_, from, to, [&] {
      check_array(operation, array);
      fill();
    });
  }

  template <class Step>
  void finish_second_half(const Step& step) {
    call_->go_on_as(detail::mpi::Intent("finish_gather").on(distribution().identity));
    call_->attempt(step);
    finish(served_buffer_, asked_buffer_);
  }

  void finish(const detail::mpi::Buffer& from, const detail::mpi::Buffer& to) {
    try {
      detail::mpi::finish_exchange(*call_, from, to);
    } catch (...) {
      call_.reset();
      throw;
    }
    call_.reset();
  }

  DistributedArray<T, Rank> model_;
  Device destination_;
  detail::mpi::Digest serial_ = 0;
  detail::mpi::Requests requests_;
  Array<T, Rank> asked_, served_, result_, unpacked_;
  detail::mpi::Buffer asked_buffer_, served_buffer_;
  std::optional<detail::mpi::CollectiveCall> call_;
};

/// As the forms below, with a plan in place of the indices.
template <class T, int Rank, class... Out>
Array<T, Rank> gather(const DistributedArray<T, Rank>& array, AccessPlan<T, Rank>& plan, const Out&... out) {
  return detail::mpi::Inside::gather(plan, array, out...);
}

template <class T, int Rank, class Values>
void scatter_add(const DistributedArray<T, Rank>& array, AccessPlan<T, Rank>& plan, const Values& values) {
  plan.scatter_add(array, values);
}

/// The rows at global indices, on the indices' device or in a given array. Each rank gives its own indices,
/// or none.
template <class T, int Rank, class I, class Layout, class... Out>
Array<T, Rank> gather(const DistributedArray<T, Rank>& array, const Array<I, 1, Layout>& indices,
                      const Out&... out) {
  AccessPlan plan(array, indices);
  return weft::gather(array, plan, out...);
}

/// Adds row k of the values to the row at global index `indices(k)`. The order of the additions is not fixed.
template <class T, int Rank, class I, class Layout, class Values>
void scatter_add(const DistributedArray<T, Rank>& array, const Array<I, 1, Layout>& indices,
                 const Values& values) {
  AccessPlan(array, indices).scatter_add(array, values);
}

}  // namespace weft
