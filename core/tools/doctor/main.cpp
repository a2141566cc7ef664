// weft-doctor: says what weft was built for, what the machine has, and what to mend.
#include <cstdio>
#include <exception>
#include <string_view>
#include <weft/doctor.hpp>

namespace {

constexpr const char* usage =
    "Usage: weft-doctor [--json]\n\n"
    "Examines the build, the machine and each device, and lists problems with their remedies.\n"
    "Exits with 1 only if kernels cannot run.\n\n"
    "  --json             print one JSON object\n"
    "  --help             print this text\n";

}  // namespace

int main(int argc, char** argv) {
  bool json = false;
  for (int k = 1; k < argc; ++k) {
    const std::string_view argument = argv[k];
    if (argument == "--help" || argument == "-h") {
      std::fputs(usage, stdout);
      return 0;
    }
    if (argument != "--json") {
      std::fprintf(stderr, "weft-doctor: unknown option '%s'; see weft-doctor --help\n", argv[k]);
      return 2;
    }
    json = true;
  }
  try {
    const weft::Checkup checkup = weft::doctor();
    std::fputs((json ? checkup.json() : checkup.text()).c_str(), stdout);
    return checkup.kernels_run ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft-doctor: %s\n", error.what());
    return 1;
  }
}
