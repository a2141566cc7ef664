#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <weft/core/error.hpp>
#include <weft/core/values/float_mode.hpp>

#include "convert.hpp"
#include "header.hpp"

namespace weft::detail::npy {
namespace {

// Far more than the header of any array of numbers needs.
constexpr std::size_t longest_header = 1 << 20;

// The type of a complex number's parts, or else the type itself.
ForeignType part_of(ForeignType type) {
  return type.kind == ForeignType::complex ? ForeignType{ForeignType::real, type.bytes / 2} : type;
}

template <class Word>
void swap_words(std::byte* bytes, std::size_t size) {
  for (std::byte* word = bytes; word < bytes + size; word += sizeof(Word))
    std::reverse(word, word + sizeof(Word));
}

void swap_bytes(std::byte* bytes, std::size_t size, std::size_t word) {
  if (word == 2) swap_words<std::uint16_t>(bytes, size);
  if (word == 4) swap_words<std::uint32_t>(bytes, size);
  if (word == 8) swap_words<std::uint64_t>(bytes, size);
}

}  // namespace

Reader::Reader(const std::string& path, int rank, Header element)
    : path_(path), file_(std::fopen(path.c_str(), "rbe")), rank_(rank), element_(std::move(element)) {
  if (!file_) throw Error("read_npy: cannot open '" + path + "': " + std::strerror(errno));
  read_header();
  check_size();
  check_fit();
  for (const Index extent : element_.shape) components_ *= extent;
}

void Reader::fail(const std::string& reason) const { throw Error("read_npy: '" + path_ + "' " + reason); }

void Reader::read_bytes(void* to, std::size_t bytes) {
  if (bytes == 0 || std::fread(to, 1, bytes, file_.get()) == bytes) return;
  if (std::ferror(file_.get()) != 0) fail(std::string("cannot be read: ") + std::strerror(errno));
  fail("is cut short; write or copy it again");
}

void Reader::read_header() {
  std::string text(magic.size(), 0);
  read_bytes(text.data(), text.size());
  if (text.starts_with("PK")) fail("is a zip archive, as numpy.savez writes; unpack it, or use numpy.save");
  if (text != magic) fail("is no .npy file; write it with numpy.save, or read a table with read_csv");
  unsigned char version[2], length_bytes[4] = {};
  read_bytes(version, 2);
  if (version[0] < 1 || version[0] > 3)
    fail("is of version " + std::to_string(version[0]) + " of the format; write it in version 1, 2 or 3");
  read_bytes(length_bytes, version[0] == 1 ? 2 : 4);
  std::size_t length = 0;
  for (int k = 3; k >= 0; --k) length = length << 8 | length_bytes[k];
  text.assign(length <= longest_header ? length : 0, 0);
  read_bytes(text.data(), text.size());
  if (const std::string fault = parse_header(text, header_); !fault.empty()) fail(fault);
}

// Before any memory is taken.
void Reader::check_size() {
  // An empty array needs strides too, and an element may grow to 16 bytes.
  Index most_bytes = 16;
  bool overflows = false;
  for (const Index extent : header_.shape)
    overflows |= __builtin_mul_overflow(most_bytes, std::max<Index>(extent, 1), &most_bytes);
  const std::string claim = "shape " + shape_text(header_.shape) + " of " + numpy_name(header_.type);
  if (overflows) fail("claims the " + claim + ", which no machine holds; its header is damaged");
  values_ = std::ranges::count(header_.shape, 0) > 0 ? 0 : most_bytes / 16;

  struct stat facts = {};
  if (fstat(fileno(file_.get()), &facts) != 0 || !S_ISREG(facts.st_mode)) return;
  const Index wanted = values_ * static_cast<Index>(header_.type.bytes),
              left = facts.st_size - ftello(file_.get());
  if (left < wanted)
    fail("is cut short: its " + claim + " needs " + std::to_string(wanted) + " bytes, but " +
         std::to_string(left) + " follow the header; write or copy it again");
}

void Reader::check_fit() {
  if (header_.type.kind == ForeignType::complex && element_.type.kind != ForeignType::complex)
    fail("holds " + numpy_name(header_.type) + ", but " + numpy_name(element_.type) +
         " was asked for; read it as weft::Complex");
  // No Array has rank 0, so a single element stands for an array of one.
  if (rank_ == 1 && header_.shape == element_.shape) header_.shape.insert(header_.shape.begin(), 1);
  const std::vector<Index>& shape = header_.shape;
  if (std::ssize(shape) == rank_ + std::ssize(element_.shape) &&
      std::equal(shape.begin() + rank_, shape.end(), element_.shape.begin()))
    return;
  throw ShapeMismatch("read_npy: '" + path_ + "' has the shape " + shape_text(shape) + ", of rank " +
                      std::to_string(shape.size()) + ", but rank " + std::to_string(rank_) +
                      (element_.shape.empty() ? "" : " and then a Vec of " + shape_text(element_.shape)) +
                      " was asked for; name its own rank");
}

void Reader::require_extents(const Index* extents) const {
  if (std::equal(extents, extents + rank_, header_.shape.begin())) return;
  throw ShapeMismatch("read_npy: '" + path_ + "' has the shape " + shape_text(header_.shape) +
                      ", but the array has " + shape_text({extents, extents + rank_}) +
                      "; pass one of the file's extents, or none");
}

void Reader::read_values(std::byte* to, Index stride, Index count) {
  const ForeignType from_part = part_of(header_.type), to_part = part_of(element_.type);
  const std::size_t size = header_.type.bytes;
  if (header_.type == element_.type && stride == static_cast<Index>(size) &&
      header_.type.kind != ForeignType::truth) {
    read_bytes(to, static_cast<std::size_t>(count) * size);
    if (header_.swapped) swap_bytes(to, static_cast<std::size_t>(count) * size, from_part.bytes);
    return;
  }
  const auto chunk = static_cast<std::size_t>(std::min(count, most_converted));
  std::vector<std::byte> values(chunk * size), parts(chunk * from_part.bytes);
  for (Index first = 0; first < count; first += most_converted) {
    const auto here = static_cast<std::size_t>(std::min(most_converted, count - first));
    read_bytes(values.data(), here * size);
    if (header_.swapped) swap_bytes(values.data(), here * size, from_part.bytes);
    for (std::size_t part = 0; part * to_part.bytes < element_.type.bytes; ++part) {
      // The imaginary parts of real numbers stay zero.
      for (std::size_t k = 0; k < here && size > from_part.bytes; ++k)
        std::memcpy(&parts[k * from_part.bytes], &values[k * size + part * from_part.bytes], from_part.bytes);
      const std::byte* const from = part == 0 && size == from_part.bytes ? values.data() : parts.data();
      const std::string unfit = convert(from, from_part, to + first * stride + part * to_part.bytes, to_part,
                                        stride, static_cast<Index>(here));
      if (!unfit.empty())
        fail("holds " + unfit + ", which " + numpy_name(element_.type) + " cannot hold; read it as " +
             numpy_name(header_.type) + ", or a wider type");
    }
  }
}

void Reader::read(void* elements) { read(0, values_ / components_, elements); }

void Reader::read(Index first, Index count, void* elements) {
  const FloatModeScope plain_mode;
  if (count == 0) return;
  // A pipe cannot seek, and needs to only where it is read in parts.
  const auto read_from = [&](Index value, std::byte* to, Index stride, Index values) {
    const Index skipped = (value - next_value_) * static_cast<Index>(header_.type.bytes);
    if (skipped != 0 && fseeko(file_.get(), skipped, SEEK_CUR) != 0)
      fail(std::string("cannot be read in parts: ") + std::strerror(errno));
    read_values(to, stride, values);
    next_value_ = value + values;
  };
  auto* const to = static_cast<std::byte*>(elements);
  const auto size = static_cast<Index>(element_.type.bytes);
  if (!header_.fortran_order) return read_from(first * components_, to, size, count * components_);
  // The axes of a Vec are then the slowest, so the file has all first components, then all second ones.
  for (Index plane = 0; plane < components_; ++plane) {
    Index rest = plane, component = 0;
    for (const Index extent : element_.shape) {
      component = component * extent + rest % extent;
      rest /= extent;
    }
    read_from(plane * (values_ / components_) + first, to + component * size, components_ * size, count);
  }
}

}  // namespace weft::detail::npy
