#include "tests/support/pipelines/pipeline_case.hpp"

#include <algorithm>
#include <span>
#include <string>

#include "plans/base/elements.hpp"
#include "plans/base/text.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

/// The shape with these lengths along the problem's transformed axes.
Sizes resized(Sizes shape, const Problem& problem, const Sizes& lengths) {
  auto next = lengths.begin();
  for (const std::size_t axis : reference::transformed_axes(problem)) shape[axis] = *next++;
  return shape;
}

/// `framing` is a Frames, an OverlapAdd or null.
Sizes of_signal(Sizes shape, const Problem& problem, const auto* framing) {
  if (framing == nullptr) return shape;
  shape[static_cast<std::size_t>(framing->axis)] = 1;
  return resized(shape, problem, {framing->length});
}

Sizes summed(Sizes shape, const Sum* sum) {
  if (sum != nullptr) shape[static_cast<std::size_t>(sum->axis)] = 1;
  return shape;
}

reference::Domain domain_of(ElementType type) {
  return type.complex ? reference::Domain::complex : reference::Domain::real;
}

std::string text_of(const Array& array) {
  return text(plans::name(array.type), " ", braced(array.shape),
              array.strides.empty() ? "" : " by " + braced(array.strides));
}
std::string text_of(const step::Multiply& multiply) {
  return text("Multiply(", text_of(multiply.by), multiply.conjugated ? ", conjugated)" : ")");
}
std::string text_of(const step::Function& function) {
  return function.takes_parameters ? "Function(parameters)" : "Function";
}
std::string text_of(const step::Filter& filter) {
  return text(filter.correlates ? "Correlate(" : "Convolve(", text_of(filter.taps),
              filter.on_host ? ", on the host)" : ")");
}
std::string text_of(const step::Spectrum& filter) {
  return text("Filter(", text_of(filter.factors), filter.full_spectrum ? ", full)" : ")");
}
std::string text_of(const Pad& pad) {
  return text("Pad(", braced(pad.lengths), " from ", braced(pad.first), ")");
}
std::string text_of(const Crop& crop) {
  return text("Crop(", braced(crop.lengths), " from ", braced(crop.first), ")");
}
std::string text_of(const Sum& sum) { return text("Sum(", sum.axis, ")"); }
std::string text_of(const step::Add& add) { return text("Add(", text_of(add.array), ")"); }
std::string text_of(const Log& log) { return text("Log(", log.floor, ", ", log.factor, ")"); }
std::string text_of(const Frames& frames) {
  return text("Frames(axis ", frames.axis, ", hop ", frames.hop, ", length ", frames.length,
              " from ", frames.first, frames.edges == Edges::reflect ? ", reflected)" : ")");
}
std::string text_of(const OverlapAdd& overlap) {
  return text("OverlapAdd(axis ", overlap.axis, ", hop ", overlap.hop, ", length ", overlap.length,
              " from ", overlap.first, ")");
}
std::string text_of(Dct dct) { return text("Dct(", dct.type, ")"); }
std::string text_of(Dst dst) { return text("Dst(", dst.type, ")"); }
std::string text_of(Fft fft) { return fft.full_spectrum ? "Fft(full)" : "Fft"; }
std::string text_of(Conjugate) { return "Conjugate"; }
std::string text_of(RealPart) { return "RealPart"; }
std::string text_of(Magnitude) { return "Magnitude"; }
std::string text_of(Shift) { return "Shift"; }
std::string text_of(Power) { return "Power"; }

bool makes_real(const Step& step) {
  return std::holds_alternative<Power>(step) || std::holds_alternative<Magnitude>(step) ||
         std::holds_alternative<RealPart>(step);
}

}  // namespace

const Array* array_of(const Step& step) {
  if (const auto* multiply = std::get_if<step::Multiply>(&step)) return &multiply->by;
  if (const auto* filter = std::get_if<step::Spectrum>(&step)) return &filter->factors;
  if (const auto* add = std::get_if<step::Add>(&step)) return &add->array;
  if (const auto* filter = std::get_if<step::Filter>(&step)) return &filter->taps;
  return nullptr;
}

bool PipelineCase::is_real_at(std::size_t position) const {
  if (position == 0) return !in.complex;
  const Step& last = steps[position - 1];
  if (makes_real(last)) return true;
  if (std::holds_alternative<Fft>(last)) return kind() == Kind::complex_to_real;
  if (const auto* filter = std::get_if<step::Spectrum>(&last))
    return !filter->full_spectrum && is_real_at(position - 1);
  const Array* const array = array_of(last);
  return is_real_at(position - 1) && (array == nullptr || !array->type.complex);
}

std::size_t PipelineCase::transform_position() const {
  const auto found = std::ranges::find_if(steps, [](const Step& each) {
    return std::holds_alternative<Fft>(each) || std::holds_alternative<step::Filter>(each) ||
           std::holds_alternative<Dct>(each) || std::holds_alternative<Dst>(each) ||
           std::holds_alternative<step::Spectrum>(each);
  });
  return static_cast<std::size_t>(found - steps.begin());
}

Kind PipelineCase::kind() const {
  if (find<Fft>() == nullptr || find<Fft>()->full_spectrum) return Kind::complex;
  if (is_real_at(transform_position())) return Kind::real_to_complex;
  const auto later = std::span(steps).subspan(transform_position());
  return out.complex || std::ranges::any_of(later, makes_real) ? Kind::complex
                                                               : Kind::complex_to_real;
}

Layout PipelineCase::input_layout() const {
  return Layout(of_signal(padded_shape(), problem, find<Frames>()), problem.in_strides,
                domain_of(in));
}

Sizes PipelineCase::padded_shape() const {
  const Sizes whole = Layout::input({problem.shape, problem.axes}, kind()).shape();
  const auto* pad = find<Pad>();
  return pad == nullptr ? whole : resized(whole, problem, pad->lengths);
}

Sizes PipelineCase::cropped_shape() const {
  const Sizes whole =
      summed(Layout::output({problem.shape, problem.axes}, kind()).shape(), before<Sum>());
  const auto* crop = find<Crop>();
  return crop == nullptr ? whole : resized(whole, problem, crop->lengths);
}

Layout PipelineCase::output_layout() const {
  return Layout(of_signal(summed(cropped_shape(), after<Sum>()), problem, find<OverlapAdd>()),
                problem.out_strides, domain_of(out));
}

std::ostream& operator<<(std::ostream& stream, const PipelineCase& pipeline) {
  const Problem& problem = pipeline.problem;
  stream << plans::name(pipeline.in) << " to " << plans::name(pipeline.out) << ", shape "
         << braced(problem.shape) << ", axes " << braced(problem.axes) << ", in_strides "
         << braced(problem.in_strides) << ", out_strides " << braced(problem.out_strides)
         << (problem.direction == Direction::forward ? ", forward" : ", inverse") << ", scale "
         << problem.scale << ":";
  for (const Step& each : pipeline.steps) {
    stream << ' ' << std::visit([](const auto& held) { return text_of(held); }, each);
  }
  if (pipeline.replaces_arrays) stream << ", with new arrays";
  if (pipeline.placement == Placement::in_place) stream << ", in place";
  if (pipeline.placement == Placement::misaligned) stream << ", misaligned";
  if (pipeline.options.max_pass_stages != max_stages) {
    stream << ", max_pass_stages " << pipeline.options.max_pass_stages;
  }
  if (pipeline.options.max_high_stages != max_stages) {
    stream << ", max_high_stages " << pipeline.options.max_high_stages;
  }
  return stream << ", seed " << pipeline.seed;
}

}  // namespace stagefft::test
