// Sums of floats in runs. Each run is added from left to right, so a vector holds one element of many runs,
// which are transposed on the way in, and back on the way out. Each 16 bytes of a vector serve their own
// runs, so a transposition needs no shuffle between them.
#include <weft/algorithms/scans/host/vector_loops.hpp>

#include "../../layer/host/cache_lines.hpp"
#include "../../layer/host/vectors.hpp"

namespace weft::detail {

namespace {

using namespace cpu;

// Some neighbouring elements of as many runs as a vector has lanes. Element k of each is in column k.
template <class T, int Bytes>
struct RunColumns {
  using V = Vector<T, Bytes>;
  using Half = Vector<T, 16>;
  static constexpr int width = lanes_of<Half>, lanes = lanes_of<V>, run = vector_run<T>, size = lanes * run;
  static_assert(run % width == width - 1, "The last piece repeats one column.");
  V columns[4];

  // Where the piece with the elements from `first` on starts. The last one overlaps the one before.
  static constexpr int start_of(int first) { return first + width <= run ? first : run - width; }

  WEFT_IN_VECTORS explicit RunColumns(const T* from) {
#pragma GCC unroll 4
    for (int k = 0; k < width; ++k) {
      if constexpr (Bytes == 16) {
        columns[k] = load_vector<Half>(from + k * run);
      } else {
        columns[k] = pick<lanes>(load_vector<Half>(from + k * run),
                                 load_vector<Half>(from + (k + width) * run), [](int lane) { return lane; });
      }
    }
    transpose();
  }

  WEFT_IN_VECTORS void write(T* to) {
    transpose();
#pragma GCC unroll 4
    for (int k = 0; k < width; ++k) {
      store_vector(to + k * run, pick<width>(columns[k], columns[k], [](int lane) { return lane; }));
      if constexpr (Bytes > 16)
        store_vector(to + (k + width) * run,
                     pick<width>(columns[k], columns[k], [](int lane) { return width + lane; }));
    }
  }

  WEFT_IN_VECTORS void transpose() {
#pragma GCC unroll 2
    for (int round = 1; round < width; round *= 2) {
      V zipped[4];
#pragma GCC unroll 2
      for (int k = 0; k < width / 2; ++k) {
        zipped[2 * k] = zip<0>(columns[k], columns[k + width / 2]);
        zipped[2 * k + 1] = zip<1>(columns[k], columns[k + width / 2]);
      }
#pragma GCC unroll 4
      for (int k = 0; k < width; ++k) columns[k] = zipped[k];
    }
  }
};

template <class P, class T>
WEFT_IN_VECTORS inline void scan_pieces(const T* in, const T* starts, T* out, bool exclusive) {
  auto running = load_vector<typename P::V>(starts);
  auto result = running;
#pragma GCC unroll 8
  for (int first = 0; first < P::run; first += P::width) {
    P piece(in + P::start_of(first));
#pragma GCC unroll 4
    for (int k = 0; k < P::width; ++k) {
      if (P::start_of(first) + k >= first) {
        const auto before = running;
        running += piece.columns[k];
        result = exclusive ? before : running;
      }
      piece.columns[k] = result;
    }
    piece.write(out + P::start_of(first));
  }
}

template <class T>
void scan_blocks(const T* in, int runs, const T* starts, T* out, bool exclusive, const T* ahead) {
  with_vectors([=](auto width) WEFT_IN_VECTORS {
    using P = RunColumns<T, decltype(width)::value>;
    for (Index done = 0, at = 0; done < runs; done += P::lanes, at += P::size) {
      for (Index line = 0; line < P::size; line += line_bytes / Index{sizeof(T)}) {
        fetch_line(ahead + at + line);
        claimed(out + at + 4 * P::size + line);
      }
      scan_pieces<P>(in + at, starts + done, out + at, exclusive);
    }
  });
}

// The same through a buffer, from which whole lines go straight to memory.
template <class T>
void stream_blocks(const T* in, int runs, const T* starts, T* out, bool exclusive, const T* ahead) {
  constexpr int batch = 16, length = batch * vector_run<T>;
  constexpr Index bytes = length * Index{sizeof(T)};
  // A batch lands after the part of a line that the one before left.
  alignas(line_bytes) T buffer[length + line_bytes / sizeof(T)];
  auto* const lines = reinterpret_cast<std::byte*>(buffer);
  auto* to = reinterpret_cast<std::byte*>(out);
  const Index head = bytes_to_next_line(to), left = (line_bytes - head) % line_bytes;
  for (int done = 0; done < runs; done += batch, in += length, ahead += length, to += bytes) {
    scan_blocks(in, batch, starts + done, buffer + left / Index{sizeof(T)}, exclusive, ahead);
    const Index skipped = done == 0 && left > 0 ? line_bytes : 0;
    if (skipped > 0) copy_bytes(to, lines + left, head);
    stream_lines(to - left + skipped, lines + skipped, (bytes - skipped) / line_bytes);
    copy_bytes(lines, lines + bytes, line_bytes);
  }
  if (runs > 0) copy_bytes(to - left, lines, left);
  finish_streaming();
}

}  // namespace

template <class T>
void sum_runs(const T* in, int runs, T* sums) {
  with_vectors([=](auto width) WEFT_IN_VECTORS {
    using P = RunColumns<T, decltype(width)::value>;
    for (Index done = 0; done < runs; done += P::lanes) {
      typename P::V sum{};
#pragma GCC unroll 8
      for (int first = 0; first < P::run; first += P::width) {
        const P piece(in + done * P::run + P::start_of(first));
#pragma GCC unroll 4
        for (int k = first - P::start_of(first); k < P::width; ++k)
          sum = first + k == 0 ? piece.columns[k] : sum + piece.columns[k];
      }
      store_vector(sums + done, sum);
    }
  });
}

template <class T>
void scan_runs(const T* in, int runs, const T* starts, T* out, bool exclusive, Streaming streaming) {
  const T* const ahead = streaming.ahead != nullptr ? static_cast<const T*>(streaming.ahead) : in;
  // In place, the lines are in the cache already.
  (streaming.past_cache && in != out ? stream_blocks<T> : scan_blocks<T>)(in, runs, starts, out, exclusive,
                                                                          ahead);
}

template void sum_runs(const float*, int, float*);
template void sum_runs(const double*, int, double*);
template void scan_runs(const float*, int, const float*, float*, bool, Streaming);
template void scan_runs(const double*, int, const double*, double*, bool, Streaming);

}  // namespace weft::detail
