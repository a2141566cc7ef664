#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <weft/runtime/shared_descriptor.hpp>

namespace weft::detail {

namespace {

namespace fs = std::filesystem;

// The real path of the folder, if that lists a process's or a thread's descriptors.
fs::path descriptor_folder_of(const fs::path& path) {
  std::error_code failed;
  const fs::path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", failed);
  return folder.native().starts_with("/proc/") && folder.filename() == "fd" ? folder : fs::path();
}

}  // namespace

// It stops at a descriptor's name, which only looks like a link.
std::string follow_links(std::string path) {
  for (int depth = 0; depth < 40 && descriptor_folder_of(path).empty(); ++depth) {
    std::error_code failed;
    const fs::path target = fs::read_symlink(path, failed);
    if (failed) break;
    path = fs::path(path).parent_path() / target;
  }
  return path;
}

std::optional<int> append_to_descriptor(const std::string& path) {
  const fs::path name = follow_links(path), folder = descriptor_folder_of(name);
  std::error_code failed;
  if (folder.empty() || !fs::is_symlink(name, failed)) return std::nullopt;
  std::fflush(nullptr);
  const int number = std::stoi(name.filename());
  const bool own = (folder / "").native().starts_with((fs::canonical("/proc/self", failed) / "").native());
  if (!own || (fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY)
    return open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  // Opening it again would give the file a second position, and the program's later output would overwrite
  // ours.
  lseek(number, 0, SEEK_END);
  return fcntl(number, F_DUPFD_CLOEXEC, 0);
}

}  // namespace weft::detail
