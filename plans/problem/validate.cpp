#include "plans/problem/validate.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <string_view>

#include "plans/base/text.hpp"
#include "plans/problem/operands.hpp"
#include "plans/problem/parsed_operations.hpp"
#include "plans/problem/strides.hpp"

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
        "Pipeline needs Power, Magnitude or RealPart to make its output real");
  }
}

void check_constant(const std::string& field, double value, Precision precision) {
  const bool fits =
      precision == Precision::fp64 || value == 0.0 || std::isnormal(static_cast<float>(value));
  if (!std::isfinite(value) || !fits) {
    fail(field, " is ", value, "; it must be finite and within the range of ", name(precision));
  }
}

/// Checks a problem and its operations against each other, axis by axis as the caller has them.
class Validator {
 public:
  Validator(const Problem& problem, const detail::Signature& signature, ParsedOperations parsed)
      : shape_(problem.shape),
        axes_(transformed_axes(problem)),
        parsed_(std::move(parsed)),
        first_(shape_.size()),
        index_strides_(shape_.size()),
        transform_{.precision = precision_of(signature.in.scalar),
                   .kind = parsed_.kind,
                   .direction = problem.direction,
                   .scale = problem.scale,
                   .in = {signature.in},
                   .out = {signature.out},
                   .parameter_bytes = signature.parameter_bytes} {
    in_ = strided("in_strides", padded_shape(), problem.in_strides);
    const Sizes cropped = cropped_shape();
    out_ = strided("out_strides", summed_shape(cropped), problem.out_strides);
    check_reach(in_);
    check_reach(out_);
    check_constant("scale", problem.scale, transform_.precision);
    if (!is_fft() && problem.direction != Direction::forward) {
      fail("direction is not forward; ", parsed_.transform.name, " needs Direction::forward");
    }
    check_direction(problem.direction, transform_.kind);
    check_shift();

    for (const NamedOperation& each : parsed_.before) {
      transform_.in.work.push_back(pointwise(each, in_.shape));
    }
    for (const NamedOperation& each : parsed_.after) {
      transform_.out.work.push_back(pointwise(each, cropped));
    }
    if (const auto* convolve = parsed_.transform.as<Convolve>()) {
      add_filter(convolve->taps, convolve->stream);
    } else if (const auto* correlate = parsed_.transform.as<Correlate>()) {
      add_filter(correlate->taps, correlate->stream).correlates = true;
    }
    add_axes();
  }

  [[nodiscard]] const Transform& transform() const { return transform_; }

 private:
  [[nodiscard]] bool is_fft() const { return parsed_.transform.as<Fft>() != nullptr; }
  [[nodiscard]] bool is_transformed(std::size_t axis) const {
    return std::ranges::count(axes_, axis) > 0;
  }

  /// The shape that the transform takes or gives. It is half a spectrum if the kind is `halving`.
  [[nodiscard]] Sizes whole_shape(Kind halving) const {
    Sizes shape = shape_;
    if (is_fft() && transform_.kind == halving) shape[axes_.back()] = (shape[axes_.back()] / 2) + 1;
    return shape;
  }

