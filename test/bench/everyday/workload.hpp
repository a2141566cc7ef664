// A piece of work as the rows see it, whichever library its kernels were compiled for.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

namespace everyday {

struct Workload {
  std::function<void()> run;
  /// Every value that the runs so far have left.
  std::function<std::vector<double>()> results;
};

struct Recipe {
  const char* name;
  const char* description;
  Workload (*make)();
};

/// At namespace scope, adds recipes for one variant, such as "weft/int".
struct Registration {
  Registration(const char* variant, std::initializer_list<Recipe> recipes);
};

}  // namespace everyday
