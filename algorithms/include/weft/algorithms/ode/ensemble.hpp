// How many trajectories an ensemble has, and in which launches they run.
#pragma once

#include <string>
#include <weft/core/device.hpp>
#include <weft/core/launch/ranges/range.hpp>

namespace weft {
class Progress;
}

namespace weft::detail {

// The starts or the parameters of an ensemble. One value for all has no label.
struct EnsembleInput {
  const std::string* label = nullptr;
  Index count = 1;
};

// Throws ShapeMismatch if two arrays differ in length.
Index ensemble_size(EnsembleInput starts, EnsembleInput parameters);

// Cuts an ensemble into launches: one, unless a bar is shown, and then enough to keep it moving.
class EnsembleBatches {
 public:
  EnsembleBatches(Device device, Index count, Progress* progress);
  // Counts the batch before, and moves on. False after the last.
  bool next();
  Range<1> range() const { return Range({begin_}, {end_}); }

 private:
  Device device_;
  Index count_;
  Progress* progress_;
  Index size_;
  Index begin_ = 0, end_ = 0;
  double started_ = 0;
};

}  // namespace weft::detail
