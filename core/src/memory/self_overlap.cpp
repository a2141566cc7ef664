// Views in which several indices name one element.
#include <algorithm>
#include <weft/core/array/view.hpp>
#include <weft/core/error.hpp>

namespace weft::detail {

namespace {

// Looks for a step between two indices that stays on one element of the view, and leaves that of the source.
class CollisionSearch {
 public:
  CollisionSearch(const View& view, const Index* source_strides)
      : every_step_counts_(source_strides == nullptr) {
    for (int axis = 0; axis < view.rank; ++axis) {
      if (view.extents[axis] < 2) continue;
      int at = count_++;
      for (; at > 0 && axes_[at - 1].stride > view.strides[axis]; --at) axes_[at] = axes_[at - 1];
      axes_[at] = {view.extents[axis] - 1, view.strides[axis], every_step_counts_ ? 0 : source_strides[axis],
                   0};
    }
    for (int at = 1; at < count_; ++at)
      axes_[at].span = axes_[at - 1].span + axes_[at - 1].last * axes_[at - 1].stride;
  }

  bool finds() const { return finds(count_ - 1, 0, 0, false); }

 private:
  struct Axis {
    Index last, stride, source_stride;
    Index span;  // of the axes with smaller strides together
  };

  // The larger strides have moved `apart` elements in the view, and `apart_in_source` in the source.
  bool finds(int at, Index apart, Index apart_in_source, bool moved) const {
    if (at < 0) return apart == 0 && (every_step_counts_ ? moved : apart_in_source != 0);
    const Axis& axis = axes_[at];
    const Index least = axis.stride == 0 ? 0 : std::max(-axis.last, (-apart - axis.span) / axis.stride);
    const Index most = axis.stride == 0 ? 1 : std::min(axis.last, (-apart + axis.span) / axis.stride);
    for (Index step = least; step <= most; ++step) {
      if (finds(at - 1, apart + step * axis.stride, apart_in_source + step * axis.source_stride,
                moved || step != 0))
        return true;
    }
    return false;
  }

  Axis axes_[max_rank] = {};  // by rising stride
  int count_ = 0;
  bool every_step_counts_;
};

}  // namespace

bool overlaps_itself(const View& view) { return view.size() != 0 && CollisionSearch(view, nullptr).finds(); }

void check_single_values(const char* operation, const View& target, const Index* source_strides) {
  if (target.size() == 0 || !CollisionSearch(target, source_strides).finds()) return;
  throw Error(std::string(operation) + ": the strides " + extents_text(target.rank, target.strides) + " of " +
              target.describe() +
              " give several indices one element, which would get different values. Write to an array whose "
              "elements do not overlap.");
}

}  // namespace weft::detail
