// A child of rows/checked.cpp.
// batch: no
#include "hydro_steps.hpp"

int main(int count, char** arguments) { return count == 4 ? time_hydro_steps(arguments) : 2; }
