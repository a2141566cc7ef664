// One launch from start to finish: the arrays it holds, the device and queue that follow from them, and its
// fault.
#pragma once

#include <new>
#include <weft/core/array/handle.hpp>
#include <weft/core/launch/work.hpp>

namespace weft::detail {

// As a default argument, the caller's file and line.
struct SourceLine {
  explicit constexpr SourceLine(const char* in = __builtin_FILE(), int at = __builtin_LINE())
      : file(in), line(at) {}
  const char* file;
  int line;
};

struct Label {
  std::string_view text;
  SourceLine source;

  // The text, or the file and line where there is none.
  std::string name() const;
  // Such as "kernel 'init' (heat.cpp:12)".
  std::string describe() const;
};

class Observation;
class KeptLaunch;

// A failed WEFT_ASSERT.
struct Fault {
  const char* message;
  const char* file;
  int line;
  bool has_value;
  Index value;
};

// The first fault of a queue or a host launch. Text is copied, since the host cannot read a GPU's literals.
struct FaultRecord {
  enum State : unsigned { empty, claimed, ready };
  unsigned state;
  int line;
  int has_value;
  Index value;
  std::uint64_t launch;  // Launch::ticket() of the kernel
  char message[200];
  char file[56];  // without its folder
  // Not every bus carries a GPU's atomics, so its items claim the record by storing `round` in a word of the
  // device's own memory. The host counts `round` up whenever it empties the record.
  unsigned long long round;
  unsigned long long* claimed_round;

  // For the one item that moved `state` from `empty` to `claimed`, which then publishes `ready`.
  WEFT_FUNCTION void fill(const Fault& fault, std::uint64_t ticket) {
    line = fault.line;
    has_value = fault.has_value ? 1 : 0;
    value = fault.value;
    launch = ticket;
    copy_text(message, sizeof message, fault.message);
    const char* base_name = fault.file;
    WEFT_KEEP_ROLLED
    for (const char* at = fault.file; *at != 0; ++at) {
      if (*at == '/') base_name = at + 1;
    }
    copy_text(file, sizeof file, base_name);
  }

 private:
  WEFT_FUNCTION static void copy_text(char* to, std::size_t room, const char* from) {
    std::size_t length = 0;
    WEFT_KEEP_ROLLED
    for (; length + 1 < room && from[length] != 0; ++length) to[length] = from[length];
    to[length] = 0;
  }
};

// Records a fault of the host kernel that this thread is running, or else for the thread's next wait.
[[gnu::cold]] void record_host_fault(const Fault& fault) noexcept;

// Something to do when a host launch ends, or when one thread's share of it does.
struct Epilogue {
  void (*run)(Epilogue& self) noexcept;
  Epilogue* next = nullptr;
};

// Use: `submit` work that holds a `capture` of the kernel.
class Launch {
 public:
  Launch(Place place, const Label& label) : place_(place), label_(label) {
    fault_.state = FaultRecord::empty;
  }
  ~Launch() {
    if (needs_cleaning_) clean();
  }
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  // The launch's one copy of the kernel. Its arrays are noted here, and count no references. But once a copy
  // constructor has made an array, its handles are the only ones, so from then on they count, and the launch
  // notes those that are left in the end.
  template <class Kernel>
  Kernel capture(const Kernel& kernel) {
    const Capturing capturing(this);
    return kernel;
  }
  void note(Reference array) noexcept;
  // None of these is null.
  void note(const Reference* arrays, int count) noexcept;
  void forget(Reference array) noexcept;
  // Whether the launch's copy of the kernel has a counted handle to the array.
  bool owns(Reference array) const noexcept;

  // Runs the work that `make()` returns between `begin` and `end`, and destroys it. Or hands it to this
  // thread's chain or recording, for which it is made on the heap.
  template <class Make>
  [[gnu::always_inline]] void submit(const WorkType& type, Index items, const Make& make,
                                     const ItemBox& box = {}) {
    using Work = decltype(make());
    alignas(Work) unsigned char local[sizeof(Work)];
    const bool runs_now = deferral.chain == nullptr && deferral.recording == nullptr;
    run_or_keep(type, ::new (runs_now ? local : lasting_room_for(type, local)) Work(make()), items, box);
  }

  // Chooses the device, or throws WrongDevice.
  Device resolve();
  // Resolves, and orders the launch after the earlier uses of its arrays.
  void begin(Index items);
  // Records the launch as its arrays' last use. On the host, throws the kernel's fault.
  void end();

  // For any thread that runs the launch's items. `end` runs it.
  void at_end(Epilogue& epilogue) noexcept;

  const Label& label() const { return label_; }
  bool names_host() const { return place_.names_host; }
  Device device() const { return place_.device; }
  Index items() const { return items_; }
  const Reference* arrays() const { return arrays_; }
  int array_count() const { return array_count_; }
  FaultRecord& host_fault() { return fault_; }

  // The chain whose reach the back end is to verify, or null.
  PendingLaunches* watching_chain() const { return watching_chain_; }

  // Null unless a profile, a trace or the monitor is on.
  Observation* observation() const { return observation_; }

  // The queue of a resolved launch.
  Queue queue() const;

  // For launches on a device: the driver's stream, the record that kernels write faults to, and the number
  // by which such a record names this launch.
  void* stream() const;
  FaultRecord* device_fault() const;
  std::uint64_t ticket() const { return ticket_; }

  // Marks this thread as running a launch's items while it lives.
  class Running {
   public:
    explicit Running(Launch* launch);
    ~Running();
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;

    // The launch whose items this thread is running, or null.
    static Launch* launch();
    // The thread runs it when it next leaves a launch.
    static void at_end(Epilogue& epilogue);

   private:
    Launch* outer_;
  };

 private:
  friend class KeptLaunch;
  friend class PendingLaunches;

  class Capturing {
   public:
    explicit Capturing(Launch* launch);
    ~Capturing();
    Capturing(const Capturing&) = delete;
    Capturing& operator=(const Capturing&) = delete;

   private:
    Launch* outer_;
    Launch* outer_counting_;
  };

  void* lasting_room_for(const WorkType& type, void* local);
  void run_or_keep(const WorkType& type, void* work, Index items, const ItemBox& box);
  void hand_over(const WorkType& type, void* work, Index items, const ItemBox& box);
  void grow(int needed) noexcept;
  void own_arrays() noexcept;
  void begin_in_full();
  void end_in_full();
  void clean() noexcept;

  static constexpr int inline_capacity = 48;

  Place place_;
  Label label_;
  Index items_ = 0;
  std::uint64_t ticket_ = 0;
  Observation* observation_ = nullptr;
  Epilogue* epilogues_ = nullptr;
  PendingLaunches* watching_chain_ = nullptr;
  void* capture_stream_ = nullptr;  // takes the work in place of the queue's own, to make a graph of it
  void* room_ = nullptr;            // on the heap, and not yet given away
  std::size_t room_alignment_ = 0;
  bool resolved_ = false;
  bool needs_cleaning_ = false;  // something is on the heap, or the launch began and has not ended
  Reference* arrays_ = inline_arrays_;
  int array_count_ = 0;
  int owned_count_ = 0;  // the launch has references of its own to so many
  int capacity_ = inline_capacity;
  Reference inline_arrays_[inline_capacity];
  FaultRecord fault_;
};

template <class Work, bool Borrows, bool CallsLibrary = false>
inline constexpr WorkType type_of_work{sizeof(Work), alignof(Work),   Work::run, destroy_work<Work>,
                                       nullptr,      Chaining::never, Borrows,   CallsLibrary};

}  // namespace weft::detail
