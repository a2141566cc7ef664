// The program that the tests watch. Its argument names a scenario, and it exits with 0 if that went as it
// should.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <weft/core.hpp>
#include <weft/doctor.hpp>
#include <weft/runtime/pending_launches.hpp>

#if __has_include(<weft_sim/control.hpp>)
#include <weft_sim/control.hpp>
#define OBSERVED_ON_SIMULATOR
#endif

namespace {

using weft::Array;
using weft::Index;

struct AddOne {
  Array<Index> counts;
  WEFT_FUNCTION void operator()(Index i) const { counts(i) += 1; }
};

void add_one(std::string_view label, const Array<Index>& counts) {
  weft::for_each(label, counts.size(), AddOne{counts});
}

// Its destructor runs after the simulated runtime has unloaded.
struct Lasting {
  Array<Index> array;
  ~Lasting() {
    if (array.size() != 0) weft::for_each(weft::host(), "after main", 1, [](Index) {});
  }
} lasting;

bool kernels() {
  const Array<Index> counts("counts", 1000);
  {
    const weft::Region region("time loop");
    for (int step = 0; step < 70; ++step) add_one("step", counts);
    weft::wait();
  }
  add_one("", counts);
  add_one("a\"b\\c\n\x1b[2J\xff\xc3\xa9", counts);
  const weft::Queue other;
  weft::for_each(other, "other queue", 1000, AddOne{counts});
  return weft::to_vector(counts)[999] == 73;
}

// Stays in a kernel until the test has seen enough and closes its input.
bool hold() {
  add_one("before", Array<Index>("counts", 10));
  weft::wait();
  std::puts("first line");
  std::fflush(stdout);
  const weft::Region region("holding");
  weft::for_each(weft::host(), "held", 1, [](Index) {
    for (char byte = 0; read(STDIN_FILENO, &byte, 1) > 0;) {
    }
  });
  std::puts("last line");
  return true;
}

bool hard_exit() {
  lasting.array = Array<Index>("lasting", 10);
  add_one("parent", lasting.array);
  weft::wait();
  const pid_t child = fork();
  if (child == 0) {
    weft::for_each(weft::host(), "in the child", 1, [](Index) {});
    std::exit(0);
  }
  int status = 1;
  waitpid(child, &status, 0);
  std::thread([] {
    for (;;) weft::for_each(weft::host(), "background", 1, [](Index) {});
  }).detach();
  const weft::Region region("never closed");
  add_one("unfinished", lasting.array);
  std::exit(status == 0 ? 0 : 1);
}

long peak_kilobytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

bool flood(Index launches) {
  const Array<Index> counts("counts", 1);
  long settled = 0;
  for (Index launch = 0; launch < launches; ++launch) {
    if (launch == launches / 3) settled = peak_kilobytes();
    add_one(std::string(200, 'x') + std::to_string(launch), counts);
  }
  weft::for_each(weft::host(), "latecomer", 1, [](Index) { usleep(100000); });
  std::printf("%ld\n", peak_kilobytes() - settled);
#ifdef OBSERVED_ON_SIMULATOR
  if (weft_sim::holdings().events > 10000) return false;
#endif
  return weft::to_vector(counts)[0] == launches;
}

// One item holds all the work, so one thread does.
bool uneven() {
  weft::for_each(weft::host(), "lopsided", 1 << 16, [](Index i) { i == 0 ? void(usleep(100000)) : void(); });
  return true;
}

bool progress() {
  const Array<Index> finished(weft::pinned, "finished", 1);
  weft::Progress bar("steps", 40);
  for (Index step = 1; step <= 40; ++step) {
    weft::for_each(weft::current_device(), "step", 1, AddOne{finished});
    bar.advance();
#ifdef OBSERVED_ON_SIMULATOR
    if (!bar.shown() && step == 20 && weft_sim::pending_work() < 20) return false;  // it must not have waited
#endif
  }
  if (bar.shown()) return true;  // its last line has to wait for the work
  const Index counted = bar.done();
  if (counted > *finished.data()) return false;
  weft::wait();
  return bar.done() == 40;
}

bool doctor() {
  const weft::Checkup checkup = weft::doctor();
  std::fputs(checkup.json().c_str(), stdout);
  return checkup.kernels_run;
}

bool chained() {
  weft::detail::chain_caches() = {4096, 65536};
  const Array<Index> counts(weft::host(), "counts", 100000);
  weft::chain(weft::Reach{0}, [&] {
    for (int step = 0; step < 6; ++step) add_one(step % 3 == 0 ? "rare" : "frequent", counts);
    const Array<Index> table(weft::host(), "table", 4);
    weft::for_each("look up", counts.size(), WEFT_KERNEL(Index i) { counts(i) += table(i % 4); });
  });
  return counts(0) == 6;
}

bool run(const std::string& scenario) {
  if (scenario == "device") return std::fputs(weft::backend_has_devices ? "device 0" : "host", stdout) >= 0;
  if (scenario == "kernels") return kernels();
  if (scenario == "chain") return chained();
  if (scenario == "hold") return hold();
  if (scenario == "exit") return hard_exit();
  if (scenario == "flood") return flood(weft::backend_has_devices ? 30000 : 150000);
  if (scenario == "uneven") return uneven();
  if (scenario == "progress") return progress();
  if (scenario == "doctor") return doctor();
  if (scenario == "full") {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{100000, 100000};
    return setrlimit(RLIMIT_FSIZE, &limit) == 0 && flood(2000);
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return argc == 2 && run(argv[1]) ? 0 : 1;
  } catch (const weft::Error& error) {
    std::fprintf(stderr, "caught: %s\n", error.what());
    return 3;
  }
}
