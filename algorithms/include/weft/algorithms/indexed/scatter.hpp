// weft::Scatter: sums deposited onto a grid from a user's kernel.
#pragma once

#include <weft/algorithms/expressions/arrange.hpp>
#include <weft/algorithms/indexed/host/private_copies.hpp>
#include <weft/algorithms/layer/host/running_launch.hpp>
#include <weft/algorithms/layer/lanes.hpp>
#include <weft/algorithms/reductions/reducers.hpp>
#include <weft/core/values/atomic.hpp>

namespace weft {

template <class T, int Rank, class Layout>
class DistributedGrid;

namespace detail::expressions {

// Adds component by component, so that a Complex or a Vec can be added atomically too.
template <bool Atomic, class T>
WEFT_INLINE void add_components(T& target, const T& value) {
  constexpr int components = sizeof(T) / sizeof(Component<T>);
  WEFT_UNROLL
  for (int k = 0; k < components; ++k) {
    Component<T>& to = reinterpret_cast<Component<T>*>(&target)[k];
    const Component<T> amount = reinterpret_cast<const Component<T>*>(&value)[k];
    if constexpr (Atomic) {
      add_for_one(to, amount);
    } else {
      // Volatile keeps a kernel's items out of vector lanes, where their sums could collide.
      volatile Component<T>& cell = to;
      cell = wrapping<Plus, Component<T>>(Component<T>(cell), amount);
    }
  }
}

// A deposit by a thread that has no copy in use. Out of line and cold, so that a kernel keeps its values in
// registers around the usual one.
template <class T>
[[gnu::noinline, gnu::cold]] void deposit_without_copy(PrivateCopies* copies, T* in_grid, Index offset,
                                                       T value) noexcept {
  if (T* const own = copies == nullptr ? nullptr : static_cast<T*>(copies->claim())) {
    add_components<false>(own[offset], value);
  } else {
    add_components<true>(*in_grid, value);
  }
}

// Adds a stretch of every private copy to the grid, and clears it for the next use.
template <class T, int Rank>
struct MergeCopies {
  static constexpr Index stretch = tuning::host_brick_elements;
  Walk<1> grid;
  PrivateCopies::Used used;

  Index stretches() const { return (grid.space.size() + stretch - 1) / stretch; }

  void operator()(Index number) const {
    const Index size = grid.space.size(), end = (number + 1) * stretch < size ? (number + 1) * stretch : size;
    const Index stride = grid.tracks[0].strides[0];
    for (Index first = number * stretch, length = 0; first < end; first += length) {
      const Cursor<Rank> cursor = grid.template cursor_at<Rank>(first);
      length = weft::min(grid.space.extents[0] - cursor.at[0], end - first);
      T* const line = &element_at<T>(cursor, 0);
      for (int copy = 0; copy < used.count; ++copy) {
        T* const own = static_cast<T*>(used.copies[copy]) + first;
        if (used.atomically) {
          for (Index k = 0; k < length; ++k)
            add_components<true>(line[k * stride], std::exchange(own[k], T{}));
          continue;
        }
        for (Index k = 0; k < length; ++k) {
          line[k * stride] = wrapping<Plus>(line[k * stride], own[k]);
          own[k] = T{};
        }
      }
    }
  }
};

template <class T, int Rank>
class Deposits final : public PrivateCopies {
 public:
  Deposits(const Operand& grid, Index most_bytes)
      : PrivateCopies(grid.hold.key(), grid.size(), sizeof(T), most_bytes), grid_(walk_over(grid)) {}

  static void release(void* object) { delete static_cast<PrivateCopies*>(object); }

 private:
  void merge(const Used& used) const override {
    const MergeCopies<T, Rank> kernel{grid_, used};
    launch_each(host(), "Scatter", kernel.stretches(), kernel);
  }

  Walk<1> grid_;
};

}  // namespace detail::expressions

/// Lets a kernel's items add to any elements of a grid: `scatter(i, j) += value`. On the host each thread
/// adds to a private copy, and on a GPU to the grid, atomically. The grid has the sums after each launch.
/// Elements are 32- or 64-bit numbers, or a Complex or Vec of them. Indices and values may be packs. A copy
/// is the same Scatter. It has the grid's own indices; `HasOrigin` says only which type `grid()` returns.
template <class T, int Rank = 1, class Layout = RowMajor, bool HasOrigin = false>
class Scatter {
  static_assert(!std::is_const_v<T>, "A weft::Scatter needs a grid that can be written.");
  using Deposits = detail::expressions::Deposits<T, Rank>;

 public:
  /// An element of the grid, which can only be added to.
  class Cell {
   public:
    template <class Value>
    WEFT_INLINE void operator+=(const Value& value) const {
      detail::act_per_lane([this](const auto& one) { this->add(static_cast<T>(one)); }, value);
    }
    template <class Value>
    WEFT_INLINE void operator-=(const Value& value) const {
      detail::act_per_lane([this](const auto& one) { this->add(T{} - static_cast<T>(one)); }, value);
    }

   private:
    friend class Scatter;
    using Copies = detail::expressions::PrivateCopies;

