// A point's address, together with its affine indices.
//
// An *affine index* is a number of the form origin + Σ index·stride over the point's axes, just as
// its address is. Fused work uses them: the address of a point's factor in a window, the index that
// padding is tested against, and the `index` that a user's function receives are all affine
// indices. They move with the address, so any code that finds a point finds them too. The compiler
// drops those that go unused.
#pragma once

#include "fft/kernels/tile.cuh"

namespace stagefft::kernels {

/// It also serves as a stride: the difference between two locations.
template <int Indices>
struct Location {
  static constexpr int count = Indices;

  long long address = 0;
  long long indices[larger(Indices, 1)]{};

  /// this + times·stride
  [[nodiscard]] STAGEFFT_INLINE Location moved(int times, const Location& stride) const {
    Location sum{address + (times * stride.address)};
    STAGEFFT_UNROLL
    for (int each = 0; each < Indices; ++each) {
      sum.indices[each] = indices[each] + (times * stride.indices[each]);
    }
    return sum;
  }

  STAGEFFT_INLINE Location operator+(const Location& stride) const { return moved(1, stride); }
  STAGEFFT_INLINE Location operator-(const Location& stride) const { return moved(-1, stride); }
  STAGEFFT_INLINE Location operator*(int times) const { return Location{}.moved(times, *this); }

  STAGEFFT_INLINE bool operator==(const Location& other) const {
    bool same = address == other.address;
    STAGEFFT_UNROLL
    for (int each = 0; each < Indices; ++each) same = same && indices[each] == other.indices[each];
    return same;
  }
};

}  // namespace stagefft::kernels
