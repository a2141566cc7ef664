// What a collective call is, in a form that the ranks can compare. Nothing here needs MPI.
#pragma once

#include <string>
#include <string_view>
#include <weft/core/index.hpp>

namespace weft::detail::mpi {

using Digest = std::uint64_t;

constexpr Digest digest_with(Digest digest, std::uint64_t value) {
  digest = (digest ^ value) * 0x9E3779B97F4A7C15U + 1;
  return digest ^ digest >> 29;
}

constexpr Digest digest_of(std::string_view text) {
  Digest digest = 0;
  for (const char letter : text) digest = digest * 1099511628211U + static_cast<unsigned char>(letter);
  return digest_with(digest, text.size());
}

// The name of a type, as the compiler spells it.
template <class T>
std::string_view name_of_type() {
  const std::string_view all = __PRETTY_FUNCTION__, rest = all.substr(all.find("T = ") + 4);
  return rest.substr(0, rest.find_first_of(";]"));
}

template <class... T>
Digest digest_of_types() {
  static const Digest digest = digest_of(__PRETTY_FUNCTION__);
  return digest;
}

// A grid, an array or a plan, as all ranks know it. Labels may differ among them.
struct Identity {
  std::string text;
  Digest shape = 0;
  Index serial = 0;  // the number of the call that made it
};

// It points to its objects, and allocates nothing until its text is needed.
class Intent {
 public:
  explicit Intent(const char* operation) : operation_(operation) {}

  Intent& on(const Identity& object) {
    if (count_ < most_named) named_[count_] = &object;
    ++count_;
    rest_ = digest_with(rest_, static_cast<std::uint64_t>(object.serial));
    return of_shape(object.shape);
  }
  Intent& of_shape(Digest shape) {
    shape_ = digest_with(shape_, shape);
    return *this;
  }
  // Any other argument. `plural` is what a message calls all of those.
  Intent& with(const char* plural, std::uint64_t value) {
    arguments_ = plural;
    rest_ = digest_with(rest_, value);
    return *this;
  }

  struct Digests {
    Digest operation, shape, rest;
    Digest whole() const { return digest_with(digest_with(operation, shape), rest); }
  };
  Digests digests() const { return {digest_of(operation_), shape_, rest_}; }
  const char* operation() const { return operation_; }
  const char* arguments() const { return arguments_; }
  // Such as "sum of 'u' (8 x 8 of double)".
  std::string text() const;

 private:
  static constexpr int most_named = 4;

  const char* operation_;
  const char* arguments_ = nullptr;
  const Identity* named_[most_named] = {};
  int count_ = 0;
  Digest shape_ = 0, rest_ = 0;
};

}  // namespace weft::detail::mpi
