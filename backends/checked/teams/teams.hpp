// Teams on the checked back end. A team is checked as a group: its members are the group's items, each of its
// calls is a phase, and the code outside them lies between phases. Inner teams run one after another, but
// what they touch is judged as if they ran at once.
#pragma once

#include "../../cpu/teams/teams.hpp"
#include "../launch/phases.hpp"

namespace weft::detail::checked {

// The running item's team begins, and gets its scratch. What wraps the kernel, such as a store of its value,
// counts as done once.
void* begin_team();
void end_team();

// Reports a call by another team than the innermost, which is `depth` teams within the launch's own.
void expect_team(int depth);
// Calls row(context, k) for each k below `count`, each by an inner team.
void run_inner_teams(Index count, void (*row)(const void*, Index), const void* context);

struct Teams {
  struct Members {
    int depth = 0;
  };

  template <class Asks, class Kernel>
  static auto run(const TeamRequest& /*request*/, const Kernel& kernel) {
    const struct Running {
      void* scratch = begin_team();
      ~Running() { end_team(); }
    } running;
    return kernel(Members{}, running.scratch);
  }

  template <int Rank, class Step>
  static void each(Members members, const TeamLoop<Rank>& loop, const Step& step) {
    share<Step::nests>(members, loop,
                       [&](Index /*position*/, Members part, auto... at) { step(part, at...); });
  }

  // The members store their values, which are then combined in the order of the other CPU back ends.
  template <int Rank, class T, class Op, class Step>
  static T reduce(Members members, const TeamLoop<Rank>& loop, const T& initial, Op& op, const Step& step) {
    const Values<T> values(loop);
    share<Step::nests>(members, loop, [&](Index position, Members part, auto... at) {
      values.set(position, static_cast<T>(step(part, at...)));
    });
    check_operator(values.data(), box_of(loop).size(), op, true);
    return cpu::Teams::reduce(members, loop, initial, op, Stored<T, Rank, Step>{values, loop});
  }

  // On a GPU one index's `use` may run beside another's `value`, so the values are taken again beside the
  // uses.
  template <int Rank, class T, class Op, class Value, class Use>
  static T scan(Members members, const TeamLoop<Rank>& loop, T total, Op& op, const Value& value,
                const Use& use) {
    const Values<T> values(loop);
    share<false>(members, loop, [&](Index position, Members part, auto... at) {
      values.set(position, static_cast<T>(value(part, at...)));
    });
    check_operator(values.data(), box_of(loop).size(), op, false);
    for (Index position = 0; position < box_of(loop).size(); ++position) {
      const T own = values.get(position);
      values.set(position, total);
      total = static_cast<T>(op(total, own));
    }
    share<false>(members, loop, [&](Index position, Members part, auto... at) {
      static_cast<void>(value(part, at...));
      use.with(values.get(position), at...);
    });
    return total;
  }

  template <class Body>
  static auto once(Members members, Body& body) {
    expect_team(members.depth);
    return Phases::once<void>(body);
  }

 private:
  template <int Rank>
  static Box<Rank> box_of(const TeamLoop<Rank>& loop) {
    Box<Rank> box{loop.begin, loop.end};
    for (int axis = 0; axis < Rank; ++axis) box.extent[axis] -= loop.begin[axis];
    return box;
  }

  // One for each point. They lie on the heap, since no phase may change the kernel's stack.
  template <class T>
  class Values {
   public:
    template <int Rank>
    explicit Values(const TeamLoop<Rank>& loop)
        : slots_(new Storage<T, 1>[static_cast<std::size_t>(box_of(loop).size())]) {}
    ~Values() { delete[] slots_; }
    Values(const Values&) = delete;
    Values& operator=(const Values&) = delete;

    const T* data() const { return reinterpret_cast<const T*>(slots_); }
    T get(Index position) const { return std::as_const(slots_[position])[0]; }
    void set(Index position, const T& value) const {
      __builtin_memcpy(static_cast<void*>(slots_ + position), __builtin_addressof(value), sizeof(T));
    }

   private:
    Storage<T, 1>* slots_;
  };

  template <class T, int Rank, class Step>
  struct Stored {
    static constexpr bool nests = Step::nests;
    using Fastest = typename Step::Fastest;
    const Values<T>& values;
    const TeamLoop<Rank>& loop;

    template <class... Indices>
    T operator()(Members /*members*/, Indices... indices) const {
      Index position = 0;
      int axis = 0;
      ((position = position * (loop.end[axis] - loop.begin[axis]) + (indices - loop.begin[axis]), ++axis),
       ...);
      return values.get(position);
    }
  };

  // Calls visit(position, members, indices...) for each point, by the members or by inner teams.
  template <bool Nests, int Rank, class Visit>
  static void share(Members members, const TeamLoop<Rank>& loop, const Visit& visit) {
    expect_team(members.depth);
    const Box<Rank> box = box_of(loop);
    const Index count = box.size();
    const auto point = [&](Index position) {
      const Extents<Rank> at = box.indices_at(position);
      [&]<int... Axes>(std::integer_sequence<int, Axes...> /*axes*/) {
        visit(position, Members{members.depth + 1}, at[Axes]...);
      }(std::make_integer_sequence<int, Rank>{});
    };
    if constexpr (Nests) {
      run_inner_teams(count, call_erased<decltype(point), Index>, &point);
    } else {
      const auto member = [&](int own) {
        for (Index position = own; position < count; position += team_sizes[0]) point(position);
      };
      run_phase(count < team_sizes[0] ? static_cast<int>(count) : team_sizes[0],
                call_erased<decltype(member), int>, &member);
    }
  }
};

}  // namespace weft::detail::checked
