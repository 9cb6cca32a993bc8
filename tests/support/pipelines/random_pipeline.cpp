#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "tests/support/pipelines/pipeline_case.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

/// Chooses the transform first, and then only steps that suit it and the placement.
class Composer {
 public:
  Composer(std::uint64_t seed, const PipelineLimits& limits) : dice_(~seed), limits_(limits) {
    const bool filters = below(5) < 2;
    const Kind kind = filters ? Kind::complex : static_cast<Kind>(below(3));
    const bool stays_real = filters ? one_in(2) : kind == Kind::real_to_complex;
    RandomCase drawn = random_case(seed, limits.problem, kind);
    if (filters) drawn.problem.direction = Direction::forward;
    made_ = {.problem = drawn.problem, .steps = {}, .placement = drawn.placement, .seed = seed};
    if (!in_place()) made_.placement = one_in(4) ? Placement::misaligned : Placement::out_of_place;
    axes_ = reference::transformed_axes(made_.problem);
    resizes_ = !in_place() || kind == Kind::complex;

    real_ = stays_real ? in_place() || !one_in(8) : !in_place() && one_in(5);
    made_.in = {scalar(!in_place(), !real_), !real_};
    add_load(Layout::input(made_.problem, kind).shape(), stays_real, kind == Kind::complex_to_real);
    if (filters) {
      add_filter(!stays_real && (real_ || !one_in(3)));
    } else {
      made_.steps.emplace_back(Fft{.full_spectrum = real_ && kind == Kind::complex});
      const bool has_whole_axis = kind != Kind::real_to_complex || axes_.size() > 1;
      if (one_in(3) && has_whole_axis) made_.steps.emplace_back(Shift{});
      real_ = kind == Kind::complex_to_real;
    }
    add_store(Layout::output(made_.problem, kind).shape(), kind == Kind::complex_to_real);
    made_.out = {in_place() ? made_.in.scalar : scalar(false), !real_};

    // The strides that were drawn leave gaps for whatever is padded, cropped or summed.
    if (!in_place() && one_in(2)) made_.problem.in_strides.clear();
    if (!in_place() && one_in(2)) made_.problem.out_strides.clear();
    if (made_.out.scalar == Scalar::fp16) {
      gain_ *= std::sqrt(static_cast<double>(reference::transform_length(made_.problem)));
    }
    made_.problem.scale /= gain_;
    if (made_.out.scalar == Scalar::bf16 && !in_place() && one_in(2)) {
      made_.out.scalar = one_in(2) ? Scalar::int8 : Scalar::int16;
      made_.problem.scale *= 30;
    }
  }

  [[nodiscard]] const PipelineCase& made() const { return made_; }

 private:
  std::int64_t below(std::int64_t count) { return dice_.between<std::int64_t>(0, count - 1); }
  bool one_in(int chances) { return dice_.one_in(chances); }
  [[nodiscard]] bool in_place() const { return made_.placement == Placement::in_place; }

  /// For an array that the pipeline will have.
  Scalar scalar(bool integers, bool complex = false) {
    if (limits_.fp64) return Scalar::fp64;
    if (one_in(2)) return Scalar::fp32;
    using enum Scalar;
    constexpr std::array narrow = {fp16, bf16, int8, int16, uint8, uint16, int32, int4};
    const Scalar chosen = narrow[below(integers ? 7 + int{complex} : 2)];
    if (reference::is_integer(chosen)) gain_ *= reference::limits_of(chosen).second + 1;
    return chosen;
  }

  /// Whole and half axes are the usual ones, and may have code of their own.
  std::int64_t length_within(std::int64_t size) {
    if (one_in(3)) return one_in(2) ? size : (size + 1) / 2;
    return 1 + below(size);
  }

  Array array(Sizes shape, bool complex, bool integers) {
    // An array that stops short of a transformed axis may be refused as ambiguous.
    const std::size_t least_rank = shape.size() - std::ranges::min(axes_);
    while (shape.size() > least_rank && shape.front() == 1 && !one_in(3))
      shape.erase(shape.begin());
    Array made{{scalar(integers, complex), complex}, shape};
    real_ = real_ && !complex;
    if (!one_in(3)) return made;
    made.strides.resize(shape.size());
    const bool transposed = one_in(2);
    std::int64_t stride = 1;
    for (std::size_t each = 0; each < shape.size(); ++each) {
      const std::size_t axis = transposed ? each : shape.size() - 1 - each;
      stride += one_in(3) ? 1 : 0;
      made.strides[axis] = one_in(4) ? -stride : stride;
      stride *= shape[axis];
    }
    return made;
  }

