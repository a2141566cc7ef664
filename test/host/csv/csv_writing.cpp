#include <fcntl.h>
#include <sys/stat.h>

#include "csv_support.hpp"

namespace {

weft::Array<double, 2> two_by_two() {
  return weft::from_host(std::vector<double>{0.1, -0.0, 1e100, 3}, 2, 2);
}
constexpr const char* two_by_two_text = "0.1,-0\n1e+100,3\n";

}  // namespace

TEST_CASE("CSV names stay text, and read back") {
  const csv_support::Scratch file;
  weft::write_csv(file.path, two_by_two(), {"=1+2", "say \"a,b\""});
  CHECK(file.text() == std::string("\" =1+2\",\"say \"\"a,b\"\"\"\n") + two_by_two_text);
  for (const char* name : {"=1+2", "# a", "a;b", "a\tb", "two\nlines", "sep=;", "\"", "NA", "", "1st"}) {
    const std::vector<std::string> names{name, "b"};
    weft::write_csv(file.path, two_by_two(), names);
    CHECK(weft::read_csv_table(file.path).names == names);
  }
}

TEST_CASE("a write_csv that fails leaves the file as it was") {
  const csv_support::Scratch file;
  file.holding("old");
  CHECK_THROWS_WITH_AS(weft::write_csv(file.path, two_by_two(), {"a"}),
                       doctest::Contains("1 names for the 2 columns"), weft::ShapeMismatch);
  CHECK_THROWS_WITH(weft::write_csv(file.path, two_by_two(), {"400", "500"}),
                    doctest::Contains("a row of numbers"));
  const std::vector<double> wide(weft::csv_line_limit / 24, -1.2345678901234567e-100);
  CHECK_THROWS_WITH(weft::write_csv(file.path, weft::from_host(wide, 1, wide.size())),
                    doctest::Contains("16 MiB"));
  CHECK_THROWS_WITH(weft::write_csv(file.folder, two_by_two()), doctest::Contains("cannot write"));
  CHECK_THROWS_WITH(weft::write_csv(file.path + "/below", two_by_two()), doctest::Contains("/below': "));
  CHECK(file.text() == "old");
}

TEST_CASE("write_csv keeps a file's mode and the link to it") {
  const csv_support::Scratch file;
  const std::string link = file.folder + "/link.csv";
  REQUIRE(chmod(file.holding("old").c_str(), 0660) == 0);
  REQUIRE(symlink("table.csv", link.c_str()) == 0);
  weft::write_csv(link, two_by_two());
  CHECK(file.text() == two_by_two_text);
  struct stat status = {};
  CHECK((stat(file.path.c_str(), &status) == 0 && (status.st_mode & 0777) == 0660));
  CHECK((lstat(link.c_str(), &status) == 0 && S_ISLNK(status.st_mode)));
  std::remove(link.c_str());
}

TEST_CASE("write_csv writes into a pipe") {
  const csv_support::Scratch file;
  REQUIRE(mkfifo(file.path.c_str(), 0600) == 0);
  const int reader = open(file.path.c_str(), O_RDONLY | O_NONBLOCK);
  REQUIRE(reader >= 0);
  weft::write_csv(file.path, two_by_two());
  char text[64] = {};
  CHECK(read(reader, text, sizeof text - 1) > 0);
  CHECK(std::string(text) == two_by_two_text);
  close(reader);
}

TEST_CASE("any name of an open descriptor is appended to") {
  for (const int appends : {O_APPEND, 0}) {
    const csv_support::Scratch file;
    const int descriptor = open(file.holding("old\n").c_str(), O_WRONLY | appends);
    const std::string number = std::to_string(descriptor), link = file.folder + "/link";
    REQUIRE(symlink(("/dev/fd/" + number).c_str(), link.c_str()) == 0);
    std::string expected = "old\n";
    for (const std::string& name :
         {"/proc/self/fd/" + number, "/proc/thread-self/fd/" + number, "/dev/./fd//" + number,
          "/proc/" + std::to_string(getpid()) + "/fd/" + number, link}) {
      weft::write_csv(name, two_by_two());
      REQUIRE(write(descriptor, "own\n", 4) == 4);
      expected += std::string(two_by_two_text) + "own\n";
    }
    close(descriptor);
    unlink(link.c_str());
    CHECK(file.text() == expected);
  }
}
