// The coefficients of Rodas5P, the Rosenbrock method of G. Steinebach (BIT 63:27, 2023), in the form that
// needs no product with the Jacobian. With J and f_t taken at the step's start, stage i solves
//
//   (I - gamma h J) k_i = gamma (h f(u + sum weight_ij k_j, t + node_i h) + h^2 time_weight_i f_t
//                                + sum coupling_ij k_j)
//
// The last stage is taken at the result of order 4, and adding its k gives that of order 5.
#pragma once

#include <weft/core/macros.hpp>

namespace weft::detail::rodas {

inline constexpr int stages = 8;
inline constexpr double gamma = 0.21193756319429014;

// These are functions because device code cannot index a constant at namespace scope.

WEFT_INLINE constexpr double node(int stage) {
  constexpr double c[stages] = {
      0, 0.6358126895828704, 0.4095798393397535, 0.9769306725060716, 0.4288403609558664, 1, 1, 1};
  return c[stage];
}

WEFT_INLINE constexpr double time_weight(int stage) {
  constexpr double d[stages] = {gamma, -0.42387512638858027, -0.3384627126235924, 1.8046452872882734,
                                2.325825639765069};
  return d[stage];
}

// Each stage after these starts from the state of the one before, plus its k.
inline constexpr int weighted_stages = 6;

WEFT_INLINE constexpr double weight(int stage, int earlier) {
  constexpr double a[weighted_stages][weighted_stages] = {
      {},
      {3},
      {2.849394379747939, 0.45842242204463923},
      {-6.954028509809101, 2.489845061869568, -10.358996098473584},
      {2.8029986275628964, 0.5072464736228206, -0.3988312541770524, -0.04721187230404641},
      {-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256,
       0.030198172008377946}};
  return a[stage][earlier];
}

WEFT_INLINE constexpr double coupling(int stage, int earlier) {
  constexpr double c[stages][stages] = {
      {},
      {-14.155112264123755},
      {-17.97296035885952, -2.859693295451294},
      {147.12150275711716, -1.41221402718213, 71.68940251302358},
      {165.43517024871676, -0.4592823456491126, 42.90938336958603, -5.961986721573306},
      {24.854864614690072, -3.0009227002832186, 47.4931110020768, 5.5814197821558125, -0.6610691825249471},
      {30.91273214028599, -3.1208243349937974, 77.79954646070892, 34.28646028294783, -19.097331116725623,
       -28.087943162872662},
      {37.80277123390563, -3.2571969029072276, 112.26918849496327, 66.9347231244047, -40.06618937091002,
       -54.66780262877968, -9.48861652309627}};
  return c[stage][earlier];
}

// At a fraction x of the step, the interpolant leaves the straight line by x (1 - x) (b_0 + x b_1 + x^2 b_2).
// This is the weight of a stage's k in one of the b.
WEFT_INLINE constexpr double dense_weight(int power, int stage) {
  constexpr double h[3][stages] = {
      {25.948786856663858, -2.5579724845846235, 10.433815404888879, -2.3679251022685204, 0.524948541321073,
       1.1241088310450404, 0.4272876194431874, -0.17202221070155493},
      {-9.91568850695171, -0.9689944594115154, 3.0438037242978453, -24.495224566215796, 20.176138334709044,
       15.98066361424651, -6.789040303419874, -6.710236069923372},
      {11.419903575922262, 2.8879645146136994, 72.92137995996029, 80.12511834622643, -52.072871366152654,
       -59.78993625266729, -0.15582684282751913, 4.883087185713722}};
  return h[power][stage];
}

}  // namespace weft::detail::rodas
