// Verifies the reach of a chain. Its launches run at once, and for each element this keeps the furthest items
// that have written it and read it since they would last have been run.
#pragma once

#include <optional>
#include <weft/runtime/pending_launches.hpp>

#include "../launch/run.hpp"
#include "../reports/report.hpp"

namespace weft::detail::checked {

class ChainWatch final : public ReachWatch {
 public:
  // That of a launch's chain, which then knows the launch as its latest. Null if it is in none.
  static ChainWatch* for_launch(const Launch& launch, const Space& space);
  // That of the chain that this thread's host code is in, or null.
  static ChainWatch* for_host_code();

  ChainWatch(Index reach, const Space& space) : reach_(reach), rank_(space.rank) {}

  ~ChainWatch() override;

  // For a Touch.
  std::size_t place_of(const void* address, std::uint32_t size);
  // The item at a position of the latest launch has ended, and has used these elements.
  void begin_item(Index position);
  void note(const Touches& touches, const Touch& touch, bool writes);
  // The kernel that has written an element, or null.
  const std::string* writer_of(const void* address, std::uint32_t size);

  void conclude() const override;

 private:
  // The least or the greatest index on one axis, by its low bits.
  struct Extreme {
    std::uint32_t index;
    std::uint32_t launch;  // from 1; 0 if there is none
  };

  static std::vector<Extreme>& spare_extremes();
  // Those of the readers, or of the writers: two for each axis.
  Extreme* extremes(std::size_t place, bool of_writers);
  template <int Rank>
  void note_in(const Touches& touches, const Touch& touch, bool writes);
  void report(const Site& site, bool writes, const EarlierItem& earlier);

  static constexpr std::size_t run_length = 32;

  Index reach_;
  int rank_;
  Space space_{};
  Index item_[max_rank] = {};  // of the latest item
  std::vector<std::string> kernels_;
  Shadow runs_;  // a cell's `touch` numbers its run of elements, from 1
  std::vector<Extreme> extremes_;
  Index needed_ = reach_;
  std::optional<Report> report_;
};

}  // namespace weft::detail::checked
