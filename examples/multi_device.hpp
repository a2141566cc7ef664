// Heat diffusion on a grid whose rows are split among devices. Each device has two queues: one computes the
// edge rows and sends them to the neighbours, while the other computes the interior.
#pragma once

#include <utility>
#include <vector>
#include <weft/core.hpp>

namespace example {

using Grid = weft::Array<float, 2>;

struct Diffuse {
  weft::Array<const float, 2> u;
  Grid v;
  WEFT_FUNCTION void operator()(weft::Index i, weft::Index j) const {
    v(i, j) = 0.25F * ((u(i - 1, j) + u(i + 1, j)) + (u(i, j - 1) + u(i, j + 1)));
  }
};

// Some rows of the grid, between two ghost rows.
struct Slab {
  weft::Index first;  // the upper ghost row's place in the whole grid
  weft::Index rows;
  Grid u, v;
  weft::Queue compute, halo;
  weft::Event interior_done = {}, edges_done = {}, sent = {};

  void diffuse(const weft::Queue& queue, const char* label, weft::Index begin, weft::Index end) const {
    weft::for_each(queue, label, weft::Range({begin, 1}, {end, u.extent(1) - 1}), Diffuse{u, v});
  }
};

// The slabs hold unordered handles, so that two queues can work on one array. Events give the order instead.
inline void step(std::vector<Slab>& slabs) {
  for (std::size_t k = 0; k < slabs.size(); ++k) {
    Slab& slab = slabs[k];
    slab.compute.wait(slab.edges_done);
    slab.halo.wait(slab.interior_done);
    if (k > 0) slab.halo.wait(slabs[k - 1].sent);
    if (k + 1 < slabs.size()) slab.halo.wait(slabs[k + 1].sent);
  }
  for (std::size_t k = 0; k < slabs.size(); ++k) {
    Slab& slab = slabs[k];
    slab.diffuse(slab.halo, "edge", 1, 2);
    slab.diffuse(slab.halo, "edge", slab.rows, slab.rows + 1);
    slab.edges_done = slab.halo.record();
    const auto row = [](const Slab& of, weft::Index i) { return of.v.slice(i, weft::all); };
    if (k > 0) weft::copy(slab.halo, row(slabs[k - 1], slabs[k - 1].rows + 1), row(slab, 1));
    if (k + 1 < slabs.size()) weft::copy(slab.halo, row(slabs[k + 1], 0), row(slab, slab.rows));
    slab.sent = slab.halo.record();

    slab.diffuse(slab.compute, "interior", 2, slab.rows);
    slab.interior_done = slab.compute.record();
  }
  for (Slab& slab : slabs) std::swap(slab.u, slab.v);
}

// Deals the slabs out to the devices in turn. Each needs two rows or more.
inline std::vector<Slab> split(const Grid& whole, int count) {
  std::vector<Slab> slabs;
  const weft::Index inner = whole.extent(0) - 2;
  for (int k = 0; k < count; ++k) {
    const weft::Device device = weft::device(k % weft::device_count());
    const weft::Index first = inner * k / count;
    const weft::Index rows = inner * (k + 1) / count - first;
    const Grid part = whole.slice(weft::Span{first, first + rows + 2}, weft::all);
    slabs.push_back({first, rows, weft::unordered(part.to(device)), weft::unordered(part.to(device)),
                     weft::Queue(device), weft::Queue(device)});
  }
  weft::wait();
  return slabs;
}

inline void join(const std::vector<Slab>& slabs, const Grid& whole) {
  weft::wait();
  for (const Slab& slab : slabs) {
    weft::copy(whole.slice(weft::Span{slab.first + 1, slab.first + slab.rows + 1}, weft::all),
               slab.u.slice(weft::Span{1, slab.rows + 1}, weft::all));
  }
}

}  // namespace example
