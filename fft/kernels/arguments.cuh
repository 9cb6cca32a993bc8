// What the host passes to a kernel. Both compilers read this header. Strides are in bytes.
#pragma once

namespace stagefft::kernels {

inline constexpr int max_steps = 6;
/// A problem has at most 2^56 elements, and so at most 56 axes longer than 1.
inline constexpr int max_rank = 56;

/// One digit of a line's number.
struct LineAxis {
  unsigned long long size;
  long long in_stride;
  long long out_stride;
  int frequency_stride;
  /// n / size = (multiply_high(n, multiplier) + n) >> shift, for n < 2^31.
  unsigned multiplier;
  unsigned shift;
};

/// `axes` comes last, so the host fills PassArguments<max_rank> and a kernel takes its prefix.
template <int Rank>
struct PassArguments {
  const void* in;
  void* out;
  /// From one point of a line to the next.
  long long in_stride;
  long long out_stride;
  unsigned long long lines;
  double scale;
  /// How many stages earlier passes have done.
  int earlier_stages;
  /// How many tiles ahead a pass that prefetches looks.
  unsigned lookahead;
  /// Each step's table of roots.
  const void* roots[max_steps];
  /// Fastest first.
  LineAxis axes[Rank];
};

/// For two passes in one launch; see join.cuh.
struct JoinArguments {
  /// Zero at the start: the next ticket, and then for each slot the tiles written and read.
  unsigned* counters;
  long long slot_bytes;
  unsigned slots;
  /// Of each pass.
  unsigned tiles;
  /// How many tiles the first pass runs ahead.
  unsigned lead;
  /// A group has 2^group_bits tiles in each pass.
  unsigned group_bits;
};

/// A split table of roots serves a frequency of `bits` bits: this many low bits index its fine
/// part, and the rest its coarse part.
constexpr int fine_bits(int bits) { return bits / 2; }

}  // namespace stagefft::kernels
