#include "plans/validate.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <string_view>

#include "plans/operands.hpp"
#include "plans/sequence.hpp"
#include "plans/shapes.hpp"
#include "plans/text.hpp"

namespace stagefft::plans {
namespace {

void check_direction(Direction direction, Kind kind) {
  if (direction != Direction::forward && direction != Direction::inverse) {
    fail("direction is ", static_cast<int>(direction),
         "; it must be Direction::forward or Direction::inverse");
  }
  if (kind == Kind::real_to_complex && direction == Direction::inverse) {
    fail("direction is inverse; a real-to-complex plan needs Direction::forward");
  }
  if (kind == Kind::complex_to_real && direction == Direction::forward) {
    fail(
        "direction is forward; a complex-to-real plan needs Direction::inverse, and a forward "
        "Pipeline needs Power to make its output real");
  }
}

void check_scale(double scale, Precision precision) {
  const bool fits =
      precision == Precision::fp64 || scale == 0.0 || std::isnormal(static_cast<float>(scale));
  if (!std::isfinite(scale) || !fits) {
    fail("scale is ", scale, "; it must be finite and within the range of ", name(precision));
  }
}

/// Checks a problem and its operations against each other, axis by axis as the caller has them.
class Validator {
 public:
  Validator(const Problem& problem, const detail::Signature& signature, Sequence sequence)
      : shape_(problem.shape),
        axes_(transformed_axes(problem)),
        sequence_(std::move(sequence)),
        first_(shape_.size()),
        tracks_(shape_.size()),
        transform_{.precision = precision_of(signature.in.scalar),
                   .kind = sequence_.kind,
                   .direction = problem.direction,
                   .scale = problem.scale,
                   .in = {signature.in},
                   .out = {signature.out},
                   .shifts = sequence_.shift.operation != nullptr,
                   .parameter_bytes = signature.parameter_bytes} {
    in_ = strided("in_strides", padded_shape(), problem.in_strides);
    const Sizes cropped = cropped_shape();
    out_ = strided("out_strides", summed_shape(cropped), problem.out_strides);
    check_reach(in_);
    check_reach(out_);
    check_scale(problem.scale, transform_.precision);
    if (!is_fft() && problem.direction != Direction::forward) {
      fail("direction is not forward; ", sequence_.transform.name, " needs Direction::forward");
    }
    check_direction(problem.direction, transform_.kind);
    check_shift();

    for (const Listed& each : sequence_.before) {
      transform_.in.work.push_back(pointwise(each, in_.shape));
    }
    for (const Listed& each : sequence_.after) {
      transform_.out.work.push_back(pointwise(each, cropped));
    }
    if (const auto* convolve = sequence_.transform.as<Convolve>()) {
      add_filter(convolve->taps, convolve->stream);
    } else if (const auto* correlate = sequence_.transform.as<Correlate>()) {
      add_filter(correlate->taps, correlate->stream).correlates = true;
    }
    add_loops();
    transform_.fused = is_fused();
  }

  [[nodiscard]] const Transform& transform() const { return transform_; }

 private:
  [[nodiscard]] bool is_fft() const { return sequence_.transform.as<Fft>() != nullptr; }
  [[nodiscard]] bool is_transformed(std::size_t axis) const {
    return std::ranges::count(axes_, axis) > 0;
  }

  /// Of what the transform takes or gives.
  [[nodiscard]] Sizes whole_shape(Kind halving) const {
    Sizes shape = shape_;
    if (is_fft() && transform_.kind == halving) shape[axes_.back()] = (shape[axes_.back()] / 2) + 1;
    return shape;
  }

  /// The shape with other lengths along the transformed axes, which begin at `first_`.
  [[nodiscard]] Sizes shortened(Sizes shape, const Listed& by, const Sizes& lengths) const {
    check_count(by, "lengths", lengths);
    for (std::size_t each = 0; each < axes_.size(); ++each) {
      const std::size_t axis = axes_[each];
      if (first_[axis] < 0 || lengths[each] < 1 || lengths[each] > shape[axis] - first_[axis]) {
        fail(by.name, " has a length of ", lengths[each], " from index ", first_[axis], " on axis ",
             axis, "; that must be at least 1 of the axis's ", shape[axis],
             " points, and none outside them");
      }
      shape[axis] = lengths[each];
    }
    return shape;
  }

  void check_count(const Listed& listed, const char* field, const Sizes& values) const {
    if (values.size() == axes_.size()) return;
    fail(listed.name, " has ", field, " ", braced(values), "; it needs ", axes_.size(),
         ", one for each transformed axis");
  }

