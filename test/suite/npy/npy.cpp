#include <unistd.h>

#include <bit>
#include <cmath>
#include <weft/io.hpp>

#include "../support.hpp"

namespace npy_test {

using support::contains;
using support::counting;
using support::message_of;
using weft::Array;
using weft::read_npy;
using weft::to_vector;

struct File {
  std::string path;

  File() {
    const char* folder = std::getenv("TMPDIR");
    path =
        std::string(folder != nullptr ? folder : "/tmp") + "/weft-suite-" + std::to_string(getpid()) + ".npy";
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { std::remove(path.c_str()); }

  const std::string& holding(const std::string& bytes) const {
    std::FILE* const file = std::fopen(path.c_str(), "wb");
    REQUIRE(file != nullptr);
    std::fwrite(bytes.data(), 1, bytes.size(), file);
    REQUIRE(std::fclose(file) == 0);
    return path;
  }

  std::string bytes() const {
    std::string start(4096, 0);
    std::FILE* const file = std::fopen(path.c_str(), "rb");
    REQUIRE(file != nullptr);
    start.resize(std::fread(start.data(), 1, start.size(), file));
    std::fclose(file);
    return start;
  }
};

std::string start_of_file(const std::string& dictionary, char version = 1) {
  return "\x93NUMPY" + std::string{version, 0, static_cast<char>(dictionary.size())} +
         std::string(version == 1 ? 1 : 3, 0) + dictionary;
}

template <class T>
std::string npy(const std::string& type, const std::string& shape, const std::vector<T>& values,
                bool fortran = false, char version = 1) {
  std::string bytes =
      start_of_file("{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") +
                        ", 'shape': " + shape + ", }\n",
                    version);
  const bool swaps = (type[0] == '>') != (std::endian::native == std::endian::big);
  for (const T& value : values) {
    const auto* const first = reinterpret_cast<const char*>(&value);
    for (std::size_t k = 0; k < sizeof(T); ++k) bytes += first[swaps ? sizeof(T) - 1 - k : k];
  }
  return bytes;
}

TEST_CASE("an array of any layout goes to a .npy file as NumPy writes it, and comes back") {
  const File file;
  const std::string& path = file.path;
  // [write_and_read]
  const weft::Array<float, 2> a = weft::from_host(std::vector<float>{0, 1, 2, 3, 4, 5}, 2, 3);
  weft::write_npy(path, a);
  const weft::Array<double, 2> b = weft::read_npy<double, 2>(path);
  const auto by_columns = weft::read_npy<float, 2, weft::ColMajor>(path);
  // [/write_and_read]
  const std::string bytes = file.bytes();
  std::string dictionary = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }";
  dictionary.resize(117, ' ');
  CHECK((bytes.starts_with(start_of_file(dictionary + "\n")) && bytes.size() == 128 + 24));
  CHECK((b.device() == weft::current_device() && b.label() == path && b.extents() == a.extents()));
  CHECK(to_vector(b) == counting<double>(6));
  weft::write_npy(weft::Queue(), path, weft::with_origin(by_columns.as_const(), -1, 5));
  CHECK(file.bytes() == bytes);
  CHECK(read_npy<int, 2>(weft::host(), path).device().is_host());

  weft::write_npy(path, a.slice(weft::all, 1));
  CHECK(to_vector(read_npy<float>(weft::Queue(), path)) == std::vector<float>{1, 4});
  read_npy(path, b.slice(weft::all, 2));
  CHECK(to_vector(b) == std::vector<double>{0, 1, 1, 3, 4, 4});
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { read_npy(path, b.slice(0, weft::all)); }),
                 "has the shape (2,), but the array has (3,)"));

  weft::write_npy(path, Array<weft::Complex<double>, 3>(4, 0, 2));
  CHECK(read_npy<weft::Complex<float>, 3>(path).extents() == weft::Extents{4, 0, 2});
  CHECK(contains(message_of([&] { weft::write_npy(path + "/x", a); }), "write_npy: cannot write '" + path));
}

TEST_CASE("a Vec is one more axis of a .npy file, in either order") {
  using V = weft::Vec<int, 3>;
  const File file;
  const std::vector<V> rows{{0, 1, 2}, {3, 4, 5}};
  weft::write_npy(file.path, weft::from_host(rows));
  CHECK(read_npy<int, 2>(file.path).extents() == weft::Extents{2, 3});
  CHECK(to_vector(read_npy<V>(file.path)) == rows);
  CHECK(to_vector(read_npy<V>(file.holding(npy<int>("<i4", "(2, 3)", {0, 3, 1, 4, 2, 5}, true)))) == rows);
  CHECK(to_vector(read_npy<weft::Vec<V, 2>>(file.path))[0][1] == rows[1]);
  CHECK(contains(message_of<weft::ShapeMismatch>([&] { read_npy<weft::Vec<int, 2>>(file.path); }),
                 "has the shape (2, 3), of rank 2, but rank 1 and then a Vec of (2,)"));
}

