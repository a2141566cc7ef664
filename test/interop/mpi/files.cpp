// Checkpoints, which all ranks write and read.
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support.hpp"

using support::contains;
using support::message_of;
using weft::Array;
using weft::Index;
using Plate = weft::DistributedGrid<double, 2>;

namespace {

// A new folder that all ranks share.
struct Folder {
  Folder() {
    long number = getpid();
    MPI_Bcast(&number, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    path = std::filesystem::temp_directory_path() / ("weft: ranks " + std::to_string(number));
    if (rank_in() == 0) std::filesystem::create_directory(path);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  ~Folder() {
    MPI_Barrier(MPI_COMM_WORLD);
    std::error_code ignored;
    if (rank_in() == 0) std::filesystem::remove_all(path, ignored);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string operator/(const std::string& name) const { return path / name; }
  auto files() const { return std::distance(std::filesystem::directory_iterator(path), {}); }

  std::filesystem::path path;
};

std::string bytes_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

// The first rank writes the array, and may turn the file into one of Fortran's order, whose shape is
// reversed.
template <class A>
void write_plain(const std::string& path, const A& array, const std::string& reversed_shape = "") {
  if (rank_in() == 0) {
    weft::write_npy(path, array);
    std::string bytes = bytes_of(path);
    if (!reversed_shape.empty()) {
      bytes.replace(bytes.find("False"), 5, "True ");
      bytes.replace(bytes.find('('), reversed_shape.size(), reversed_shape);
      std::ofstream(path, std::ios::binary) << bytes;
    }
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

template <class Object>
void check_holds(const Object& object, const auto& expected) {
  const std::vector found = weft::to_vector(weft::collect(object));
  if (rank_in() == 0) CHECK(found == weft::to_vector(expected));
}

}  // namespace

TEST_CASE("a checkpoint is the file of one plain array, and is read into any split") {
  const Folder folder;
  const Array<double, 3> plain(7, 6, 13);
  weft::iota(plain);
  write_plain(folder / "plain.npy", plain);
  for (const weft::Ranks& arrangement : arrangements(3)) {
    const weft::DistributedGrid<double, 3, weft::ColMajor> u(MPI_COMM_WORLD, arrangement, 7, 6, 13);
    weft::fill(u.local(), -1);
    weft::read_npy(folder / "plain.npy", u);
    CHECK(weft::count(u.local() == -1) == u.local().size() - u.part().size());
    check_holds(u, plain);
    weft::write_npy(weft::Queue(), folder / "u.npy", u);
    CHECK(bytes_of(folder / "u.npy") == bytes_of(folder / "plain.npy"));
  }
  const weft::DistributedArray<double, 3> d(MPI_COMM_WORLD, weft::MpiOptions{.chunk_bytes = 100},
                                            weft::LocalRows{is_last() ? 7 : 0}, 6, 13);
  weft::read_npy(folder / "u.npy", d);
  weft::write_npy(folder / "d.npy", d);
  CHECK(bytes_of(folder / "d.npy") == bytes_of(folder / "plain.npy"));
  CHECK(folder.files() == 3);
}

TEST_CASE("a file of Fortran's order and another type is read into a grid of Vecs") {
  const Folder folder;
  const Array<double, 3> turned(2, 9, 8);
  weft::iota(turned);
  write_plain(folder / "f.npy", turned, "(8, 9, 2)");
  const weft::DistributedGrid<weft::Vec<int, 2>, 2> u(MPI_COMM_WORLD, 8, 9);
  weft::read_npy(folder / "f.npy", u);
  std::vector<weft::Vec<int, 2>> expected;
  for (int at = 0; at < 72; ++at) expected.push_back({at % 9 * 8 + at / 9, 72 + at % 9 * 8 + at / 9});
  check_holds(u, weft::from_host(expected));
}

TEST_CASE_IF("a part that is larger than the buffer passes through it", !support::on_device() && ranks() <= 2,
             "the host, and few ranks") {
  const Folder folder;
  const Plate u(MPI_COMM_WORLD, weft::Ranks{1, 0}, 3, 1'200'001),
      v(MPI_COMM_WORLD, weft::Ranks{0, 1}, 3, 1'200'001);
  weft::iota(u);
  weft::write_npy(folder / "u.npy", u);
  weft::read_npy(folder / "u.npy", v);
  const Array<double, 2> plain(u.extents());
  weft::iota(plain);
  check_holds(v, plain);
}

TEST_CASE("a file that is refused throws on all ranks, and changes no cell") {
  const Folder folder;
  const Array<double, 2> plain(8, 9);
  weft::fill(plain.slice(7, weft::Span(8, 9)), 0.5);
  write_plain(folder / "half.npy", plain);
  const weft::DistributedGrid<int, 2> u(MPI_COMM_WORLD, 8, 9);
  weft::fill(u, 1);
  CHECK(contains(message_of([&] { weft::read_npy(folder / "half.npy", u); }), "holds 0.5"));
  CHECK(weft::sum(u) == 72);
  CHECK(contains(message_of([&] { weft::read_npy(folder / "none.npy", u); }), "none.npy"));
  CHECK_THROWS_AS(weft::read_npy(folder / "half.npy", Plate(MPI_COMM_WORLD, 9, 8)), weft::ShapeMismatch);
  CHECK(contains(message_of([&] { weft::write_npy(folder / "no/u.npy", u); }), "no/u.npy"));
  CHECK(contains(message_of([&] { weft::write_npy("/dev/null", u); }), "no ordinary file"));
  if (ranks() > 1)
    CHECK(contains(message_of([&] { weft::write_npy(folder / std::to_string(rank_in()), u); }),
                   "different paths"));
}

TEST_CASE("a disk that fills on one rank leaves the last checkpoint whole") {
  const Folder folder;
  const Plate u(MPI_COMM_WORLD, weft::Ranks{0, 1}, 600, 300);
  weft::write_npy(folder / "u.npy", u);
  const std::string before = bytes_of(folder / "u.npy");
  weft::fill(u, 1);

  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit full{before.size() - 100, old.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  if (is_last()) setrlimit(RLIMIT_FSIZE, &full);
  const std::string message = message_of([&] { weft::write_npy(folder / "u.npy", u); });
  setrlimit(RLIMIT_FSIZE, &old);
  CHECK(contains(message, on_last() + "write_npy: cannot write"));
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(bytes_of(folder / "u.npy") == before);
  CHECK(folder.files() == 1);
}
