#include "record.hpp"

#include <fstream>
#include <type_traits>

namespace bench {
namespace {

// One description of the fields serves both directions: `bytes` writes its argument or fills it.
template <class Bytes, class... Values>
void transfer_each(Bytes& bytes, Values&... values);

template <class Bytes, class T>
void transfer(Bytes& bytes, T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    bytes(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<T, Timing>) {
    transfer_each(bytes, value.name, value.target, value.skipped, value.correct, value.batch, value.samples);
  } else if constexpr (std::is_same_v<T, Goal>) {
    transfer_each(bytes, value.name, value.value, value.target, value.at_least);
  } else if constexpr (std::is_same_v<T, Result>) {
    transfer_each(bytes, value.name, value.description, value.headline, value.group, value.sizes,
                  value.skipped, value.error, value.work, value.unit, value.limit_name, value.limit,
                  value.timings, value.goals, value.notes);
  } else {
    std::size_t size = value.size();
    transfer(bytes, size);
    value.resize(size);
    for (auto& element : value) transfer(bytes, element);
  }
}

template <class Bytes, class... Values>
void transfer_each(Bytes& bytes, Values&... values) {
  (transfer(bytes, values), ...);
}

}  // namespace

bool write_record(const std::string& path, std::vector<Result> results) {
  std::ofstream file(path, std::ios::binary);
  auto write = [&](char* data, std::streamsize size) { file.write(data, size); };
  transfer(write, results);
  return file.flush().good();
}

std::vector<Result> read_record(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  auto read = [&](char* data, std::streamsize size) { file.read(data, size); };
  std::vector<Result> results;
  transfer(read, results);
  if (!file) results.clear();
  return results;
}

}  // namespace bench
