#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "tests/support/pipelines/pipeline_case.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

/// Chooses the transform first, and then only steps that suit it and the placement.
class Composer {
 public:
  Composer(std::uint64_t seed, const PipelineLimits& limits) : dice_(~seed), limits_(limits) {
    const bool filters = one_in(3);
    const bool trigonometric = !filters && one_in(3);
    const Kind kind = filters || trigonometric ? Kind::complex : static_cast<Kind>(below(3));
    const bool stays_real = trigonometric || (filters ? one_in(2) : kind == Kind::real_to_complex);
    RandomCase drawn = random_case(seed, limits.problem, kind);
    if (filters || trigonometric) drawn.problem.direction = Direction::forward;
    made_ = {.problem = drawn.problem, .steps = {}, .placement = drawn.placement, .seed = seed};
    if (!in_place()) made_.placement = one_in(4) ? Placement::misaligned : Placement::out_of_place;
    axes_ = reference::transformed_axes(made_.problem);
    resizes_ = !in_place() || kind == Kind::complex;

    real_ = stays_real ? in_place() || trigonometric || !one_in(8) : !in_place() && one_in(5);
    made_.in = {scalar(!in_place(), !real_), !real_};
    add_load(Layout::input(made_.problem, kind).shape(), stays_real, kind == Kind::complex_to_real);
    made_.replaces_arrays = one_in(4);
    if (filters && one_in(3)) {
      add_spectrum(real_ && !stays_real);
    } else if (filters) {
      add_filter(!stays_real && (real_ || !one_in(3)));
    } else if (trigonometric) {
      add_trigonometric();
    } else {
      add_fft(kind);
    }
    add_store(reduced(Layout::output(made_.problem, kind).shape()), kind, trigonometric);
    choose_output();
  }

  [[nodiscard]] const PipelineCase& made() const { return made_; }

 private:
  void choose_output() {
    made_.out = {in_place() ? made_.in.scalar : scalar(false), !real_};

    // The strides that were drawn leave gaps for whatever is padded, cropped or summed.
    if (!in_place() && one_in(2)) made_.problem.in_strides.clear();
    if (made_.find<OverlapAdd>() != nullptr || (!in_place() && one_in(2)))
      made_.problem.out_strides.clear();
    if (made_.out.scalar == Scalar::fp16) {
      gain_ *= std::sqrt(static_cast<double>(reference::transform_length(made_.problem)));
    }
    made_.problem.scale /= gain_;
    if (made_.out.scalar == Scalar::bf16 && !in_place() && one_in(2)) {
      made_.out.scalar = one_in(2) ? Scalar::int8 : Scalar::int16;
      made_.problem.scale *= 30;
    }
  }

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

  /// A batch axis for a Sum, Frames or OverlapAdd, if one comes up. Equal terms round the same way
  /// each time, which the allowance for a sum does not cover.
  std::optional<int> batch_axis() {
    const auto axis = static_cast<std::size_t>(below(std::ssize(made_.problem.shape)));
    if (in_place() || is_transformed(axis) || made_.problem.in_strides[axis] == 0) return {};
    return static_cast<int>(axis);
  }

  /// After any Sum so far.
  [[nodiscard]] Sizes reduced(Sizes shape) const {
    if (const auto* sum = made_.find<Sum>()) shape[static_cast<std::size_t>(sum->axis)] = 1;
    return shape;
  }

  /// For frames of this shape. The signal may end short of them, or go on.
  OverlapAdd framing(const Sizes& shape, int axis) {
    const std::int64_t length = shape[axes_.front()];
    const std::int64_t hop = length_within(length + 2);
    const std::int64_t first = one_in(2) ? -(length / 2) : below(2 * length) - length;
    const std::int64_t end = first + ((shape[static_cast<std::size_t>(axis)] - 1) * hop) + length;
    return {axis, hop, std::max<std::int64_t>(end + 2 - below(length + 2), 1), first};
  }

  /// `Resize` is Pad or Crop. It shortens the shape, which has half a spectrum if it is `halved`.
  template <class Resize>
  Resize resize(Sizes& shape, bool halved) {
    Resize made;
    const bool from_zero = one_in(2);
    for (const std::size_t axis : axes_) {
      const std::int64_t length = length_within(shape[axis]);
      const bool wraps = one_in(3) && (!halved || axis != axes_.back());
      made.lengths.push_back(length);
      if (!from_zero)
        made.first.push_back(wraps ? -length_within(shape[axis]) : below(shape[axis] - length + 1));
      shape[axis] = length;
    }
    return made;
  }

