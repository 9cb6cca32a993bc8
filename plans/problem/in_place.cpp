#include "plans/problem/in_place.hpp"

#include "plans/base/text.hpp"

namespace stagefft::plans {

std::string why_not_in_place(const Transform& transform, const ParsedOperations& parsed,
                             const Strided& in_array, const Strided& out_array,
                             std::size_t last_axis) {
  const ElementType in = transform.in.type;
  const ElementType out = transform.out.type;
  const bool halves = parsed.transform.as<Fft>() != nullptr && transform.kind != Kind::complex;
  if (parsed.frames) return text(parsed.frames.name, " needs an output of its own");
  if (transform.input_terms) return text(parsed.input_sum.name, " needs an output of its own");
  if (transform.summed || transform.overlap || !parsed.last.empty())
    return text(parsed.sum.name, " needs an output of its own");
  if (halves && in == out)
    return "a real transform whose input and output have one type needs two arrays";
  if (in.scalar != out.scalar || (in.complex != out.complex) != halves) {
    return text("this plan turns ", name(in), " into ", name(out), " and needs two arrays");
  }
  if (!transform.trigonometric && transform.in.stays_real() != transform.is_real(Side::in))
    return "data that is real on only a part of its way needs two arrays";
  if (const std::string reason = why_not_nested(in_array); !reason.empty()) {
    return reason + ". Input that overlaps itself needs two arrays";
  }
  if (!halves) return why_not_equal_strides(in_array, out_array);
  if (!transform.is_whole(Side::in) || !transform.is_whole(Side::out)) {
    return "a real transform that is padded or cropped needs two arrays";
  }
  return in.complex ? why_not_padded_rows(out_array, in_array, last_axis)
                    : why_not_padded_rows(in_array, out_array, last_axis);
}

}  // namespace stagefft::plans
