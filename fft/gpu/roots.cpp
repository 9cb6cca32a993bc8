#include "fft/gpu/roots.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <span>

#include "fft/kernels/arguments.cuh"
#include "plans/powers.hpp"

namespace stagefft::gpu {
namespace {

/// sin(πx) for -1/2 <= x < 1. It keeps the angle within π/4, past which the C library is ten times
/// slower.
long double sin_pi(long double x) {
  constexpr long double pi = std::numbers::pi_v<long double>;
  const long double magnitude = std::min(std::abs(x), 1 - x);
  return std::copysign(
      magnitude <= 0.25L ? std::sin(pi * magnitude) : std::cos(pi * (0.5L - magnitude)), x);
}

/// exp(-πi·x) for 0 <= x < 1, exact on the axes.
std::complex<long double> root(long double x) { return {sin_pi(0.5L - x), -sin_pi(x)}; }

/// exp(-πi·x) - 1, without cancellation.
std::complex<long double> root_minus_one(long double x) {
  return {-2 * sin_pi(x / 2) * sin_pi(x / 2), -sin_pi(x)};
}

template <class Real>
std::vector<std::byte> compute(const RootTable& table) {
  std::vector<std::complex<Real>> entries;
  // One row for each stage, over the frequencies i·2^low for i < 2^bits.
  const auto add_rows = [&](auto function, int low, int bits) {
    for (int stage = 0; stage < table.stages; ++stage) {
      for (int index = 0; index < 1 << bits; ++index) {
        entries.emplace_back(
            function(std::ldexp(static_cast<long double>(index), low - table.done - stage)));
      }
    }
  };
  const int low = table.split() ? kernels::fine_bits(table.done) : 0;
  if (table.split()) add_rows(root_minus_one, 0, low);
  add_rows(root, low, table.done - low);
  const auto bytes = std::as_bytes(std::span(entries));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

std::vector<std::byte> RootTable::contents() const {
  return precision == Precision::fp32 ? compute<float>(*this) : compute<double>(*this);
}

std::optional<RootTable> root_table(Precision precision, const plans::Traversal& traversal,
                                    const plans::Step& step) {
  if (step.stages == 0) return std::nullopt;
  const std::vector<int> bounds = traversal.segment_bounds();
  const auto end = std::ranges::upper_bound(bounds, step.first_stage);
  const int begin = end[-1];
  const int done = (begin == 0 ? traversal.earlier_stages : 0) + step.first_stage - begin;
  if (done == 0) return std::nullopt;
  return RootTable{precision, done, std::min(step.stages, *end - step.first_stage)};
}

std::optional<RootTable> fold_table(Precision precision, const plans::Traversal& traversal) {
  if (traversal.fold == plans::Fold::none || traversal.convolves) return std::nullopt;
  // Its roots are those of one more stage along the halved axis.
  const std::vector<plans::Axis>& segments = traversal.segments;
  const plans::Axis& halved =
      traversal.fold == plans::Fold::on_load ? segments.front() : segments.back();
  const int elsewhere = segments.size() == 1 ? traversal.cut_stages() : 0;
  return RootTable{precision, plans::ceil_log2(halved.size) + elsewhere, 1};
}

}  // namespace stagefft::gpu
