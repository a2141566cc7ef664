// Finds the fastest policy for one of Kokkos's kernels, by timing the first launches of each size.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>

namespace bench {

class TilingSearch {
  using Clock = std::chrono::steady_clock;
  static constexpr long whole = -1, half = -2;
  // Sizes along the last three axes. 0 is Kokkos's own choice.
  static constexpr long tiles[][3] = {{0, 0, 0},      {1, 1, whole},    {4, 4, whole}, {2, 16, whole},
                                      {1, 64, whole}, {1, half, whole}, {8, 8, 128},   {2, 32, 32}};
  static constexpr int tilings = std::size(tiles), candidates = tilings + 2;

 public:
  /// An MDRangePolicy, or a RangePolicy with plain loops inside: over the first axis, or over all rows.
  enum class Form { tiled, over_first_axis, over_rows };

  /// After so many launches of one size, a kernel keeps the policy that was fastest.
  static constexpr int launches = 4 * candidates;

  /// One launch, which is timed for as long as this lives.
  class Trial {
   public:
    Trial(TilingSearch& search, int rank, const std::ptrdiff_t* begin, const std::ptrdiff_t* end)
        : search_(search), rank_(rank) {
      std::array<long, 3> extents{};
      for (int axis = 0; axis < rank; ++axis) extents[axis] = end[axis] - begin[axis];
      if (extents != search.extents_) search = TilingSearch(extents);
      if (search.tried_ < launches) start_ = Clock::now();
    }
    ~Trial() {
      if (search_.tried_ == launches) return;
      const Clock::duration time = Clock::now() - start_;
      if (time < search_.least_) search_.least_ = time, search_.best_ = search_.tried_ % candidates;
      ++search_.tried_;
    }
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;

    Form form() const {
      return chosen() < tilings ? Form::tiled : chosen() == tilings ? Form::over_first_axis : Form::over_rows;
    }

    long tile(int axis) const {
      const long size = tiles[chosen()][3 - rank_ + axis], extent = search_.extents_[axis];
      return size == whole ? extent : size == half ? (extent + 1) / 2 : std::min(size, extent);
    }

   private:
    int chosen() const { return search_.tried_ < launches ? search_.tried_ % candidates : search_.best_; }

    TilingSearch& search_;
    int rank_;
    Clock::time_point start_;
  };

  TilingSearch() = default;

 private:
  explicit TilingSearch(const std::array<long, 3>& extents) : extents_(extents) {}

  std::array<long, 3> extents_{};
  int tried_ = 0;
  int best_ = 0;
  Clock::duration least_ = Clock::duration::max();
};

}  // namespace bench
