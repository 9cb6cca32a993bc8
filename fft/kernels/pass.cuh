// One pass over the data: load a tile, run its stages, store it.
//
// This one template serves for rows and for columns. They differ only in the layouts of the first
// and last steps, where a warp's lanes run along a line or across neighbouring lines. Fused work
// plugs in at the two Ports, and a Convolution after the stages.
#pragma once

#include "fft/kernels/addresses.cuh"
#include "fft/kernels/block_fft.cuh"
#include "fft/kernels/convolution.cuh"
#include "fft/kernels/ports/overlap_add.cuh"
#include "fft/kernels/ports/sliding_sum.cuh"
#include "fft/kernels/spectrum.cuh"

namespace stagefft::kernels {

/// One thread's part in one tile. `In` and `Out` are Ports, and `Fft` is a BlockFft. There is a
/// Segment for each axis that the pass works along. `LineNumber` is the type of a line's number,
/// and `Known` is Constants.
template <class Real, class LineNumber, PassTraits Traits, class Known, class In, class Fft,
          class MaybeConvolution, class Out, class... Segments>
class Pass {
  using TileAddresses = Addresses<Real, LineNumber, Traits, Known, Fft, Segments...>;

 public:
  using Arguments = typename TileAddresses::Arguments;
  static constexpr int threads = Fft::threads;
  static constexpr int blocks = Fft::blocks;
  static constexpr bool has_whole_tiles = Traits.has_whole_tiles;
  static constexpr bool loads_early = Traits.loads_early;

  STAGEFFT_INLINE Pass(const Arguments& arguments, unsigned tile, unsigned group = 0)
      : arguments_(arguments), addresses_(arguments, tile, group) {}

  /// Here and in `store`, `offset` is the bytes to a buffer in a join's ring. A SlidingSum loads
  /// later, one round at a time, and so needs fewer registers.
  STAGEFFT_INLINE void load(long long offset = 0) {
    const Location start = addresses_.template start<Side::in>(offset, term_);
    if constexpr (Traits.fix_up.when == FixUp::on_load) {
      SpectrumAt<First, FirstOf<Segments...>>(addresses_)
          .load(start, points_, trades_, [&](Location at) {
            Point sum{};
            for_each_input_term(at, [&](Location term) {
              const auto access = In::access(arguments_, term);
              sum = accumulated(sum, In::work(In::template load<Real>(access), access));
            });
            return sum;
          });
    } else if constexpr (!slides) {
      if constexpr (Traits.input_move >= 0)
        First::for_each_register([&](int reg) { points_[reg] = {}; });
      for_each_input_term(start, [&](Location term) { load_term(term); });
    }
  }

  /// Everything between the loads and the stores.
  STAGEFFT_INLINE void transform() {
    Fft::run(points_, arguments_.roots, *this, trades_, [&](int first) {
      if constexpr (slides) slide(first);
      swap_parts_if_inverse(first, first + First::Registers::size);
    });
    swap_parts_if_inverse(0, Fft::registers);
    if constexpr (Traits.convolves) {
      MaybeConvolution::template run<Traits, Fft, Segments...>(addresses_, term_, points_, trades_);
    }
    if constexpr (Traits.prefetches) prefetch();
    if (const auto scale = static_cast<Real>(arguments_.scale); scale != 1) {
      STAGEFFT_UNROLL
      for (Point& point : points_) point = {point.re * scale, point.im * scale};
    }
    if constexpr (Traits.fix_up.when == FixUp::on_store && !Traits.fix_up.mirror_lines()) {
      MirrorExchange<Real, Last, Side::out, false, Segments...>::send_all(points_, trades_);
    }
    if constexpr (keeps_results) compute_results();
    if constexpr (overlap_adds) {
      using Frame = FirstOf<Segments...>;
      Out::template add_up<Storing, typename Frame::template Index<stored_order>, Frame::size>(
          addresses_, term_, keeps_results ? results_ : points_);
    }
  }

