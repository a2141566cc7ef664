// In a pack kernel `a(i)` stores only while it has no name. Once it has one it is a copy, also under
// `auto&&`. This follows each such value, to find those that a kernel changes and then never reads.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <weft/core/values/pack/traits.hpp>

#include "../reports/report.hpp"

namespace weft::detail::checked {

class NamedLoads {
 public:
  // `caller` tells the kernel's loads apart, and `touch` numbers the element's.
  void begin(const void* value, std::size_t size, std::size_t part_size, const void* caller,
             std::size_t touch);
  void note(PackEvent event, const void* pack);
  // `make_report(touch)` is called for the first loss at each place in the code.
  template <class MakeReport>
  void end(const void* value, const MakeReport& make_report) {
    const auto load = find(value);
    if (load == alive_.end()) return;
    if (load->changed != 0) {
      Place& place = places_.try_emplace(load->caller, Place{places_.size(), {}}).first->second;
      place.is_read |= load->is_read;
      if (!place.is_read && !place.report) place.report = make_report(load->touch);
    }
    alive_.erase(load);
  }

  // A value counts as lost only if no item read it, as a branch may skip that in some.
  std::optional<Report> first_loss() const;

 private:
  struct Load {
    std::uintptr_t begin;
    std::size_t size, part_size;
    const void* caller;
    std::size_t touch;
    std::uint64_t changed = 0;  // a bit for each part
    bool is_updating = false;   // so that the next read is that of a `+=`
    bool is_read = false;       // in a part that has changed
  };
  struct Place {
    std::size_t number;
    std::optional<Report> report;
    bool is_read = false;
  };

  std::vector<Load>::iterator find(const void* pack);

  std::vector<Load> alive_;
  std::map<const void*, Place> places_;
};

}  // namespace weft::detail::checked
