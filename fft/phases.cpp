#include "fft/phases.hpp"

#include "plans/base/powers.hpp"

namespace stagefft {

std::complex<double> PhaseFactors::at(std::int64_t index) const {
  const std::int64_t turn = 2 * phases_.period;
  const std::int64_t n = (phases_.first + index) % turn;
  return roots_.power(plans::modulo(
      ((phases_.quadratic * n) + phases_.linear) % turn * n + phases_.constant, turn));
}

template <class Real>
std::vector<std::complex<Real>> phase_table(const std::vector<plans::Phases>& phases) {
  const std::vector<std::complex<double>> outer =
      phases.size() > 1 ? phase_table<double>({phases.begin(), phases.end() - 1})
                        : std::vector<std::complex<double>>{1};
  const PhaseFactors inner(phases.back());
  std::vector<std::complex<Real>> table;
  table.reserve(outer.size() * static_cast<std::size_t>(phases.back().count));
  for (const std::complex<double> factor : outer) {
    for (std::int64_t index = 0; index < phases.back().count; ++index) {
      table.emplace_back(factor * inner.at(index));
    }
  }
  return table;
}

template std::vector<std::complex<float>> phase_table(const std::vector<plans::Phases>&);
template std::vector<std::complex<double>> phase_table(const std::vector<plans::Phases>&);

}  // namespace stagefft
