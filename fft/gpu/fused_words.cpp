#include "fft/gpu/fused_words.hpp"

#include <cstdlib>

#include "plans/base/powers.hpp"

namespace stagefft::gpu {
namespace {

/// A zero is always a constant. This is not for origins, which executions may add to.
Word word(std::int64_t value, bool is_common = false) {
  return {value, value == 0 || (is_common && std::abs(value) < plans::two_to(30))};
}

}  // namespace

std::vector<Word> fused_words(const plans::ScheduledPass& pass, const plans::Transform& transform) {
  const plans::Addressing& addressing = pass.addressing;
  // Other lengths than powers of two seldom share a kernel anyway.
  const bool shared = plans::is_power_of_two(plans::volume(transform.axes));
  const auto along_line = [&](std::int64_t stride) {
    return word(stride, plans::is_power_of_two(std::abs(stride)) || (!shared && stride > 0));
  };

  std::vector<Word> words;
  for (int number = 0; const plans::AffineIndex& index : pass.affine_indices) {
    const auto stride = [&](const plans::Axis& axis) { return axis.index_strides[number]; };
    words.insert(words.end(), {{index.origin, index.is_fixed},
                               word(index.limit, index.is_fixed),
                               along_line(index.part),
                               word(stride(addressing.terms.value_or(plans::Axis{})))});
    for (const plans::Axis& segment : addressing.segments)
      words.push_back(along_line(stride(segment)));
    for (const plans::Axis& digit : addressing.lines) words.push_back(word(stride(digit)));
    ++number;
  }
  for (int number = 0; const plans::Move& move : pass.moves) {
    // A sliding sum reaches all its terms from one address. Other strides are common only if they
    // lead to a neighbouring element.
    const bool slides = pass.role.slides() && pass.input_move == number++;
    const auto stride = [&](std::int64_t value) {
      return word(value, slides || std::abs(value) <= pass.role.point_bytes);
    };
    words.insert(words.end(),
                 {word(move.step.size, move.is_fixed), stride(move.step.stride(move.side))});
    for (int index = 0; index < std::ssize(pass.affine_indices); ++index)
      words.push_back(stride(move.step.index_strides[index]));
  }
  return words;
}

}  // namespace stagefft::gpu
