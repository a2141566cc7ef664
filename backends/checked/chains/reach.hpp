// Verifies the reach of a chain. Its launches run at once, and for each element this keeps the furthest items
// that have written it and read it since they would last have been run.
#pragma once

#include <memory>
#include <optional>
#include <weft/runtime/pending_launches.hpp>

#include "../launch/run.hpp"
#include "../reports/report.hpp"
#include "footprints.hpp"

namespace weft::detail::checked {

// What a thread has learned of a kernel in all its chains.
struct KernelHistory {
  Footprints footprints;
  std::uint64_t launches = 0;
};

class ChainWatch final : public ReachWatch {
 public:
  // That of a launch's chain, which then knows the launch as its latest. Null if it is in none.
  static ChainWatch* for_launch(const Launch& launch, const AnyBox& space, const void* kernel);
  // That of the chain that this thread's host code is in, or null.
  static ChainWatch* for_host_code();

  ChainWatch(Index reach, const AnyBox& space) : reach_(reach), rank_(space.rank) {}

  ~ChainWatch() override;

  // For a Touch of a whole element.
  std::size_t place_of(const void* address, std::uint32_t size) {
    return place_in(plane_of(size, whole_element), address);
  }
  // The item at a position of the latest launch has ended, and has used these elements. `survey` gives the
  // findings of `Footprints::survey` for it.
  void begin_item(Index position);
  void note(const Touches& touches, const Touch& touch, bool changed,
            const std::function<std::string()>& survey);

  // Reports at once if a pending launch writes the element, and later if the host changes what one reads.
  void note_host_use(const std::byte* address, ElementType element, const Site& site);

  void conclude() const override;

 private:
  // The least or the greatest index on one axis, by its low bits.
  struct Extreme {
    std::uint32_t index;
    std::uint32_t launch;  // from 1; 0 if there is none
  };

  // The accesses to the same parts of elements of one size.
  struct Plane {
    Plane(std::uint32_t element_size, Parts used) : size(element_size), parts(used) {}
    std::uint32_t size;
    Parts parts;
    Shadow runs;  // a cell's `touch` numbers its run of elements, from 1
  };

  struct Pending {
    std::string kernel;
    KernelHistory& history;
  };

  // An element that the host has used while a pending launch reads it.
  struct HostUse {
    Bytes before;
    SavedSite site;
    std::uint32_t reader;
  };

  static std::vector<Extreme>& spare_extremes();
  Plane& plane_of(std::uint32_t size, Parts parts);
  std::size_t place_in(Plane& plane, const void* address);
  // Those of the readers, or of the writers: two for each axis.
  Extreme* extremes(std::size_t place, bool of_writers);
  template <class Visit>
  void for_places(const void* address, std::uint32_t size, Parts parts, const Visit& visit);

  Footprint footprint_of(const Touches& touches, const Touch& touch,
                         const std::function<std::string()>& survey);
  void note_parts(const Touches& touches, const Touch& touch, Parts parts, bool writes);
  template <int Rank>
  void note_in(const Touches& touches, const Touch& touch, Parts parts, bool writes);
  void report(const Site& site, bool writes, const EarlierItem& earlier);
  std::optional<Report> host_change() const;

  static constexpr std::size_t run_length = 32;

  Index reach_;
  int rank_;
  AnyBox space_{};
  Index item_[max_rank] = {};  // of the latest item
  std::vector<Pending> launches_;
  int surveys_ = 0;  // in the latest launch
  bool wants_survey_ = false;
  std::vector<std::unique_ptr<Plane>> planes_;
  std::vector<Extreme> extremes_;
  std::unordered_map<const std::byte*, HostUse> host_uses_;
  Index needed_ = reach_;
  std::optional<Report> report_;
};

}  // namespace weft::detail::checked
