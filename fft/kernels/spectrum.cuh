// Loads or stores the spectrum of a real transform, and does the *real fix-up* on the way.
//
// The passes transform z[m] = x[2m] + i·x[2m+1], which has M points along the *halved* axis. Let K
// be the frequency on that axis, and k those on the others. The fix-up turns the spectrum Z of z
// into the spectrum X of x:
//
//   X[k, K]           = b + α·(a - b)     a = Z[k, K],  b = conj Z[-k, -K],
//   conj X[-k, M - K] = a - α·(a - b)     α = (1 - i·W(2M)^K) / 2.
//
// Complex-to-real exchanges X and Z, conjugates α and doubles the result. That is a plain
// butterfly: (a + b) ± conj(-i·W(2M)^K)·(a - b).
//
// X has one more point than Z along the halved axis. So the register with K = 0, called DC, also
// loads or stores K = M, the Nyquist frequency.
//
// Each point needs its *mirror point* b. If a tile holds whole transforms, a MirrorExchange fetches
// it. Otherwise the tile holds the conjugate of each line's mirror line too; see lines.cuh.
// Conjugating a line negates the frequencies of its transform, so b has the same index in that line
// as a has in its own. The two lie in one thread, half of a round's registers apart.
#pragma once

#include "fft/kernels/addresses.cuh"
#include "fft/kernels/mirror_exchange.cuh"
#include "fft/kernels/twiddles.cuh"

namespace stagefft::kernels {

/// A thread's part of the spectrum, in the layout of `Step`. `Halved` is the halved axis's segment.
template <class Real, class Addresses, PassTraits Traits, class Step, class Halved,
          class... Segments>
class Spectrum {
  using Point = Complex<Real>;
  using Location = typename Addresses::Location;
  using Line = typename Addresses::Line;

 public:
  STAGEFFT_INLINE explicit Spectrum(const Addresses& addresses) : addresses_(addresses) {
    STAGEFFT_UNROLL
    for (int each = 0; each < lines; ++each) {
      lines_[each] = addresses.template line<Step>(each * per_line);
    }
  }

  /// Loads X and leaves Z in `points`. `read(at)` gives the point of X at a location.
  template <class Read>
  STAGEFFT_INLINE void load(Location array, Point* points, [[maybe_unused]] Trades& trades,
                            Read read) const {
    if constexpr (!mirror_lines && Mirror::is_trade) trades.open(false);
    // Each mirror point is read right after its point. Reading them all afterwards takes up to 10%
    // longer.
    for_each(array, [&](int reg, Location at) {
      points[reg] = read(at);
      if constexpr (mirror_lines)
        points[reg + to_mirror] = conjugate(read(mirror_location(reg, array, at)));
    });
    // The roots are looked up while those loads are in flight, and before any branch waits for
    // them.
    Point roots[Step::registers]{};
    Step::for_each_register([&](int reg) {
      if (mirror_lines && in_first_line(reg)) roots[reg] = shared_root(reg);
    });
    if constexpr (mirror_lines) {
      for_each(array, [&](int reg, Location at) {
        if (!at_dc(reg)) return;
        symmetrize(at, mirror_location(reg, array, at), points[reg], points[reg + to_mirror], read);
      });
    } else {
      if constexpr (Mirror::is_trade) Trades::wait_until_open();
      for_each(array, [&](int reg, Location at) {
        Point sent = points[reg];
        if (at_dc(reg)) sent = merge_dc_and_nyquist(points[reg], read(at + to_nyquist()));
        Mirror::send(reg, sent);
      });
      Mirror::wait(trades);
    }
    Step::for_each_register([&](int reg) {
      if (!in_first_line(reg)) return;
      Point mirrored = mirror_point(points, reg);
      butterfly(points[reg], mirrored);
      const Point found = root(reg, mirror_lines ? roots[reg] : shared_root(reg));
      butterfly(points[reg], mirrored, conjugate(times_minus_i(found)));
      if constexpr (mirror_lines) points[reg + to_mirror] = mirrored;
    });
    if constexpr (!mirror_lines) block::barrier();
  }

