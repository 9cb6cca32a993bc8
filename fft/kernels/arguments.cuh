// What the host passes to a kernel. Both compilers read this header. Strides are in bytes.
#pragma once

namespace stagefft::kernels {

inline constexpr int max_steps = 6;
inline constexpr int max_joined_passes = 3;
/// A problem has at most 2^56 elements, and so at most 56 axes longer than 1.
inline constexpr int max_rank = 56;
/// A tile has at most 18 stages, and the halved axis of a real transform may have none.
inline constexpr int max_segments = 19;

/// Divides by a size: n / size = (multiply_high(n, multiplier) + n) >> shift, for n < 2^31.
struct Reciprocal {
  unsigned multiplier;
  unsigned shift;
};

/// One digit of a line's number.
struct LineAxis {
  unsigned long long size;
  long long in_stride;
  long long out_stride;
  int frequency_stride;
  Reciprocal reciprocal;
  /// The digit's whole range less one, if twins mirror it.
  int mirror_mask;
};

struct Strides {
  /// From a real part to its imaginary one, where they are split.
  long long part;
  /// From one point of a line to the next, along each of its axes.
  long long segments[max_segments];
};

/// `axes` comes last, so the host fills PassArguments<max_rank> and a kernel takes its prefix.
template <int Rank>
struct PassArguments {
  long long in;
  long long out;
  Strides in_strides;
  Strides out_strides;
  unsigned long long lines;
  double scale;
  /// How many tiles ahead a pass that prefetches looks.
  unsigned lookahead;
  /// Of a sum: how many terms each thread adds up, how far apart they lie in the input, and
  /// whether the output holds earlier ones.
  unsigned terms;
  long long term_stride;
  unsigned long long adds;
  /// Each step's table of roots, and from `max_steps` on those of a convolution's way back.
  const void* roots[2 * max_steps];
  const void* fix_up_roots;
  /// Fastest first.
  LineAxis axes[Rank];
};

/// See place.cuh. The host writes this as a list of words.
template <int Segments, int Rank>
struct AffineIndex {
  /// At the point whose indices are all zero.
  long long origin;
  long long limit;
  // The strides.
  long long part;
  long long term;
  long long segments[Segments];
  long long lines[Rank];
};

template <int Segments, int Rank, int Tracks, int ParameterBytes>
struct FusedArguments : PassArguments<Rank> {
  AffineIndex<Segments, Rank> tracks[Tracks];
  /// With a spare byte, since there may be none.
  alignas(16) unsigned char parameters[ParameterBytes + 1];
};

/// For several passes in one launch; see join.cuh.
struct JoinArguments {
  /// Zero at the start: the next ticket, and then for each slot the tiles done by each pass.
  unsigned* counters;
  long long buffer_bytes;
  unsigned buffers;
  unsigned groups;
  /// How many turns each pass runs ahead of the next.
  unsigned lead;
  /// In one group. A pass with fewer tiles idles for the rest of its turns.
  unsigned group_turns;
  unsigned tiles[max_joined_passes];
  Reciprocal per_group_turns;
  Reciprocal per_buffers;
};

/// A split table of roots serves a frequency of `bits` bits: this many low bits index its fine
/// part, and the rest its coarse part.
constexpr int fine_bits(int bits) { return bits / 2; }

}  // namespace stagefft::kernels
