// The exceptions. A message names the operation, the arrays by label, the offending value and the remedy.
#pragma once

#include <stdexcept>

namespace weft {

/// The base of everything weft throws.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);
  explicit Error(const char* message);
};

/// An array was used where it does not live. Nothing ran.
class WrongDevice : public Error {
 public:
  using Error::Error;
};

/// Extents do not agree. The output is untouched.
class ShapeMismatch : public Error {
 public:
  using Error::Error;
};

/// An allocation failed even after the cache was emptied. Live arrays are intact and the program can go on.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A kernel failed a WEFT_ASSERT or a check. The program can go on.
class KernelFault : public Error {
 public:
  using Error::Error;
};

/// A GPU reported an error from which only a new process recovers.
class DeviceLost : public Error {
 public:
  using Error::Error;
};

namespace detail {
// The message of this thread's latest Error, or an empty text. A job that has to end says why with it.
const char* latest_error();
}  // namespace detail

}  // namespace weft
