// Its argument is the back end that it should have.
#include "../../builds/kernel.hpp"

int main(int argc, char** argv) {
  const weft::Array<double> a(100);
  count_up(a);
  return argc == 2 && std::string(argv[1]) == weft::backend_name && weft::to_vector(a).back() == 99 ? 0 : 1;
}