    WEFT_INLINE Cell(T* in_grid, Index offset, Copies* copies, void* const* in_use)
        : in_grid_(in_grid), offset_(offset), copies_(copies), in_use_(in_use) {}
    WEFT_INLINE void add(const T& value) const {
      WEFT_ON_DEVICE_ELSE(detail::expressions::add_components<true>(*in_grid_, value), add_on_host(value));
    }
    [[gnu::always_inline]] void add_on_host(const T& value) const {
      if constexpr (detail::is_checked<T>) {
        if (copies_ == nullptr) return detail::expressions::add_components<true>(*in_grid_, value);
      }
      T* const own = static_cast<T*>(in_use_[detail::expressions::thread_number]);
      if (own == nullptr) [[unlikely]]
        return detail::expressions::deposit_without_copy<T>(copies_, in_grid_, offset_, value);
      detail::expressions::add_components<false>(own[offset_], value);
    }

    T* in_grid_;
    Index offset_;  // in a private copy
    Copies* copies_;
    void* const* in_use_;
  };

  /// The same for each lane of a pack.
  template <class... Indices>
  struct Cells {
    template <class Value>
    WEFT_INLINE void operator+=(const Value& value) const {
      deposit<false>(value, detail::NumbersOf<Indices...>{});
    }
    template <class Value>
    WEFT_INLINE void operator-=(const Value& value) const {
      deposit<true>(value, detail::NumbersOf<Indices...>{});
    }

    const Scatter& scatter;
    detail::Members<Indices...> indices;

   private:
    template <bool Subtracts, class Value, int... Axes>
    WEFT_INLINE void deposit(const Value& value, std::integer_sequence<int, Axes...> /*axes*/) const {
      const auto in_lane = [&](const auto& one, auto... at) {
        scatter.cell_at(at...).add(Subtracts ? T{} - static_cast<T>(one) : static_cast<T>(one));
      };
      detail::act_per_lane(in_lane, value, detail::member<Axes>(indices)...);
    }
  };

  /// The private copies take at most `most_bytes` in all. Threads that get none use atomics.
  explicit Scatter(const Array<T, Rank, Layout>& grid,
                   Index most_bytes = detail::tuning::private_copies_bytes)
      : Scatter(OffsetArray<T, Rank, Layout>(grid, {}), most_bytes) {}

  explicit Scatter(const OffsetArray<T, Rank, Layout>& with_origin,
                   Index most_bytes = detail::tuning::private_copies_bytes)
      : grid_(with_origin), copy_strides_(detail::dense_strides<Layout>(grid_.extents())) {
    using namespace detail;
    const Array<T, Rank, Layout>& grid = grid_.base();
    for (int axis = 0; axis < Rank; ++axis) copy_shift_ += grid_.begin(axis) * copy_strides_[axis];
    // One that a kernel makes would not live to the launch's end.
    if (!Hold(grid).is_for_host_alone() || grid.empty() || grid.size() * Index{sizeof(T)} > most_bytes ||
        !RunningLaunch::here().empty()) {
      return;
    }
    deposits_ = new Deposits(
        std::is_same_v<Layout, ColMajor> ? Operand(weft::transposed(grid)) : Operand(grid), most_bytes);
    in_use_ = deposits_->in_use();
    owner_ = Hold::of_object(host(), "a Scatter's private copies", deposits_, Deposits::release);
  }

  /// For this rank's part of a DistributedGrid, with its halos. `add_halos` brings those sums to their
  /// owners.
  explicit Scatter(const DistributedGrid<T, Rank, Layout>& grid,
                   Index most_bytes = detail::tuning::private_copies_bytes)
      : Scatter(grid.local(), most_bytes) {}

  template <class... Indices>
  WEFT_INLINE Cell operator()(Indices... indices) const {
    return cell_at(indices...);
  }

  template <class... Indices>
    requires detail::AnyPacked<Indices...>
  WEFT_INLINE Cells<Indices...> operator()(Indices... indices) const {
    return {*this, {{indices}...}};
  }

  /// Marks the end of the deposits for a reader. Every launch has already brought the grid up to date.
  void finish() const {}

  WEFT_INLINE const auto& grid() const {
    if constexpr (HasOrigin) {
      return grid_;
    } else {
      return grid_.base();
    }
  }

 private:
  template <class... Indices>
  WEFT_INLINE Cell cell_at(Indices... indices) const {
    Index offset = -copy_shift_;
    int axis = 0;
    ((offset +=
      static_cast<Index>(indices) * (axis == detail::unit_axis<Layout, Rank> ? 1 : copy_strides_[axis]),
      ++axis),
     ...);
    return {&grid_(indices...), offset, deposits_, in_use_};
  }

  OffsetArray<T, Rank, Layout> grid_;
  Extents<Rank> copy_strides_;
  Index copy_shift_ = 0;  // the origin's offset in a private copy
  detail::expressions::PrivateCopies* deposits_ = nullptr;
  // A checked device runs the host's code, and must not reach the host's memory.
  void* const* in_use_ = detail::is_checked<T> ? nullptr : detail::expressions::PrivateCopies::none_in_use();
  detail::Hold owner_;
};

template <class T, int Rank, class Layout>
Scatter(const OffsetArray<T, Rank, Layout>&, Index = 0) -> Scatter<T, Rank, Layout, true>;
template <class T, int Rank, class Layout>
Scatter(const DistributedGrid<T, Rank, Layout>&, Index = 0) -> Scatter<T, Rank, Layout, true>;

}  // namespace weft
