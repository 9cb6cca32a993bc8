#include "plans/recipe/outline.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "plans/recipe/device_limits.hpp"

namespace stagefft::plans {

std::int64_t Outline::points() const {
  return std::reduce(lengths.begin(), lengths.end(), std::int64_t{1}, std::multiplies{});
}

Role Outline::role(int pass, int count) const {
  const bool last = pass + 1 == count;
  const bool fixes_up = fix_up != FixUp::none && (fix_up == FixUp::on_load ? pass == 0 : last);
  return {.point_bytes = point_bytes,
          .fix_up = fixes_up ? fix_up : FixUp::none,
          .mirror_lines = fixes_up && count > 1,
          .convolves = convolves && last,
          .runs_back = convolves && !last,
          .sums = sums && pass == summing_pass(count),
          .input_terms = pass == 0 ? input_terms : 0,
          .frames = count == 1 ? frames : std::nullopt};
}

Outline outline_of(Precision precision, Kind kind, const std::vector<Axis>& axes, bool convolves,
                   bool sums) {
  const bool has_pairs = kind != Kind::complex && axes.back().size > 1;
  FixUp place = kind == Kind::real_to_complex ? FixUp::on_store : FixUp::on_load;
  if (convolves) place = FixUp::between;
  Outline outline{.precision = precision,
                  .point_bytes = complex_bytes(precision),
                  .fix_up = has_pairs ? place : FixUp::none,
                  .convolves = convolves,
                  .sums = sums};

  std::vector<std::int64_t>& lengths = outline.lengths;
  for (const Axis& axis : axes) lengths.push_back(axis.size);
  if (has_pairs) lengths.back() /= 2;
  if (!has_pairs && lengths.back() == 1 && axes.size() > 1) lengths.pop_back();  // nothing to halve

  // The slowest axis normally goes first. A dense image then loads just as a row of its size does,
  // and the last two passes of a volume work on the same plane. The last axis goes first instead:
  // - If the fix-up comes first.
  // - If it is so long that passes will cut it. The first pass reorders every axis that is cut, and
  //   that is cheap only along its own lines.
  // - In an image that takes two passes, if its rows end within sectors. The pass down the columns
  //   then stores only to sectors that it has just loaded.
  constexpr std::int64_t most_in_one_pass = 1 << 14;
  const bool splits_sectors = lengths.size() == 2 && outline.points() > most_in_one_pass &&
                              lengths.back() > warp_threads &&
                              lengths.back() * outline.point_bytes % sector_bytes != 0;
  outline.last_axis_first =
      outline.fix_up == FixUp::on_load ||
      (!has_pairs && !convolves && (lengths.back() > most_in_one_pass || splits_sectors));
  if (outline.last_axis_first) std::ranges::rotate(lengths, lengths.end() - 1);
  return outline;
}

}  // namespace stagefft::plans
