// Adds features to any problem, with lengths and operands to suit it.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "tests/support/fixture.hpp"
#include "tests/support/pipelines/pipeline_check.hpp"

namespace stagefft::test {

enum class Taps : std::uint8_t { shared, per_channel };

/// In the order in which they act. Axis 0 of the problem must be a batch axis.
struct Features {
  Scalar in = Scalar::fp32;
  /// Real, and the same for the whole batch.
  bool window = false;
  bool load_function = false;
  /// Conjugated, as complex as the data, and different for each index of axis 0.
  bool modulate = false;
  /// From an odd length.
  bool pad = false;
  /// In the place of Fft.
  std::optional<Taps> filter{};
  bool correlates = false;
  bool shift = false;
  /// To an odd length, from an odd index.
  bool crop = false;
  /// As complex as the data, and the same for the whole batch.
  bool weigh = false;
  bool power = false;
  bool store_function = false;
  /// Over axis 0.
  bool sum = false;
  Scalar out = Scalar::fp32;
};

/// These two have every feature of an Fft between them. The CPU gets no Functions.
inline Features reshaping(Target target) {
  return {.in = Scalar::int8,
          .window = true,
          .load_function = target != Target::cpu,
          .pad = true,
          .shift = true,
          .crop = true,
          .weigh = true,
          .out = Scalar::bf16};
}
inline Features integrating(Target target) {
  return {.in = Scalar::fp16,
          .modulate = true,
          .power = true,
          .store_function = target != Target::cpu,
          .sum = true};
}

inline Features filtered(Features features, Taps taps, bool correlates = false) {
  features.filter = taps;
  features.correlates = correlates;
  features.shift = false;
  return features;
}

/// With a filter, any kind but Kind::complex means real data. In fp64 every array is of doubles.
template <class Real>
PipelineCase with(const Features& features, const Problem& problem, Kind kind) {
  constexpr bool wide = std::same_as<Real, double>;
  const auto typed = [](Scalar scalar, bool complex) {
    return ElementType{wide ? Scalar::fp64 : scalar, complex};
  };
  const std::vector<std::size_t> axes = reference::transformed_axes(problem);
  const auto shorten = [&](Sizes& shape) {
    Sizes lengths;
    for (const std::size_t axis : axes) lengths.push_back(shape[axis] = (shape[axis] * 5 / 8) | 1);
    return lengths;
  };
  const auto unbatched = [&](const Sizes& shape) {
    Sizes kept(shape.size(), 1);
    for (const std::size_t axis : axes) kept[axis] = shape[axis];
    return kept;
  };
  const Kind halving = features.filter ? Kind::complex : kind;
  bool complex = kind == Kind::complex || halving == Kind::complex_to_real;
  PipelineCase made{
      .in = typed(features.in, complex), .problem = arranged(problem, halving), .steps = {}};
  const auto add = [&](bool wanted, const Step& step) {
    if (wanted) made.steps.push_back(step);
  };

  Sizes shape = reference::Layout::input(problem, halving).shape();
  const Pad pad{features.pad ? shorten(shape) : Sizes{}};
  add(features.window, step::Multiply{{typed(Scalar::fp16, false), unbatched(shape)}});
  add(features.load_function, step::Function{.takes_parameters = true});
  add(features.modulate, step::Multiply{{typed(Scalar::fp32, complex), shape}, true});
  add(features.pad, pad);

  Sizes taps = unbatched(problem.shape);
  shorten(taps);
  if (features.filter == Taps::per_channel) taps[0] = problem.shape[0];
  add(features.filter.has_value(),
      step::Filter{{typed(Scalar::fp32, complex), taps}, features.correlates});
  add(!features.filter, Fft{});
  add(features.shift && (halving != Kind::real_to_complex || axes.size() > 1), Shift{});
  complex = kind == Kind::complex || halving == Kind::real_to_complex;

  const Sizes whole = shape = reference::Layout::output(problem, halving).shape();
  Crop crop{features.crop ? shorten(shape) : Sizes{}};
  for (const std::size_t axis : axes) {
    const std::int64_t spare = whole[axis] - shape[axis];
    crop.first.push_back(spare == 0 ? 0 : (spare / 2) | 1);
  }
  add(features.crop, crop);
  add(features.weigh, step::Multiply{{typed(Scalar::bf16, complex), unbatched(shape)}});
  // With a Power, a transform of complex values is never complex-to-real.
  const bool power = features.power && halving != Kind::complex_to_real;
  add(power, Power{});
  add(features.store_function, step::Function{});
  add(features.sum, Sum{0});
  made.out = typed(features.out, complex && !power);
  return made;
}

inline PipelineCase placed(PipelineCase pipeline, Placement placement) {
  pipeline.placement = placement;
  return pipeline;
}

/// Compares about 2^21 points of a large batch, at a step that no power of two divides.
inline PipelineCase sampled(PipelineCase pipeline) {
  const auto points = static_cast<std::int64_t>(reference::Layout(pipeline.problem.shape).size());
  pipeline.compared_every = (points >> 21) | 1;
  return pipeline;
}

/// Rows that fill an H100's L2 more than once, even as fp16, so that passes join.
inline Problem beyond_the_cache(std::int64_t length) {
  return {.shape = {((1 << 24) / length) + 1, length}};
}

}  // namespace stagefft::test
