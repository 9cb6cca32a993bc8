// Works out the factors that plans::Phases describe.
#pragma once

#include <complex>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft {

/// The product of some phases, one for each axis, dense and row-major.
template <class Real>
std::vector<std::complex<Real>> phase_table(const std::vector<plans::Phases>& phases);

}  // namespace stagefft
