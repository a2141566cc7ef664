// Reading a .npy file from the page cache, beside a plain fread of as many bytes.
#include <cstdio>
#include <weft/io.hpp>

#include "harness/bench.hpp"
#include "harness/scratch_file.hpp"

namespace {

using weft::Index;

template <class Stored>
void read_doubles(bench::Row& row) {
  const Index count = row.scaled(10'000'000);
  const bench::ScratchFile file;
  const weft::Array<Stored> stored(weft::host(), count);
  for (Index i = 0; i < count; ++i) stored(i) = static_cast<Stored>(i % 1000);
  weft::write_npy(file.path(), stored);
  row.bytes(static_cast<double>(count) * sizeof(Stored));

  weft::Array<double> values;
  std::size_t got = 0;
  row.add({.name = "weft",
           .run = [&] { values = weft::read_npy<double>(weft::host(), file.path()); },
           .check =
               [&] {
                 return bench::all_of(count,
                                      [&](Index i) { return values(i) == static_cast<double>(i % 1000); });
               }});
  row.add({.name = "fread",
           .run =
               [&] {
                 std::FILE* const stream = std::fopen(file.path().c_str(), "rb");
                 if (stream == nullptr) return;
                 got = std::fread(stored.data(), sizeof(Stored), static_cast<std::size_t>(count), stream);
                 std::fclose(stream);
               },
           .check = [&] { return static_cast<Index>(got) == count; }});
  row.measure();
  row.at_most("time over fread's", row.seconds("weft") / row.seconds("fread"), sizeof(Stored) == 8 ? 1.3 : 4);
}

const bench::Registration rows{{"npy/doubles", "read 10^7 doubles", read_doubles<double>},
                               {"npy/floats-as-doubles", "read 10^7 floats as doubles", read_doubles<float>}};

}  // namespace
