// A parameter study of stiff kinetics: how long Robertson's reactions take to turn most of A into C.
// test-args: --yield 0.5
#include <fstream>
#include <weft/io.hpp>
#include <weft/ode.hpp>

#include "options.hpp"

namespace {

// [study]
using V = weft::Vec<double, 3>;  // the amounts of A, B and C, or the three rates

weft::ode::Solution<V, double> study(weft::Array<const V> rates, double yield, std::vector<double> times) {
  const auto reactions = WEFT_KERNEL(V u, V k, double /*t*/) {
    const double made = k[0] * u[0], paired = k[1] * u[1] * u[1], undone = k[2] * u[1] * u[2];
    return V{undone - made, made - undone - paired, paired};
  };
  const auto missing = WEFT_KERNEL(V u, V /*k*/, double /*t*/) { return yield - u[2]; };
  const auto stop = WEFT_KERNEL(V& /*u*/, V /*k*/, double /*t*/) { return false; };
  return weft::ode::solve(reactions, V{1, 0, 0}, rates,
                          {.t1 = times.back(), .abstol = 1e-12, .reltol = 1e-6, .save_at = times},
                          weft::ode::Stiff{}, weft::ode::Crossing{missing, stop});
}
// [/study]

constexpr int first_decade = -2, last_decade = 10, saves_per_decade = 8;

std::vector<double> save_times() {
  std::vector<double> times;
  for (int k = first_decade * saves_per_decade; k <= last_decade * saves_per_decade; ++k)
    times.push_back(std::pow(10.0, static_cast<double>(k) / saves_per_decade));
  return times;
}

weft::Array<V> read_rates(const std::string& path) {
  if (path.empty()) return weft::from_host({V{0.04, 3e7, 1e4}, V{0.4, 3e7, 1e4}, V{0.04, 3e7, 1e5}});
  return weft::read_csv<V>(path, {.columns = {"k1", "k2", "k3"}});
}

// The amount of C against the logarithm of time, up to a dot where each run ended.
void draw(const std::string& path, const weft::ode::Solution<V, double>& solution) {
  const auto x = [](double t) {
    return 60 + 55 * (std::max<double>(std::log10(t), first_decade) - first_decade);
  };
  const auto y = [](double amount) { return 340 - 300 * amount; };
  std::ofstream svg(path);
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='400' font-family='sans-serif' "
         "font-size='13' text-anchor='middle'>\n<rect width='100%' height='100%' fill='white'/>\n"
         "<text x='390' y='24' font-size='16'>Amount of C</text>\n<text x='390' y='385'>time</text>\n";
  for (int power = first_decade; power <= last_decade; ++power) {
    const double at = x(std::pow(10.0, power));
    svg << "<path d='M" << at << " 40V340' stroke='#ddd'/><text x='" << at << "' y='360'>1e" << power
        << "</text>\n";
  }
  for (const double amount : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    svg << "<path d='M60 " << y(amount) << "H720' stroke='#ddd'/><text x='35' y='" << y(amount) + 4 << "'>"
        << amount << "</text>\n";
  }
  const auto times = weft::to_vector(solution.times), reached = weft::to_vector(solution.reached);
  const std::vector<V> states = weft::to_vector(solution.states);
  for (std::size_t run = 0; run < reached.size(); ++run) {
    double last_x = x(0), last_y = y(0);
    svg << "<polyline fill='none' stroke='#0072b2' points='";
    for (std::size_t k = 0; k < times.size(); ++k) {
      const double amount = states[run * times.size() + k][2];
      if (std::isnan(amount)) break;
      last_x = x(std::min(times[k], reached[run]));
      last_y = y(amount);
      svg << last_x << ',' << last_y << ' ';
    }
    svg << "'/><circle cx='" << last_x << "' cy='" << last_y << "' r='3' fill='#d55e00'/>\n";
  }
  svg << "</svg>\n";
  svg.close();
  if (!svg) throw weft::Error("cannot write '" + path + "'; check that its folder exists and has room");
}

int run(const std::string& input, double yield, const std::string& plot) {
  const auto solution = study(read_rates(input), yield, save_times());
  const auto status = weft::to_vector(solution.status);
  const auto reached = weft::to_vector(solution.reached);
  int failed = 0;
  for (std::size_t k = 0; k < status.size(); ++k) {
    const bool stopped = status[k] == weft::ode::Status::stopped, ok = status[k] == weft::ode::Status::ok;
    const char* outcome = stopped ? "yield reached" : ok ? "yield not reached" : to_string(status[k]);
    std::printf("run %zu: %s at t = %.5g\n", k + 1, outcome, reached[k]);
    failed += stopped || ok ? 0 : 1;
  }
  if (!plot.empty()) draw(plot, solution);
  if (failed != 0) std::fprintf(stderr, "kinetics: %d of the runs failed; check their rates\n", failed);
  return failed == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  std::string input, plot;
  double yield = 0.9;
  example::Options options(
      "Solves A -> B (k1), 2B -> B + C (k2), B + C -> A + C (k3) from pure A, for each row of rates,\n"
      "until C reaches the yield or t reaches 1e10.");
  options.text("--rates FILE.csv", "a table with the columns k1, k2 and k3; without it, three runs", input)
      .real("--yield Y", "the amount of C at which a run stops", yield, 1e-9, 1.0)
      .text("--plot FILE.svg", "draw the amount of C against time", plot)
      .device();
  return options.run(argc, argv, [&] { return run(input, yield, plot); });
}
