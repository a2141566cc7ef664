#include <doctest/doctest.h>
#include <unistd.h>

#include <csignal>

#include "child.hpp"
#include "json.hpp"

namespace {

using observe::Child;
using observe::Folder;
using observe::Json;
using observe::parse_json;
using Settings = std::vector<std::string>;

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

#define CHECK_HOLDS(text, part) CHECK_MESSAGE(occurrences(text, part) > 0, (text))

std::string output_of(const char* scenario, const Settings& settings, int status = 0, bool terminal = false) {
  Child child(scenario, settings, terminal);
  const int actual = child.finish();
  CHECK_MESSAGE(actual == status, child.output);
  return child.output;
}

// With single spaces, so that a table's row can be looked for.
std::string profile_of(const char* scenario, Settings settings = {}) {
  settings.emplace_back("WEFT_PROFILE=1");
  std::string text;
  for (const char next : output_of(scenario, settings)) {
    if (next != ' ' || !text.ends_with(' ')) text += next;
  }
  return text;
}

std::string device() { return output_of("device", {}); }

std::vector<Json> named(const Json& trace, const std::string& name, const char* category = "kernel") {
  std::vector<Json> events;
  for (const Json& event : trace["traceEvents"].items) {
    if (event["name"].text == name && event["cat"].text == category) events.push_back(event);
  }
  return events;
}

double end_of(const Json& event) { return event["ts"].number + event["dur"].number; }

}  // namespace

TEST_CASE("switched off, nothing is printed") {
  CHECK(output_of("kernels", {}).empty());
  CHECK(output_of("kernels", {"WEFT_PROFILE=0", "WEFT_MONITOR=", "WEFT_TRACE="}, 0, true).empty());
}

TEST_CASE("a bad setting is thrown by the first array, before the program prints anything") {
  for (const std::string name : {"WEFT_PROFILE", "WEFT_MONITOR", "WEFT_PROGRESS"}) {
    CHECK(output_of("hold", {name + "=yes"}, 3) ==
          "caught: " + name + " is 'yes', which makes no sense. Set it to 1 (on) or 0 (off), or unset it.\n");
  }
  const Folder folder;
  const std::string path = folder.path + "/missing/trace.json";
  CHECK(output_of("hold", {"WEFT_TRACE=" + path}, 3)
            .starts_with("caught: WEFT_TRACE: cannot write '" + path + "': No such file"));
  CHECK_HOLDS(output_of("hold", {"WEFT_TRACE=" + folder.path}, 3), "Is a directory");
  CHECK_HOLDS(output_of("hold", {"WEFT_TRACE=1"}, 3), "names a file");
}

TEST_CASE("the profile lists kernels, regions, transfers and allocations") {
  const std::string text = profile_of("kernels"), where = device();
  CHECK_HOLDS(text, "\n step " + where + " 70 ");
  CHECK_HOLDS(text, "\n observed.cpp:");
  CHECK_HOLDS(text, "\n a\"b\\c\\x0a\\x1b[2J\\xff\xc3\xa9 " + where + " 1 ");
  CHECK(occurrences(text, "\x1b") == 0);
  CHECK_HOLDS(text, "\n time loop 1 ");
  CHECK_HOLDS(text, "\n counts " + where + " -> host 1 ");
  CHECK_HOLDS(text, "allocations on");
  CHECK_HOLDS(text, "Outside kernels: ");
  CHECK_HOLDS(profile_of("kernels", {"WEFT_DEVICE=host"}), "\n step host 70 ");
}

TEST_CASE("the profile sees the threads of a launch") {
  const std::string text = profile_of("uneven", {"OMP_NUM_THREADS=3", "OMP_DYNAMIC=false"});
  CHECK_HOLDS(text, "\n lopsided host 1 ");
  CHECK_HOLDS(text, "Threads are unevenly loaded in 'lopsided'");
}

