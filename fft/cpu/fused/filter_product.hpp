#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/fused/run_buffer.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// Multiplies a spectrum in the layout of `dense_transform` by a filter's.
template <class Real>
class FilterProduct {
 public:
  FilterProduct(const plans::Transform& transform, const plans::Filtering& filter)
      : type_(filter.taps ? own_type : filter.product.operand.type),
        conjugated_(filter.product.conjugated) {
    const std::vector<plans::Axis> spectrum = transform.spectrum_axes();
    unit_ = filter.taps ? plans::volume(spectrum) : 1;
    for (std::size_t axis = spectrum.size(); axis-- > 0;) {
      loops_.emplace_back(spectrum[axis]).in_stride =
          filter.taps ? spectrum[axis].out_stride
                      : transform.axes[axis].index_strides[filter.affine_index()];
    }
    loops_ = plans::merge(loops_);
    if (loops_.empty()) loops_.push_back({1, 1, 1});
  }

  /// `index` is the value of the filter's affine index for this transform.
  void multiply(Real* spectrum, const void* factors, std::int64_t index,
                int threads) const noexcept {
    const plans::Axis& row = loops_.front();
    const bool dense = type_ == own_type && row.in_stride == 1 && row.out_stride == 1;
    const std::int64_t most = dense ? elements_per_thread : max_run_length;
    const std::int64_t pieces = plans::ceil_divide(row.size, most);
    parallel_for(plans::volume(loops_) / row.size * pieces, threads,
                 [&](std::int64_t task, int /*thread*/) noexcept {
                   const std::int64_t first = task % pieces * most;
                   std::int64_t factor = (index * unit_) + (first * row.in_stride);
                   std::int64_t point = first * row.out_stride;
                   task /= pieces;
                   for (auto loop = loops_.begin() + 1; loop != loops_.end();
                        task /= loop++->size) {
                     factor += task % loop->size * loop->in_stride;
                     point += task % loop->size * loop->out_stride;
                   }
                   const std::int64_t count = std::min(most, row.size - first);
                   if (dense) {
                     multiply_dense(spectrum + (2 * point),
                                    static_cast<const Real*>(factors) + (2 * factor), count);
                     return;
                   }
                   RunBuffer<Real> values({spectrum, own_type, point, row.out_stride}, count);
                   values.multiply({{factors, type_, factor, row.in_stride}, count});
                   values.store({spectrum, own_type, point, row.out_stride});
                 });
  }

 private:
  static constexpr ElementType own_type{element_type<Real>.scalar, true};

  /// std::complex's product checks for infinities, and so would not vectorise.
  void multiply_dense(Real* points, const Real* factors, std::int64_t count) const noexcept {
    const Real sign = conjugated_ ? -1 : 1;
    for (std::int64_t at = 0; at < 2 * count; at += 2) {
      const Real imag = sign * factors[at + 1];
      const Real real = (points[at] * factors[at]) - (points[at + 1] * imag);
      points[at + 1] = (points[at] * imag) + (points[at + 1] * factors[at]);
      points[at] = real;
    }
  }

  ElementType type_;
  /// Only the spectra of taps are conjugated. They are dense, so the strided path ignores this.
  bool conjugated_;
  /// The elements for each unit of the affine index.
  std::int64_t unit_;
  /// Fastest first. `in_stride` is the filter's, and `out_stride` the data's.
  std::vector<plans::Axis> loops_;
};

}  // namespace stagefft::cpu
