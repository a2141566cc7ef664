// More forms for the rows that take weft's fastest: teams for sums over lists, and packs for choices.
#include "../choices.hpp"
#include "../inner_loops.hpp"

namespace EVERYDAY_NAMESPACE {
namespace {

constexpr int doubles = weft::pack_size<double>, floats = weft::pack_size<float>;
using Doubles = weft::Pack<double, doubles>;

void pair_forces(const PairForces& d) {
  using Vector = weft::Vec<double, 3>;
  weft::for_each(
      "Lennard-Jones", d.n, WEFT_KERNEL(weft::Team team, Int i) {
        const Vector here{d.x(i), d.y(i), d.z(i)};
        const Vector total = team.reduce(d.counts(i), Vector{}, weft::plus, [&](Int k) {
          const Int other = d.neighbours(i, k);
          const Vector apart = here - Vector{d.x(other), d.y(other), d.z(other)};
          const double r2 = weft::dot(apart, apart) + 0.8;
          if (r2 >= 12) return Vector{};
          const double s2 = 1 / r2, s6 = s2 * s2 * s2;
          return apart * (48 * s6 * (s6 - 0.5) * s2);
        });
        team.once([&] {
          for (int axis = 0; axis < 3; ++axis) d.out(i, axis) = total[axis];
        });
      });
}

void csr_product(const CsrProduct& d) {
  weft::for_each(
      "CSR", d.n, WEFT_KERNEL(weft::Team team, Int row) {
        const double sum = team.reduce(Range({d.starts(row)}, {d.starts(row + 1)}), 0.0, weft::plus,
                                       [&](Int k) { return d.values(k) * d.x(d.columns(k)); });
        team.once([&] { d.out(row) = sum; });
      });
}

void rain(const Rain& d) {
  weft::for_packs<floats>(
      "fall speed", Range{d.nz, d.ny, d.nx}, WEFT_KERNEL(Int k, Int i, weft::PackIndex<floats> j) {
        const weft::Pack<float, floats> water = d.water(k, i, j);
        const float density = d.density(k);
        d.out(k, i, j) = weft::select(
            water > 1e-6F, 14.34F * weft::pow(density * water, 0.1346F) * weft::sqrt(1.15F / density), 0);
      });
}

void donor_cell(const DonorCell& d) {
  weft::for_packs<doubles>(
      "donor cell", Range({0, 2}, {d.ny, d.nx - 1}), WEFT_KERNEL(Int i, weft::PackIndex<doubles> j) {
        const Doubles flow = d.flow(i, j), left = d.density(i, j - 1), right = d.density(i, j);
        const Doubles donor = weft::select(flow > 0, left, right);
        const Doubles behind = donor - weft::select(flow > 0, d.density(i, j - 2), d.density(i, j + 1));
        const Doubles ahead = weft::select(flow > 0, right, left) - donor;
        const Doubles slope = (1 - weft::abs(flow)) * behind * ahead / (behind + ahead);
        d.out(i, j) = flow * (donor + weft::select(behind * ahead > 0, slope, 0));
      });
}

const everyday::Registration tuned_recipes{"weft/tuned",
                                           {{"pair-forces", "", workload_of<PairForces, pair_forces>},
                                            {"csr-product", "", workload_of<CsrProduct, csr_product>},
                                            {"rain", "", workload_of<Rain, rain>},
                                            {"donor-cell", "", workload_of<DonorCell, donor_cell>}}};

}  // namespace
}  // namespace EVERYDAY_NAMESPACE
