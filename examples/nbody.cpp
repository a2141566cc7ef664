// A cloud of stars under their own gravity, with every pair summed in packs and leapfrog steps in time.
// test-args: -n 150 --steps 4
#include <cstdio>
#include <weft/weft.hpp>

#include "options.hpp"
#include "stopwatch.hpp"

namespace {

using weft::Index;
using Vector = weft::Vec<float, 3>;

constexpr float dt = 0.005F;
constexpr float softening = 0.01F;  // added to a squared distance, so a star exerts no force on itself
constexpr int width = weft::pack_size<float>;
using Floats = weft::Pack<float, width>;

struct Stars {
  weft::Array<float> mass;
  weft::Array<Vector> position, velocity, acceleration;
};

Stars random_cloud(Index n) {
  const Stars stars{weft::Array<float>("mass", n), weft::Array<Vector>("position", n),
                    weft::Array<Vector>("velocity", n), weft::Array<Vector>("acceleration", n)};
  weft::for_each(
      "cloud", n, WEFT_KERNEL(Index i) {
        weft::Random random(1, i);
        stars.mass(i) = random.uniform(0.5F, 1.5F) / static_cast<float>(n);
        for (int axis = 0; axis < 3; ++axis) {
          stars.position(i)[axis] = random.uniform(-1.0F, 1.0F);
          stars.velocity(i)[axis] = random.uniform(-0.3F, 0.3F);
        }
      });
  return stars;
}

// Each lane owns a star, and all lanes meet the other stars together.
void accelerate(const Stars& stars) {
  const Index n = stars.mass.size();
  weft::for_packs<width>(
      "forces", n, WEFT_KERNEL(weft::PackIndex<width> i) {
        const weft::Vec<Floats, 3> own = stars.position(i);
        weft::Vec<Floats, 3> sum{};
        for (Index other = 0; other < n; ++other) {
          const auto apart = stars.position(other) - own;
          const Floats squared = softening + weft::dot(apart, apart);
          sum += stars.mass(other) / (squared * weft::sqrt(squared)) * apart;
        }
        stars.acceleration(i) = sum;
      });
}

void advance(const Stars& stars) {
  weft::for_each(
      "kick and drift", stars.mass.size(), WEFT_KERNEL(Index i) {
        stars.velocity(i) += dt / 2 * stars.acceleration(i);
        stars.position(i) += dt * stars.velocity(i);
      });
  accelerate(stars);
  weft::for_each(
      "kick", stars.mass.size(),
      WEFT_KERNEL(Index i) { stars.velocity(i) += dt / 2 * stars.acceleration(i); });
}

double energy(const Stars& stars) {
  const Index n = stars.mass.size();
  const double kinetic = weft::reduce(
      "kinetic energy", n, 0.0, weft::plus,
      WEFT_KERNEL(Index i) { return stars.mass(i) * weft::dot(stars.velocity(i), stars.velocity(i)) / 2; });
  return weft::reduce(
      "potential energy", weft::Range{n, n}, kinetic, weft::plus, WEFT_KERNEL(Index i, Index j) {
        const Vector apart = stars.position(j) - stars.position(i);
        const float pair = stars.mass(i) * stars.mass(j) / weft::sqrt(softening + weft::dot(apart, apart));
        return i == j ? 0 : -pair / 2;
      });
}

Vector momentum(const Stars& stars) {
  return weft::reduce(
      "momentum", stars.mass.size(), Vector{}, weft::plus,
      WEFT_KERNEL(Index i) { return stars.mass(i) * stars.velocity(i); });
}

int simulate(Index n, int steps) {
  const Stars stars = random_cloud(n);
  const double first_energy = energy(stars);
  const Vector first_momentum = momentum(stars);
  accelerate(stars);

  const example::Stopwatch watch;
  for (int step = 0; step < steps; ++step) advance(stars);
  const double seconds = watch.seconds();

  // Leapfrog's error in the energy is of order dt^2. It builds up from none, so a short run must do better.
  const double drift = weft::abs(energy(stars) - first_energy);
  const double push = weft::norm(momentum(stars) - first_momentum);
  const bool right = drift < weft::min(5e-8 * steps * steps, 1e-3) && push < 1e-4;
  const auto count = static_cast<double>(n);
  std::printf("device: %s\n", stars.mass.device().name().c_str());
  std::printf("%d steps of %td stars in %.3g s: %.3g billion interactions per second\n", steps, n, seconds,
              1e-9 * steps * count * count / seconds);
  std::printf("the energy of %.4f changed by %.1e, and the momentum by %.1e: %s\n", first_energy, drift, push,
              right ? "correct" : "WRONG");
  return right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  // The checked back end follows every access, and so gets less to do.
  const bool checked = std::string_view(weft::backend_name) == "checked";
  Index n = checked ? 256 : 8192;
  int steps = 20;
  example::Options options("Moves stars under gravity, and checks that energy and momentum are conserved.");
  options.integer("-n N", "the number of stars", n, 2, 1 << 24)
      .integer("--steps N", "the number of time steps", steps, 1)
      .device();
  return options.run(argc, argv, [&] { return simulate(n, steps); });
}
