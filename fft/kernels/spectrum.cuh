// The complex side of a real transform.
//
// The passes transform z[m] = x[2m] + i·x[2m+1], which has M points along the halved axis. With K
// the frequency on that axis and k those on the others, its spectrum Z and that of x are tied by
//
//   X[k, K]           = b + α·(a - b)     a = Z[k, K],  b = conj Z[-k, -K],
//   conj X[-k, M - K] = a - α·(a - b)     α = (1 - i·W(2M)^K) / 2.
//
// The way back exchanges X and Z, conjugates α and doubles the result. That is a plain butterfly:
// (a + b) ± conj(-i·W(2M)^K)·(a - b).
//
// So each point needs its mirror image. In a tile of whole transforms, a MirrorExchange fetches it.
// Otherwise each line travels with its twin, the conjugate of the mirrored line. Conjugating
// negates the frequencies, so a point and its image end up half a thread's registers apart.
#pragma once

#include "fft/kernels/addresses.cuh"
#include "fft/kernels/mirror_exchange.cuh"

#include "fft/kernels/twiddles.cuh"

namespace stagefft::kernels {

/// A thread's view of the spectrum, in the layout of `Step`. `Halved` is that axis's segment.
template <class Real, class Addresses, PassTraits Traits, class Step, class Halved,
          class... Segments>
class Spectrum {
  using Point = Complex<Real>;
  using Place = typename Addresses::Place;
  using Line = typename Addresses::Line;

 public:
  STAGEFFT_INLINE explicit Spectrum(const Addresses& addresses) : addresses_(addresses) {
    STAGEFFT_UNROLL
    for (int each = 0; each < lines; ++each) {
      lines_[each] = addresses.template line<Step>(each * per_line);
    }
  }

  /// `read(place)` gives the point there.
  template <class Read>
  STAGEFFT_INLINE void load(Place array, Point* points, Read read) const {
    // Each point is read next to its image. Reading the twins afterwards takes up to 10% longer.
    for_each(array, [&](int index, Place place) {
      points[index] = read(place);
      if constexpr (twins) points[index + twin] = conjugate(read(mirror_of(index, array, place)));
    });
    if constexpr (twins) {
      for_each(array, [&](int index, Place place) {
        if (!on_edge(index)) return;
        symmetrize(place, mirror_of(index, array, place), points[index], points[index + twin],
                   read);
      });
    } else {
      for_each(array, [&](int index, Place place) {
        Point offered = points[index];
        if (on_edge(index)) offered = merge_edges(points[index], read(place + span()));
        Reflect::send(index, offered);
      });
      block::barrier();
    }
    STAGEFFT_UNROLL
    for (int index = 0; index < count; ++index) {
      Point image = image_of(points, index);
      butterfly(points[index], image);
      butterfly(points[index], image, conjugate(quarter_turn(root(index))));
      if constexpr (twins) points[index + twin] = image;
    }
    if constexpr (!twins) block::barrier();
  }

  /// Calls `write(slot, place, point)`. The slot is the register's number, and on the far edge as
  /// many more as there are registers. Without twins, the MirrorExchange must have been sent.
  template <class Write>
  STAGEFFT_INLINE void store(Place array, Point* points, Write write) const {
    constexpr int edge = Step::Registers::size;
    for_each(array, [&](int index, Place place) {
      const Point a = points[index];
      const Point b = image_of(points, index);
      const Point half = root(index, Real{0.5});
      const Point alpha = {Real{0.5} + half.im, -half.re};
      const Point image = multiply_add({-alpha.re, -alpha.im}, a - b, a);
      points[index] = multiply_add(alpha, a - b, b);
      write(index, place, points[index]);
      if (on_edge(index)) write(edge + index, place + span(), image);
      if constexpr (twins) points[index + twin] = image;
    });
    if constexpr (twins) {  // a twin is stored only if its first line is
      for_each_image(array, [&](int index, Place place) {
        write(index + twin, place, conjugate(points[index + twin]));
        if (on_edge(index)) write(edge + index + twin, place - span(), conjugate(points[index]));
      });
    }
  }

 private:
  static constexpr Side side = Traits.fix_up.place == FixUp::on_load ? Side::in : Side::out;
  static constexpr bool twins = Traits.fix_up.twins();
  /// The registers that hold first lines, and how much further on their twins are.
  static constexpr int count = Step::Registers::size / (twins ? 2 : 1);
  static constexpr int twin = twins ? count : 0;
  static constexpr int per_line = Addresses::template per_line<Step>;
  static constexpr int lines = Step::Registers::size / per_line;
  using Reflect = MirrorExchange<Real, Step, side, false, Segments...>;

  /// How many low bits of the frequency along a segment's axis are in the line's number.
  template <class Segment>
  static constexpr int cut_stages =
      Segment::number == (side == Side::in ? sizeof...(Segments) - 1 : 0) ? Traits.fix_up.cut_stages
                                                                          : 0;

  /// The formula's b.
  static STAGEFFT_INLINE Point image_of(const Point* points, int index) {
    return twins ? points[index + twin] : conjugate(Reflect::receive(index));
  }

