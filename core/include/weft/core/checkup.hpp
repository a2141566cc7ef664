// What the doctor finds. <weft/doctor.hpp> gathers it.
#pragma once

#include <string>
#include <vector>
#include <weft/core/contract/file_build.hpp>
#include <weft/core/device.hpp>
#include <weft/core/index.hpp>

namespace weft {

/// Facts about the build and the machine, and the problems that follow from them. A figure that is not known
/// is 0, and such text is empty.
struct Checkup {
  struct Build {
    std::string backend{};
    bool has_devices = false;
    std::string compiler{};  ///< of the file that called `doctor`
    /// Whether `file` was optimised. Of the program's files with kernels, that one was compiled for the least
    /// speed.
    bool optimised = true;
    std::string vectors{};  ///< of `file`, such as "AVX2"
    bool library_optimised = true;
    std::string file{};
    bool for_size = false;
    bool has_kernel_flags = true;
  };

  struct Processor {
    std::string name{};
    std::string vectors{};  ///< such as "AVX2"
    int cores = 0;
    int allowed_cores = 0;         ///< by affinity
    double core_quota = 0;         ///< by the cgroup
    double busy_cores = 0;         ///< of those allowed, with other processes
    std::size_t memory_limit = 0;  ///< by the cgroup
    int threads = 0;               ///< of a launch on the host
    std::string omp_num_threads{};
    bool one_of_several_ranks = false;
  };

  struct Gpus {
    int nvidia_installed = 0;
    int amd_installed = 0;
    int usable = 0;
    std::string why_none{};
    bool sent_to_host = false;  ///< by WEFT_DEVICE=host
    std::string driver_version{};
    std::string runtime_version{};
    bool driver_too_old = false;
    std::string compiled_architectures{};
  };

  struct Library {
    std::string name{};
    bool present = false;
    std::string purpose{};
  };

  /// A device, and how a kernel did on it.
  struct Trial {
    int number = -1;  ///< -1 for the host
    std::string name{};
    std::string architecture{};
    bool compiled_for = true;
    MemoryInfo memory{};
    std::string error{};  ///< empty if the kernel ran and its result was right
    double bytes_per_second = 0;
    std::size_t bytes_moved = 0;    ///< by one launch of that measurement
    double launch_seconds = 0;      ///< for each of many that are queued
    double round_trip_seconds = 0;  ///< for one launch and a wait
  };

  struct Problem {
    std::string id{};  ///< a fixed word, such as "unoptimised"
    std::string what{};
    std::string remedy{};
  };

  Build build{};
  Processor processor{};
  Gpus gpus{};
  std::vector<Library> libraries{};
  std::vector<Trial> devices{};
  /// Why weft could not start, such as a bad WEFT_DEVICE.
  std::string start_error{};
  /// Whether a kernel runs, with the right result, on the current device.
  bool kernels_run = false;

  /// The problems that the facts above show, the worst first.
  std::vector<Problem> problems() const;
  /// The facts and then the problems, for a person or as one JSON object.
  std::string text() const;
  std::string json() const;
};

namespace detail {

// Runs a kernel over two arrays of `items` doubles, `launches` times, waiting after each or only after all.
// Gives the least mean time of a launch over a few such rounds, and throws if the result is wrong.
using KernelTrial = double (*)(Device device, Index items, int launches, bool wait_for_each);

// The compiler and `caller` describe the file that holds the trial.
Checkup examine(const std::string& compiler, FileBuild caller, KernelTrial trial);

// For a KernelTrial.
double trial_clock() noexcept;
void check_trial(const std::vector<double>& results, double expected);

std::string processor_vectors();

// The code that stands on core defines this, since core itself uses no library.
std::vector<Checkup::Library> optional_libraries(bool uses_gpus);

}  // namespace detail

}  // namespace weft
