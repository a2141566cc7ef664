#include <memory>

#include "../support.hpp"

using support::contains;
using support::message_of;
using weft::Array;
using weft::HostOnly;
using weft::Index;

namespace {

// [atoms]
struct Atoms {
  weft::Array<double> x;
  weft::HostOnly<weft::Array<double>> on_host;
  weft::HostOnly<std::string> name;

  WEFT_FUNCTION void operator()(Index i) const { x(i) += 1; }
};
// [/atoms]

struct Mixed {
  Array<double> first, second;
  WEFT_FUNCTION void operator()(Index /*i*/) const {}
};

}  // namespace

TEST_CASE("a class is launched with a mirror and a string in HostOnly") {
  const Atoms atoms{Array<double>("x", 3), Array<double>(weft::host(), "mirror", 3), "argon"};
  weft::for_each(3, atoms);
  weft::copy(*atoms.on_host, atoms.x);
  const auto held = atoms.on_host;
  weft::for_each(weft::host(), 3, WEFT_KERNEL(Index i) { (*held)(i) *= 2; });
  CHECK(weft::to_vector(*atoms.on_host) == std::vector<double>{2, 2, 2});
  CHECK(*atoms.name == "argon");
}

TEST_CASE("copies of a HostOnly share its value, which ends with the last") {
  const auto witness = std::make_shared<int>();
  HostOnly<std::shared_ptr<int>> kept;
  CHECK(*kept == nullptr);
  {
    const HostOnly<std::shared_ptr<int>> first = witness;
    kept = first;
    CHECK(witness.use_count() == 2);
  }
  CHECK(*kept == witness);
  kept = nullptr;
  CHECK(witness.use_count() == 1);
  CHECK(HostOnly<std::vector<int>>(4, 7)->at(3) == 7);
}

TEST_CASE_IF("a launch that holds a mirror names it and HostOnly", support::on_device(), "a device") {
  const Array<double> x("x", 3), mirror(weft::host(), "mirror", 3);
  for (const Mixed& mixed : {Mixed{x, mirror}, Mixed{mirror, x}}) {
    const std::string text = message_of<weft::WrongDevice>([&] { weft::for_each(3, mixed); });
    CHECK(contains(text, "carries 'mirror' along"));
    CHECK(contains(text, "weft::HostOnly"));
  }
}
