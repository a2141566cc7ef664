#include "output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <weft/core/error.hpp>
#include <weft/runtime/shared_descriptor.hpp>

namespace weft::detail {
namespace {

std::string folder_of(const std::string& path) { return path.substr(0, path.find_last_of('/') + 1); }

}  // namespace

OutputFile::OutputFile(const char* operation, std::string path)
    : operation_(operation), path_(std::move(path)) {
  struct stat old = {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || path_.empty())) fail();
  if (const std::optional<int> shared = append_to_descriptor(path_)) {
    descriptor_ = *shared;
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    // A rename would pass over the file's own write protection.
    if (exists && access(path_.c_str(), W_OK) != 0) fail();
    target_ = follow_links(path_);
    const mode_t mode = exists ? old.st_mode & 0777 : 0666;
    int attempt = 0;
    do {
      temporary_ =
          folder_of(target_) + ".weft-" + std::to_string(getpid()) + "-" + std::to_string(attempt++) + ".tmp";
      descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor_ < 0 && errno == EEXIST);
    if (exists && descriptor_ >= 0) {
      // Not every user may give a file away, nor has every file system modes; the contents matter more.
      [[maybe_unused]] const bool owned = fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                                          fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid) == 0;
      fchmod(descriptor_, mode);
    }
  }
  if (descriptor_ < 0) fail();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::append(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::commit() {
  // Without this, a power cut could leave the new name on an empty file.
  if (!temporary_.empty() && fsync(descriptor_) != 0 && errno != EINVAL) fail();
  const int closed = close(descriptor_);
  descriptor_ = -1;
  if (closed != 0 || (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0)) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const char* const reason = std::strerror(errno);
  throw Error(std::string(operation_) + ": cannot write '" + path_ + "': " + reason +
              "; it needs a writable file in a writable folder with room for a second copy");
}

}  // namespace weft::detail
