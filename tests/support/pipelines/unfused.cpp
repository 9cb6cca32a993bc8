#include "tests/support/pipelines/unfused.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <sstream>

#include "reference/fftw.hpp"
#include "reference/norms.hpp"

namespace stagefft::test {
namespace {

using Axes = std::vector<std::size_t>;
using reference::Layout;

std::int64_t dot(const Sizes& index, const Sizes& strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
}

std::int64_t product(const Sizes& shape, const Axes& axes) {
  std::int64_t count = 1;
  for (const std::size_t axis : axes) count *= shape[axis];
  return count;
}

/// The row-major position among these axes alone.
std::int64_t position_of(const Sizes& index, const Sizes& shape, const Axes& axes) {
  std::int64_t position = 0;
  for (const std::size_t axis : axes) position = (position * shape[axis]) + index[axis];
  return position;
}

/// Steps `index` row-major through these axes of the shape, from zero and back to zero.
void walk(Sizes& index, const Sizes& shape, std::span<const std::size_t> axes, const auto& visit) {
  for (bool more = true; more;) {
    visit();
    more = false;
    for (auto axis = axes.rbegin(); axis != axes.rend() && !more; ++axis) {
      more = ++index[*axis] < shape[*axis];
      if (!more) index[*axis] = 0;
    }
  }
}

/// With as many axes as the data, and a stride of 0 along those of size 1.
Layout broadcast(const Layout& layout, std::size_t rank) {
  Sizes shape(rank, 1);
  Sizes strides(rank, 0);
  for (std::size_t own = 0, axis = rank - layout.shape().size(); axis < rank; ++own, ++axis) {
    shape[axis] = layout.shape()[own];
    if (shape[axis] > 1) strides[axis] = layout.stride(own);
  }
  return Layout(shape, strides);
}

/// Real is what the plan computes in. Every transform here is a complex one, over all its points.
template <class Real>
class Unfused {
  using Wide = reference::Wider<Real>;
  using Complex = std::complex<Wide>;
  static constexpr Wide roundoff = std::numeric_limits<Real>::epsilon() / 2;

  struct Sample {
    Complex value{};
    Wide allowance = 0;
  };

  static Wide magnitude(Complex value) { return std::sqrt(std::norm(value)); }

 public:
  Unfused(const PipelineCase& pipeline, const TypedArray& input, const Operands& operands)
      : pipeline_(pipeline),
        shape_(pipeline.problem.shape),
        input_(input),
        operands_(operands),
        axes_(reference::transformed_axes(pipeline.problem)),
        halved_(axes_.back()),
        in_rotation_(
            rotation(pipeline.find<Pad>(), pipeline.before<Shift>(), Kind::complex_to_real)),
        out_rotation_(
            rotation(pipeline.find<Crop>(), pipeline.after<Shift>(), Kind::real_to_complex)),
        index_(shape_.size()) {
    std::ranges::sort(axes_);
    Sizes lengths;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (std::ranges::count(axes_, axis) == 0) {
        batch_axes_.push_back(axis);
      } else {
        lengths.push_back(shape_[axis]);
      }
    }
    for (const auto& operand : operands) {
      layouts_.push_back(operand ? broadcast(operand->view().layout, shape_.size()) : Layout({1}));
    }
    for (std::size_t position = 0; position < operands.size(); ++position) {
      real_at_.push_back(pipeline.is_real_at(position));
    }
    Problem line{.shape = lengths, .axes = std::vector<int>(lengths.size())};
    std::iota(line.axes.begin(), line.axes.end(), 0);
    forward_ = reference::planned_fftw<Wide>(line, Kind::complex, points_.data(), points_.data());
    line.direction = Direction::inverse;
    if (const auto* dct = pipeline.find<Dct>()) use_r2r(lengths, false, dct->type);
    if (const auto* dst = pipeline.find<Dst>()) use_r2r(lengths, true, dst->type);
    inverse_ = reference::planned_fftw<Wide>(line, Kind::complex, points_.data(), points_.data());
  }

  void run(const std::function<void(const Expected&)>& visit) {
    const Layout output = pipeline_.output_layout();
    if (output.size() == 0) return;
    const auto emit = [&](Sample sample) {
      for (std::size_t each = sum_ + 1; each < operands_.size(); ++each)
        apply(each, output.shape(), sample);
      visit({dot(index_, output.strides()), sample.value, static_cast<double>(sample.allowance)});
    };
    std::int64_t left = product(output.shape(), batch_axes_);
    std::int64_t done = 0;
    walk(index_, output.shape(), batch_axes_, [&] {
      --left;
      if (done++ % pipeline_.compared_every != 0 && left > 0) return;
      if (const auto* sum = pipeline_.after<Sum>()) {
        add_up({sum->axis, 0, product(cropped_, axes_)}, output.shape(), emit);
      } else if (const auto* overlap = pipeline_.find<OverlapAdd>()) {
        add_up(*overlap, output.shape(), emit);
      } else {
        solve(emit);
      }
    });
  }

