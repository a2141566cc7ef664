// weft::Scatter: sums deposited onto a grid from a user's kernel.
#pragma once

#include <weft/algorithms/expressions/arrange.hpp>
#include <weft/algorithms/indexed/host/private_copies.hpp>
#include <weft/algorithms/reductions/reducers.hpp>
#include <weft/core/values/atomic.hpp>

namespace weft {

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
      weft::atomic_add(to, amount);
    } else {
      // Volatile keeps a kernel's items out of vector lanes, where their sums could collide.
      volatile Component<T>& cell = to;
      cell = wrapping<Plus, Component<T>>(Component<T>(cell), amount);
    }
  }
}

// Adds a stretch of every private copy to the grid, and clears it for the next use.
template <class T, int Rank>
struct MergeCopies {
  static constexpr Index stretch = tuning::host_tile_elements;
  Walk<1> grid;
  const PrivateCopies* copies;

  Index stretches() const { return (grid.space.size() + stretch - 1) / stretch; }

  void operator()(Index number) const {
    const Index size = grid.space.size(), end = (number + 1) * stretch < size ? (number + 1) * stretch : size;
    const Index stride = grid.tracks[0].strides[0];
    for (Index first = number * stretch, length = 0; first < end; first += length) {
      const Cursor<Rank> cursor = grid.template cursor_at<Rank>(first);
      length = weft::min(grid.space.extents[0] - cursor.at[0], end - first);
      T* const line = &element_at<T>(cursor, 0);
      for (int copy = 0; copy < copies->count(); ++copy) {
        T* const own = static_cast<T*>(copies->at(copy)) + first;
        for (Index k = 0; k < length; ++k) {
          line[k * stride] = wrapping<Plus>(line[k * stride], own[k]);
          own[k] = T{};
        }
      }
    }
  }
};

template <class T, int Rank>
struct Deposits : PrivateCopies {
  Deposits(const Operand& grid, Index most_bytes)
      : PrivateCopies(grid.space.size() * grid.track.element_size, most_bytes),
        merge{{{grid.hold}, grid.space, {grid.track}}, this} {
    merge.grid.simplify(-1);
  }

  // What was never finished is added now, so that it is not lost where a GPU would have kept it.
  static void release(void* object) {
    auto* const self = static_cast<Deposits*>(static_cast<PrivateCopies*>(object));
    if (self->take_unmerged()) {
      for (Index number = 0; number < self->merge.stretches(); ++number) self->merge(number);
    }
    delete self;
  }

  MergeCopies<T, Rank> merge;
};

}  // namespace detail::expressions

/// Lets a kernel's items add to any elements of a grid: `scatter(i, j) += value`. On the host each thread
/// adds to a private copy, and on a GPU to the grid, atomically. Call `finish` before using the grid.
/// Elements are 32- or 64-bit numbers, or a Complex or Vec of them. A copy is the same Scatter.
template <class T, int Rank = 1, class Layout = RowMajor>
class Scatter {
  static_assert(!std::is_const_v<T>, "A weft::Scatter needs a grid that can be written.");
  using Deposits = detail::expressions::Deposits<T, Rank>;

 public:
  /// An element of the grid, which can only be added to.
  class Cell {
   public:
    template <class Value>
    WEFT_INLINE void operator+=(const Value& value) const {
      if (shared_) {
        detail::expressions::add_components<true>(*element_, static_cast<T>(value));
      } else {
        detail::expressions::add_components<false>(*element_, static_cast<T>(value));
      }
    }
    template <class Value>
    WEFT_INLINE void operator-=(const Value& value) const {
      *this += T{} - static_cast<T>(value);
    }

   private:
    friend class Scatter;
    WEFT_INLINE Cell(T* element, bool shared) : element_(element), shared_(shared) {}
    T* element_;
    bool shared_;
  };

  /// The private copies take at most `most_bytes` in all. Threads that get none use atomics.
  explicit Scatter(const Array<T, Rank, Layout>& grid,
                   Index most_bytes = detail::tuning::private_copies_bytes)
      : grid_(grid), copy_strides_(detail::dense_strides<Layout>(grid.extents())) {
    using namespace detail;
    if (!Hold(grid).is_for_host_alone() || grid.empty() || grid.size() * Index{sizeof(T)} > most_bytes)
      return;
    deposits_ =
        new Deposits(std::is_same_v<Layout, ColMajor> ? expressions::operand_of(weft::transposed(grid))
                                                      : expressions::operand_of(grid),
                     most_bytes);
    owner_ = Hold::of_object(host(), "a Scatter's private copies",
                             static_cast<expressions::PrivateCopies*>(deposits_), Deposits::release);
  }

  template <class... Indices>
  WEFT_INLINE Cell operator()(Indices... indices) const {
    T* const own =
        WEFT_ON_DEVICE_ELSE(nullptr, static_cast<T*>(deposits_ == nullptr ? nullptr : deposits_->own()));
    T* const shared = &grid_(indices...);
    if (own == nullptr) return {shared, true};
    Index offset = 0;
    int axis = 0;
    ((offset +=
      static_cast<Index>(indices) * (axis == detail::unit_axis<Layout, Rank> ? 1 : copy_strides_[axis]),
      ++axis),
     ...);
    return {own + offset, false};
  }

  /// Brings the grid up to date with the kernels before it. The Scatter can then be used again.
  void finish() const {
    if (deposits_ == nullptr) return;
    const detail::Unchained unchained;
    detail::run_or_record([deposits = deposits_, owner = owner_] {
      if (deposits->take_unmerged())
        for_each(host(), "Scatter::finish", deposits->merge.stretches(), deposits->merge);
    });
  }

  WEFT_INLINE const Array<T, Rank, Layout>& grid() const { return grid_; }

 private:
  Array<T, Rank, Layout> grid_;
  Extents<Rank> copy_strides_;
  Deposits* deposits_ = nullptr;
  detail::Hold owner_;
};

}  // namespace weft
