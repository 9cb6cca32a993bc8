// Below, x is the input, y the output and N their length. Types 2 and 3 take Makhoul's order.

#include "plans/problem/cosines.hpp"

#include <algorithm>

#include "plans/problem/port_edits.hpp"

namespace stagefft::plans {
namespace {

class Rewriter {
 public:
  explicit Rewriter(Transform& transform)
      : transform_(transform), n_(transform.axes.front().size) {}

  /// x, then its reflection, is even. So its spectrum is real.
  void cosine_1() {
    const std::int64_t period = 2 * (n_ - 1);
    reflect(Side::in, period);
    become(Kind::real_to_complex, period, {0, period}, {0, n_});
    add_work(transform_, Side::out, {.action = Action::real_part});
  }

  /// y[k] = 2·Re(i·X[k + 1]), where X is the spectrum of a zero, x and N + 1 more zeros.
  void sine_1() {
    become(Kind::real_to_complex, 2 * (n_ + 1), {1, n_}, {1, n_});
    add_work(transform_, Side::out, {.action = Action::real_part});
    multiply(transform_, Side::out, {{.period = 2, .constant = -1}});
    transform_.scale *= 2;
  }

  /// Let V be the spectrum of x's even samples, and then its odd ones backwards. Then
  ///
  ///   y[k] - i·y[N - k] = 2·V[k]·exp(-πi·k / 2N).
  void cosine_2() {
    const Span half{0, (n_ / 2) + 1};
    take_every_other(Side::in);
    pair_opposites(Side::out);
    become(Kind::real_to_complex, n_, {0, n_}, half);
    add_work(transform_, Side::out, {.action = Action::conjugate});
    multiply(transform_, Side::out, {{.period = 2 * n_, .count = half.count, .linear = 1}});
    transform_.scale *= 2;
  }

  /// The same, backwards.
  void cosine_3() {
    const Span half{0, (n_ / 2) + 1};
    pair_opposites(Side::in);
    take_every_other(Side::out);
    become(Kind::complex_to_real, n_, half, {0, n_});
    transform_.direction = Direction::inverse;
    add_work(transform_, Side::in, {.action = Action::conjugate});
    multiply(transform_, Side::in, {{.period = 2 * n_, .count = half.count, .linear = -1}});
  }

  /// For even N. Let Z be the spectrum of (x[2n] + i·x[N - 1 - 2n])·exp(-πi·(4n + 1) / 4N). Then
  ///
  ///   y[2k] - i·y[N - 1 - 2k] = 2·Z[k]·exp(-πi·k / N).
  void even_cosine_4() {
    const Span half{0, n_ / 2};
    for (const Side side : {Side::in, Side::out}) set_second_part(side, take_every_other(side));
    become(Kind::complex, half.count, half, half);
    multiply(transform_, Side::in,
             {{.period = 4 * n_, .count = half.count, .linear = 4, .constant = 1}});
    add_work(transform_, Side::out, {.action = Action::conjugate});
    multiply(transform_, Side::out, {{.period = n_, .count = half.count, .linear = 1}});
    transform_.scale *= 2;
  }

  /// Let Z be the spectrum of x[n]·exp(-πi·n / 2N), padded to 2N points. Then
  ///
  ///   y[k] = 2·Re(Z[k]·exp(-πi·(2k + 1) / 4N)).
  void odd_cosine_4() {
    become(Kind::complex, 2 * n_, {0, n_}, {0, n_});
    multiply(transform_, Side::in, {{.period = 2 * n_, .count = n_, .linear = 1}});
    add_work(transform_, Side::out, {.action = Action::real_part});
    multiply(transform_, Side::out, {{.period = 4 * n_, .count = n_, .linear = 2, .constant = 1}});
    transform_.scale *= 2;
  }

  /// A sine transform of type 2 to 4 is that cosine transform with one side reversed, and the signs
  /// of the other alternating.
  void sine_to_cosine(int type) {
    const Side reversed = type == 2 ? Side::out : Side::in;
    const Side other = type == 2 ? Side::in : Side::out;
    reindex(transform_, reversed, 0, {.origin = n_ - 1, .count = n_, .is_fixed = true}, -1);
    alternate(transform_, other, {0});
    if (other == Side::out) transform_.out.work.front().real = true;
  }

 private:
  void become(Kind kind, std::int64_t length, Span in, Span out) {
    transform_.kind = kind;
    transform_.axes.front().size = length;
    transform_.in.spans = {in};
    transform_.out.spans = {out};
  }

  /// Index i stands for element factor·i, or past the middle of the period for its reflection.
  Axis reflect(Side side, std::int64_t period, std::int64_t factor = 1) {
    return reindex(transform_, side, 0,
                   {.count = n_, .fold = Fold::reflect, .period = period, .is_fixed = true},
                   factor);
  }

  /// Gives the side the order 0, 2, 4, ..., 5, 3, 1. Returns the strides of one position.
  Axis take_every_other(Side side) { return reflect(side, (2 * n_) - 1, 2); }

  /// Makes the elements k and N - k the parts of point k. There is no element N.
  void pair_opposites(Side side) {
    set_second_part(side, reflect(side, 2 * n_));
    // Element N/2 is both parts of the last point. A user's function must see an output only once,
    // so a further boundary crops that point's second part.
    Port& port = transform_.port(side);
    if (side == Side::in || n_ % 2 == 1 ||
        std::ranges::count(port.work, Action::function, &Pointwise::action) == 0)
      return;
    const int number = transform_.affine_index_count++;
    port.boundaries.push_back({.count = (n_ / 2) + 1, .affine_index = number});
    transform_.axes.front().index_strides.set(number, 1);
    if (port.second_part) port.second_part->index_strides.set(number, 1);
  }

  /// The second part lies N positions on, from where its reflection leads back down the array.
  void set_second_part(Side side, const Axis& step) {
    Port& port = transform_.port(side);
    port.second_part = step.coarsened(2, n_);
    for (Pointwise& work : port.work) work.per_part = true;
  }

  Transform& transform_;
  std::int64_t n_;
};

}  // namespace

void make_fft(Transform& transform, Trigonometric chosen) {
  for (const Side side : {Side::in, Side::out}) span_to_boundary(transform, side, 0);
  transform.trigonometric.reset();
  Rewriter rewriter(transform);
  if (chosen.sine && chosen.type > 1) rewriter.sine_to_cosine(chosen.type);
  if (chosen.type == 1) chosen.sine ? rewriter.sine_1() : rewriter.cosine_1();
  if (chosen.type == 2) rewriter.cosine_2();
  if (chosen.type == 3) rewriter.cosine_3();
  if (chosen.type == 4)
    transform.axes.front().size % 2 == 0 ? rewriter.even_cosine_4() : rewriter.odd_cosine_4();
}

}  // namespace stagefft::plans
