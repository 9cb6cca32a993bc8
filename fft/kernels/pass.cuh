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
  bool inverse;
  /// Earlier passes have done some stages.
  bool continues;
  /// The stride between points is 1, which makes each register's offset an immediate.
  bool unit_in_stride;
  bool unit_out_stride;
};

/// One thread's part in one tile.
template <class Real, class LineNumber, PassTraits Traits, class Fft>
class Pass {
 public:
  using Arguments = PassArguments<Traits.rank>;
  static constexpr int threads = Fft::threads;

  STAGEFFT_INLINE Pass(const Arguments& arguments, unsigned tile)
      : arguments_(arguments), first_line_(static_cast<LineNumber>(tile) * Fft::lines) {}

  STAGEFFT_INLINE void load() {
    using Step = typename Fft::First;
    using Index = InputIndex<Fft::stages>;
    const long long stride = Traits.unit_in_stride ? 1 : arguments_.in_stride;
    const Point* first =
        static_cast<const Point*>(arguments_.in) + (Step::template of_thread<Index>() * stride);
    STAGEFFT_UNROLL
    for (int index = 0; index < Fft::registers; ++index) {
      const Point* address =
          first + line<Step>(index).in + (Step::template of_register<Index>(index) * stride);
      points_[index] = orient(block::load_global(address));
    }
  }

  STAGEFFT_INLINE void transform() {
    Fft::run(points_, arguments_.roots, *this);
    const auto scale = static_cast<Real>(arguments_.scale);
    if (scale == 1) return;
    STAGEFFT_UNROLL
    for (Point& point : points_) point = {point.re * scale, point.im * scale};
  }

  STAGEFFT_INLINE void store() const {
    using Step = typename Fft::Last;
    using Index = Frequency<Fft::stages>;
    const long long stride = Traits.unit_out_stride ? 1 : arguments_.out_stride;
    Point* first =
        static_cast<Point*>(arguments_.out) + (Step::template of_thread<Index>() * stride);
    STAGEFFT_UNROLL
    for (int index = 0; index < Fft::registers; ++index) {
      Point* address =
          first + line<Step>(index).out + (Step::template of_register<Index>(index) * stride);
      if (exists(number<Step>(index))) block::store_global(address, orient(points_[index]));
    }
  }

  // The history that Twiddles asks for.

  [[nodiscard]] STAGEFFT_INLINE int stages() const {
    return Traits.continues ? arguments_.earlier_stages : 0;
  }

  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE unsigned frequency(int index) const {
    return Traits.continues ? line<Step>(index).frequency : 0;
  }

 private:
  using Point = Complex<Real>;

  /// Swapping the parts on the way in and out turns a forward transform into an inverse one.
  static STAGEFFT_INLINE Point orient(Point point) {
    return Traits.inverse ? Point{point.im, point.re} : point;
  }

  /// The number of the line that a register holds during a step.
  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE LineNumber number(int index) const {
    using InTile = LineInTile<Fft::stages>;
    return first_line_ + Step::template of_thread<InTile>() +
           Step::template of_register<InTile>(index);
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

template <class Pass, int ResidentBlocks>
STAGEFFT_KERNEL(Pass::threads, ResidentBlocks)
pass_kernel(STAGEFFT_ARGUMENTS(typename Pass::Arguments) arguments) {
  Pass pass(arguments, block::index());
  pass.load();
  pass.transform();
  pass.store();
}

}  // namespace stagefft::kernels
