#include "fft/gpu/roots.hpp"

#include <algorithm>
#include <complex>
#include <functional>
#include <numeric>
#include <span>

#include "fft/kernels/arguments.cuh"
#include "plans/base/powers.hpp"
#include "plans/base/roots.hpp"

namespace stagefft::gpu {
namespace {

template <class Real>
std::vector<std::byte> compute(const RootTable& table) {
  std::vector<std::complex<Real>> entries;
  // Appends every row, for the frequencies below `end` that are multiples of `step`.
  const auto add_rows = [&](auto function, std::int64_t step, std::int64_t end) {
    for (std::int64_t order = table.done; const int radix : table.radices) {
      order *= radix;
      for (int j = 1; j < radix; ++j) {
        for (std::int64_t f = 0; f < end; f += step) entries.emplace_back(function(j * f, order));
      }
    }
  };
  const std::int64_t fine = plans::two_to(table.two_level() ? kernels::fine_bits(table.done) : 0);
  if (table.two_level()) add_rows(plans::unit_root_minus_one, 1, fine);
  add_rows(plans::unit_root, fine, table.done);

  const auto bytes = std::as_bytes(std::span(entries));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

std::vector<std::byte> RootTable::contents() const {
  return precision == Precision::fp32 ? compute<float>(*this) : compute<double>(*this);
}

std::optional<RootTable> root_table(Precision precision, const plans::ScheduledPass& pass,
                                    const plans::Step& step) {
  if (step.stages == 0) return std::nullopt;
  const std::vector<int> starts = pass.addressing.segment_starts();
  const auto end = std::ranges::upper_bound(starts, step.first_stage);
  const int begin = end[-1];
  const auto radices = pass.layout.radices.begin();
  const std::int64_t done =
      std::reduce(radices + begin, radices + step.first_stage,
                  begin == 0 ? pass.addressing.earlier_points : 1, std::multiplies{});
  if (done == 1) return std::nullopt;
  return RootTable{
      precision,
      done,
      {radices + step.first_stage, radices + std::min(step.first_stage + step.stages, *end)}};
}

std::optional<RootTable> fix_up_table(Precision precision, const plans::Pass& pass) {
  if (pass.role.fix_up == plans::FixUp::none) return std::nullopt;
  // The fix-up needs W(2M)^K, which are the roots of one more radix-2 stage along the halved axis.
  const plans::Addressing& addressing = pass.addressing;
  const std::vector<plans::Axis>& segments = addressing.segments;
  const plans::Axis& halved =
      pass.role.fix_up == plans::FixUp::on_load ? segments.front() : segments.back();
  const std::int64_t elsewhere = segments.size() == 1 ? addressing.cut_points() : 1;
  return RootTable{precision, halved.size * elsewhere, {2}};
}

}  // namespace stagefft::gpu