  [[nodiscard]] bool is_transformed(std::size_t axis) const {
    return std::ranges::count(axes_, axis) > 0;
  }

  Array broadcast_array(Sizes shape, bool complex, bool integers) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (one_in(is_transformed(axis) ? 5 : 2)) shape[axis] = 1;
    }
    return array(shape, complex, integers);
  }

  /// Power would square the gain of integers.
  void make_real(bool may_square) {
    const std::array<Step, 4> steps = {RealPart{}, Magnitude{}, Power{}, Power{}};
    made_.steps.push_back(steps[below(may_square ? 4 : 2)]);
    real_ = true;
  }

  /// Integers come only before the transform, where the scale can undo their size.
  void add_pointwise(const Sizes& shape, bool may_be_complex, bool integers) {
    for (int left = 3; left > 0 && one_in(2); --left) {
      const bool complex = may_be_complex && one_in(2);
      if (limits_.functions && one_in(3)) {
        made_.steps.emplace_back(step::Function{one_in(2)});
      } else if (one_in(4)) {
        made_.steps.push_back(real_ && !one_in(4) ? Step(Log{0.125, -1.5}) : Conjugate{});
      } else if (one_in(3)) {
        made_.steps.emplace_back(step::Add{broadcast_array(shape, complex, false)});
      } else {
        const bool small_gain = integers && gain_ < 0x1p17;
        made_.steps.emplace_back(
            step::Multiply{broadcast_array(shape, complex, small_gain), one_in(2)});
      }
    }
  }

  void add_load(Sizes shape, bool ends_real, bool ends_complex) {
    Pad pad;
    if (resizes_ && one_in(2)) {
      for (const std::size_t axis : axes_) {
        shape[axis] = length_within(shape[axis]);
        pad.lengths.push_back(shape[axis]);
      }
    }
    add_pointwise(shape, !ends_real || !real_, true);
    if (ends_real && (!real_ || one_in(10))) make_real(false);
    if (ends_complex && real_)
      made_.steps.emplace_back(step::Multiply{broadcast_array(shape, true, false)});
    if (!pad.lengths.empty()) made_.steps.emplace_back(pad);
  }

  void add_filter(bool complex) {
    Sizes shape = made_.problem.shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (is_transformed(axis)) {
        shape[axis] = length_within(shape[axis]);
      } else if (one_in(2)) {
        shape[axis] = 1;
      }
    }
    made_.steps.emplace_back(step::Filter{array(shape, complex, true), one_in(2), one_in(2)});
  }

  void add_store(Sizes shape, bool to_real) {
    // In place the output keeps its type, and a Power would make complex-to-real complex.
    const std::int64_t power = to_real || (in_place() && !real_) ? -1 : below(9);
    const auto add_power_at = [&](int place) {
      if (power == place) make_real(true);
    };
    add_power_at(0);
    if (resizes_ && one_in(2)) {
      Crop crop;
      const bool from_zero = one_in(3);
      for (const std::size_t axis : axes_) {
        const std::int64_t length = length_within(shape[axis]);
        crop.lengths.push_back(length);
        if (!from_zero) crop.first.push_back(below(shape[axis] - length + 1));
        shape[axis] = length;
      }
      made_.steps.emplace_back(crop);
    }
    add_power_at(1);
    add_pointwise(shape, !to_real && !(in_place() && real_), false);
    add_power_at(2);

    const auto axis = static_cast<std::size_t>(below(std::ssize(shape)));
    // Equal terms round the same way each time, which the allowance for a sum does not cover.
    if (!in_place() && !is_transformed(axis) && made_.problem.in_strides[axis] != 0) {
      made_.steps.emplace_back(Sum{static_cast<int>(axis)});
    }
  }

  Dice dice_;
  PipelineLimits limits_;
  PipelineCase made_;
  std::vector<std::size_t> axes_;
  /// Whether the placement allows Pad and Crop.
  bool resizes_ = false;
  /// Of the values after the steps so far.
  bool real_ = false;
  /// What the scale must undo to keep the results within their type's range.
  double gain_ = 1;
};

}  // namespace

PipelineCase random_pipeline(std::uint64_t seed, const PipelineLimits& limits) {
  return Composer(seed, limits).made();
}

}  // namespace stagefft::test
