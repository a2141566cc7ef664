// Seeded random programs of stencils, to be run plainly, in a chain and from a graph.
#pragma once

#include <utility>
#include <weft/runtime/pending_launches.hpp>

#include "support.hpp"

namespace support {

/// While it lives, chains take the machine's caches to be so small that every array outgrows them.
class SmallCaches {
 public:
  explicit SmallCaches(std::size_t own = 1024, std::size_t shared = 32768)
      : before_(std::exchange(weft::detail::chain_caches(), {own, shared})) {}
  ~SmallCaches() { weft::detail::chain_caches() = before_; }
  SmallCaches(const SmallCaches&) = delete;
  SmallCaches& operator=(const SmallCaches&) = delete;

 private:
  weft::detail::Caches before_;
};

/// Whether the back end defers a chain's launches. The others get smaller programs.
inline bool defers() {
  return weft::detail::RunsParts<weft::detail::HostBackend> &&
         std::string_view(weft::backend_name) != "checked" && !on_device();
}

template <int Rank, class Layout>
struct RandomStencil {
  using Field = weft::Array<float, Rank, Layout>;
  Field to, from;
  weft::Extents<Rank> shift;

  template <class... Indices>
  WEFT_FUNCTION void operator()(Indices... at) const {
    apply(std::make_integer_sequence<int, Rank>{}, at...);
  }
  template <int... Axes, class... Indices>
  WEFT_FUNCTION void apply(std::integer_sequence<int, Axes...> /*axes*/, Indices... at) const {
    to(at...) =
        0.31F * from((at + shift[Axes])...) - 0.43F * from((at - shift[Axes])...) + 0.27F * to(at...) + 0.1F;
  }
};

template <int Rank, class Layout>
struct ElementOf {
  weft::Array<float, Rank, Layout> field;
  template <class... Indices>
  WEFT_FUNCTION float operator()(Indices... at) const {
    return field(at...);
  }
};

/// The same seed gives the same fields and the same program.
template <int Rank, class Layout>
class RandomProgram {
  using Field = weft::Array<float, Rank, Layout>;
  using Index = weft::Index;
  using Items = weft::Range<Rank, Layout>;

 public:
  explicit RandomProgram(std::uint64_t seed) : seed_(seed) {
    Generator random(seed);
    reach = random.between<Index>(0, 4);
    const Index along = !defers() ? 12 : Rank == 1 ? 60000 : Rank == 2 ? 500 : 200;
    const Index across = !defers() ? 3 : Rank == 2 ? 300 : 40;
    for (int axis = 0; axis < Rank; ++axis) {
      const Index most = axis == (std::is_same_v<Layout, weft::ColMajor> ? 0 : Rank - 1) ? along : across;
      extents_[axis] = 2 * reach + random.between<Index>(most / 4 + 1, most);
    }
    for (Field& field : fields_) {
      field = Field(extents_);
      weft::copy(field, weft::from_host(random_values<float>(field.size(), random.bits(), -1, 1), extents_));
    }
  }

  /// Makes no call that waits, and leaves the handles as they were.
  void run() const {
    Generator random(seed_ + 1000);
    std::vector<Field> fields(fields_, fields_ + 3);
    for (int step = 0; step < steps; ++step) {
      const int a = random.between(0, 3), b = (a + random.between(1, 3)) % 3;
      const RandomStencil<Rank, Layout> stencil{fields[a], fields[b], random_shift(random)};
      const Items items = random_items(random);
      switch (random.between(0, 24)) {
        case 0:
          weft::reduce_into(sums_.slice(weft::Span{step, step + 1}), items, 0, weft::plus,
                            ElementOf<Rank, Layout>{fields[a]});
          break;
        case 1:
          weft::copy(fields[a], fields[b]);
          break;
        case 2: {
          const Field temporary(extents_);
          weft::for_each(items, RandomStencil<Rank, Layout>{temporary, fields[b], stencil.shift});
          weft::for_each(items, RandomStencil<Rank, Layout>{fields[a], temporary, stencil.shift});
          break;
        }
        case 3:
        case 4:
          weft::for_packs<4>(items, stencil);
          break;
        default:
          weft::for_each(items, stencil);
          std::swap(fields[a], fields[b]);
      }
    }
  }

  std::vector<float> results() const {
    std::vector<float> all = weft::to_vector(sums_);
    for (const Field& field : fields_) {
      const std::vector<float> values = weft::to_vector(field);
      all.insert(all.end(), values.begin(), values.end());
    }
    return all;
  }

  Index reach;

 private:
  static constexpr int steps = 30;

  weft::Extents<Rank> random_shift(Generator& random) const {
    weft::Extents<Rank> shift{};
    for (Index& along : shift.values)
      along = random.between(0, 2) == 0 ? reach : random.between(-reach, reach + 1);
    return shift;
  }

  // Mostly nearly all of the interior, and now and then a thin wall.
  Items random_items(Generator& random) const {
    weft::Extents<Rank> begin{}, end{};
    const int thin = random.between(0, 6 * Rank);
    for (int axis = 0; axis < Rank; ++axis) {
      const Index room = extents_[axis] - 2 * reach;
      begin[axis] = reach + random.between<Index>(0, axis == thin ? room : room / 8 + 1);
      end[axis] = axis == thin ? begin[axis] + 1 : reach + room - random.between<Index>(0, room / 8 + 1);
    }
    return [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
      return Items({begin[Axes]...}, {end[Axes]...});
    }(std::make_integer_sequence<int, Rank>{});
  }

  std::uint64_t seed_;
  weft::Extents<Rank> extents_{};
  Field fields_[3];
  weft::Array<float> sums_{steps};
};

}  // namespace support
