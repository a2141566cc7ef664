#include "settings.hpp"

#include <charconv>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <weft/core/error.hpp>

namespace weft::detail::checked {

namespace {

constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

std::optional<std::uint64_t> device_count(std::string_view text) {
  const auto count = whole_number(text);
  return count && *count <= 64 ? count : std::nullopt;
}

std::optional<std::uint64_t> byte_count(std::string_view text) {
  const std::size_t unit = std::string_view("KkMmGg").find(text.back());
  const std::size_t shift = unit == std::string_view::npos ? 0 : 10 * (unit / 2 + 1);
  const auto count = whole_number(text.substr(0, text.size() - (shift == 0 ? 0 : 1)));
  if (!count || *count == 0 || *count > largest >> shift) return {};
  return *count << shift;
}

std::optional<std::uint64_t> positive_number(std::string_view text) {
  const auto count = whole_number(text);
  return count != 0 ? count : std::nullopt;
}

std::optional<std::uint64_t> truth(std::string_view text) {
  return text == "0" || text == "1" ? whole_number(text) : std::nullopt;
}

std::optional<std::uint64_t> is_bounds(std::string_view text) {
  if (text != "all" && text != "bounds") return {};
  return text == "bounds";
}

std::uint64_t read(const char* name, std::uint64_t if_unset,
                   std::optional<std::uint64_t> (*parse)(std::string_view), const char* wanted) {
  const char* const text = std::getenv(name);
  if (text == nullptr || *text == 0) return if_unset;
  if (const auto value = parse(text)) return *value;
  throw Error(std::string(name) + " is '" + text + "', which makes no sense. Set it to " + wanted +
              ", or unset it.");
}

Settings read_all() {
  const char* const kernels = std::getenv("WEFT_CHECK_KERNELS");
  Settings values{
      static_cast<int>(read("WEFT_DEVICES", 2, device_count, "a number of simulated devices from 0 to 64")),
      read("WEFT_DEVICE_MEMORY", std::uint64_t{4} << 30, byte_count,
           "a positive whole number of bytes, which may end in K, M or G, such as 512M"),
      read("WEFT_ORDER_SEED", 0, whole_number, "a whole number from 0"),
      read("WEFT_CHECK", 0, is_bounds, "'all' or 'bounds'") != 0,
      read("WEFT_CHECK_LAUNCHES", 0, positive_number,
           "how many launches of each kernel to check in full, from 1"),
      kernels != nullptr ? kernels : "",
      read("WEFT_CHECK_CONTINUE", 0, truth, "0 or 1") != 0};
  if (values.bounds_only && (values.launches != 0 || !values.kernels.empty())) {
    throw Error(
        "WEFT_CHECK is 'bounds', but WEFT_CHECK_LAUNCHES or WEFT_CHECK_KERNELS asks for full checks. Unset "
        "one of them.");
  }
  return values;
}

}  // namespace

const Settings& settings() {
  static const auto* const values =
      new Settings(read_all());  // never destroyed, as launches may outlive `main`
  return *values;
}

}  // namespace weft::detail::checked