 private:
  /// From an index of the input or the output to the transform's. `resize` is a Pad, a Crop or
  /// null.
  [[nodiscard]] Sizes rotation(const auto* resize, const Shift* shift, Kind halving) const {
    Sizes by(shape_.size());
    for (std::size_t each = 0; each < axes_.size(); ++each) {
      const std::size_t axis = axes_[each];
      if (shift != nullptr && (kind_ != halving || axis != halved_))
        by[axis] = (shape_[axis] + 1) / 2;
      if (resize != nullptr && !resize->first.empty())
        by[axis] += shape_[axis] + resize->first[each];
    }
    return by;
  }

  /// Of `index_`, in `points_`.
  [[nodiscard]] std::int64_t place(const Sizes& rotation) const {
    std::int64_t position = 0;
    for (const std::size_t axis : axes_) {
      position = (position * shape_[axis]) + ((index_[axis] + rotation[axis]) % shape_[axis]);
    }
    return position;
  }

  /// Each is part of a Fourier transform of about twice the length.
  void use_r2r(const Sizes& lengths, bool sine, int type) {
    forward_ = reference::planned_fftw_r2r(lengths, sine, type, points_.data());
    std::int64_t doubled = 1;
    for (const std::int64_t length : lengths) doubled *= 2 * (length + 1);
    gain_ = std::sqrt(static_cast<Wide>(doubled));
    transform_error_ = 1.5 * reference::error_unit<Real>(doubled);
  }

  /// The rounding of each of so many additions grows as a random walk. The terms' own errors may
  /// all lean one way.
  static void accumulate(Sample& sum, const Sample& term, std::int64_t terms) {
    sum.value += term.value;
    sum.allowance +=
        term.allowance + (roundoff * std::sqrt(static_cast<Wide>(terms)) * magnitude(term.value));
  }

  /// A Sum is the case with a hop of 0.
  void add_up(const OverlapAdd& overlap, const Sizes& shape, const auto& emit) {
    const auto axis = static_cast<std::size_t>(overlap.axis);
    const std::int64_t terms =
        overlap.hop == 0 ? cropped_[axis] : (cropped_[halved_] / overlap.hop) + 1;
    std::vector<Sample> sums(static_cast<std::size_t>(overlap.length));
    walk(index_, cropped_, {&axis, 1}, [&] {
      std::int64_t position = overlap.first + (index_[axis] * overlap.hop);
      solve([&](const Sample& term) {
        if (position >= 0 && position < overlap.length) accumulate(sums[position], term, terms);
        ++position;
      });
    });
    auto sum = sums.begin();
    walk(index_, shape, axes_, [&] { emit(*sum++); });
  }

  /// One transform, at the batch indices in `index_`.
  void solve(const auto& emit) {
    const auto scale = static_cast<Wide>(pipeline_.problem.scale);
    const Wide scaling = scale == 1 ? 0 : 2 * roundoff;
    const Wide load_error = load();
    const Wide in_norm = norm();
    const Wide error = load_error + ((transform_error_ + scaling) * in_norm);
    const Wide whole =
        filter_ == nullptr && !has_spectrum_ ? transform(error) : convolve(error, in_norm);
    // Errors gather where the input is not noise, so all of them may fall within the crop.
    const Wide allowance =
        std::abs(scale) * whole / std::sqrt(static_cast<Wide>(product(cropped_, axes_)));

    walk(index_, cropped_, axes_, [&] {
      Sample sample{points_[place(out_rotation_)] * scale, allowance};
      if (gives_real_) sample.value.imag(0);
      for (std::size_t each = middle_ + 1; each < sum_; ++each) {
        apply(each, cropped_, sample);
      }
      emit(sample);
    });
  }

  /// Returns the L2 norm of the allowances.
  Wide load() {
    std::ranges::fill(points_, Complex{});
    Wide squares = 0;
    walk(index_, padded_, axes_, [&] {
      Sample sample;
      if (const Sum* sum = input_sum_) {
        const auto axis = static_cast<std::size_t>(sum->axis);
        walk(index_, padded_, {&axis, 1}, [&] { accumulate(sample, read(), padded_[axis]); });
      } else {
        sample = read();
      }
      // A bin stands for its mirror image too, and the real part of their sum is twice its own.
      const bool mirrored = kind_ == Kind::complex_to_real &&
                            2 * (index_[halved_] + in_rotation_[halved_]) % shape_[halved_] != 0;
      const Wide weight = mirrored ? 2 : 1;
      points_[place(in_rotation_)] = weight * sample.value;
      squares += weight * weight * sample.allowance * sample.allowance;
    });
    return std::sqrt(squares);
  }