  [[nodiscard]] Sizes padded_shape() const {
    const Sizes whole = whole_shape(Kind::complex_to_real);
    const auto* pad = sequence_.pad.as<Pad>();
    return pad == nullptr ? whole : shortened(whole, sequence_.pad, pad->lengths);
  }

  Sizes cropped_shape() {
    const auto* crop = sequence_.crop.as<Crop>();
    if (crop == nullptr) return whole_shape(Kind::real_to_complex);
    if (!crop->first.empty()) check_count(sequence_.crop, "first", crop->first);
    for (std::size_t each = 0; each < crop->first.size(); ++each) {
      first_[axes_[each]] = crop->first[each];
    }
    return shortened(whole_shape(Kind::real_to_complex), sequence_.crop, crop->lengths);
  }

  [[nodiscard]] Sizes summed_shape(Sizes shape) const {
    const auto* sum = sequence_.sum.as<Sum>();
    if (sum == nullptr) return shape;
    const auto axis = static_cast<std::size_t>(sum->axis);
    if (axis >= shape.size() || is_transformed(axis)) {
      fail(sequence_.sum.name, " has axis ", sum->axis, "; it must be a batch axis of shape ",
           braced(shape_));
    }
    if (shape[axis] == 0) fail(sequence_.sum.name, " has no terms, since shape[", axis, "] is 0");
    shape[axis] = 1;
    return shape;
  }

  void check_shift() const {
    if (!transform_.shifts || transform_.kind != Kind::real_to_complex || axes_.size() > 1) return;
    fail(sequence_.shift.name, " would do nothing, since real input gives only the frequencies 0 ",
         "to n/2 along its one transformed axis. Leave it out or, for the full spectrum, make the ",
         "data complex by a Multiply with a complex window, or a complex 1, before the Fft");
  }

  /// Offsets are worked out for the padding and for what is cropped too.
  void check_reach(const Strided& array) const {
    if (sequence_.pad.operation == nullptr && sequence_.crop.operation == nullptr) return;
    strided(array.field, shape_, array.strides);
  }

  int add_track(const Sizes& strides) {
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      tracks_[axis].set(transform_.track_count, strides[axis]);
    }
    return transform_.track_count++;
  }

