// weft's own copy of the caller's communicator, and how the ranks agree that a step has failed.
#pragma once

#include <mpi.h>

#include <exception>
#include <string>
#include <vector>
#include <weft/core/error.hpp>
#include <weft/core/index.hpp>

namespace weft::detail::mpi {

inline void check(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw Error(std::string(call) + " failed: " + text +
              ". The ranks may be out of step now; end the program.");
}

inline bool is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

inline void require_running() {
  if (is_running()) return;
  throw Error(
      "a distributed array or grid was used while MPI is not running. Call MPI_Init first, or make a "
      "weft::MpiScope at the start of main.");
}

class Communicator {
 public:
  // A duplicate, so that weft's messages cannot meet the caller's.
  explicit Communicator(MPI_Comm callers) {
    require_running();
    if (callers == MPI_COMM_NULL) {
      throw Error(
          "a distributed array or grid was given MPI_COMM_NULL. Make it only on the communicator's own "
          "ranks.");
    }
    check(MPI_Comm_dup(callers, &handle_), "MPI_Comm_dup");
    MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN);
    MPI_Comm_rank(handle_, &rank_);
    MPI_Comm_size(handle_, &size_);
  }
  ~Communicator() {
    if (is_running()) MPI_Comm_free(&handle_);
  }
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  // Makes it a Cartesian one. Every rank keeps its number.
  void arrange(int axes, const int* ranks, const int* periodic) {
    MPI_Comm cartesian = MPI_COMM_NULL;
    check(MPI_Cart_create(handle_, axes, ranks, periodic, 0, &cartesian), "MPI_Cart_create");
    MPI_Comm_free(&handle_);
    handle_ = cartesian;
    MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN);
  }

  MPI_Comm handle() const {
    require_running();
    return handle_;
  }
  int rank() const { return rank_; }
  int size() const { return size_; }

  // Whether both have the same processes in the same order.
  bool matches(const Communicator& other) const {
    int likeness = MPI_UNEQUAL;
    check(MPI_Comm_compare(handle(), other.handle(), &likeness), "MPI_Comm_compare");
    return likeness == MPI_IDENT || likeness == MPI_CONGRUENT;
  }

  // Every rank's value, in the ranks' order.
  template <class T>
  std::vector<T> from_all(const T& mine) const {
    std::vector<T> values(static_cast<std::size_t>(size_));
    check(MPI_Allgather(&mine, sizeof(T), MPI_BYTE, values.data(), sizeof(T), MPI_BYTE, handle()),
          "MPI_Allgather");
    return values;
  }

  void broadcast(void* data, std::size_t bytes, int root) const {
    check(MPI_Bcast(data, static_cast<int>(bytes), MPI_BYTE, root, handle()), "MPI_Bcast");
  }

  std::string text_of(int root, std::string mine) const {
    std::size_t length = mine.size();
    broadcast(&length, sizeof length, root);
    mine.resize(length);
    broadcast(mine.data(), length, root);
    return mine;
  }

 private:
  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

// A step that each rank takes alone, and whose failure every rank then learns of.
class Agreement {
 public:
  template <class Step>
  Agreement(const Communicator& ranks, const Step& step) : ranks_(ranks), first_failed_(ranks.size()) {
    try {
      step();
    } catch (const std::exception& error) {
      note(error);
    } catch (...) {
      note(Error("something was thrown that is no std::exception."));
    }
    check(MPI_Iallreduce(MPI_IN_PLACE, &first_failed_, 1, MPI_INT, MPI_MIN, ranks.handle(), &request_),
          "MPI_Iallreduce");
  }
  ~Agreement() {
    if (request_ != MPI_REQUEST_NULL && is_running()) MPI_Wait(&request_, MPI_STATUS_IGNORE);
  }
  Agreement(const Agreement&) = delete;
  Agreement& operator=(const Agreement&) = delete;

  // Throws the error of the lowest rank that had one, with its type and that rank's number.
  void conclude() {
    check(MPI_Wait(&request_, MPI_STATUS_IGNORE), "MPI_Wait");
    if (first_failed_ == ranks_.size()) return;
    ranks_.broadcast(&kind_, sizeof kind_, first_failed_);
    message_ = ranks_.text_of(first_failed_, message_);
    const std::string text = std::string("on rank ").append(std::to_string(first_failed_)) + ": " + message_;
    switch (kind_) {
      case Kind::wrong_device:
        throw WrongDevice(text);
      case Kind::shape_mismatch:
        throw ShapeMismatch(text);
      case Kind::out_of_memory:
        throw OutOfMemory(text);
      case Kind::kernel_fault:
        throw KernelFault(text);
      case Kind::device_lost:
        throw DeviceLost(text);
      case Kind::other:
        throw Error(text);
    }
  }

 private:
  enum class Kind : std::uint8_t {
    other,
    wrong_device,
    shape_mismatch,
    out_of_memory,
    kernel_fault,
    device_lost
  };

  void note(const std::exception& error) {
    first_failed_ = ranks_.rank();
    message_ = error.what();
    if (dynamic_cast<const WrongDevice*>(&error) != nullptr) kind_ = Kind::wrong_device;
    if (dynamic_cast<const ShapeMismatch*>(&error) != nullptr) kind_ = Kind::shape_mismatch;
    if (dynamic_cast<const OutOfMemory*>(&error) != nullptr ||
        dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
      kind_ = Kind::out_of_memory;
    if (dynamic_cast<const KernelFault*>(&error) != nullptr) kind_ = Kind::kernel_fault;
    if (dynamic_cast<const DeviceLost*>(&error) != nullptr) kind_ = Kind::device_lost;
  }

  const Communicator& ranks_;
  int first_failed_;
  Kind kind_ = Kind::other;
  std::string message_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

template <class Step>
void together(const Communicator& ranks, const Step& step) {
  Agreement(ranks, step).conclude();
}

}  // namespace weft::detail::mpi