  /// Turns Z into X, and calls `write(output, at, point)` for each point of that. `output` is
  /// the register's number, plus the number of registers if the point is at K = M. Without mirror
  /// lines, MirrorExchange::send_all must have been called.
  template <class Write>
  STAGEFFT_INLINE void store(Location array, Point* points, Write write) const {
    constexpr int nyquist = Step::registers;
    for_each(array, [&](int reg, Location at) {
      const Point a = points[reg];
      const Point b = mirror_point(points, reg);
      const Point half = root(reg, half_of(shared_root(reg)));
      const Point alpha = {Real{0.5} + half.im, -half.re};
      const Point mirrored = multiply_add({-alpha.re, -alpha.im}, a - b, a);
      points[reg] = multiply_add(alpha, a - b, b);
      write(reg, at, points[reg]);
      if (at_dc(reg)) write(nyquist + reg, at + to_nyquist(), mirrored);
      if constexpr (mirror_lines) points[reg + to_mirror] = mirrored;
    });
    if constexpr (mirror_lines) {  // a mirror line is stored only if its first line is
      for_each_mirror(array, [&](int reg, Location at) {
        write(reg + to_mirror, at, conjugate(points[reg + to_mirror]));
        if (at_dc(reg)) write(nyquist + reg + to_mirror, at - to_nyquist(), conjugate(points[reg]));
      });
    }
  }

  /// Whether the register's point has K = 0.
  [[nodiscard]] STAGEFFT_INLINE bool at_dc(int reg) const { return is_zero<Halved>(reg); }
  /// W(2M)^K.
  [[nodiscard]] STAGEFFT_INLINE Point root_at(int reg) const { return root(reg, shared_root(reg)); }

 private:
  static constexpr Side side = Traits.fix_up.when == FixUp::on_load ? Side::in : Side::out;
  static constexpr bool mirror_lines = Traits.fix_up.mirror_lines();
  /// From a register of a first line to the one with its mirror point.
  static constexpr int to_mirror = mirror_lines ? Step::Registers::size / 2 : 0;
  static constexpr int per_line = Addresses::template per_line<Step>;
  static constexpr int lines = Step::registers / per_line;
  using Mirror = MirrorExchange<Real, Step, side, false, Segments...>;

  /// The frequency along a segment's axis, modulo this, is in the line's number.
  template <class Segment>
  static constexpr int cut_points =
      Segment::number == (side == Side::in ? sizeof...(Segments) - 1 : 0) ? Traits.fix_up.cut_points
                                                                          : 1;

  /// The step's own stages give the top digits of K. This is the product of as many of their
  /// radices as stay below 32.
  static constexpr int top = [] {
    const int begin = larger(Halved::first, Step::first_stage);
    const int end = smaller(Halved::end, Step::first_stage + Step::stages);
    int size = 1;
    for (int each = 0; each < end - begin; ++each) {
      const int radix = Step::Radices::of(side == Side::in ? begin + each : end - 1 - each);
      if (size * radix >= 32) break;
      size *= radix;
    }
    return size;
  }();

  static STAGEFFT_INLINE bool in_first_line(int reg) {
    return !mirror_lines || reg % Step::Registers::size < to_mirror;
  }

  /// The formula's b.
  static STAGEFFT_INLINE Point mirror_point(const Point* points, int reg) {
    return mirror_lines ? points[reg + to_mirror] : conjugate(Mirror::receive(reg));
  }

  /// W(2M)^K without the top digits of K, so that several registers share one table lookup.
  [[nodiscard]] STAGEFFT_INLINE Point shared_root(int reg) const {
    using Index = typename Halved::template Index<side>;
    constexpr int cut = cut_points<Halved>;
    const int in_tile = Step::template of_thread<Index>(reg) +
                        (Step::template of_register<Index>(reg) % (Halved::size / top));
    return look_up_root<Traits.fix_up.roots, Halved::size * cut, 1>(
        static_cast<const Point*>(addresses_.arguments().fix_up_roots), 0,
        (in_tile * cut) + low_frequency<Halved>(reg));
  }

  /// Turns a `shared_root`, or a multiple of one, into W(2M)^K by a constant power of W(2·top).
  static STAGEFFT_INLINE Point root(int reg, Point found) {
    // If `top` is even, each power from top/2 on is -i times an earlier one.
    constexpr int distinct = top % 2 == 0 ? top / 2 : top;
    const int exponent = Step::template of_register<typename Halved::template Index<side>>(reg) /
                         (Halved::size / top);
    if (exponent % distinct != 0) found = found * root_of<2 * top, Real>(exponent % distinct);
    return exponent >= distinct ? times_minus_i(found) : found;
  }

  /// From K = 0 to K = M.
  [[nodiscard]] STAGEFFT_INLINE Location to_nyquist() const { return length_of<Halved>(); }

