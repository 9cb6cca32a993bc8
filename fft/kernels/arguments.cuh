// The arguments that the host passes to a kernel. Both the host's compiler and NVRTC read this
// header. Strides are in bytes.
#pragma once

namespace stagefft::kernels {

inline constexpr int max_steps = 6;
inline constexpr int max_joined_passes = 3;
/// Of a line's number. A problem has at most 2^56 elements, and so at most 56 axes longer than 1.
inline constexpr int max_digits = 56;
/// A tile has at most 18 stages. Each segment has one or more, except that the halved axis of a
/// real transform may have none.
inline constexpr int max_segments = 19;

/// Divides by a size: n / size = (multiply_high(n, multiplier) + n) >> shift, for n < 2^31.
struct Reciprocal {
  unsigned multiplier;
  unsigned shift;
};

/// One digit of a line's number; see lines.cuh. The strides are what a change of 1 in it adds.
struct LineDigit {
  unsigned long long size;
  long long in_stride;
  long long out_stride;
  int frequency_stride;
  Reciprocal reciprocal;
  /// In the mirror line, the digit is negated modulo this. It is 1 on a batch axis.
  int mirror_size;
};

struct Strides {
  /// From a real part to its imaginary one, where they are split.
  long long part;
  /// From one point of a line to the next, along each segment.
  long long segments[max_segments];
};

/// For a pass whose line numbers have this many digits. `digits` comes last, so the host can fill a
/// PassArguments<max_digits> and give the kernel a prefix of it.
template <int Digits>
struct PassArguments {
  /// The addresses of the point whose indices are all zero.
  long long in;
  long long out;
  Strides in_strides;
  Strides out_strides;
  /// How many lines the pass has, or in a join each group. A line and its mirror line count as one.
  unsigned long long lines;
  double scale;
  /// If the pass prefetches, the block with tile t prefetches tile t + lookahead.
  unsigned lookahead;
  /// How many terms of a sum each thread adds up, or tiles of an OverlapAdd each block takes, and
  /// how far apart they lie in the input.
  unsigned terms;
  long long term_stride;
  /// Not zero if the output already holds the sum of earlier terms, which must be added.
  unsigned long long continues_sum;
  /// Not zero if the kernel before may be one that writes the input.
  unsigned long long is_first_chunk;
  /// Each step's table of roots. Those of a convolution's way back start at roots[max_steps].
  const void* roots[2 * max_steps];
  const void* fix_up_roots;
  /// Lowest first.
  LineDigit digits[Digits];
};

/// For several passes in one launch; see join.cuh.
struct JoinArguments {
  /// All zero at the start. The first is the next ticket. Then, for each buffer and each pass, one
  /// counts the finished tiles.
  unsigned* counters;
  /// Zero if there is no ring, and each group has its own place in the passes' target.
  long long buffer_bytes;
  unsigned buffers;
  unsigned groups;
  /// How many turns each pass runs ahead of the next.
  unsigned lead;
  /// The turns for one group, and each pass's tiles in a group. A pass with fewer tiles than turns
  /// idles for the rest.
  unsigned group_turns;
  unsigned tiles[max_joined_passes];
  /// These divide by `group_turns` and by `buffers`.
  Reciprocal per_group_turns;
  Reciprocal per_buffers;
};

/// A two-level table of roots takes a frequency below `done`. Half of its bits, the low ones,
/// select the fine entry, and the rest the coarse one.
constexpr int fine_bits(long long done) { return done > 2 ? 1 + fine_bits((done + 3) / 4) : 0; }

}  // namespace stagefft::kernels