  /// Comes after `transform`. Nothing reads a ring's buffer again until it has been overwritten, so
  /// L2 need not write it to memory.
  STAGEFFT_INLINE void discard_input([[maybe_unused]] long long offset) const {
    if constexpr (Traits.discards != Discard::nothing) {
      block::barrier();
      addresses_.template for_each_own_cache_line<First>(
          addresses_.template start<Side::in>(offset, 0), block::discard);
    }
  }

  /// Moves on to the next term of a sum, or tile of an OverlapAdd, and says whether there was one.
  STAGEFFT_INLINE bool next_term() {
    if (!has_terms) return false;
    // If this came after the test, the compiler would copy the whole loop for the first term.
    Fft::template finish_reading<Traits.fix_up.when != FixUp::none || overlap_adds>();
    return ++term_ < arguments_.terms;
  }

  STAGEFFT_INLINE void store(long long offset = 0) {
    if (overlap_adds) return;  // each tile has stored its samples
    if (Traits.sums && arguments_.continues_sum != 0) {
      for_each_output(offset, 0, [&](int output, const auto& access, Point /*point*/) {
        results_[output] = results_[output] + Out::template load<Real>(access);
      });
    }
    for_each_output(offset, 0, [&](int output, const auto& access, Point point) {
      Out::store(keeps_results ? results_[output] : point, access);
    });
  }

  // A Pass is the `EarlierPasses` of its own Twiddles.

  static constexpr int earlier_points = Traits.earlier_points;
  static constexpr bool centred = Traits.centred;

  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE int frequency(int reg) const {
    return earlier_points > 1 ? addresses_.template line<Step>(reg).frequency : 0;
  }
  template <class Step>
  static STAGEFFT_INLINE bool is_negative(int reg) {
    using Segment = FirstOf<Segments...>;
    return 2 * Step::template of<typename Segment::template Index<Side::in>>(reg) >= Segment::size;
  }

 private:
  using Point = Complex<Real>;
  using Location = typename TileAddresses::Location;
  using First = typename Fft::First;
  using Last = typename Fft::Last;
  template <class Step, class Halved>
  using SpectrumAt = Spectrum<Real, TileAddresses, Traits, Step, Halved, Segments...>;

  /// A convolution ends with each point where it was loaded.
  using Storing = Select<Traits.convolves, First, Last>;
  static constexpr Side stored_order = Traits.convolves ? Side::in : Side::out;

  static constexpr bool slides = requires { In::sliding_terms; };
  static constexpr bool overlap_adds = requires { Out::hop; };
  static constexpr bool has_terms = Traits.sums || overlap_adds;
  /// Whether the outputs go to `results_` before any is stored. Sums build up there. And fused work
  /// may load an operand, which would have to wait for any store that came before it.
  static constexpr bool keeps_results = Out::has_work || Traits.sums;

  /// Calls `visit(location)` for each term that the input adds up, or else once.
  template <class Visit>
  STAGEFFT_INLINE void for_each_input_term(Location first, Visit visit) const {
    if constexpr (Traits.input_move < 0) {
      visit(first);
    } else {
      for (auto left = static_cast<int>(arguments_.move_size(Traits.input_move)); left > 0;
           --left) {
        visit(first);
        first = first + addresses_.move(Traits.input_move);
      }
    }
  }

  static STAGEFFT_INLINE Point accumulated(Point sum, Point term) {
    return Traits.input_move < 0 ? term : sum + term;
  }

  /// For the round that begins with this register. Its registers differ only in their frame.
  STAGEFFT_INLINE void slide(int first) {
    const Location line = addresses_.template start<Side::in>(0, term_) +
                          addresses_.template line<First>(first).start(Side::in);
    addresses_.template for_each_in_line<First, Side::in>(first, line, [&](int reg, Location at) {
      In::template add_up<First::Registers::size>(
          arguments_, at, addresses_.move(Traits.input_move), &points_[reg]);
    });
  }

  STAGEFFT_INLINE void load_term(Location start) {
    if constexpr (requires { typename In::Interior; }) {
      bool interior = true;
      addresses_.template for_each<First, Side::in>(
          start, [&](int /*reg*/, Location at) { interior &= In::is_interior(arguments_, at); });
      if (interior) {
        load_through<typename In::Interior>(start);
        return;
      }
    }
    load_through<In>(start);
  }

