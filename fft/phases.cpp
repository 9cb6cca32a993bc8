#include "fft/phases.hpp"

#include <cstdint>

#include "plans/base/powers.hpp"
#include "plans/base/roots.hpp"

namespace stagefft {
namespace {

/// The angle is reduced to one turn in integers, so it is as accurate at any index.
std::complex<double> factor_at(const plans::Phases& phases, const plans::RootPowers& roots,
                               std::int64_t index) {
  const std::int64_t turn = 2 * phases.period;
  const std::int64_t n = (phases.first + index) % turn;
  return roots.power(
      plans::modulo(((phases.quadratic * n) + phases.linear) % turn * n + phases.constant, turn));
}

}  // namespace

template <class Real>
std::vector<std::complex<Real>> phase_table(const std::vector<plans::Phases>& phases) {
  const std::vector<std::complex<double>> outer =
      phases.size() > 1 ? phase_table<double>({phases.begin(), phases.end() - 1})
                        : std::vector<std::complex<double>>{1};
  const plans::RootPowers roots(2 * phases.back().period, Direction::forward);
  std::vector<std::complex<Real>> table;
  table.reserve(outer.size() * static_cast<std::size_t>(phases.back().count));
  for (const std::complex<double> factor : outer) {
    for (std::int64_t index = 0; index < phases.back().count; ++index) {
      table.emplace_back(factor * factor_at(phases.back(), roots, index));
    }
  }
  return table;
}

template std::vector<std::complex<float>> phase_table(const std::vector<plans::Phases>&);
template std::vector<std::complex<double>> phase_table(const std::vector<plans::Phases>&);

}  // namespace stagefft
