#include "fft/gpu/roots.hpp"

#include <algorithm>
#include <complex>
#include <span>

#include "fft/kernels/arguments.cuh"
#include "plans/base/powers.hpp"
#include "plans/base/roots.hpp"

namespace stagefft::gpu {
namespace {

template <class Real>
std::vector<std::byte> compute(const RootTable& table) {
  std::vector<std::complex<Real>> entries;
  // Appends a row for each stage s: W(2^(done+s+1))^f for the frequencies f = i·2^low, i < 2^bits.
  const auto add_rows = [&](auto function, int low, int bits) {
    for (int stage = 0; stage < table.stages; ++stage) {
      for (std::int64_t index = 0; index < 1 << bits; ++index) {
        entries.emplace_back(function(index << low, plans::two_to(table.done + stage + 1)));
      }
    }
  };
  const int low = table.two_level() ? kernels::fine_bits(table.done) : 0;
  if (table.two_level()) add_rows(plans::unit_root_minus_one, 0, low);
  add_rows(plans::unit_root, low, table.done - low);
  const auto bytes = std::as_bytes(std::span(entries));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

std::vector<std::byte> RootTable::contents() const {
  return precision == Precision::fp32 ? compute<float>(*this) : compute<double>(*this);
}

std::optional<RootTable> root_table(Precision precision, const plans::Addressing& addressing,
                                    const plans::Step& step) {
  if (step.stages == 0) return std::nullopt;
  const std::vector<int> starts = addressing.segment_starts();
  const auto end = std::ranges::upper_bound(starts, step.first_stage);
  const int begin = end[-1];
  const int done = (begin == 0 ? addressing.earlier_stages : 0) + step.first_stage - begin;
  if (done == 0) return std::nullopt;
  return RootTable{precision, done, std::min(step.stages, *end - step.first_stage)};
}

std::optional<RootTable> fix_up_table(Precision precision, const plans::Pass& pass) {
  if (pass.role.fix_up == plans::FixUp::none || pass.role.convolves) return std::nullopt;
  // The fix-up needs W(2M)^K, which are the roots of one more stage along the halved axis.
  const plans::Addressing& addressing = pass.addressing;
  const std::vector<plans::Axis>& segments = addressing.segments;
  const plans::Axis& halved =
      pass.role.fix_up == plans::FixUp::on_load ? segments.front() : segments.back();
  const int elsewhere = segments.size() == 1 ? addressing.cut_stages() : 0;
  return RootTable{precision, plans::ceil_log2(halved.size) + elsewhere, 1};
}

}  // namespace stagefft::gpu