  /// factor·W(2M)^K. The step's own stages are the top bits of K, and up to four of them give
  /// constant factors.
  [[nodiscard]] STAGEFFT_INLINE Point root(int index, Real factor = 1) const {
    constexpr int top = smaller(Step::stages_among(Halved::first, Halved::end), 4);
    constexpr int low = Halved::stages - top;
    using Index = typename Halved::template Index<side>;
    const int own = Step::template of_register<Index>(index);
    constexpr int cut = cut_stages<Halved>;
    const int in_tile = Step::template of_thread<Index>() + (own % (1 << low));
    Point found = look_up_root<Traits.fix_up.roots, Halved::stages + cut, 1>(
        static_cast<const Point*>(addresses_.arguments().fix_up_roots), 0,
        (in_tile << cut) + low_frequency<Halved>(index));

    found = {factor * found.re, factor * found.im};
    const int turn = (own >> low) << (4 - top);  // of W(32)
    if (turn % 8 != 0) found = found * constant_root<Real>(turn % 8);
    return turn >= 8 ? quarter_turn(found) : found;
  }

  /// K = 0, where a point also stands for K = M.
  [[nodiscard]] STAGEFFT_INLINE bool on_edge(int index) const { return is_zero<Halved>(index); }
  /// From K = 0 to K = M.
  [[nodiscard]] STAGEFFT_INLINE Place span() const { return span_of<Halved>(); }

  /// The place of X[-k, M - K], given that of X[k, K].
  [[nodiscard]] STAGEFFT_INLINE Place mirror_of(int index, Place array, Place place) const {
    const Place along_line = place - (array + line(index).on(side));
    return array +
           (line(index + twin).on(side) + (turning_point<Segments>(index) + ...) - along_line);
  }

  /// The offset of a point along a segment, plus that of its image.
  template <class Segment>
  [[nodiscard]] STAGEFFT_INLINE Place turning_point(int index) const {
    if (Segment::number != Halved::number && is_zero<Segment>(index)) return {};
    const bool borrows = low_frequency<Segment>(index) != 0;
    return span_of<Segment>() - (borrows ? addresses_.template stride<side, Segment>() : Place{});
  }

  // The edges K = 0 and K = M are each their own mirror image. An inverse real transform sees only
  // their Hermitian parts, (X[k] + conj X[-k]) / 2. In one dimension those are the real parts, and
  // the imaginary ones are dropped even if they are NaN.

  /// Turns a = X[k, 0] and b = conj X[-k, M], from these places, into their Hermitian parts.
  template <class Read>
  STAGEFFT_INLINE void symmetrize(Place place, Place mirror, Point& a, Point& b, Read read) const {
    if (mirror == place + span()) {
      a.im = b.im = 0;
    } else {
      a = halved(a + conjugate(read(mirror - span())));
      b = halved(b + read(place + span()));
    }
  }

  /// The same result without reading images, as Z is linear in the two edges. Replaces a = X[k, 0]
  /// with (a - i·X[k, M]) / 2, and returns what its image should take as conj b.
  static STAGEFFT_INLINE Point merge_edges(Point& a, Point nyquist) {
    if constexpr (sizeof...(Segments) == 1) a.im = nyquist.im = 0;
    const Point offered = halved(nyquist + quarter_turn(a));
    a = halved(a + quarter_turn(nyquist));
    return offered;
  }

  static STAGEFFT_INLINE Point halved(Point point) { return {point.re / 2, point.im / 2}; }

  template <class Segment>
  [[nodiscard]] STAGEFFT_INLINE bool is_zero(int index) const {
    using Index = typename Segment::template Index<side>;
    return Step::template of_register<Index>(index) == 0 &&
           (Step::template of_thread<Index>() | low_frequency<Segment>(index)) == 0;
  }
  template <class Segment>
  [[nodiscard]] STAGEFFT_INLINE int low_frequency(int index) const {
    return cut_stages<Segment> > 0 ? line(index).frequency : 0;
  }
  template <class Segment>
  [[nodiscard]] STAGEFFT_INLINE Place span_of() const {
    return addresses_.template stride<side, Segment>() * Segment::size;
  }
  [[nodiscard]] STAGEFFT_INLINE const Line& line(int index) const {
    return lines_[index / per_line];
  }

  /// Visits the registers of first lines, with the place of X[k, K].
  template <class Visit>
  STAGEFFT_INLINE void for_each(Place array, Visit visit) const {
    STAGEFFT_UNROLL
    for (int first = 0; first < count; first += per_line) {
      if (side == Side::out && !line(first).stored) continue;
      addresses_.template walk<Step, side>(first, array + line(first).on(side), visit);
    }
  }

  /// The same with the place to store X[-k, M - K] at, which runs backwards along the twin.
  template <class Visit>
  STAGEFFT_INLINE void for_each_image(Place array, Visit visit) const {
    STAGEFFT_UNROLL
    for (int first = 0; first < count; first += per_line) {
      if (!line(first + twin).stored) continue;
      const auto turning = [&](int index) { return (turning_point<Segments>(index) + ...); };
      addresses_.template walk<Step, side, -1>(
          first, array + line(first + twin).on(side) + turning(first),
          [&](int index, Place place) { visit(index, place + (turning(index) - turning(first))); });
    }
  }

  const Addresses& addresses_;
  Line lines_[lines];
};

}  // namespace stagefft::kernels
