// A *port* is the input or the output of a pass: its array's format and bounds, and the fused work
// on each point.
#pragma once

#include "fft/kernels/ports/pointwise.cuh"

namespace stagefft::kernels {

/// A point is in bounds if each of these affine indices lies in [0, limit). Compared as unsigned, a
/// negative one is above any limit.
template <int... Number>
struct Bounds {
  template <class Access>
  static STAGEFFT_INLINE bool contain([[maybe_unused]] const Access& access,
                                      [[maybe_unused]] int part) {
    return ((static_cast<unsigned>(access.affine_index(Number, part)) <
             static_cast<unsigned>(access.arguments.indices[Number].limit)) &&
            ...);
  }
};

template <Side Where, Format As, class PortBounds, class... Operations>
struct Port {
  static constexpr bool has_work = sizeof...(Operations) > 0;

  template <class Arguments, class Location>
  static STAGEFFT_INLINE Access<Arguments, Location> access(const Arguments& arguments,
                                                            Location location) {
    Access<Arguments, Location> found{arguments, location, {}};
    found.in_bounds = {PortBounds::contain(found, 0),
                       PortBounds::contain(found, As.storage == Storage::split)};
    return found;
  }

  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> load(const Access& access) {
    return load_point<As, Real>(access.location.address,
                                access.location.address + part_stride(access), access.in_bounds);
  }

  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> work(Complex<Real> point,
                                            [[maybe_unused]] const Access& access) {
    ((point = Operations::apply(point, access)), ...);
    return point;
  }

  template <class Real, class Access>
  static STAGEFFT_INLINE void store(Complex<Real> point, const Access& access) {
    store_point<As>(access.location.address, access.location.address + part_stride(access),
                    access.in_bounds, point);
  }

 private:
  template <class Access>
  static STAGEFFT_INLINE long long part_stride(const Access& access) {
    return (Where == Side::in ? access.arguments.in_strides : access.arguments.out_strides).part;
  }
};

}  // namespace stagefft::kernels