  /// Counts row-major over the transformed axes alone, or over the others. Those of size 1 repeat.
  int add_counter(Sizes shape, bool transformed) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (is_transformed(axis) != transformed) shape[axis] = 1;
    }
    Sizes strides = strided("", shape).strides;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) strides[axis] = 0;
    }
    return add_track(strides);
  }

  Pointwise pointwise(const Listed& listed, const Sizes& data) {
    Pointwise made{.real = listed.real, .operand = {listed.name}};
    if (const auto* multiply = listed.as<Multiply>()) {
      const Strided array = broadcast_factors(listed.name, multiply->by, data, axes_);
      check_reach(array);
      made.action = Action::multiply;
      made.track = add_track(array.strides);
      made.operand = borrowed(listed.name, multiply->by, array);
      made.conjugated = multiply->conjugated;
    } else if (const auto* function = listed.as<Function>()) {
      if (function->source.find('\0') != std::string::npos) {
        fail(listed.name, " has a zero byte in its source; that must be UTF-8 text");
      }
      made.action = Action::function;
      made.track = add_counter(data, false);
      add_counter(data, true);
      constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
      made.source = function->source.substr(
          function->source.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    }
    return made;
  }

  Filter& add_filter(const Operand& taps, Stream stream) {
    const Strided array = broadcast_taps(sequence_.transform.name, taps, shape_, axes_);
    Filter filter{.taps = borrowed(sequence_.transform.name, taps, array),
                  .stream = stream,
                  .track = add_counter(array.shape, false)};
    for (const std::size_t axis : stage_order()) {
      filter.axes.push_back({array.shape[axis], array.strides[axis]});
    }
    for (std::size_t axis = shape_.size(); axis-- > 0;) {
      if (!is_transformed(axis))
        filter.channels.push_back({array.shape[axis], array.strides[axis]});
    }
    return transform_.filter.emplace(filter);
  }

  /// The strides of a single point mean nothing.
  [[nodiscard]] Axis loop(std::size_t axis) const {
    const auto stride = [&](const Strided& array) {
      return array.shape[axis] == 1 ? 1 : array.strides[axis];
    };
    return {shape_[axis], stride(in_), stride(out_), 0, tracks_[axis]};
  }

  /// As Transform::axes has them.
  [[nodiscard]] std::vector<std::size_t> stage_order() const {
    const bool halves = transform_.kind != Kind::complex;
    std::vector<std::size_t> order;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (is_transformed(axis) && shape_[axis] > 1 && (!halves || axis != axes_.back())) {
        order.push_back(axis);
      }
    }
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::size_t axis) { return std::abs(loop(axis).out_stride); });
    if (halves || order.empty()) order.push_back(axes_.back());
    return order;
  }

  void add_loops() {
    for (const std::size_t axis : stage_order()) {
      transform_.axes.push_back(loop(axis));
      transform_.in.spans.push_back({0, in_.shape[axis]});
      transform_.out.spans.push_back({first_[axis], out_.shape[axis]});
    }
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (is_transformed(axis)) continue;
      if (out_.shape[axis] == shape_[axis]) {
        transform_.batch.push_back(loop(axis));
      } else {
        transform_.summed.emplace(loop(axis)).out_stride = 0;
      }
    }
    if (transform_.empty()) {
      transform_.batch = {{.size = 0}};
      return;
    }
    if (const std::string flaw = nesting_flaw(out_); !flaw.empty()) fail(flaw);
    transform_.batch = simplify(transform_.batch, &Axis::out_stride);
    transform_.in_place_flaw = in_place_flaw();
  }

  [[nodiscard]] bool is_fused() const {
    const auto plain = [&](Side side) {
      return transform_.has_plain_type(side) && transform_.end(side).work.empty() &&
             transform_.is_whole(side);
    };
    return !plain(&Axis::in_stride) || !plain(&Axis::out_stride) || transform_.filter ||
           transform_.shifts || transform_.summed;
  }

  [[nodiscard]] std::string in_place_flaw() const {
    const ElementType in = transform_.in.type;
    const ElementType out = transform_.out.type;
    const bool halves = is_fft() && transform_.kind != Kind::complex;
    if (transform_.summed) return text(sequence_.sum.name, " needs an output of its own");
    if (halves && in == out)
      return "a real transform with Power or a complex factor needs two arrays";
    if (in.scalar != out.scalar || (in.complex != out.complex) != halves) {
      return text("this plan turns ", name(in), " into ", name(out), " and needs two arrays");
    }
    if (in.complex == transform_.is_real(&Axis::in_stride))
      return "real data that turns complex on its way needs two arrays";
    if (const std::string flaw = nesting_flaw(in_); !flaw.empty()) {
      return flaw + ". Input that overlaps itself needs two arrays";
    }
    if (!halves) return equal_strides_flaw(in_, out_);
    if (!transform_.is_whole(&Axis::in_stride) || !transform_.is_whole(&Axis::out_stride)) {
      return "a real transform that is padded or cropped needs two arrays";
    }
    return in.complex ? padded_rows_flaw(out_, in_, axes_.back())
                      : padded_rows_flaw(in_, out_, axes_.back());
  }

  Sizes shape_;
  std::vector<std::size_t> axes_;
  Sequence sequence_;
  /// Of the output, along each axis.
  Sizes first_;
  std::vector<Tracks> tracks_;
  Transform transform_;
  Strided in_;
  Strided out_;
};

}  // namespace

Transform validate(const Problem& problem, const detail::Signature& signature,
                   const std::vector<Operation>& operations) {
  return Validator(problem, signature, sort_out(operations, signature)).transform();
}

Transform validate(const Problem& problem, Precision precision, Kind kind) {
  return validate(problem, signature_of(precision, kind), {Fft{}});
}

detail::Signature signature_of(Precision precision, Kind kind) {
  return {.in = {scalar_of(precision), kind != Kind::real_to_complex},
          .out = {scalar_of(precision), kind != Kind::complex_to_real}};
}

void validate(const PlanOptions& options) {
  const auto check = [](const char* field, int cap) {
    if (cap < 1) fail(field, " is ", cap, "; a pass needs at least 1 stage");
  };
  check("max_pass_stages", options.max_pass_stages);
  check("max_high_stages", options.max_high_stages);
  if (options.threads < 0 || options.threads > max_threads) {
    fail("threads is ", options.threads, "; it must be from 1 to ", max_threads,
         ", or 0 for OpenMP's setting");
  }
  if (options.effort != Effort::estimate && options.effort != Effort::measure) {
    fail("effort is ", static_cast<int>(options.effort),
         "; it must be Effort::estimate or Effort::measure");
  }
}

}  // namespace stagefft::plans
