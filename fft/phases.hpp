// Works out the factors that plans::Phases describe.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "plans/base/roots.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft {

class PhaseFactors {
 public:
  explicit PhaseFactors(const plans::Phases& phases)
      : phases_(phases), roots_(2 * phases.period, Direction::forward) {}

  /// The angle is reduced to one turn in integers, so it is as accurate at any index.
  [[nodiscard]] std::complex<double> at(std::int64_t index) const;

 private:
  plans::Phases phases_;
  plans::RootPowers roots_;
};

/// The product of some phases, one for each axis, dense and row-major.
template <class Real>
std::vector<std::complex<Real>> phase_table(const std::vector<plans::Phases>& phases);

}  // namespace stagefft
