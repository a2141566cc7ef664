// Verifies the reach of a chain. Its launches run at once, and for each element this keeps the furthest items
// that have written it and read it since they would last have been run.
#pragma once

#include <optional>
#include <weft/runtime/pending_launches.hpp>

#include "report.hpp"
#include "run.hpp"

namespace weft::detail::checked {

class ChainWatch final : public ReachWatch {
 public:
  // That of a launch's chain, which then knows the launch as its latest. Null if it is in none.
  static ChainWatch* for_launch(const Launch& launch, const Space& space);
  // That of the chain that this thread's host code is in, or null.
  static ChainWatch* for_host_code();

  ChainWatch(Index reach, const Space& space) : reach_(reach), rank_(space.rank), reversed_(space.reversed) {}

  // The item at a position of the latest launch has used an element.
  void note(Index position, const Touches& touches, const Touch& touch, bool writes);
  // The kernel that has written an element, or null.
  const std::string* writer_of(const void* address, std::uint32_t size);

  void conclude() const override;

 private:
  // The least or the greatest index on one axis, by its low bits.
  struct Extreme {
    std::uint32_t index;
    std::uint32_t launch;  // from 1; 0 if there is none
  };

  // Those of the readers, or of the writers: two for each axis.
  Extreme* extremes(const Cell& cell, bool of_writers);

  Index reach_;
  int rank_;
  bool reversed_;
  Space space_{};
  std::vector<std::string> kernels_;
  Shadow elements_;  // a cell's `touch` numbers its element, from 1
  std::vector<Extreme> extremes_;
  Index needed_ = 0;
  std::optional<Report> report_;
};

}  // namespace weft::detail::checked
