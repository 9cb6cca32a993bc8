#include "plans/tuning/key.hpp"

#include <algorithm>

namespace stagefft::plans {
namespace {

Workload workload_of(const TuningKey& key) {
  if (key.convolves) return key.summed ? Workload::summed_convolution : Workload::convolution;
  if (key.summed) return Workload::sum;
  const detail::Signature plain = signature_of(key.precision, key.kind);
  return !key.types || key.types == std::pair(plain.in, plain.out) ? Workload::wide
                                                                   : Workload::narrow;
}

}  // namespace

TuningKey TuningKey::of(const Transform& transform) {
  const auto bare = [](const Axis& axis) {
    return Axis{axis.size, axis.in_stride, axis.out_stride};
  };
  TuningKey key{.precision = transform.precision,
                .kind = transform.kind,
                .convolves = transform.filter.has_value()};
  std::ranges::transform(transform.axes, std::back_inserter(key.axes), bare);
  std::ranges::transform(transform.batch, std::back_inserter(key.batch), bare);
  if (transform.overlap) key.batch.push_back(bare(transform.overlap->frames));
  if (transform.is_fused()) key.types = {transform.in.type, transform.out.type};
  if (transform.summed) key.summed = bare(*transform.summed);
  return key;
}

TuningKey::Family TuningKey::family() const {
  std::vector<std::int64_t> lengths(axes.size());
  std::ranges::transform(axes, lengths.begin(), &Axis::size);
  return {workload_of(*this),
          precision,
          kind,
          axes.size(),
          arrangement_of(axes, batch, precision),
          lengths};
}

}  // namespace stagefft::plans
