// Finds each of a thread's points in global memory: the start of its line, plus its index along
// each segment times that segment's stride.
#pragma once

#include "fft/kernels/fused_arguments.cuh"
#include "fft/kernels/lines.cuh"

namespace stagefft::kernels {

template <class Real, class LineNumber, PassTraits Traits, class Known, class Fft,
          class... Segments>
class Addresses {
  /// The tile digit that is 1 in mirror lines. If there are none, it is one past the last.
  static constexpr int mirror_digit = Fft::tile_digits - int{Traits.fix_up.mirror_lines()};
  /// A line and its mirror line count as one.
  static constexpr int tile_lines = 1 << (mirror_digit - Fft::stages);

 public:
  using Arguments = Select<Traits.indices == 0, PassArguments<Traits.digits>,
                           FusedArguments<sizeof...(Segments), Traits.digits, Traits.indices,
                                          Traits.moves, Traits.parameter_bytes, Known>>;
  using Location = kernels::Location<Traits.indices>;
  using Line = kernels::Line<Traits.indices>;
  /// During a step, this many consecutive registers belong to one line.
  template <class Step>
  static constexpr int per_line = Step::Registers::size_among(0, Fft::stages);

  /// In a join, `tile` counts from the start of a group.
  STAGEFFT_INLINE Addresses(const Arguments& arguments, unsigned tile, unsigned group)
      : arguments_(arguments),
        first_line_((group * static_cast<LineNumber>(arguments.lines)) +
                    (static_cast<LineNumber>(tile) * tile_lines)),
        end_line_((group + 1) * static_cast<LineNumber>(arguments.lines)) {}

  [[nodiscard]] STAGEFFT_INLINE const Arguments& arguments() const { return arguments_; }

  /// This thread's addresses in a later tile, which may be past the end.
  [[nodiscard]] STAGEFFT_INLINE Addresses tiles_later(unsigned tiles) const {
    Addresses later = *this;
    later.first_line_ += static_cast<LineNumber>(tiles) * tile_lines;
    return later;
  }
  [[nodiscard]] STAGEFFT_INLINE bool past_the_end() const { return first_line_ >= end_line_; }

  /// The line that a register belongs to during a step. The last tile of a group may reach past its
  /// end. There it loads one of its lines again, so only stores need a predicate.
  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE Line line(int reg) const {
    if constexpr (Traits.in_pitch > 0) {
      // In this form each line's store is an immediate away from the thread's first.
      using InTile = typename Step::template Field<Fft::stages, mirror_digit>;
      const auto in_thread = static_cast<long long>(
          first_line_ + static_cast<LineNumber>(Step::template of_thread<InTile>(reg)));
      return {
          .in = static_cast<long long>(exists<Step>(reg) ? line_number<Step>(reg) : end_line_ - 1) *
                Traits.in_pitch,
          .out = (in_thread + Step::template of_register<InTile>(reg)) * Traits.out_pitch,
          .stored = exists<Step>(reg)};
    }
    DigitValues<LineNumber, Traits.digits> values(
        exists<Step>(reg) ? line_number<Step>(reg) : first_line_, arguments_.digits);
    if constexpr (Traits.aligns_in || Traits.aligns_out) rotate_columns(values);
    Line found;
    if constexpr (Traits.fix_up.mirror_lines()) {
      found =
          locate_in_pair<Traits.indices, Traits.fix_up>(values, is_mirror<Step>(reg), arguments_);
    } else {
      found = locate<Traits.indices>(values, arguments_);
    }
    found.stored = found.stored && exists<Step>(reg);
    return found;
  }

  [[nodiscard]] STAGEFFT_INLINE Line first_line() const {
    return locate<Traits.indices>(DigitValues(first_line_, arguments_.digits), arguments_);
  }

  template <class Step>
  static STAGEFFT_INLINE bool is_mirror(int reg) {
    return Step::template field<mirror_digit, Fft::tile_digits>(reg) != 0;
  }

  /// The location of the point whose indices are all zero, in one term of a sum. `offset` is added
  /// to the address.
  template <Side Where>
  [[nodiscard]] STAGEFFT_INLINE Location start(long long offset, unsigned term) const {
    const long long in = arguments_.in + (term * arguments_.term_stride);
    return make_location((Where == Side::in ? in : arguments_.out) + offset,
                         [&](const auto& words, int index) {
                           return words.origin(index) + (term * words.per_term(index));
                         });
  }

  /// The strides of the move with this number.
  [[nodiscard]] STAGEFFT_INLINE Location move(int number) const {
    return make_location(arguments_.move_address(number), [&](const auto& words, int index) {
      return words.move_index(number, index);
    });
  }

  /// From one point to the next along a segment.
  template <Side Where, class Segment>
  [[nodiscard]] STAGEFFT_INLINE Location stride() const {
    const Strides& strides = Where == Side::in ? arguments_.in_strides : arguments_.out_strides;
    return make_location(
        Segment::stride(Where, strides.segments[Segment::number]),
        [](const auto& words, int index) { return words.per_point(index, Segment::number); });
  }