  /// The location of X[-k, M - K], given that of X[k, K].
  [[nodiscard]] STAGEFFT_INLINE Location mirror_location(int reg, Location array,
                                                         Location at) const {
    const Location along_line = at - (array + line(reg).start(side));
    return array +
           (line(reg + to_mirror).start(side) + (offset_sum<Segments>(reg) + ...) - along_line);
  }

  /// The offset of a point along a segment, plus that of its mirror point. Index j has its mirror
  /// at size - j, or at size - 1 - j if the lower digits of the frequency are not zero and so
  /// borrow. Frequency 0 is its own mirror, except on the halved axis, where that is M.
  template <class Segment>
  [[nodiscard]] STAGEFFT_INLINE Location offset_sum(int reg) const {
    if (Segment::number != Halved::number && is_zero<Segment>(reg)) return {};
    const bool borrows = low_frequency<Segment>(reg) != 0;
    return length_of<Segment>() -
           (borrows ? addresses_.template stride<side, Segment>() : Location{});
  }

  // In the spectrum of real data, X[k, K] = conj X[-k, K] for K = 0 and K = M. The input may break
  // that rule, so complex-to-real takes only the Hermitian parts there, (X[k] + conj X[-k]) / 2. In
  // one dimension those are the real parts, and the imaginary ones are dropped even if they are
  // NaN.

  /// Replaces a = X[k, 0] and b = conj X[-k, M], read at these locations, with their Hermitian
  /// parts.
  template <class Read>
  STAGEFFT_INLINE void symmetrize(Location at, Location mirror, Point& a, Point& b,
                                  Read read) const {
    if (mirror == at + to_nyquist()) {
      a.im = b.im = 0;
    } else {
      a = half_of(a + conjugate(read(mirror - to_nyquist())));
      b = half_of(b + read(at + to_nyquist()));
    }
  }

  /// Has the same effect without reading any mirror points, since Z is linear in the values at DC
  /// and at Nyquist. It replaces a = X[k, 0] with (a - i·X[k, M]) / 2, and returns the value to
  /// send through the MirrorExchange. The register at -k takes that as conj b.
  static STAGEFFT_INLINE Point merge_dc_and_nyquist(Point& a, Point nyquist) {
    if constexpr (sizeof...(Segments) == 1) a.im = nyquist.im = 0;
    const Point sent = half_of(nyquist + times_minus_i(a));
    a = half_of(a + times_minus_i(nyquist));
    return sent;
  }

  static STAGEFFT_INLINE Point half_of(Point point) { return {point.re / 2, point.im / 2}; }

  /// Whether the whole frequency along a segment's axis is 0.
  template <class Segment>
  [[nodiscard]] STAGEFFT_INLINE bool is_zero(int reg) const {
    using Index = typename Segment::template Index<side>;
    return Step::template of_register<Index>(reg) == 0 &&
           (Step::template of_thread<Index>(reg) | low_frequency<Segment>(reg)) == 0;
  }
  template <class Segment>
  [[nodiscard]] STAGEFFT_INLINE int low_frequency(int reg) const {
    return cut_points<Segment> > 1 ? line(reg).frequency : 0;
  }
  template <class Segment>
  [[nodiscard]] STAGEFFT_INLINE Location length_of() const {
    return addresses_.template stride<side, Segment>() * Segment::size;
  }
  [[nodiscard]] STAGEFFT_INLINE const Line& line(int reg) const { return lines_[reg / per_line]; }

  /// Calls `visit(reg, at)` for the registers of first lines, with the location of X[k, K].
  template <class Visit>
  STAGEFFT_INLINE void for_each(Location array, Visit visit) const {
    Step::template for_each_register<per_line>([&](int first) {
      if (!in_first_line(first) || (side == Side::out && !line(first).stored)) return;
      addresses_.template for_each_in_line<Step, side>(first, array + line(first).start(side),
                                                       visit);
    });
  }

  /// The same, with the location to store X[-k, M - K] at. That runs backwards along the mirror
  /// line.
  template <class Visit>
  STAGEFFT_INLINE void for_each_mirror(Location array, Visit visit) const {
    Step::template for_each_register<per_line>([&](int first) {
      if (!in_first_line(first) || !line(first + to_mirror).stored) return;
      const auto sum = [&](int reg) { return (offset_sum<Segments>(reg) + ...); };
      addresses_.template for_each_in_line<Step, side, -1>(
          first, array + line(first + to_mirror).start(side) + sum(first),
          [&](int reg, Location at) { visit(reg, at + (sum(reg) - sum(first))); });
    });
  }

  const Addresses& addresses_;
  Line lines_[lines];
};

}  // namespace stagefft::kernels