TEST_CASE("the profile and the trace give each kernel of a chain its own time") {
  const Folder folder;
  const std::string text = profile_of("chain", {"WEFT_TRACE=" + folder.path + "/t.json"});
  CHECK_HOLDS(text, "\n rare host 2 ");
  CHECK_HOLDS(text, "\n frequent host 4 ");
  CHECK_HOLDS(text, "A chain could not defer a launch: kernel 'look up'");
  CHECK_HOLDS(text, "'table'");
  const std::vector<Json> kernels = named(parse_json(folder.read("t.json")), "frequent");
  REQUIRE(kernels.size() == 4);
  CHECK(kernels[0]["dur"].number > 0);
  CHECK(end_of(kernels[1]) <= kernels[2]["ts"].number);
}

TEST_CASE("the trace has each activity once, in order, on its queue's track") {
  const Folder folder;
  CHECK(output_of("kernels", {"WEFT_TRACE=" + folder.path + "/t.json"}).empty());
  const Json trace = parse_json(folder.read("t.json"));
  const std::vector<Json> steps = named(trace, "step");
  const Json region = named(trace, "time loop", "region").at(0);
  REQUIRE(steps.size() == 70);
  CHECK(steps[0]["args"]["items"].number == 1000);
  CHECK(steps[0]["args"]["device"].text == device());
  CHECK(steps[0]["dur"].number > 0);
  CHECK(steps[0]["ts"].number >= region["ts"].number);
  for (std::size_t step = 1; step < steps.size(); ++step) {
    CHECK(steps[step]["tid"].text == steps[0]["tid"].text);
    CHECK(steps[step]["ts"].number >= end_of(steps[step - 1]) - 1e-4);
  }
  const bool same_track = named(trace, "other queue").at(0)["tid"].text == steps[0]["tid"].text;
  CHECK(same_track == (device() == "host"));
  CHECK(named(trace, "a\"b\\c\n\x1b[2J\\xff\xc3\xa9").size() == 1);
  CHECK(named(trace, "counts", "copy").at(0)["args"]["bytes"].number == 8000);
  CHECK(named(trace, "counts", "allocation").at(0)["args"]["bytes"].number == 8000);
}

TEST_CASE("ranks, and processes that inherit the variable, trace to files of their own") {
  const Folder folder;
  const std::string setting = "WEFT_TRACE=" + folder.path + "/t.json";
  CHECK_HOLDS(profile_of("kernels", {setting, "OMPI_COMM_WORLD_RANK=3", "OMPI_COMM_WORLD_SIZE=4"}),
              "profile of rank 3");
  CHECK(named(parse_json(folder.read("t.rank3.json")), "step").size() == 70);

  Child first("hold", {setting});
  REQUIRE(first.read_until("first line"));
  Child second("kernels", {setting});
  CHECK(second.finish() == 0);
  CHECK(first.finish() == 0);
  CHECK_HOLDS(second.output, "another process is tracing");
  CHECK(named(parse_json(folder.read("t.json")), "held").size() == 1);
  CHECK(named(parse_json(folder.read("t." + std::to_string(second.id) + ".json")), "step").size() == 70);
}

TEST_CASE("a trace is whole after a kill, and after its disk fills") {
  const Folder folder;
  const std::string setting = "WEFT_TRACE=" + folder.path + "/t.json";
  Child child("hold", {setting, "WEFT_MONITOR=1"});
  REQUIRE(child.read_until("running 'held'"));
  child.output.clear();
  REQUIRE(child.read_until("running 'held'"));  // the trace has been flushed since
  kill(child.id, SIGKILL);
  CHECK(child.finish() == 128 + SIGKILL);
  CHECK(named(parse_json(folder.read("t.json")), "before").size() == 1);

  CHECK(occurrences(output_of("full", {setting}), "The trace ends here") == 1);
  CHECK(parse_json(folder.read("t.json"))["traceEvents"].items.size() > 1);
}