  void add_load(Sizes shape, bool ends_real, bool halved) {
    const Pad pad = resizes_ && one_in(2) ? resize<Pad>(shape, halved) : Pad{};
    if (const std::optional<int> axis = batch_axis(); axis && axes_.size() == 1) {
      const auto [same, hop, length, first] = framing(shape, *axis);
      const std::int64_t end =
          first + ((shape[static_cast<std::size_t>(same)] - 1) * hop) + shape[axes_.front()];
      const bool reflects = first > -length && end < 2 * length && !one_in(3);
      made_.steps.emplace_back(
          Frames{same, hop, length, first, reflects ? Edges::reflect : Edges::zeros});
    }
    add_pointwise(shape, !ends_real || !real_, true);
    if (ends_real && (!real_ || one_in(10))) make_real(false);
    if (halved && real_)
      made_.steps.emplace_back(step::Multiply{broadcast_array(shape, true, false)});
    if (const std::optional<int> axis = batch_axis(); axis && one_in(2))
      made_.steps.emplace_back(Sum{*axis});
    if (!pad.lengths.empty()) made_.steps.emplace_back(pad);
  }

  void add_fft(Kind kind) {
    const auto add_shift = [&](Kind halving) {
      if (one_in(3) && (kind != halving || axes_.size() > 1)) made_.steps.emplace_back(Shift{});
    };
    add_shift(Kind::complex_to_real);
    made_.steps.emplace_back(Fft{.full_spectrum = real_ && kind == Kind::complex});
    add_shift(Kind::real_to_complex);
    real_ = kind == Kind::complex_to_real;
  }

  void add_trigonometric() {
    const auto type = static_cast<int>(1 + below(4));
    const bool has_one_point = std::ranges::any_of(
        axes_, [&](std::size_t axis) { return made_.problem.shape[axis] == 1; });
    made_.steps.push_back(one_in(2) || (type == 1 && has_one_point) ? Step(Dst{type}) : Dct{type});
    gain_ *= 1 << axes_.size();
  }

  void add_spectrum(bool full) {
    Sizes shape = reduced(made_.problem.shape);
    const bool stays_real = real_ && !full;
    if (stays_real) shape[axes_.back()] = (shape[axes_.back()] / 2) + 1;
    made_.steps.emplace_back(step::Spectrum{broadcast_array(shape, !one_in(3), true), full});
    real_ = stays_real;
  }

  void add_filter(bool complex) {
    const bool is_short = one_in(2);
    Sizes shape = reduced(made_.problem.shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (is_transformed(axis)) {
        shape[axis] =
            length_within(is_short ? std::min<std::int64_t>(shape[axis], 20) : shape[axis]);
      } else if (one_in(2)) {
        shape[axis] = 1;
      }
    }
    made_.steps.emplace_back(step::Filter{array(shape, complex, true), one_in(2), one_in(2)});
  }

  void add_store(Sizes shape, Kind kind, bool trigonometric) {
    const bool to_real = kind == Kind::complex_to_real;
    // In place the output keeps its type, and a Power would make complex-to-real complex.
    const std::int64_t power = to_real || (in_place() && !real_) ? -1 : below(9);
    const auto add_power_at = [&](int place) {
      if (power == place) make_real(true);
    };
    add_power_at(0);
    if (resizes_ && one_in(2))
      made_.steps.emplace_back(resize<Crop>(shape, kind == Kind::real_to_complex));
    add_power_at(1);
    const bool may_be_complex = !to_real && !trigonometric && !(in_place() && real_);
    add_pointwise(shape, may_be_complex, false);
    add_power_at(2);

    const std::optional<int> axis = batch_axis();
    if (!axis || (trigonometric && axes_.size() > 1)) return;
    if (axes_.size() == 1 && one_in(2)) {
      const OverlapAdd overlap = framing(shape, *axis);
      made_.steps.emplace_back(overlap);
      shape[axes_.front()] = overlap.length;
    } else {
      made_.steps.emplace_back(Sum{*axis});
    }
    shape[static_cast<std::size_t>(*axis)] = 1;
    if (made_.steps.size() + 3 <= max_operations) add_pointwise(shape, may_be_complex, false);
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
