#include "timeline.hpp"

#include <algorithm>

namespace weft::detail::checked {

namespace {

// A Mark has 31 bits for its stamp.
constexpr Stamp last_step = (Stamp{1} << 31) - 2 * block_size;

std::string position_text(const AnyBox& space, Index position) {
  Index indices[max_rank] = {};
  return indices_text(indices_at(space, position, indices), indices);
}

}  // namespace

int indices_at(const AnyBox& space, Index position, Index* indices) {
  if (space.write_indices != nullptr) return space.write_indices(space.body, position, indices);
  for (int axis = space.rank - 1; axis >= 0; --axis) {
    indices[space.reversed ? space.rank - 1 - axis : axis] =
        space.begin[axis] + position % space.extent[axis];
    position /= space.extent[axis];
  }
  return space.rank;
}

std::string indices_text(int rank, const Index* indices) {
  std::string text = std::to_string(indices[0]);
  for (int axis = 1; axis < rank; ++axis) text += ", " + std::to_string(indices[axis]);
  return rank == 1 ? text : '(' + text + ')';
}

Timeline::Timeline(const AnyBox& space, const int* group_sizes) : space_(space), sizes_(group_sizes) {
  for (int axis = 0; has_groups() && axis < space.rank; ++axis) group_size_ *= sizes_[axis];
  slots_ = static_cast<Stamp>(has_groups() ? between_slot() + 1 : block_size);
  units_.push_back({step_, 0});
}

bool Timeline::next_unit(Index position) {
  const bool continues = next_step();
  if (!remember_ || !continues) units_.pop_back();
  units_.push_back({step_, position});
  remember_ = false;
  return continues;
}

bool Timeline::next_step() {
  step_ += slots_;
  if (step_ <= last_step) return true;
  step_ = 1;
  for (InnerTeams& teams : inner_teams_) teams = {step_, step_};
  units_ = {{step_, units_.back().position}};
  return false;
}

Actor Timeline::actor_of(Stamp stamp) const {
  const Unit& unit = unit_of(stamp);
  const Stamp offset = stamp - unit.first;
  return has_groups() ? Actor{unit.position, offset / slots_, offset % slots_}
                      : Actor{unit.position + offset, 0, 0};
}

const Timeline::Unit& Timeline::unit_of(Stamp stamp) const {
  return std::partition_point(units_.begin(), units_.end(),
                              [&](const Unit& unit) { return unit.first <= stamp; })[-1];
}

std::string Timeline::describe(const Actor& actor) const {
  if (!has_groups()) return "item " + position_text(space_, actor.position);

  const int slot = static_cast<int>(actor.slot);
  const std::string group = (has_teams() ? "team " : "group ") + position_text(space_, actor.position);
  if (slot >= once_slot()) return group;
  if (has_teams()) return "member " + std::to_string(slot) + " of " + group;
  const Index zeros[max_rank] = {};
  Index sizes[max_rank] = {};
  std::copy_n(sizes_, space_.rank, sizes);
  return "item " + position_text({space_.rank, zeros, sizes, false}, slot) + " of " + group;
}

}  // namespace weft::detail::checked