  /// The shape with other lengths along the transformed axes, which begin at `first_`.
  [[nodiscard]] Sizes shortened(Sizes shape, const NamedOperation& by, const Sizes& lengths) const {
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

  void check_count(const NamedOperation& named, const char* field, const Sizes& values) const {
    if (values.size() == axes_.size()) return;
    fail(named.name, " has ", field, " ", braced(values), "; it needs ", axes_.size(),
         ", one for each transformed axis");
  }

  [[nodiscard]] Sizes padded_shape() const {
    const Sizes whole = whole_shape(Kind::complex_to_real);
    const auto* pad = parsed_.pad.as<Pad>();
    return pad == nullptr ? whole : shortened(whole, parsed_.pad, pad->lengths);
  }

  Sizes cropped_shape() {
    const auto* crop = parsed_.crop.as<Crop>();
    if (crop == nullptr) return whole_shape(Kind::real_to_complex);
    if (!crop->first.empty()) check_count(parsed_.crop, "first", crop->first);
    for (std::size_t each = 0; each < crop->first.size(); ++each) {
      first_[axes_[each]] = crop->first[each];
    }
    return shortened(whole_shape(Kind::real_to_complex), parsed_.crop, crop->lengths);
  }

  [[nodiscard]] Sizes summed_shape(Sizes shape) const {
    const auto* sum = parsed_.sum.as<Sum>();
    if (sum == nullptr) return shape;
    const std::size_t axis = from_either_end(sum->axis, shape.size());
    if (axis >= shape.size() || is_transformed(axis)) {
      fail(parsed_.sum.name, " has axis ", sum->axis, "; it must be a batch axis of shape ",
           braced(shape_));
    }
    if (shape[axis] == 0) fail(parsed_.sum.name, " has no terms, since shape[", axis, "] is 0");
    shape[axis] = 1;
    return shape;
  }

  void check_shift() const {
    if (parsed_.shift.operation == nullptr || transform_.kind != Kind::real_to_complex ||
        axes_.size() > 1)
      return;
    fail(parsed_.shift.name, " would do nothing, since real input gives only the frequencies 0 ",
         "to n/2 along its one transformed axis. Leave it out or, for the full spectrum, write ",
         "Fft{.full_spectrum = true}");
  }

  /// Kernels work out offsets even for points that are padded or cropped, so those must not
  /// overflow.
  void check_reach(const Strided& array) const {
    if (parsed_.pad.operation == nullptr && parsed_.crop.operation == nullptr) return;
    strided(array.field, shape_, array.strides);
  }

  /// Returns its number.
  int add_affine_index(const Sizes& strides) {
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      index_strides_[axis].set(transform_.affine_index_count, strides[axis]);
    }
    return transform_.affine_index_count++;
  }

