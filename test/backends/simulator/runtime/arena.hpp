// One range of addresses for all the memory of a device, so that one system call hides all of it.
#pragma once

#include <cstddef>
#include <deque>
#include <map>

namespace weft_sim {

/// Hands out poisoned blocks between guard bands, and keeps freed ones poisoned for a while before reuse.
class Arena {
 public:
  static constexpr std::size_t capacity = std::size_t{1} << 37;

  Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// Returns null if there is no room. The arena must be open.
  char* take(std::size_t bytes);
  /// Reports a write into the guard bands, or into a block freed earlier. The arena must be open.
  void give_back(char* block, std::size_t bytes);

  bool contains(const void* address) const;
  /// While the arena is closed, any access to it is a segmentation fault.
  void set_open(bool open);

 private:
  struct Extent {
    char* start;
    std::size_t size;
  };

  void reuse_oldest();

  char* base_;
  std::size_t used_ = 0;
  bool open_ = false;
  std::map<char*, std::size_t> vacant_;
  std::deque<Extent> quarantine_;
  std::size_t quarantined_bytes_ = 0;
};

}  // namespace weft_sim
