#include "../../../examples/sweep_plot.hpp"

#include <doctest/doctest.h>

TEST_CASE("a sweep marks the size from which a curve stays ahead of its rivals") {
  const example::Sweep sweep{"a <b> & \"c\"",
                             "items",
                             {1, 10, 100, 1000},
                             {{"one", {1, 2, 20, 200}, 0},
                              {"all", {0.5, 2, 5, 50}, 1},
                              {"</svg>\a%s", {9, 9, 9, 10}, 2},
                              {"slow", {9, 9, 9, 49}, 2}}};
  CHECK(sweep.verdict(sweep.curves[0]) == "the baseline");
  CHECK(sweep.verdict(sweep.curves[1]) == "pays from 100 items");
  CHECK(sweep.verdict(sweep.curves[2]) == "pays from 1000 items");
  CHECK(sweep.verdict(sweep.curves[3]) == "does not pay at these sizes");

  const std::string svg = example::SweepPlot(sweep).svg();
  CHECK(svg.find("a &#60;b&#62; &#38; &#34;c&#34;") != std::string::npos);
  CHECK(svg.find("&#60;/svg&#62; %s: pays from 1000 items") != std::string::npos);
  CHECK(svg.find("</svg>") == svg.size() - 7);
}

TEST_CASE("a sweep of one point can be drawn") {
  const example::Sweep sweep{"", "items", {1}, {{"one", {1e-3}, 0}}};
  const std::string svg = example::SweepPlot(sweep).svg();
  CHECK(svg.find(">1 ms<") != std::string::npos);
  CHECK(svg.find("nan") == std::string::npos);
}
