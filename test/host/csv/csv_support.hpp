// Files for the tests of CSV.
#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <weft/io.hpp>

namespace csv_support {

/// A new folder with one file name in it. Both go with this object, which checks that nothing else was left.
struct Scratch {
  std::string folder, path;

  Scratch() {
    const char* temporary = std::getenv("TMPDIR");
    folder = std::string(temporary != nullptr ? temporary : "/tmp") + "/weft-csv-XXXXXX";
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    path = folder + "/table.csv";
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::remove(path.c_str());
    CHECK(rmdir(folder.c_str()) == 0);
  }

  const std::string& holding(std::string_view bytes) const {
    std::FILE* file = std::fopen(path.c_str(), "wb");
    REQUIRE(file != nullptr);
    std::fwrite(bytes.data(), 1, bytes.size(), file);
    REQUIRE(std::fclose(file) == 0);
    return path;
  }

  /// The start of the file.
  std::string text() const {
    std::string bytes(4096, 0);
    std::FILE* file = std::fopen(path.c_str(), "rb");
    REQUIRE(file != nullptr);
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
    std::fclose(file);
    return bytes;
  }
};

/// UTF-16 or UTF-32 from valid UTF-8.
inline std::string widened(std::string_view text, int unit, bool big_endian) {
  std::string bytes;
  const auto put = [&](unsigned code) {
    for (int k = 0; k < unit; ++k) bytes += static_cast<char>(code >> 8 * (big_endian ? unit - 1 - k : k));
  };
  for (std::size_t at = 0; at < text.size();) {
    unsigned code = static_cast<unsigned char>(text[at++]);
    const int following = code < 0x80 ? 0 : code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
    if (following > 0) code &= 0x3fU >> following;
    for (int k = 0; k < following; ++k) code = code << 6 | (text[at++] & 0x3f);
    if (unit == 2 && code > 0xffff) put(0xd800 + ((code - 0x10000) >> 10));
    put(unit == 2 && code > 0xffff ? 0xdc00 + (code & 0x3ff) : code);
  }
  return bytes;
}

}  // namespace csv_support
