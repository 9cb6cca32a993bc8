#include "fft/cpu/plain/sweep.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <numeric>
#include <span>
#include <utility>

#include "fft/cpu/base/loops.hpp"
#include "fft/cpu/simd/kernel.hpp"

namespace stagefft::cpu {
namespace {

using plans::Axis;

/// One entry for each transformed axis, and then for each batch axis.
using Sizes = std::vector<std::int64_t>;

/// An array, with a stride in reals for each axis.
struct View {
  Location location{};
  Sizes strides{};
};

/// A view of `Array::plane` as dense complex numbers, with the axes in the same order in memory as
/// those of `model`.
View plane_like(const View& model, const Sizes& sizes) {
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t axis) { return std::abs(model.strides[axis]); });
  View plane{{.array = Array::plane}, Sizes(sizes.size())};
  std::int64_t stride = 2;
  for (const std::size_t axis : order) {
    plane.strides[axis] = stride;
    stride *= sizes[axis];
  }
  return plane;
}

/// Lists the sweeps of a transform, all unscaled.
class SweepLister {
 public:
  explicit SweepLister(const plans::Transform& transform)
      : kind_(transform.kind), direction_(transform.direction), last_(transform.axes.size() - 1) {
    for (const auto* axes : {&transform.axes, &transform.batch}) {
      for (const Axis& given : *axes) {
        const Axis axis = in_reals(given, transform);
        sizes_.push_back(axis.size);
        input_.strides.push_back(axis.in_stride);
        output_.strides.push_back(axis.out_stride);
      }
    }
  }

  [[nodiscard]] std::vector<Sweep> list() && {
    if (kind_ == Kind::complex) {
      add_complex(last_ + 1, sizes_, input_, output_, output_);
    } else if (sizes_[last_] == 1) {
      add_one_point_real();
    } else if (kind_ == Kind::real_to_complex) {
      add(kind_, last_, sizes_, input_, output_);
      add_complex(last_, with_last_size(half() + 1), output_, output_, output_);
    } else if (last_ == 0) {
      add(kind_, last_, sizes_, input_, output_).nyquist_offset = half() * input_.strides[last_];
    } else {
      add_many_axes_to_real();
    }
    return std::move(sweeps_);
  }

 private:
  /// A real transform whose halved axis has one point. It is a complex transform over the other
  /// axes, except that the real side has no imaginary parts.
  void add_one_point_real() {
    const std::size_t axes = std::max<std::size_t>(last_, 1);
    if (kind_ == Kind::real_to_complex) {
      input_.location.part_stride = real_parts_only;
      add_complex(axes, sizes_, input_, output_, output_);
    } else {
      output_.location.part_stride = real_parts_only;
      add_complex(axes, sizes_, input_, plane_like(output_, sizes_), output_);
    }
  }

  /// Complex-to-real over several axes. The halved axis must be swept last, and the input must not
  /// change, so the other sweeps work in the output. But a line of n reals has room for only n/2 of
  /// its n/2 + 1 frequencies. So the Nyquist plane, at frequency n/2, is transformed apart, and its
  /// real parts take the place of Im(DC). That loses nothing, since the last sweep ignores Im(DC)
  /// and Im(Nyquist).
  void add_many_axes_to_real() {
    const std::int64_t step = output_.strides[last_];
    View pairs{{.part_stride = step}, output_.strides};
    pairs.strides[last_] = 2 * step;
    add_complex(last_, with_last_size(half()), input_, pairs, pairs);

    const View nyquist{{Array::input, half() * input_.strides[last_]}, input_.strides};
    const View dc_imaginary{{.offset = step, .part_stride = real_parts_only}, output_.strides};
    add_complex(last_, with_last_size(1), nyquist, plane_like(output_, with_last_size(1)),
                dc_imaginary);
    for (Sweep& sweep : std::span(sweeps_).last(last_)) sweep.nyquist_plane = true;

    add(kind_, last_, sizes_, pairs, output_).nyquist_offset = step;
  }

  /// Adds a complex sweep for each of the first `axes` axes, fastest first. The first sweep reads
  /// `source`, the last writes `target`, and in between the data is in `between`.
  void add_complex(std::size_t axes, const Sizes& sizes, const View& source, const View& between,
                   const View& target) {
    for (std::size_t axis = axes; axis-- > 0;) {
      add(Kind::complex, axis, sizes, axis + 1 == axes ? source : between,
          axis == 0 ? target : between);
    }
  }

  Sweep& add(Kind kind, std::size_t along, const Sizes& sizes, const View& source,
             const View& target) {
    Sweep sweep{.kind = kind,
                .direction = direction_,
                .source = source.location,
                .target = target.location};
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      (axis == along ? sweep.points : sweep.loops.emplace_back()) = {
          sizes[axis], source.strides[axis], target.strides[axis]};
    }
    sweep.loops = plans::simplify(std::move(sweep.loops), plans::Side::out);
    return sweeps_.emplace_back(std::move(sweep));
  }

  [[nodiscard]] std::int64_t half() const { return sizes_[last_] / 2; }
  [[nodiscard]] Sizes with_last_size(std::int64_t size) const {
    Sizes sizes = sizes_;
    sizes[last_] = size;
    return sizes;
  }

  Kind kind_;
  Direction direction_;
  /// The last transformed axis, which a real transform halves.
  std::size_t last_;
  Sizes sizes_;
  View input_{.location = {.array = Array::input}};
  View output_;
  std::vector<Sweep> sweeps_;
};

}  // namespace

bool Sweep::has_columns() const {
  return !loops.empty() && is_interleaved(loops.front(), {points});
}

bool Sweep::has_neighbouring_lines() const {
  const auto on = [&](plans::Side side, bool real, const Location& location) {
    return loops.front().stride(side) == (real || location.part_stride != 1 ? 1 : 2);
  };
  return on(plans::Side::in, kind == Kind::real_to_complex, source) &&
         on(plans::Side::out, kind == Kind::complex_to_real, target);
}

Sweep Sweep::subrange(std::int64_t first, std::int64_t count) const {
  Sweep made = *this;
  made.source.offset += first * loops.front().in_stride;
  made.target.offset += first * loops.front().out_stride;
  made.loops.front().size = count;
  made.is_leftover = is_leftover || first > 0;
  return made;
}

std::vector<Sweep> list_sweeps(const plans::Transform& transform) {
  std::vector<Sweep> sweeps = SweepLister(transform).list();
  sweeps.back().scale = transform.scale;
  return sweeps;
}

std::int64_t packed_elements(const plans::Transform& transform) {
  return plans::ceil_divide(plans::volume(transform.axes), transform.kind == Kind::complex ? 1 : 2);
}

Axis in_reals(Axis axis, const plans::Transform& transform) {
  for (const plans::Side side : {plans::Side::in, plans::Side::out}) {
    if (!transform.is_real(side)) axis.stride(side) *= 2;
  }
  return axis;
}

}  // namespace stagefft::cpu
