#include "frame.hpp"

#include <algorithm>

namespace weft::detail::checked {

namespace {

// A frame holds the address sanitizer's red zones, which memcpy and memcmp would report. Storing the
// complement keeps the compiler from turning the loop into such a call.
[[gnu::noinline, gnu::no_sanitize_address]] void note_bytes(unsigned char* __restrict notes,
                                                            const unsigned char* frame, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) notes[at] = static_cast<unsigned char>(~frame[at]);
}

[[gnu::noinline, gnu::no_sanitize_address]] bool same_bytes(const unsigned char* notes,
                                                            const unsigned char* frame, std::size_t count) {
  unsigned char same = 0xFF;
  for (std::size_t at = 0; at < count; ++at) same &= static_cast<unsigned char>(notes[at] ^ frame[at]);
  return same == 0xFF;
}

// NOLINTNEXTLINE(performance-no-int-to-ptr)
const unsigned char* bytes_at(std::uintptr_t address) { return reinterpret_cast<unsigned char*>(address); }

}  // namespace

template <class Visit>
void FrameWatch::for_watched_parts(const Visit& visit) const {
  std::uintptr_t next = bottom_;
  for (const Part& part : exempt_) {
    if (part.begin > next) visit(next, part.begin - next);
    next = std::max(next, part.end);
  }
  if (top_ > next) visit(next, top_ - next);
}

void FrameWatch::begin_group(const void* top) {
  top_ = reinterpret_cast<std::uintptr_t>(top);
  bottom_ = 0;
  exempt_.clear();
}

void FrameWatch::exempt(const void* begin, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(begin);
  if (first < bottom_ || first >= top_) return;
  auto later = exempt_.begin();
  for (; later != exempt_.end() && later->begin <= first; ++later) {
    if (later->begin == first && later->end >= first + bytes) return;
  }
  exempt_.insert(later, {first, first + bytes});
}

void FrameWatch::end_exemption(const void* begin) {
  std::erase_if(exempt_, [&](Part part) { return part.begin == reinterpret_cast<std::uintptr_t>(begin); });
}

void FrameWatch::begin_phase(const void* bottom) {
  bottom_ = reinterpret_cast<std::uintptr_t>(bottom);
  if (before_.size() < top_ - bottom_) before_.resize(top_ - bottom_);
  for_watched_parts([&](std::uintptr_t first, std::size_t count) {
    note_bytes(&before_[first - bottom_], bytes_at(first), count);
  });
}

bool FrameWatch::changed() const {
  bool same = true;
  for_watched_parts([&](std::uintptr_t first, std::size_t count) {
    same = same && same_bytes(&before_[first - bottom_], bytes_at(first), count);
  });
  return !same;
}

std::size_t FrameWatch::watched_bytes() const {
  std::size_t total = 0;
  for_watched_parts([&](std::uintptr_t /*first*/, std::size_t count) { total += count; });
  return total;
}

}  // namespace weft::detail::checked