TEST_CASE("a .npy file of any version, order and type gives the same values") {
  const File file;
  const auto matrix = [&](const std::string& bytes) {
    return to_vector(read_npy<double, 2>(file.holding(bytes)));
  };
  const std::vector<double> six = counting<double>(6);
  for (const char version : {'\1', '\2', '\3'}) {
    CHECK(matrix(npy(">f8", "(2, 3)", six, false, version)) == six);
    CHECK(matrix(npy<float>(">f4", "(2,3)", {0, 3, 1, 4, 2, 5}, true, version)) == six);
  }
  CHECK(matrix(npy(">i2", "(2L, 3L)", counting<std::int16_t>(6))) == six);
  CHECK(matrix(npy("|u1", "(2, 3)", counting<std::uint8_t>(6)) + "more") == six);
  CHECK(matrix(npy<std::uint16_t>("<f2", "(1, 3)", {0xc100, 1, 0x7bff})) ==
        std::vector{-2.5, 0x1p-24, 65504.0});
  CHECK(matrix(start_of_file("{\"shape\":(1,1),\"fortran_order\":False,\"descr\":\"|i1\"}") + "\xff") ==
        std::vector{-1.0});
  CHECK(to_vector(read_npy<int>(file.holding(npy("<f8", "(5000,)", counting<double>(5000))))) ==
        counting<int>(5000));
  CHECK(to_vector(read_npy<float>(file.holding(npy<double>("<f8", "()", {0.1})))) == std::vector{0.1F});
  CHECK(to_vector(read_npy<bool>(file.holding(npy<char>("|b1", "(3,)", {1, 0, 2})))) ==
        std::vector{true, false, true});

  using Z = weft::Complex<double>;
  CHECK(to_vector(read_npy<Z>(file.holding(npy<float>(">c8", "(2,)", {1, 2, 3, 4})))) ==
        std::vector<Z>{{1, 2}, {3, 4}});
  CHECK(to_vector(read_npy<Z>(file.holding(npy<double>(">c16", "(1,)", {1, 2})))) == std::vector<Z>{{1, 2}});
  CHECK(to_vector(read_npy<Z>(file.holding(npy<int>("<i4", "(2,)", {1, 2})))) ==
        std::vector<Z>{{1, 0}, {2, 0}});
}

TEST_CASE("a bad .npy file is an error that names it") {
  const File file;
  const auto check = [&]<class T = int>(const std::string& bytes, const std::string& reason) {
    CHECK(contains(message_of([&] { read_npy<T>(file.holding(bytes)); }),
                   "read_npy: '" + file.path + "' " + reason));
  };
  const std::string good = npy("<i4", "(3,)", counting<int>(3));
  for (std::size_t length = 0; length < good.size(); ++length) check(good.substr(0, length), "is cut short");
  check(npy<int>("|O", "(1,)", {1, 2}), "holds Python objects");
  check(npy<int>("<U1", "(1,)", {1}), "holds values of NumPy's type '<U1'");
  check(start_of_file("{'descr': [('x', '<f8')], 'fortran_order': False, 'shape': (0,)}"), "holds records");
  check(npy<int>("<i4", "(1000000000000000000,)", {1}), "claims the shape (1000000000000000000,) of int32");
  check(npy<int>("<i4", "(4294967296, 4294967296)", {}), "claims the shape");
  check(npy<int>("<i4", "(100000000000000,)", {1}), "is cut short: its shape (100000000000000,)");
  for (const char* shape : {"(-1,)", "(1.5,)", "(99999999999999999999,)", "(1 1)", "1"})
    check(npy<int>("<i4", shape, {1}), "has a damaged header");
  check(start_of_file("{'descr': '<i4', 'shape': (0,)}"), "has a damaged header");
  check(npy<int>("<i4", "(1,)", {1}, false, 4), "is of version 4");
  check("PK\3\4 and so on", "is a zip archive");
  check("1,2\n3,4\n", "is no .npy file");
  check(npy<int>("<i4", "(1, 1)", {1}), "has the shape (1, 1), of rank 2, but rank 1");
  check(npy<float>("<c8", "(1,)", {1, 2}), "holds complex64, but int32");
  check(npy<double>("<f8", "(1,)", {0x1p31}), "holds 2147483648, which int32 cannot hold");
  check(npy<std::uint64_t>("<f8", "(1,)", {0x7ff8ULL << 48}), "holds nan, which int32 cannot hold");
  check.operator()<std::uint64_t>(npy<int>("<i4", "(1,)", {-1}), "holds -1, which uint64 cannot hold");
  check.operator()<std::int64_t>(npy<double>("<f8", "(1,)", {0x1p63}),
                                 "holds 9223372036854775808, which int64");
  check.operator()<float>(npy<double>("<f8", "(1,)", {1e300}), "holds 1e+300, which float32 cannot hold");
  check(npy<double>("<f8", "(2,)", {7, 0.5}), "holds 0.5, which int32 cannot hold; read it as float64");

  const Array<int> kept(weft::host(), 2);
  CHECK(contains(message_of([&] { read_npy(file.path, kept); }), "holds 0.5"));
  CHECK(to_vector(kept) == std::vector{0, 0});
  CHECK(contains(message_of([&] { read_npy(file.path + ".absent"); }), "cannot open '" + file.path));
}

}  // namespace npy_test