  /// Adds an affine index that counts row-major over the transformed axes alone, or over the
  /// others. It does not change along an axis whose size in `shape` is 1.
  int add_counter(Sizes shape, bool transformed) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (is_transformed(axis) != transformed) shape[axis] = 1;
    }
    Sizes strides = strided("", shape).strides;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) strides[axis] = 0;
    }
    return add_affine_index(strides);
  }

  Pointwise pointwise(const NamedOperation& named, const Sizes& data) {
    Pointwise made{.real = named.real, .operand = {named.name}};
    const int earlier_indices = transform_.affine_index_count;
    if (const Operand* operand = operand_of(*named.operation)) {
      const auto* multiply = named.as<Multiply>();
      const Strided array = broadcast_factors(named.name, *operand, data, axes_);
      check_reach(array);
      made.action = multiply != nullptr ? Action::multiply : Action::add;
      made.affine_index = add_affine_index(array.strides);
      made.operand = user_array(named.name, *operand, array);
      made.conjugated = multiply != nullptr && multiply->conjugated;
    } else if (const auto* function = named.as<Function>()) {
      if (function->source.find('\0') != std::string::npos) {
        fail(named.name, " has a zero byte in its source; that must be UTF-8 text");
      }
      made.action = Action::function;
      made.affine_index = add_counter(data, false);
      add_counter(data, true);
      constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
      made.source = function->source.substr(
          function->source.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    } else if (const auto* log = named.as<Log>()) {
      check_constant(named.name + "'s floor", log->floor, transform_.precision);
      check_constant(named.name + "'s factor", log->factor, transform_.precision);
      if (log->floor < 0) fail(named.name, "'s floor is ", log->floor, "; it must not be negative");
      made.action = Action::log;
      made.log = *log;
    }
    if (named.as<Conjugate>() != nullptr) made.action = Action::conjugate;
    if (named.as<RealPart>() != nullptr) made.action = Action::real_part;
    if (named.as<Magnitude>() != nullptr) made.action = Action::magnitude;
    if (named.as<Power>() != nullptr) made.action = Action::power;
    made.affine_index_count = transform_.affine_index_count - earlier_indices;
    return made;
  }

  Filter& add_filter(const Operand& taps, Stream stream) {
    const Strided array = broadcast_taps(parsed_.transform.name, taps, shape_, axes_);
    Filter filter{.taps = user_array(parsed_.transform.name, taps, array),
                  .stream = stream,
                  .affine_index = add_counter(array.shape, false)};
    for (const std::size_t axis : stage_order()) {
      filter.axes.push_back({array.shape[axis], array.strides[axis]});
      filter.lags.push_back({shape_[axis]});
    }
    for (std::size_t axis = shape_.size(); axis-- > 0;) {
      if (!is_transformed(axis))
        filter.channels.push_back({array.shape[axis], array.strides[axis]});
    }
    return transform_.filter.emplace(filter);
  }

  /// The strides of an axis with one point mean nothing, and become 1.
  [[nodiscard]] Axis axis_at(std::size_t axis) const {
    const auto stride = [&](const Strided& array) {
      return array.shape[axis] == 1 ? 1 : array.strides[axis];
    };
    return {shape_[axis], stride(in_), stride(out_), 0, index_strides_[axis]};
  }

  /// The transformed axes, in the order that Transform::axes has them.
  [[nodiscard]] std::vector<std::size_t> stage_order() const {
    const bool halves = transform_.kind != Kind::complex;
    std::vector<std::size_t> order;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (is_transformed(axis) && shape_[axis] > 1 && (!halves || axis != axes_.back())) {
        order.push_back(axis);
      }
    }
    std::ranges::stable_sort(order, std::greater{},
                             [&](std::size_t axis) { return std::abs(axis_at(axis).out_stride); });
    if (halves || order.empty()) order.push_back(axes_.back());
    return order;
  }

  void add_axes() {
    for (const std::size_t axis : stage_order()) {
      transform_.axes.push_back(axis_at(axis));
      transform_.in.spans.push_back({0, in_.shape[axis]});
      transform_.out.spans.push_back({first_[axis], out_.shape[axis]});
      const bool half = transform_.kind == Kind::real_to_complex && axis == axes_.back();
      transform_.shifted.push_back(parsed_.shift.operation != nullptr && !half && shape_[axis] > 1);
    }
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (is_transformed(axis)) continue;
      if (out_.shape[axis] == shape_[axis]) {
        transform_.batch.push_back(axis_at(axis));
      } else {
        transform_.summed.emplace(axis_at(axis)).out_stride = 0;
      }
    }
    if (transform_.empty()) {
      transform_.batch = {{.size = 0}};
      return;
    }
    if (const std::string reason = why_not_nested(out_); !reason.empty()) fail(reason);
    transform_.batch = simplify(transform_.batch, Side::out);
    transform_.why_not_in_place = why_not_in_place();
  }

  [[nodiscard]] std::string why_not_in_place() const {
    const ElementType in = transform_.in.type;
    const ElementType out = transform_.out.type;
    const bool halves = is_fft() && transform_.kind != Kind::complex;
    if (transform_.summed) return text(parsed_.sum.name, " needs an output of its own");
    if (halves && in == out)
      return "a real transform whose input and output have one type needs two arrays";
    if (in.scalar != out.scalar || (in.complex != out.complex) != halves) {
      return text("this plan turns ", name(in), " into ", name(out), " and needs two arrays");
    }
    if (transform_.in.stays_real() != transform_.is_real(Side::in))
      return "data that is real on only a part of its way needs two arrays";
    if (const std::string reason = why_not_nested(in_); !reason.empty()) {
      return reason + ". Input that overlaps itself needs two arrays";
    }
    if (!halves) return why_not_equal_strides(in_, out_);
    if (!transform_.is_whole(Side::in) || !transform_.is_whole(Side::out)) {
      return "a real transform that is padded or cropped needs two arrays";
    }
    return in.complex ? why_not_padded_rows(out_, in_, axes_.back())
                      : why_not_padded_rows(in_, out_, axes_.back());
  }

  Sizes shape_;
  std::vector<std::size_t> axes_;
  ParsedOperations parsed_;
  /// The first index that a Crop keeps, along each axis.
  Sizes first_;
  std::vector<IndexStrides> index_strides_;
  Transform transform_;
  Strided in_;
  Strided out_;
};

}  // namespace

Transform validate(const Problem& problem, const detail::Signature& signature,
                   const std::vector<Operation>& operations) {
  return Validator(problem, signature, parse_operations(operations, signature)).transform();
}

Transform validate(const Problem& problem, Precision precision, Kind kind) {
  return validate(problem, signature_of(precision, kind), {Fft{}});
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
