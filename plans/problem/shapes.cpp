#include "plans/problem/shapes.hpp"

#include <algorithm>
#include <cstdlib>

#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"

namespace stagefft::plans {
namespace {

/// One side of the transform, on which a Pad or a Crop, and a Shift, choose the indices.
class SideShape {
 public:
  /// The last of the axes has half a spectrum if the side is `halved`.
  SideShape(Sizes shape, const std::vector<std::size_t>& axes, bool halved)
      : axes_(axes), halved_(halved), whole_(std::move(shape)), first_(whole_.size()) {
    if (halved) whole_[axes.back()] = (whole_[axes.back()] / 2) + 1;
    shape_ = whole_;
  }

  [[nodiscard]] const Sizes& shape() const { return shape_; }
  [[nodiscard]] const Sizes& first() const { return first_; }

  /// `Resize` is Pad or Crop.
  template <class Resize>
  void shorten(const NamedOperation& named) {
    const auto* resize = named.as<Resize>();
    if (resize == nullptr) return;
    if (!resize->first.empty()) check_count(named, "first", resize->first);
    check_count(named, "lengths", resize->lengths);
    for (std::size_t each = 0; each < axes_.size(); ++each) {
      const std::size_t axis = axes_[each];
      const std::int64_t first = resize->first.empty() ? 0 : resize->first[each];
      const std::int64_t length = resize->lengths[each];
      if (first < (is_half(axis) ? 0 : -whole_[axis]) || length < 1 ||
          length > whole_[axis] - std::max<std::int64_t>(first, 0)) {
        fail(named.name, " has a length of ", length, " from index ", first, " on axis ", axis,
             "; that must be at least 1 of the axis's ", whole_[axis],
             " points, and none outside them. ",
             is_half(axis) ? "Half a spectrum does not wrap round"
                           : "A negative first index wraps round");
      }
      shape_[axis] = length;
      first_[axis] = modulo(first, whole_[axis]);
    }
  }

  void shift(const NamedOperation& named) {
    if (!named) return;
    if (halved_ && axes_.size() == 1) {
      fail(named.name, " would do nothing, since the spectrum of real data has only the ",
           "frequencies 0 to n/2 along its one transformed axis. Leave it out or, for the full ",
           "spectrum, write Fft{.full_spectrum = true}");
    }
    for (const std::size_t axis : axes_) {
      if (!is_half(axis))
        first_[axis] = (first_[axis] + ceil_divide(whole_[axis], 2)) % whole_[axis];
    }
  }

 private:
  [[nodiscard]] bool is_half(std::size_t axis) const { return halved_ && axis == axes_.back(); }

  void check_count(const NamedOperation& named, const char* field, const Sizes& values) const {
    if (values.size() == axes_.size()) return;
    fail(named.name, " has ", field, " ", braced(values), "; it needs ", axes_.size(),
         ", one for each transformed axis");
  }

  const std::vector<std::size_t>& axes_;
  bool halved_;
  Sizes whole_;
  Sizes shape_;
  Sizes first_;
};

/// Gives the operation's batch axis the size 1, and returns it.
std::size_t collapse(Sizes& shape, const Shapes& shapes, const NamedOperation& named, int given) {
  const std::size_t axis = from_either_end(given, shape.size());
  if (axis >= shape.size() || shapes.is_transformed(axis)) {
    fail(named.name, " has axis ", given, "; it must be a batch axis of shape ",
         braced(shapes.transformed));
  }
  if (shape[axis] == 0 && named.as<Frames>() == nullptr) {
    fail(named.name, " has no terms, since shape[", axis, "] is 0");
  }
  shape[axis] = 1;
  return axis;
}

/// Turns the shape of frames into that of their signal, and returns the frames' axis. `Framing` is
/// Frames or OverlapAdd.
template <class Framing>
std::size_t to_signal(Sizes& shape, const Shapes& shapes, const NamedOperation& named,
                      const Framing& framing) {
  if (shapes.axes.size() > 1) {
    fail(named.name, " needs one transformed axis, and the problem has ", shapes.axes.size());
  }
  const auto check = [&](const char* field, std::int64_t value, std::int64_t least) {
    if (value >= least && value <= max_elements) return;
    fail(named.name, " has ", field, " ", value, "; it must be from ", least, " to 2^",
         max_element_bits);
  };
  check("hop", framing.hop, 1);
  check("length", framing.length, 1);
  check("first", framing.first, -max_elements);
  const Sizes framed = shape;
  const std::size_t axis = collapse(shape, shapes, named, framing.axis);
  if (framed[axis] > max_elements / framing.hop) {
    fail(named.name, " overflows; its frames may span at most 2^", max_element_bits, " samples");
  }
  shape[shapes.axes.front()] = framing.length;
  check_sizes(shape);
  return axis;
}

void check_reflection(const NamedOperation& named, const Frames& frames, std::int64_t count,
                      std::int64_t length) {
  if (frames.edges == Edges::zeros) return;
  if (frames.edges != Edges::reflect) {
    fail(named.name, " has edges ", static_cast<int>(frames.edges),
         "; they must be Edges::zeros or Edges::reflect");
  }
  const std::int64_t last = frames.first + ((count - 1) * frames.hop) + length - 1;
  if (count == 0 || (frames.first > -frames.length && last <= 2 * (frames.length - 1))) return;
  fail(named.name, " reaches the samples ", frames.first, " to ", last, "; reflecting a signal of ",
       frames.length, " gives only ", 1 - frames.length, " to ", 2 * (frames.length - 1),
       ". Use Edges::zeros for one so short");
}

}  // namespace

Shapes::Shapes(const Problem& problem, const ParsedOperations& parsed)
    : axes(transformed_axes(problem)), transformed(problem.shape) {
  const bool is_fft = parsed.transform.as<Fft>() != nullptr;
  SideShape input(problem.shape, axes, is_fft && parsed.kind == Kind::complex_to_real);
  input.shorten<Pad>(parsed.pad);
  input.shift(parsed.input_shift);
  in = before = input.shape();
  in_first = input.first();
  if (const auto* framing = parsed.frames.as<Frames>()) {
    frames = to_signal(in, *this, parsed.frames, *framing);
    check_reflection(parsed.frames, *framing, before[*frames], before[axes.front()]);
  }
  if (const auto* terms = parsed.input_sum.as<Sum>()) {
    input_sum = collapse(transformed, *this, parsed.input_sum, terms->axis);
  }

  SideShape output(transformed, axes, is_fft && parsed.kind == Kind::real_to_complex);
  output.shorten<Crop>(parsed.crop);
  output.shift(parsed.shift);
  out = after = output.shape();
  out_first = output.first();
  if (const auto* terms = parsed.sum.as<Sum>()) {
    sum = collapse(out, *this, parsed.sum, terms->axis);
  } else if (const auto* overlap = parsed.sum.as<OverlapAdd>()) {
    sum = to_signal(out, *this, parsed.sum, *overlap);
  }
}

bool Shapes::is_transformed(std::size_t axis) const { return std::ranges::count(axes, axis) > 0; }

}  // namespace stagefft::plans