  /// The input's element at `index_`, after its work.
  [[nodiscard]] Sample read() const {
    const Layout& layout = input_.view().layout;
    std::int64_t offset = dot(index_, layout.strides());
    if (frames_ != nullptr) {
      const auto axis = static_cast<std::size_t>(frames_->axis);
      const std::int64_t last = frames_->length - 1;
      std::int64_t position = frames_->first + (index_[axis] * frames_->hop) + index_[halved_];
      if (frames_->edges == Edges::reflect) position = last - std::abs(last - std::abs(position));
      if (position < 0 || position > last) return {};
      offset += ((position - index_[halved_]) * layout.stride(halved_)) -
                (index_[axis] * layout.stride(axis));
    }
    Sample sample{Complex(input_.at(offset))};
    if (pipeline_.in.scalar == Scalar::int32) sample.allowance = roundoff * magnitude(sample.value);
    for (std::size_t each = 0; each < middle_; ++each) apply(each, padded_, sample);
    return sample;
  }

  [[nodiscard]] Wide norm() const {
    Wide squares = 0;
    for (const Complex& point : points_) squares += std::norm(point);
    return std::sqrt(squares);
  }

  /// This and `convolve` take the L2 norm of the input's error, and return the result's.
  Wide transform(Wide error) {
    (pipeline_.problem.direction == Direction::forward ? forward_ : inverse_)();
    return error * gain_;
  }

  /// Three transforms err: the input's, the taps' and the inverse.
  Wide convolve(Wide error, Wide in_norm) {
    prepare_taps();
    forward_();
    for (std::size_t bin = 0; bin < points_.size(); ++bin) points_[bin] *= response_[bin];
    inverse_();
    return (error * taps_norm_) + (transform_error_ * ((in_norm * taps_norm_) + norm()));
  }

  void prepare_taps() {
    const Layout& layout = layouts_[middle_];
    if (taps_offset_ == dot(index_, layout.strides())) return;
    taps_offset_ = dot(index_, layout.strides());
    // The plans are tied to the memory of `points_`, so its values wait in `response_`.
    response_ = points_;
    std::ranges::fill(points_, Complex{});
    has_spectrum_ ? load_spectrum(layout) : transform_taps(layout);
    for (Complex& bin : points_) bin /= static_cast<Wide>(points_.size());
    std::ranges::swap_ranges(points_, response_);
  }

  /// In half a spectrum, a bin stands for its mirror image too.
  void load_spectrum(const Layout& layout) {
    Sizes shape = shape_;
    if (gives_real_) shape[halved_] = (shape[halved_] / 2) + 1;
    walk(index_, shape, axes_, [&] {
      const Wide weight = gives_real_ && 2 * index_[halved_] % shape_[halved_] != 0 ? 2 : 1;
      points_[position_of(index_, shape_, axes_)] =
          weight * Complex(operands_[middle_]->at(dot(index_, layout.strides())));
    });
    taps_norm_ = norm() / std::sqrt(static_cast<Wide>(points_.size()));
  }

  void transform_taps(const Layout& layout) {
    walk(index_, layout.shape(), axes_, [&] {
      points_[position_of(index_, shape_, axes_)] =
          operands_[middle_]->at(dot(index_, layout.strides()));
    });
    taps_norm_ = norm();
    forward_();
    for (Complex& bin : points_) bin = filter_->correlates ? std::conj(bin) : bin;
  }

  /// A step on the element at `index_`, in an array of this shape.
  void apply(std::size_t position, const Sizes& shape, Sample& sample) const {
    const Step& step = pipeline_.steps[position];
    auto& [value, allowance] = sample;
    if (const auto* multiply = std::get_if<step::Multiply>(&step)) {
      const Complex factor = operands_[position]->at(dot(index_, layouts_[position].strides()));
      allowance = (allowance + 2 * roundoff * magnitude(value)) * magnitude(factor);
      value *= multiply->conjugated ? std::conj(factor) : factor;
    } else if (const auto* function = std::get_if<step::Function>(&step)) {
      const auto [phase, offset] =
          function->takes_parameters ? pipeline_.parameters : FunctionParameters{};
      const std::int64_t count = (17 * position_of(index_, shape, batch_axes_)) +
                                 (5 * position_of(index_, shape, axes_)) + phase;
      const Wide weight = static_cast<Wide>(32 + (count % 61)) / 64;
      allowance = (allowance + roundoff * magnitude(value)) * weight;
      value = (real_at_[position] ? value : Complex(value.imag(), value.real())) * weight;
      value += offset;
      allowance += roundoff * magnitude(value);
    } else if (std::holds_alternative<Power>(step)) {
      allowance =
          (allowance * (2 * magnitude(value) + allowance)) + (2 * roundoff * std::norm(value));
      value = std::norm(value);
    } else if (std::holds_alternative<step::Add>(step)) {
      const Complex term = operands_[position]->at(dot(index_, layouts_[position].strides()));
      value += term;
      allowance += roundoff * (magnitude(term) + magnitude(value));
    } else if (std::holds_alternative<Magnitude>(step)) {
      value = magnitude(value);
      allowance += 2 * roundoff * value.real();
    } else if (const auto* log = std::get_if<Log>(&step)) {
      const auto floor = static_cast<Wide>(log->floor);
      const auto factor = static_cast<Wide>(log->factor);
      const Wide steepest = 1 / std::max(value.real() - (4 * allowance), floor);
      value = factor * std::log(std::max(value.real(), floor));
      allowance = (std::abs(factor) * (roundoff + (allowance * steepest))) +
                  (3 * roundoff * magnitude(value));
    }
    if (std::holds_alternative<Conjugate>(step)) value = std::conj(value);
    if (std::holds_alternative<RealPart>(step)) value = value.real();
  }

