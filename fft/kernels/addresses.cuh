// Where a thread's points lie in global memory.
#pragma once

#include "fft/kernels/lines.cuh"

namespace stagefft::kernels {

template <class Real, class LineNumber, PassTraits Traits, class Fft, class... Segments>
class Addresses {
  /// The tile bit that picks one of two twins. Without twins it is past the end.
  static constexpr int twin_bit = Fft::tile_bits - int{Traits.fix_up.twins()};
  /// In a tile. Twins count as one.
  static constexpr int lines = 1 << (twin_bit - Fft::stages);

 public:
  using Arguments = Select<
      Traits.tracks == 0, PassArguments<Traits.rank>,
      FusedArguments<sizeof...(Segments), Traits.rank, Traits.tracks, Traits.parameter_bytes>>;
  using Place = kernels::Place<Traits.tracks>;
  using Line = kernels::Line<Traits.tracks>;
  /// So many neighbouring registers belong to one line.
  template <class Step>
  static constexpr int per_line = 1 << Step::Registers::count_below(Fft::stages);

  STAGEFFT_INLINE Addresses(const Arguments& arguments, unsigned tile)
      : arguments_(arguments), first_line_(static_cast<LineNumber>(tile) * lines) {}

  [[nodiscard]] STAGEFFT_INLINE const Arguments& arguments() const { return arguments_; }

  /// The same thread's in a later tile, which may be past the end.
  [[nodiscard]] STAGEFFT_INLINE Addresses ahead(unsigned tiles) const {
    return {arguments_, static_cast<unsigned>(first_line_ / lines) + tiles};
  }
  [[nodiscard]] STAGEFFT_INLINE bool past_the_end() const {
    return first_line_ >= arguments_.lines;
  }

  /// The line that a register holds during a step. Lines past the end repeat the tile's first, so
  /// only stores need a predicate.
  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE Line line(int index) const {
    Digits<LineNumber, Traits.rank> digits(exists<Step>(index) ? number<Step>(index) : first_line_,
                                           arguments_.axes);
    if constexpr (Traits.aligns_in || Traits.aligns_out) rotate(digits);
    Line found;
    if constexpr (Traits.fix_up.twins()) {
      found = locate_twin<Traits.tracks, Traits.fix_up>(digits, is_twin<Step>(index), arguments_);
    } else {
      found = locate<Traits.tracks>(digits, arguments_);
    }
    found.stored = found.stored && exists<Step>(index);
    return found;
  }

  template <class Step>
  static STAGEFFT_INLINE bool is_twin(int index) {
    return Step::template of<Field<twin_bit, Fft::tile_bits>>(index) != 0;
  }

  /// Of the point whose indices are all zero, in one term of a sum.
  template <Side Where>
  [[nodiscard]] STAGEFFT_INLINE Place start(long long offset, unsigned term) const {
    const long long in = arguments_.in + (term * arguments_.term_stride);
    return with_tracks(
        (Where == Side::in ? in : arguments_.out) + offset,
        [&](int /*number*/, const auto& track) { return track.origin + (term * track.term); });
  }

  template <Side Where, class Segment>
  [[nodiscard]] STAGEFFT_INLINE Place stride() const {
    const Strides& strides = Where == Side::in ? arguments_.in_strides : arguments_.out_strides;
    return with_tracks(Segment::stride(static_cast<int>(Where), strides.segments[Segment::number]),
                       [](int number, const auto& track) {
                         return Segment::stride(2 + number, track.segments[Segment::number]);
                       });
  }

  /// Calls `visit(index, place)` for each register that is to be loaded, or stored. `Order` says
  /// whether the tile's bits stand for input indices or for frequencies.
  template <class Step, Side Where, Side Order = Where, class Visit>
  STAGEFFT_INLINE void for_each(Place origin, Visit visit) const {
    STAGEFFT_UNROLL
    for (int first = 0; first < Fft::registers; first += per_line<Step>) {
      // Asked first, so that no address is worked out early and kept in a register.
      if (Where == Side::out && !exists<Step>(first)) continue;
      const Line found = line<Step>(first);
      if (Where == Side::out && !found.stored) continue;
      walk<Step, Where, 1, Order>(first, origin + found.on(Where), visit);
    }
  }

  /// The same for the one line that starts at register `first` and at this place. Each place is an
  /// earlier one plus a multiple of a stride that all threads share.
  template <class Step, Side Where, int Sign = 1, Side Order = Where, class Visit>
  STAGEFFT_INLINE void walk(int first, Place origin, Visit visit) const {
    Place places[per_line<Step>] = {
        origin + offset<Where>(Sign * Step::template of_thread<Index<Order, Segments>>()...)};
    STAGEFFT_UNROLL
    for (int each = 0; each < per_line<Step>; ++each) {
      const int lowest = each & -each;
      places[each] =
          places[each - lowest] +
          offset<Where>(Sign * Step::template of_register<Index<Order, Segments>>(lowest)...);
      visit(first + each, places[each]);
    }
  }

 private:
  template <Side Where, class Segment>
  using Index = typename Segment::template Index<Where>;

  template <class Value>
  [[nodiscard]] STAGEFFT_INLINE Place with_tracks(long long address,
                                                  [[maybe_unused]] Value value) const {
    Place place{address};
    if constexpr (Traits.tracks > 0) {
      STAGEFFT_UNROLL
      for (int each = 0; each < Traits.tracks; ++each)
        place.tracks[each] = value(each, arguments_.tracks[each]);
    }
    return place;
  }

  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE LineNumber number(int index) const {
    return first_line_ +
           static_cast<LineNumber>(Step::template of<Field<Fft::stages, twin_bit>>(index));
  }
  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE bool exists(int index) const {
    return lines == 1 || number<Step>(index) < static_cast<LineNumber>(arguments_.lines);
  }

  /// Shifts the numbers of a row's lines cyclically, so that its tiles start on cache lines.
  STAGEFFT_INLINE void rotate(Digits<LineNumber, Traits.rank>& digits) const {
    constexpr int width = smaller(lines, 128 / sizeof(Complex<Real>));
    const LineNumber column = digits.along[0];
    digits.along[0] = 0;
    const Line row = locate<Traits.tracks>(digits, arguments_);
    const long long origin = Traits.aligns_in ? arguments_.in + row.in : arguments_.out + row.out;
    const LineNumber shift =
        static_cast<unsigned>(origin) / unsigned{sizeof(Complex<Real>)} % width;
    digits.along[0] =
        column - shift + (column < shift ? static_cast<LineNumber>(arguments_.axes[0].size) : 0);
  }

  /// Of the point with these indices, one for each segment.
  template <Side Where, class... Indices>
  [[nodiscard]] STAGEFFT_INLINE Place offset(Indices... indices) const {
    return ((stride<Where, Segments>() * indices) + ...);
  }

  const Arguments& arguments_;
  LineNumber first_line_;
};

}  // namespace stagefft::kernels
