#include "plans/passes/digits.hpp"

#include <algorithm>
#include <cstdlib>

#include "plans/base/powers.hpp"

namespace stagefft::plans {
namespace {

void sort_by_stride(Digits& digits, Array array) {
  std::ranges::stable_sort(digits, {},
                           [array](const Digit& each) { return std::abs(each.stride(array)); });
}

/// Fastest first, in the array that this pass loads. A stride of 0 repeats the input and is no
/// column, so it goes last.
Digits as_loaded_by(Digits digits, int pass) {
  if (pass > 0) return digits;
  sort_by_stride(digits, Array::in);
  std::ranges::stable_partition(digits,
                                [](const Digit& each) { return each.stride(Array::in) != 0; });
  return digits;
}

bool belongs_to_pair(const Digit& digit, int first) {
  return digit.pass == first || digit.pass == first + 1;
}

Digit batch_digit(const Axis& axis) {
  return {axis.size, {axis.in_stride, axis.out_stride}, axis.index_strides};
}

/// Fills in the strides of a digit of a transformed axis.
Digit with_strides(Digit digit, const GpuProblem& problem) {
  const Axis& axis = problem.axes[digit.axis];
  const auto weight = [&](Side side) {
    return side == Side::in ? digit.input_weight : digit.frequency_weight;
  };
  digit.strides = {axis.in_stride * weight(Side::in),
                   axis.out_stride * weight(problem.convolves ? Side::in : Side::out)};
  for (int index = 0; index < axis.index_strides.count(); ++index) {
    digit.index_strides.set(index,
                            axis.index_strides[index] * weight(problem.affine_indices[index].side));
  }
  return digit;
}

}  // namespace

Digit Digit::split_off(std::int64_t count) {
  Digit lower = *this;
  lower.size = count;
  size /= count;
  for (std::int64_t& each : strides) each *= count;
  index_strides = index_strides * count;
  if (is_transformed()) frequency_weight *= count;
  return lower;
}

Digits split_into_digits(const GpuProblem& problem, const std::vector<std::int64_t>& pass_lengths) {
  Digits digits;
  int pass = 0;
  std::int64_t room = pass_lengths.front();  // the factor that this pass has yet to take
  for (int number = 0; const Axis& axis : problem.axes) {
    std::int64_t done = 1;  // the product of this axis's digits so far
    do {
      if (room == 1 && axis.size > 1) room = pass_lengths[++pass];
      const std::int64_t size = std::min(room, axis.size / done);
      digits.push_back(with_strides({.size = size,
                                     .axis = number,
                                     .pass = pass,
                                     .input_weight = axis.size / (done * size),
                                     .frequency_weight = done},
                                    problem));
      room /= size;
      done *= size;
    } while (done < axis.size);
    ++number;
  }
  for (const Axis& axis : problem.batch) {
    if (axis.size > 1) digits.push_back(batch_digit(axis));
  }
  if (problem.summed) digits.emplace_back(batch_digit(*problem.summed)).summed = true;
  sort_by_stride(digits, Array::out);
  set_workspace_strides(digits, problem.point_bytes);
  return digits;
}

Digits on_the_way_back(Digits digits, int last_pass) {
  for (Digit& each : digits) {
    if (!each.is_transformed()) continue;
    each.axis = -each.axis;
    each.pass = last_pass - each.pass;
    std::swap(each.input_weight, each.frequency_weight);
  }
  return digits;
}

std::int64_t column_count(const Digits& digits, int first) {
  const Digit fastest = as_loaded_by(digits, first).front();
  return belongs_to_pair(fastest, first) ? 1 : fastest.size;
}

std::optional<Digits> split_into_groups(Digits digits, int first, std::int64_t width) {
  Digits grouped;
  for (Digit digit : as_loaded_by(std::move(digits), first)) {
    if (belongs_to_pair(digit, first)) {
      width = 1;  // slower digits are not columns
    } else {
      const std::int64_t taken = std::min(width, digit.size);
      if (digit.size % taken != 0) return std::nullopt;
      grouped.push_back(digit.split_off(taken));
      width = two_to(floor_log2(width / taken));
      digit.numbers_groups = true;
      if (digit.size > 1 && std::abs(digit.stride(Array::out)) < 2 * sector_bytes) {
        return std::nullopt;
      }
    }
    grouped.push_back(digit);
  }
  sort_by_stride(grouped, Array::out);
  return grouped;
}

void set_workspace_strides(Digits& digits, int point_bytes) {
  std::int64_t stride = point_bytes;
  for (Digit& digit : digits) {
    digit.strides.back() = digit.numbers_groups ? 0 : stride;
    if (!digit.numbers_groups) stride *= digit.size;
  }
}

std::int64_t points_per_group(const Digits& digits) {
  std::int64_t points = 1;
  for (const Digit& digit : digits) points *= digit.numbers_groups ? 1 : digit.size;
  return points;
}

}  // namespace stagefft::plans
