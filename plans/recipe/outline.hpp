// What each pass of a transform has to do besides its stages.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::plans {

/// A real row of 2M samples is transformed as M complex points. The *real fix-up* converts between
/// their spectrum and the real row's; fft/kernels/spectrum.cuh has the formula. This says where in
/// a pass it happens. The kernels have an enum with the same names.
enum class FixUp : std::uint8_t {
  none,
  on_load,   ///< complex-to-real
  on_store,  ///< real-to-complex
  between,   ///< in a real convolution, together with the product by the filter
};

/// Frames overlap in the input of a polyphase filter bank, and in the output of an OverlapAdd. If a
/// transform takes one pass, its tiles have consecutive frames, and move what those share only
/// once.
struct SharedFrames {
  Side side = Side::in;
  std::int64_t count = 0;
};

/// The duties of one pass. They follow from its place among the passes, and are no choice.
struct Role {
  /// Of a complex number in registers: 8 or 16.
  int point_bytes = 0;
  FixUp fix_up = FixUp::none;
  /// The fix-up combines the point at frequency k with the one at -k. If the transform takes
  /// several passes those lie in different lines, so half of a tile's lines are the *mirror lines*
  /// of the other half.
  bool mirror_lines = false;
  /// After its stages it multiplies by the filter, and runs the stages back.
  bool convolves = false;
  /// It runs a second time, on a convolution's way back.
  bool runs_back = false;
  /// Its threads keep sums in registers.
  bool sums = false;
  /// How many terms they add up as they load, or 0.
  std::int64_t input_terms = 0;
  std::optional<SharedFrames> frames{};

  [[nodiscard]] bool slides() const { return frames && frames->side == Side::in; }
  [[nodiscard]] bool overlap_adds() const { return frames && frames->side == Side::out; }

  /// Whether each thread of the step with the fix-up holds both k and -k. One digit of its
  /// register numbers then tells them apart, and cannot serve a stage.
  [[nodiscard]] bool mirrors_share_threads() const {
    return mirror_lines && fix_up != FixUp::between;
  }
  /// Whether it does the fix-up of whole transforms. In a cluster, that takes a trade of its own.
  [[nodiscard]] bool fixes_up_whole() const { return fix_up != FixUp::none && !mirror_lines; }
};

/// As much of a transform as decides which recipes are valid for it. `count` below is always the
/// number of passes in a recipe.
struct Outline {
  Precision precision = Precision::fp32;
  int point_bytes = 0;
  /// The complex points along each transformed axis, in the order in which their stages run.
  std::vector<std::int64_t> lengths{};
  /// That is the Transform's order, or the same with its last axis moved to the front.
  bool last_axis_first = false;
  FixUp fix_up = FixUp::none;
  bool convolves = false;
  bool sums = false;
  std::int64_t input_terms = 0;
  std::optional<SharedFrames> frames{};

  /// Of one transform.
  [[nodiscard]] std::int64_t points() const;
  [[nodiscard]] Role role(int pass, int count) const;
  /// The one that runs last. A convolution ends with its first pass, on the way back.
  [[nodiscard]] int summing_pass(int count) const { return convolves ? 0 : count - 1; }
  /// A convolution runs all of a recipe's passes but the last a second time, on its way back.
  [[nodiscard]] int passes_run(int count) const { return convolves ? (2 * count) - 1 : count; }
  /// The first of the two passes that a recipe may join. They are the last two, unless the last has
  /// the fix-up: that reads from both ends of a transform, so it joins only as one of two passes.
  [[nodiscard]] int first_joined(int count) const {
    return fix_up == FixUp::on_store ? 0 : count - 2;
  }
};

/// `axes` are as in a Transform.
Outline outline_of(Precision precision, Kind kind, const std::vector<Axis>& axes, bool convolves,
                   bool sums);

}  // namespace stagefft::plans
