#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <weft/algorithms/npy/file.hpp>
#include <weft/core/error.hpp>

#include "../files/output_file.hpp"

namespace weft::detail::npy {

void write(const std::string& path, const Header& header, const void* values) {
  std::size_t bytes = header.type.bytes;
  for (const Index extent : header.shape) bytes *= static_cast<std::size_t>(extent);
  OutputFile file("write_npy", path);
  file.append(header_text(header));
  file.append({static_cast<const char*>(values), bytes});
  file.commit();
}

SharedOutput::SharedOutput(const std::string& path, const Header& header)
    : file_(std::make_unique<OutputFile>("write_npy", path)) {
  if (temporary().empty())
    throw Error("write_npy: '" + path +
                "' is no ordinary file, which several ranks need. Give the path of one.");
  file_->append(header_text(header));
}

SharedOutput::~SharedOutput() = default;

const std::string& SharedOutput::temporary() const { return file_->temporary(); }

void SharedOutput::commit() { file_->commit(); }

void SharedOutput::require_writable(const std::string& temporary, const std::string& path) {
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor >= 0 && close(descriptor) == 0) return;
  throw Error("write_npy: cannot write '" + path + "': " + std::strerror(errno) +
              "; it needs a folder that all ranks share");
}

}  // namespace weft::detail::npy