  const PipelineCase& pipeline_;
  const Sizes& shape_;
  const TypedArray& input_;
  const Operands& operands_;
  const step::Filter* filter_ = pipeline_.find<step::Filter>();
  bool has_spectrum_ = pipeline_.find<step::Spectrum>() != nullptr;
  Kind kind_ = pipeline_.kind();
  std::size_t middle_ = pipeline_.transform_position();
  bool gives_real_ = pipeline_.is_real_at(middle_ + 1);
  /// The position of the Sum or OverlapAdd after the transform, or else the end.
  std::size_t sum_ =
      std::find_if(pipeline_.steps.begin() + static_cast<int>(middle_), pipeline_.steps.end(),
                   [](const Step& each) {
                     return std::holds_alternative<Sum>(each) ||
                            std::holds_alternative<OverlapAdd>(each);
                   }) -
      pipeline_.steps.begin();
  const Frames* frames_ = pipeline_.find<Frames>();
  const Sum* input_sum_ = pipeline_.before<Sum>();
  Sizes padded_ = pipeline_.padded_shape();
  Sizes cropped_ = pipeline_.cropped_shape();
  /// Relative, and the same as `tolerance` allows a Plan.
  Wide transform_error_ =
      1.5 * reference::error_unit<Real>(reference::transform_length(pipeline_.problem));

  /// The transformed ones, ascending.
  Axes axes_;
  Axes batch_axes_;
  std::size_t halved_;
  Sizes in_rotation_;
  Sizes out_rotation_;
  /// For each step.
  std::vector<Layout> layouts_;
  std::vector<bool> real_at_;

  Sizes index_;
  std::vector<Complex> points_ = std::vector<Complex>(
      static_cast<std::size_t>(reference::transform_length(pipeline_.problem)));
  /// What the transform multiplies the L2 norm of an error by.
  Wide gain_ = std::sqrt(static_cast<Wide>(points_.size()));
  std::function<void()> forward_;
  std::function<void()> inverse_;
  /// Of the channel whose spectrum `response_` holds.
  std::optional<std::int64_t> taps_offset_;
  std::vector<Complex> response_;
  Wide taps_norm_ = 0;
};

}  // namespace

void run_unfused(const PipelineCase& pipeline, const TypedArray& input, const Operands& operands,
                 const std::function<void(const Expected&)>& visit) {
  if (pipeline.in.scalar == Scalar::fp64) {
    Unfused<double>(pipeline, input, operands).run(visit);
  } else {
    Unfused<float>(pipeline, input, operands).run(visit);
  }
}

std::string function_source(const PipelineCase& pipeline, std::size_t position) {
  const bool passed = std::get<step::Function>(pipeline.steps[position]).takes_parameters;
  const bool real = pipeline.is_real_at(position);
  const std::string part = pipeline.in.scalar == Scalar::fp64 ? "double" : "float";
  const std::string type = real ? part : part + "2";
  std::ostringstream source;
  source << "struct Parameters { int phase; double offset; };\n"
         << (passed ? "" : "__device__ ") << type << " apply(" << type
         << " value, long long batch, long long index";
  if (passed) {
    source << ", Parameters parameters) {\n";
  } else {
    source << ") {\n  const Parameters parameters{" << FunctionParameters{}.phase << ", "
           << FunctionParameters{}.offset << "};\n";
  }
  source << "  const " << part << " weight = " << part
         << "(32 + (17 * batch + 5 * index + parameters.phase) % 61) / 64;\n"
         << "  const " << part << " offset = " << part << "(parameters.offset);\n  return "
         << (real ? "value * weight + offset"
                  : "make_" + type + "(value.y * weight + offset, value.x * weight)")
         << ";\n}\n";
  return source.str();
}

}  // namespace stagefft::test
