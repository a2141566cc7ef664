#include <weft/core/region.hpp>
#include <weft/runtime/observer.hpp>

namespace weft {

Region::Region(std::string_view label) : observation_(nullptr) {
  if (!detail::may_be_observed.load(std::memory_order_relaxed)) return;
  observation_ = detail::begin_observing(
      {detail::Activity::Kind::region, {label, detail::SourceLine(nullptr, 0)}, 0, host()});
}

Region::~Region() {
  if (observation_ != nullptr) detail::end_observing(observation_);
}

}  // namespace weft
