#include "plans/recipe/outline.hpp"

#include "plans/base/powers.hpp"

namespace stagefft::plans {

Role Outline::role(int pass, int count) const {
  const bool last = pass + 1 == count;
  const bool fixes_up = fix_up != FixUp::none && (fix_up == FixUp::on_load ? pass == 0 : last);
  return {.point_bytes = point_bytes,
          .fix_up = fixes_up ? fix_up : FixUp::none,
          .mirror_lines = fixes_up && count > 1,
          .convolves = convolves && last,
          .sums = sums && pass == summing_pass(count)};
}

Outline outline_of(Precision precision, Kind kind, const std::vector<Axis>& axes, bool convolves,
                   bool sums) {
  const bool has_pairs = kind != Kind::complex && axes.back().size > 1;
  FixUp place = kind == Kind::real_to_complex ? FixUp::on_store : FixUp::on_load;
  if (convolves) place = FixUp::between;
  return {precision,
          complex_bytes(precision),
          ceil_log2(volume(axes)) - int{has_pairs},
          has_pairs ? place : FixUp::none,
          convolves,
          sums};
}

}  // namespace stagefft::plans
