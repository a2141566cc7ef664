#include "header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace weft::detail::npy {
namespace {

constexpr char own_order = std::endian::native == std::endian::little ? '<' : '>';

// NumPy's letter for each kind, and a bit for each size in bytes that is read.
constexpr struct {
  char letter;
  ForeignType::Kind kind;
  std::size_t sizes;
} letters[] = {{'i', ForeignType::integer, 1 | 2 | 4 | 8},
               {'u', ForeignType::natural, 1 | 2 | 4 | 8},
               {'f', ForeignType::real, 2 | 4 | 8},
               {'c', ForeignType::complex, 8 | 16},
               {'b', ForeignType::truth, 1}};

// Takes Python's literals from the front of a text.
class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool take(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool take_string(std::string_view& text) {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == 0 || end == std::string_view::npos) return false;
    text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return true;
  }

  bool take_shape(std::vector<Index>& shape) {
    shape.clear();
    if (!take("(")) return false;
    while (!take(")")) {
      Index extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc{} || extent < 0) return false;
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      shape.push_back(extent);
      take("L");  // of Python 2
      if (!take(",")) return take(")");
    }
    return true;
  }

 private:
  std::string_view rest_;
};

std::string parse_type(std::string_view text, Header& header) {
  std::string_view code = text;
  if (code.find_first_of("<>|=") == 0) {
    header.swapped = (code[0] == '<' || code[0] == '>') && code[0] != own_order;
    code.remove_prefix(1);
  }
  for (const auto& [letter, kind, sizes] : letters) {
    for (std::size_t bytes = 1; bytes <= sizes; bytes *= 2) {
      if ((sizes & bytes) == 0 || code != letter + std::to_string(bytes)) continue;
      header.type = {kind, bytes};
      return {};
    }
  }
  if (code.starts_with('O'))
    return "holds Python objects, which are not read; save numbers, as with astype(float)";
  std::string shown(text.substr(0, 20));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "holds values of NumPy's type '" + shown +
         "'; save integers, bools or floats of up to 64 bits, as with astype(float)";
}

}  // namespace

std::string parse_header(std::string_view text, Header& header) {
  const char* const damaged = "has a damaged header; write it again with numpy.save";
  Literals literals(text);
  std::string_view type;
  bool has_order = false, has_shape = false;
  if (!literals.take("{")) return damaged;
  for (std::string_view key; literals.take_string(key); literals.take(",")) {
    if (!literals.take(":")) return damaged;
    if (key == "descr") {
      if (literals.take("["))
        return "holds records with named fields; save each field as an array of its own";
      if (!literals.take_string(type)) return damaged;
    } else if (key == "fortran_order") {
      header.fortran_order = literals.take("True");
      has_order = header.fortran_order || literals.take("False");
    } else {
      has_shape = key == "shape" && literals.take_shape(header.shape);
      if (!has_shape) return damaged;
    }
  }
  return literals.take("}") && has_order && has_shape && !type.empty() ? parse_type(type, header) : damaged;
}

std::string shape_text(const std::vector<Index>& shape) {
  std::string text = "(";
  for (const Index extent : shape) text.append(text.size() > 1 ? ", " : "").append(std::to_string(extent));
  return text + (shape.size() == 1 ? ",)" : ")");
}

std::string header_text(const Header& header) {
  std::string text = "{'descr': '";
  text += header.type.bytes == 1 ? '|' : own_order;
  for (const auto& [letter, kind, sizes] : letters) {
    if (kind == header.type.kind) text += letter;
  }
  text += std::to_string(header.type.bytes) +
          "', 'fortran_order': " + (header.fortran_order ? "True" : "False") +
          ", 'shape': " + shape_text(header.shape) + ", }";
  // The values start at a multiple of 64 bytes, so that the file can be mapped.
  const std::size_t before = magic.size() + 4, length = (before + text.size() + 64) / 64 * 64 - before;
  text.resize(length - 1, ' ');
  return std::string(magic) + std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)} +
         text + '\n';
}

}  // namespace weft::detail::npy
