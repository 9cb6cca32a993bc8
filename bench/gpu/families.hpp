// The families that are both timed by the GPU benchmark and tuned by stagefft_tune.

#pragma once

#include <vector>

#include "bench/common/families.hpp"

namespace stagefft::bench {

inline Family rows_fp32() {
  return {"rows_fp32", Precision::fp32, Kind::complex, powers_of_two(1, 27)};
}

inline Family rows_fp64() {
  return {"rows_fp64", Precision::fp64, Kind::complex, powers_of_two(1, 26)};
}

inline std::vector<Family> real_and_many_axis_families() {
  using enum Kind;
  using enum Precision;
  const std::vector<Shape> squares = powers_of_two(4, 13, 2);
  const std::vector<Shape> cubes = powers_of_two(4, 9, 3);
  return {
      {"r2c_1d_fp32", fp32, real_to_complex, powers_of_two(4, 27)},
      {"c2r_1d_fp32", fp32, complex_to_real, powers_of_two(4, 27)},
      {"c2c_2d_fp32", fp32, complex, squares},
      {"r2c_2d_fp32", fp32, real_to_complex, squares},
      {"c2r_2d_fp32", fp32, complex_to_real, squares},
      {"c2c_3d_fp32", fp32, complex, cubes},
      {"r2c_3d_fp32", fp32, real_to_complex, cubes},
      {"c2r_3d_fp32", fp32, complex_to_real, cubes},
      {"r2c_1d_fp64", fp64, real_to_complex, powers_of_two(4, 26)},
      {"c2r_1d_fp64", fp64, complex_to_real, powers_of_two(4, 26)},
      {"c2c_2d_fp64", fp64, complex, squares},
      {"r2c_2d_fp64", fp64, real_to_complex, squares},
      {"c2r_2d_fp64", fp64, complex_to_real, squares},
      {"c2c_3d_fp64", fp64, complex, cubes},  // The largest cube is 2 GiB.
      {"r2c_3d_fp64", fp64, real_to_complex, cubes},
      {"c2r_3d_fp64", fp64, complex_to_real, cubes},
  };
}

}  // namespace stagefft::bench