  /// Calls `visit(reg, location)` for each register that is to be loaded or stored, as `Where`
  /// says. `Order` says whether the tile digits stand for input indices or for frequencies.
  template <class Step, Side Where, Side Order = Where, class Visit>
  STAGEFFT_INLINE void for_each(Location origin, Visit visit) const {
    Step::template for_each_register<per_line<Step>>([&](int first) {
      // `stored` covers this too, but testing it first keeps the compiler from working out an
      // address early and holding it in a register.
      if (Where == Side::out && !exists<Step>(first)) return;
      const Line found = line<Step>(first);
      if (Where == Side::out && !found.stored) return;
      for_each_in_line<Step, Where, 1, Order>(first, origin + found.start(Where), visit);
    });
  }

  /// The same for the one line that starts at register `first` and at `origin`. With Sign = -1 it
  /// runs backwards through memory. Each location is an earlier one plus an offset that is the same
  /// in all threads, so it costs one addition.
  template <class Step, Side Where, int Sign = 1, Side Order = Where, class Visit>
  STAGEFFT_INLINE void for_each_in_line(int first, Location origin, Visit visit) const {
    Location locations[per_line<Step>] = {
        origin + offset<Where>(Sign * Step::template of_thread<Index<Order, Segments>>(first)...)};
    constexpr bool from_both_ends = Where == Side::out && Traits.stores_from_both_ends;
    STAGEFFT_UNROLL
    for (int each = 0; each < per_line<Step>; ++each) {
      const int lowest = Step::Registers::lowest_weight(each);
      locations[each] =
          locations[each - lowest] +
          offset<Where>(Sign * Step::template of_register<Index<Order, Segments>>(lowest)...);
      if (!from_both_ends) visit(first + each, locations[each]);
    }
    STAGEFFT_UNROLL
    for (int turn = 0; from_both_ends && turn < per_line<Step>; ++turn) {
      const int each = turn % 2 == 0 ? turn / 2 : per_line<Step> - 1 - (turn / 2);
      visit(first + each, locations[each]);
    }
  }

  /// Calls `visit(address)` for each cache line of the input that belongs to this tile alone, in
  /// the thread that loads its first point. Of two tiles that load the same line, it belongs to the
  /// one that stores it.
  template <class Step, class Visit>
  STAGEFFT_INLINE void for_each_own_cache_line(Location origin, Visit visit) const {
    using Row = LastOf<Segments...>;
    Step::template for_each_register<per_line<Step>>([&](int first) {
      const Line found = line<Step>(first);
      if (!found.stored) return;
      for_each_in_line<Step, Side::in>(
          first, origin + found.start(Side::in), [&](int reg, Location at) {
            const int points_left =
                Traits.discards == Discard::rows
                    ? Row::size - Step::template of<Index<Side::in, Row>>(reg)
                    : tile_lines - Step::template field<Fft::stages, mirror_digit>(reg);
            if ((at.address & 127) == 0 && points_left >= per_cache_line) visit(at.address);
          });
    });
  }

 private:
  static constexpr int per_cache_line = 128 / sizeof(Complex<Real>);

  template <Side Where, class Segment>
  using Index = typename Segment::template Index<Where>;

  /// `value(arguments, number)` gives each affine index.
  template <class Value>
  [[nodiscard]] STAGEFFT_INLINE Location make_location(long long address,
                                                       [[maybe_unused]] Value value) const {
    Location location{address};
    if constexpr (Traits.indices > 0) {
      STAGEFFT_UNROLL
      for (int each = 0; each < Traits.indices; ++each)
        location.indices[each] = value(arguments_, each);
    }
    return location;
  }

  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE LineNumber line_number(int reg) const {
    return first_line_ +
           static_cast<LineNumber>(Step::template field<Fft::stages, mirror_digit>(reg));
  }
  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE bool exists(int reg) const {
    return tile_lines == 1 || Traits.has_whole_tiles || line_number<Step>(reg) < end_line_;
  }

  /// For a pass down the columns of rows that do not start on cache lines, such as those of a real
  /// transform's spectrum. If a row starts `shift` points into a cache line, each column number is
  /// lowered by `shift`, wrapping round. Every tile but the row's first then starts on a cache
  /// line, or on a multiple of its own width if that is less.
  STAGEFFT_INLINE void rotate_columns(DigitValues<LineNumber, Traits.digits>& values) const {
    constexpr int width = smaller(tile_lines, per_cache_line);
    const LineNumber column = values.of[0];
    values.of[0] = 0;
    const Line row = locate<Traits.indices>(values, arguments_);
    const long long origin = Traits.aligns_in ? arguments_.in + row.in : arguments_.out + row.out;
    const LineNumber shift =
        static_cast<unsigned>(origin) / unsigned{sizeof(Complex<Real>)} % width;
    values.of[0] =
        column - shift + (column < shift ? static_cast<LineNumber>(arguments_.digits[0].size) : 0);
  }

  /// From the start of a line to the point with these indices, one for each segment.
  template <Side Where, class... Ints>
  [[nodiscard]] STAGEFFT_INLINE Location offset(Ints... indices) const {
    return ((stride<Where, Segments>() * indices) + ...);
  }

  const Arguments& arguments_;
  LineNumber first_line_;
  LineNumber end_line_;
};

}  // namespace stagefft::kernels
