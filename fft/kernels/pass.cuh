// One pass over the data: load a tile, run its stages, store it.
//
// The shared-memory pass and the strided pass are this one template. They differ in the layouts of
// their first and last steps: a warp's lanes run along a line, or across neighbouring lines.
#pragma once

#include "fft/kernels/block_fft.cuh"
#include "fft/kernels/lines.cuh"

namespace stagefft::kernels {

/// What is fixed about a pass when it is compiled. Sizes, strides and scale are arguments.
struct PassTraits {
  int rank;
  /// The stride between points is 1, which makes each register's offset an immediate.
  bool unit_in_stride;
  bool unit_out_stride;
  bool inverse;
  /// Earlier passes have done some stages.
  bool continues;
  bool prefetches;
  /// Nothing will soon touch what the pass loads, or what it stores.
  bool streams_in;
  bool streams_out;
};

/// One thread's part in one tile.
template <class Real, class LineNumber, PassTraits Traits, class Fft>
class Pass {
 public:
  using Arguments = PassArguments<Traits.rank>;
  static constexpr int threads = Fft::threads;
  static constexpr int blocks = Fft::blocks;

  STAGEFFT_INLINE Pass(const Arguments& arguments, unsigned tile)
      : arguments_(arguments), first_line_(static_cast<LineNumber>(tile) * Fft::lines) {}

  STAGEFFT_INLINE void load(long long offset = 0) {
    for_each_source(offset, [&](int index, const Point* address) {
      points_[index] = orient(block::load_global<Traits.streams_in>(address));
    });
  }

  STAGEFFT_INLINE void transform() {
    Fft::run(points_, arguments_.roots, *this);
    if constexpr (Traits.prefetches) prefetch();
    const auto scale = static_cast<Real>(arguments_.scale);
    if (scale == 1) return;
    STAGEFFT_UNROLL
    for (Point& point : points_) point = {point.re * scale, point.im * scale};
  }

  STAGEFFT_INLINE void store(long long offset = 0) const {
    using Step = typename Fft::Last;
    STAGEFFT_UNROLL
    for (int first = 0; first < Fft::registers; first += points_per_line<Step>) {
      if (!exists(number<Step>(first))) continue;
      char* start = static_cast<char*>(arguments_.out) + offset + line<Step>(first).out;
      along_line<Step, Frequency<Fft::stages>>(
          first, start, Traits.unit_out_stride ? point_bytes : arguments_.out_stride,
          [&](int index, char* address) {
            block::store_global<Traits.streams_out>(reinterpret_cast<Point*>(address),
                                                    orient(points_[index]));
          });
    }
  }

  // The history that Twiddles asks for.

  [[nodiscard]] STAGEFFT_INLINE int stages() const {
    return Traits.continues ? arguments_.earlier_stages : 0;
  }

  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE int frequency(int index) const {
    return Traits.continues ? line<Step>(index).frequency : 0;
  }

 private:
  using Point = Complex<Real>;
  static constexpr long long point_bytes = sizeof(Point);

  /// Swapping the parts on the way in and out turns a forward transform into an inverse one.
  static STAGEFFT_INLINE Point orient(Point point) {
    return Traits.inverse ? Point{point.im, point.re} : point;
  }

  template <class Step>
  static constexpr int points_per_line = Step::Registers::template size_below<Fft::stages>;

  /// Visits the registers that share a line with register `first`, each with its point's address.
  /// An address is an earlier one plus a multiple of the stride that all threads share.
  template <class Step, class Index, class Byte, class Visit>
  static STAGEFFT_INLINE void along_line(int first, Byte* start, long long stride, Visit visit) {
    Byte* addresses[points_per_line<Step>] = {start + (Step::template of_thread<Index>() * stride)};
    STAGEFFT_UNROLL
    for (int each = 0; each < points_per_line<Step>; ++each) {
      const int lowest = each & -each;
      addresses[each] =
          addresses[each - lowest] + (Step::template of_register<Index>(lowest) * stride);
      visit(first + each, addresses[each]);
    }
  }

  template <class Visit>
  STAGEFFT_INLINE void for_each_source(long long offset, Visit visit) const {
    using Step = typename Fft::First;
    STAGEFFT_UNROLL
    for (int first = 0; first < Fft::registers; first += points_per_line<Step>) {
      const char* start = static_cast<const char*>(arguments_.in) + offset + line<Step>(first).in;
      along_line<Step, InputIndex<Fft::stages>>(
          first, start, Traits.unit_in_stride ? point_bytes : arguments_.in_stride,
          [&](int index, const char* address) {
            visit(index, reinterpret_cast<const Point*>(address));
          });
    }
  }

  /// Asks L2 for the tile of the block that will take this one's place. Memory then stays busy
  /// while a large block stores, ends and is replaced.
  STAGEFFT_INLINE void prefetch() const {
    const Pass next(arguments_,
                    static_cast<unsigned>(first_line_ / Fft::lines) + arguments_.lookahead);
    if (next.first_line_ >= arguments_.lines) return;
    next.for_each_source(0, [](int /*index*/, const Point* address) { block::prefetch(address); });
  }

  /// The number of the line that a register holds during a step.
  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE LineNumber number(int index) const {
    using InTile = LineInTile<Fft::stages>;
    return first_line_ + static_cast<LineNumber>(Step::template of_thread<InTile>() +
                                                 Step::template of_register<InTile>(index));
  }

  [[nodiscard]] STAGEFFT_INLINE bool exists(LineNumber number) const {
    return Fft::lines == 1 || number < static_cast<LineNumber>(arguments_.lines);
  }

  /// Lines past the end repeat the tile's first, so only stores need a predicate.
  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE Line line(int index) const {
    const LineNumber wanted = number<Step>(index);
    return locate(exists(wanted) ? wanted : first_line_, arguments_.axes);
  }

  const Arguments& arguments_;
  LineNumber first_line_;
  Point points_[Fft::registers];
};

}  // namespace stagefft::kernels
