#include "plans/problem/validate.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <map>
#include <string_view>
#include <utility>

#include "plans/base/text.hpp"
#include "plans/problem/in_place.hpp"
#include "plans/problem/operands.hpp"
#include "plans/problem/parsed_operations.hpp"
#include "plans/problem/shapes.hpp"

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
        parsed_(std::move(parsed)),
        shapes_(problem, parsed_),
        index_strides_(shape_.size()),
        transform_{.precision = precision_of(signature.in.scalar),
                   .kind = parsed_.kind,
                   .direction = problem.direction,
                   .scale = problem.scale,
                   .in = {signature.in},
                   .out = {signature.out},
                   .parameter_bytes = signature.parameter_bytes},
        in_(strided("in_strides", shapes_.in, problem.in_strides)),
        out_(strided("out_strides", shapes_.out, problem.out_strides)) {
    check_reach(in_);
    check_reach(out_);
    check_constant("scale", problem.scale, transform_.precision);
    if (!is_fft() && problem.direction != Direction::forward) {
      fail("direction is not forward; ", parsed_.transform.name, " needs Direction::forward");
    }
    check_direction(problem.direction, transform_.kind);

    add_work(transform_.in.work, parsed_.before, shapes_.before);
    add_work(transform_.out.work, parsed_.after, shapes_.after);
    add_work(transform_.last_work, parsed_.last, shapes_.out);
    if (const auto* convolve = parsed_.transform.as<Convolve>()) {
      add_taps(convolve->taps, convolve->stream, false);
    } else if (const auto* correlate = parsed_.transform.as<Correlate>()) {
      add_taps(correlate->taps, correlate->stream, true);
    } else if (const auto* filter = parsed_.transform.as<Filter>()) {
      add_spectrum(*filter);
    } else if (const auto* cosine = parsed_.transform.as<Dct>()) {
      add_trigonometric({cosine->type, false});
    } else if (const auto* sine = parsed_.transform.as<Dst>()) {
      add_trigonometric({sine->type, true});
    }
    if (const auto* frames = parsed_.frames.as<Frames>()) add_frames(*frames);
    add_axes();
    describe_operations();
  }

  [[nodiscard]] const Transform& transform() const { return transform_; }

 private:
  [[nodiscard]] bool is_fft() const { return parsed_.transform.as<Fft>() != nullptr; }
  [[nodiscard]] bool is_transformed(std::size_t axis) const { return shapes_.is_transformed(axis); }

  /// Kernels work out offsets even for points that are padded, cropped or past the ends of a
  /// signal, so those must not overflow.
  void check_reach(const Strided& array) const {
    if (parsed_.pad || parsed_.crop) strided(array.field, shape_, array.strides);
    const auto check_frames = [&](const NamedOperation& named, const auto* framing,
                                  std::optional<std::size_t> axis) {
      if (framing == nullptr || !axis) return;
      const std::size_t along = axes_.front();
      const std::int64_t reach =
          std::abs(framing->first) + (framing->hop * shape_[*axis]) + shape_[along];
      if ((framing->length == 1 ? 1 : std::abs(array.strides[along])) <= max_elements / reach)
        return;
      fail(named.name, " overflows; with `first` and ", array.field,
           ", its frames may span at most 2^", max_element_bits, " elements");
    };
    if (&array == &in_) check_frames(parsed_.frames, parsed_.frames.as<Frames>(), shapes_.frames);
    if (&array != &in_) check_frames(parsed_.sum, parsed_.sum.as<OverlapAdd>(), shapes_.sum);
  }

  void note(const NamedOperation& named, const auto&... words) {
    if (named) notes_[named.position] = text("  ", named.name, words..., "\n");
  }

  void describe_operations() {
    note(parsed_.frames, ": from ", braced(shapes_.in), " to ", braced(shapes_.before));
    note(parsed_.input_sum, ": over axis ", shapes_.input_sum.value_or(0));
    note(parsed_.pad, ": from ", braced(shapes_.before));
    note(parsed_.input_shift);
    if (!transform_.filter) {
      note(parsed_.transform, ": ", braced(shapes_.transformed), " along ", braced(axes_));
    }
    note(parsed_.shift);
    note(parsed_.crop, ": to ", braced(shapes_.after));
    note(parsed_.sum, ": to ", braced(shapes_.out));
    if (notes_.size() == 1 && is_fft()) return;
    for (const auto& [position, line] : notes_) transform_.operations += line;
  }

  void note_array(const NamedOperation& named, ElementType type, const Strided& array,
                  const Sizes& data) {
    note(named, ": ", name(type), " ", braced(array.shape), " against ", braced(data));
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

  void add_work(std::vector<Pointwise>& work, const std::vector<NamedOperation>& list,
                const Sizes& data) {
    for (const NamedOperation& each : list) work.push_back(pointwise(each, data));
  }

  Pointwise pointwise(const NamedOperation& named, const Sizes& data) {
    note(named);
    Pointwise made{.real = named.real, .operand = {named.name}};
    const int earlier_indices = transform_.affine_index_count;
    if (const Operand* operand = operand_of(*named.operation)) {
      const auto* multiply = named.as<Multiply>();
      const Strided array = broadcast_factors(named.name, *operand, data, axes_);
      check_reach(array);
      note_array(named, operand->type, array, data);
      made.action = named.as<Add>() != nullptr ? Action::add : Action::multiply;
      made.affine_index = add_affine_index(array.strides);
      made.operand = user_array(named.name, *operand, array);
      made.operand.position = named.position;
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

  /// `array` is the operand, broadcast.
  Taps taps_of(const Operand& operand, const Strided& array) {
    Taps taps{.array = user_array(parsed_.transform.name, operand, array),
              .affine_index = add_counter(array.shape, false)};
    taps.array.position = parsed_.transform.position;
    for (const std::size_t axis : stage_order()) {
      taps.axes.push_back({array.shape[axis], array.strides[axis]});
      taps.first.push_back(0);
    }
    for (std::size_t axis = shape_.size(); axis-- > 0;) {
      if (!is_transformed(axis)) taps.channels.push_back({array.shape[axis], array.strides[axis]});
    }
    return taps;
  }

  void add_taps(const Operand& operand, Stream stream, bool correlates) {
    const Strided array =
        broadcast_taps(parsed_.transform.name, operand, shapes_.transformed, axes_);
    note_array(parsed_.transform, operand.type, array, shapes_.transformed);
    Filtering& filter = transform_.filter.emplace();
    filter.product.conjugated = correlates;
    filter.taps.emplace(taps_of(operand, array)).stream = stream;
  }

  void add_spectrum(const Filter& filter) {
    Sizes shape = shapes_.transformed;
    if (has_half_spectrum()) shape[axes_.back()] = (shape[axes_.back()] / 2) + 1;
    const Pointwise product = pointwise(parsed_.transform, shape);
    Taps taps = taps_of(filter.spectrum,
                        broadcast_factors(parsed_.transform.name, filter.spectrum, shape, axes_));
    taps.from_spectrum = has_half_spectrum() ? Kind::complex_to_real : Kind::complex;
    for (auto along = taps.axes.begin(); const std::size_t axis : stage_order())
      along++->size = shape_[axis];
    check_constant("scale over N", transform_.scale / static_cast<double>(volume(taps.axes)),
                   transform_.precision);
    transform_.filter = {product, taps};
  }

  /// The transform itself may be complex even then, if the work around it is.
  [[nodiscard]] bool has_half_spectrum() const {
    const auto* filter = parsed_.transform.as<Filter>();
    return filter != nullptr && parsed_.transform.real && !filter->full_spectrum;
  }

  void add_trigonometric(Trigonometric chosen) {
    const std::string& name = parsed_.transform.name;
    if (chosen.type < 1 || chosen.type > 4)
      fail(name, " has type ", chosen.type, "; it must be from 1 to 4");
    // Each runs as an Fft of up to twice its length, and two more points.
    const int least = chosen.type == 1 && !chosen.sine ? 2 : 1;
    for (const std::size_t axis : axes_) {
      if (shape_[axis] >= least && shape_[axis] < std::int64_t{1} << (max_stages - 1)) continue;
      fail("shape[", axis, "] is ", shape_[axis], "; ", name, " of type ", chosen.type,
           " needs a length of at least ", least, ", and below 2^", max_stages - 1);
    }
    if (axes_.size() > 1 && parsed_.sum) {
      fail(parsed_.sum.name, " cannot follow ", name, " over several axes. Put the Sum before it, ",
           "or else in a second pipeline whose transform has the length 1");
    }
    transform_.trigonometric = chosen;
  }

  /// The signal's position is an affine index, and the frames get strides of their own.
  void add_frames(const Frames& frames) {
    const std::size_t along = axes_.front();
    const std::size_t across = shapes_.frames.value_or(0);
    Sizes positions(shape_.size());
    positions[along] = 1;
    positions[across] = frames.hop;
    const std::int64_t step = frames.length == 1 ? 1 : in_.strides[along];
    transform_.in.boundaries = {
        {.origin = frames.first,
         .count = frames.length,
         .fold = frames.edges == Edges::reflect ? Fold::reflect : Fold::none,
         .period = 2 * (frames.length - 1),
         .affine_index = add_affine_index(positions),
         .step = {.in_stride = step}}};
    in_.shape[across] = shape_[across];
    in_.strides[across] = frames.hop * step;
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
    const bool halves = transform_.kind != Kind::complex || has_half_spectrum();
    std::vector<std::size_t> order;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      // Even one point changes in a cosine transform.
      if (is_transformed(axis) && (shape_[axis] > 1 || transform_.trigonometric) &&
          (!halves || axis != axes_.back())) {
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
      transform_.in.spans.push_back({shapes_.in_first[axis], shapes_.before[axis]});
      transform_.out.spans.push_back({shapes_.out_first[axis], shapes_.after[axis]});
    }
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (is_transformed(axis)) continue;
      if (shape_[axis] == 1 || (axis != shapes_.input_sum && axis != shapes_.sum)) {
        transform_.batch.push_back(axis_at(axis));
      } else {
        (axis == shapes_.input_sum ? transform_.input_terms : transform_.summed)
            .emplace(axis_at(axis))
            .out_stride = 0;
      }
    }
    if (transform_.input_terms && transform_.input_terms->size >= std::int64_t{1} << 31) {
      fail(parsed_.input_sum.name, " has ", transform_.input_terms->size,
           " terms; before the transform it must have fewer than 2^31");
    }
    if (const auto* overlap = parsed_.sum.as<OverlapAdd>()) {
      transform_.overlap = {std::exchange(transform_.summed, {}).value_or(Axis{}), overlap->hop,
                            overlap->first, overlap->length};
    }
    if (transform_.empty()) {
      transform_.batch = {{.size = 0}};
      return;
    }
    if (const std::string reason = why_not_nested(out_); !reason.empty()) fail(reason);
    transform_.batch = simplify(transform_.batch, Side::out);
    transform_.why_not_in_place = why_not_in_place(transform_, parsed_, in_, out_, axes_.back());
  }

  Sizes shape_;
  ParsedOperations parsed_;
  Shapes shapes_;
  const std::vector<std::size_t>& axes_ = shapes_.axes;
  std::vector<IndexStrides> index_strides_;
  Transform transform_;
  Strided in_;
  Strided out_;
  /// A line for each operation, by its position.
  std::map<std::size_t, std::string> notes_;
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