  /// Two loops, so that all the loads are in flight before any fused work, which may branch.
  template <class Port>
  STAGEFFT_INLINE void load_through(Location start) {
    // Where threads may be idle, the compiler gives a second array registers of its own.
    Point terms[Traits.input_move < 0 ? 1 : Fft::registers];
    Point* const loaded = Traits.input_move < 0 ? points_ : terms;
    addresses_.template for_each<First, Side::in>(start, [&](int reg, Location at) {
      loaded[reg] = Port::template load<Real>(Port::access(arguments_, at));
    });
    addresses_.template for_each<First, Side::in>(start, [&](int reg, Location at) {
      const Point term = Port::work(loaded[reg], Port::access(arguments_, at));
      points_[reg] = accumulated(points_[reg], conjugate_mirror<First>(reg, term));
    });
  }

  /// Calls `visit(output, access, point)` for each of this thread's outputs. `output` is its index
  /// in `results_`.
  template <class Visit>
  STAGEFFT_INLINE void for_each_output(long long offset, unsigned term, Visit visit) {
    const Location start = addresses_.template start<Side::out>(offset, term);
    const auto emit = [&](int output, Location at, Point point) {
      visit(output, Out::access(arguments_, at), point);
    };
    if constexpr (Traits.fix_up.when == FixUp::on_store) {
      SpectrumAt<Last, LastOf<Segments...>>(addresses_).store(start, points_, emit);
    } else {
      addresses_.template for_each<Storing, Side::out, stored_order>(
          start, [&](int reg, Location at) {
            emit(reg, at, conjugate_mirror<Storing>(reg, points_[reg]));
          });
    }
  }

  /// Applies the output's fused work, and in a sum adds this term. A term that is out of bounds has
  /// been zero since its load, so it adds nothing.
  STAGEFFT_INLINE void compute_results() {
    for_each_output(0, term_, [&](int output, const auto& access, Point point) {
      const Point value = Out::work(point, access);
      results_[output] = Traits.sums ? results_[output] + value : value;
    });
  }

  /// Swapping the parts on the way in and out turns a forward transform into an inverse one.
  STAGEFFT_INLINE void swap_parts_if_inverse([[maybe_unused]] int begin, [[maybe_unused]] int end) {
    if constexpr (Traits.inverse) {
      STAGEFFT_UNROLL
      for (int reg = begin; reg < end; ++reg) points_[reg] = {points_[reg].im, points_[reg].re};
    }
  }

  /// Conjugates the points of mirror lines, for the reason given in spectrum.cuh.
  template <class Step>
  static STAGEFFT_INLINE Point conjugate_mirror(int reg, Point point) {
    return Traits.fix_up.mirrors_share_threads() && TileAddresses::template is_mirror<Step>(reg)
               ? conjugate(point)
               : point;
  }

  /// Asks L2 for the next term, or else for the tile of the block that will take this one's place.
  /// Memory then stays busy while a large block stores, ends and is replaced.
  STAGEFFT_INLINE void prefetch() const {
    const TileAddresses next = addresses_.tiles_later(has_terms ? 0 : arguments_.lookahead);
    if (has_terms ? term_ + 1 == arguments_.terms : next.past_the_end()) return;
    next.template for_each<First, Side::in>(
        next.template start<Side::in>(0, has_terms ? term_ + 1 : 0), [&](int /*reg*/, Location at) {
          const auto access = In::access(arguments_, at);
          if (access.in_bounds.re) block::prefetch(access.parts[0].address);
        });
  }

  const Arguments& arguments_;
  TileAddresses addresses_;
  unsigned term_ = 0;
  Trades trades_;
  Point points_[Fft::registers]{};
  /// The second half is for the outputs at a real transform's Nyquist frequency. Most of it is
  /// unused, and takes no registers.
  Point results_[keeps_results ? 2 * Fft::registers : 1]{};
};

}  // namespace stagefft::kernels
