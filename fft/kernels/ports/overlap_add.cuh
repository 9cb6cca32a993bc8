// An OverlapAdd whose frames never leave the chip.
//
// A tile's lines are consecutive frames. The block lays them out in shared memory, and each thread
// then gathers some samples of the signal. What the frames add past the start of the next tile is
// the *carry*, which stays in shared memory for that tile.
//
// A block takes a *run* of tiles, as it would the terms of a sum. The first hops of a run lack
// earlier frames, and are not stored. The run before has them.
#pragma once

#include "fft/kernels/ports/port.cuh"

namespace stagefft::kernels {

/// The port `Inner` does the work on the frames, and `Signal` stores the sums. Move number `Sample`
/// leads from one of those to the next. With `Pairs`, each point is two real samples. Two carries,
/// each as large as a frame, begin at `CarrySlot` and serve in turn.
template <int Hop, bool Pairs, int Sample, int CarrySlot, class Signal, class Inner>
struct OverlapAdd : Inner {
  static constexpr int hop = Hop;

  /// `points` are in the layout of `Step`, and `Index` is their coordinate along a frame of `Size`
  /// points. `tile` counts within the run.
  template <class Step, class Index, int Size, class Addresses, class Real>
  static STAGEFFT_INLINE void add_up(const Addresses& addresses, unsigned tile,
                                     const Complex<Real>* points) {
    constexpr int frames = Step::Registers::size * Step::Threads::size / Size;
    using Tile = Frames<Real, frames, Size>;
    block::barrier();
    Step::for_each_register([&](int reg) {
      block::store_shared(Step::template of<Slot<Index, Size>>(reg), points[reg]);
    });
    block::barrier();

    constexpr int threads = Step::block_threads;
    constexpr int rounds = ((Tile::advance - 1) / threads) + 1;
    const int before = static_cast<int>(tile) * Tile::advance;
    const auto run_start =
        addresses.template start<Side::out>(0, 0) + addresses.first_line().start(Side::out);
    const auto first = run_start.moved(before + block::thread(), addresses.move(Sample));
    const auto for_each_sample = [&](auto visit) {
      STAGEFFT_UNROLL
      for (int round = 0; round < rounds; ++round) {
        const int sample = block::thread_anew(threads) + (round * threads);
        auto access = Signal::access(addresses.arguments(),
                                     first.moved(round * threads, addresses.move(Sample)));
        access.in_bounds.re &= sample < Tile::advance && before + sample >= Tile::incomplete;
        visit(round, sample, access);
      }
    };
    // Two loops, since the work may load an operand, which would have to wait for earlier stores.
    Complex<Real> sums[rounds];
    for_each_sample([&](int round, int sample, const auto& access) {
      sums[round] = Signal::work(Tile::sum_at(sample, tile), access);
    });
    STAGEFFT_UNROLL
    for (int round = 0; round * threads < Tile::overhang; ++round) {
      const int sample = block::thread_anew(threads) + (round * threads);
      if (sample < Tile::overhang)
        Tile::store(Tile::carry(tile + 1) + sample, Tile::sum_at(Tile::advance + sample, tile));
    }
    for_each_sample(
        [&](int round, int /*sample*/, const auto& access) { Signal::store(sums[round], access); });
  }

 private:
  /// A coordinate: each frame lies in shared memory in order, right after the one before.
  template <class Index, int Size>
  struct Slot {
    static constexpr int weight(int digit) {
      int stages = 0;
      while (Index::weight(stages) != 0) ++stages;
      return digit < stages ? Index::weight(digit) : Size << (digit - stages);
    }
  };

  /// A tile's frames in shared memory. Everything here counts samples.
  template <class Real, int Count, int Size>
  struct Frames {
    static constexpr int per_point = Pairs ? 2 : 1;
    static constexpr int length = per_point * Size;
    static constexpr int advance = Count * Hop;
    static constexpr int overhang = length - Hop;
    /// The most frames that reach one sample.
    static constexpr int reach = ((length - 1) / Hop) + 1;
    static constexpr int incomplete = (reach - 1) * Hop;

    static STAGEFFT_INLINE int carry(unsigned tile) {
      return (per_point * CarrySlot) + (static_cast<int>(tile % 2) * length);
    }

    /// The carry first, and then the frames in order.
    static STAGEFFT_INLINE Complex<Real> sum_at(int sample, unsigned tile) {
      Complex<Real> sum =
          tile > 0 && sample < overhang ? load(carry(tile) + sample) : Complex<Real>{};
      const int first = quotient<Hop>(larger(sample - overhang, 0));
      const int last = smaller(quotient<Hop>(sample), Count - 1);
      STAGEFFT_UNROLL
      for (int each = 0; each < smaller(reach, Count); ++each) {
        if (first + each <= last) sum = sum + load(sample + ((first + each) * overhang));
      }
      return sum;
    }

    static STAGEFFT_INLINE Complex<Real> load(int place) {
      return Pairs ? Complex<Real>{block::load_shared_part<Real>(place), 0}
                   : block::load_shared<Real>(place);
    }
    static STAGEFFT_INLINE void store(int place, Complex<Real> value) {
      Pairs ? block::store_shared_part(place, value.re) : block::store_shared(place, value);
    }
  };
};

}  // namespace stagefft::kernels