TEST_CASE("exit is safe with a static array, a running thread, an open region and a forked child") {
  const Folder folder;
  const std::string text = profile_of("exit", {"WEFT_TRACE=" + folder.path + "/t.json", "WEFT_MONITOR=1"});
  CHECK(occurrences(text, "weft profile") == 1);
  CHECK(occurrences(text, "in the child") == 0);
  const Json trace = parse_json(folder.read("t.json"));
  for (const char* kernel : {"parent", "unfinished", "after main"}) CHECK(named(trace, kernel).size() == 1);
  CHECK(named(trace, "never closed", "region").size() == 1);
}

TEST_CASE("memory stays level under ever-new labels, and a late kernel is still listed") {
  const std::string text = profile_of("flood", {"WEFT_TRACE=/dev/null"});
  CHECK(std::stol(text) < 3000);  // kilobytes; the labels alone are 4000 or more
  CHECK_HOLDS(text, "\n latecomer host 1 ");
  CHECK_HOLDS(text, "\n (other labels) " + device() + (device() == "host" ? " 149951 " : " 29951 "));
}

TEST_CASE("the monitor prints plain lines into a pipe") {
  Child child("hold", {"WEFT_MONITOR=1"});
  CHECK(child.read_until("in 'holding'; 2 launches | CPU "));
  CHECK(child.finish() == 0);
  CHECK_HOLDS(child.output, "running 'held' on the host");
  CHECK_HOLDS(child.output, "ended; 2 launches");
  CHECK(child.output.find_first_of("\x1b\r") == std::string::npos);
  if (device() != "host") CHECK_HOLDS(child.output, "| device 1 load unknown, not used by this program");
}

TEST_CASE("the monitor keeps the bottom of a terminal, and gives it back at exit or on a signal") {
  for (const bool interrupt : {false, true}) {
    Child child("hold", {"WEFT_MONITOR=1"}, true);
    REQUIRE(child.read_until("running 'held' on the host"));
    if (interrupt) {
      kill(child.id, SIGINT);
      CHECK_FALSE(child.read_until("last line"));
    }
    CHECK(child.finish() == (interrupt ? 128 + SIGINT : 0));
    CHECK_HOLDS(child.output, "\x1b[24;1H");
    const std::size_t given_back = child.output.rfind("\x1b[r");
    REQUIRE(given_back != std::string::npos);
    CHECK(given_back > child.output.rfind("\x1b[1;"));
  }
}

TEST_CASE("a progress bar is silent unless it has a terminal or is asked for, and ends with all work done") {
  CHECK(output_of("progress", {}).empty());
  CHECK(output_of("progress", {"WEFT_PROGRESS=0"}, 0, true).empty());
  const std::string plain = output_of("progress", {"WEFT_PROGRESS=1"});
  CHECK_HOLDS(plain, "steps 100% 40/40 ");
  CHECK(plain.find_first_of("\x1b\r") == std::string::npos);
  CHECK_HOLDS(output_of("progress", {}, 0, true), "\rsteps 100% [#####");
}

TEST_CASE("the doctor tries every device, and its JSON parses") {
  const Json report = parse_json(output_of("doctor", {"OMP_NUM_THREADS=1", "WEFT_SIM_DEVICES=1"}));
  CHECK(report["kernels_run"].text == "true");
  CHECK(report["processor"]["threads"].number == 1);
  CHECK(report["devices"].items.size() == (device() == "host" ? 1u : 2u));
  for (const Json& tried : report["devices"].items) {
    CHECK(tried["error"].text == "null");
    CHECK(tried["bytes_per_second"].number > 0);
    CHECK(tried["launch_seconds"].number > 0);
  }
}

TEST_CASE("the doctor fails where kernels cannot run, and says why") {
  const auto first_problem = [](const std::string& setting) {
    return parse_json(output_of("doctor", {setting}, 1))["problems"].items.at(0);
  };
  CHECK_HOLDS(first_problem("WEFT_DEVICE=\"banana\"")["what"].text, "WEFT_DEVICE is '\"banana\"'");
  CHECK_HOLDS(first_problem("WEFT_MONITOR=2")["what"].text, "WEFT_MONITOR is '2'");
  if (device() != "host") CHECK_HOLDS(first_problem("WEFT_SIM_DEVICES=0")["what"].text, "no GPU to run on");
}
