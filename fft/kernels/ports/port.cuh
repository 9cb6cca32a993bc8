// A *port* is the input or the output of a pass: its array's format and bounds, and the fused work
// on each point.
#pragma once

#include "fft/kernels/ports/pointwise.cuh"

namespace stagefft::kernels {

template <Side Where, Format As, class PortFolds, class PortBounds, class... Operations>
struct Port {
  static constexpr bool has_work = sizeof...(Operations) > 0;

  template <class Arguments, class Location>
  static STAGEFFT_INLINE Access<Arguments, Location> access(const Arguments& arguments,
                                                            Location location) {
    const auto& strides = Where == Side::in ? arguments.in_strides : arguments.out_strides;
    Access<Arguments, Location> found(arguments, location,
                                      As.part_stride != 0 ? As.part_stride : strides.part);
    PortFolds::apply(found);
    found.in_bounds = {PortBounds::contain(found, 0),
                       PortBounds::contain(found, As.storage == Storage::split)};
    return found;
  }

  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> load(const Access& access) {
    return load_point<As, Real>(access.parts[0].address, access.parts[1].address, access.in_bounds);
  }

  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> work(Complex<Real> point,
                                            [[maybe_unused]] const Access& access) {
    ((point = Operations::apply(point, access)), ...);
    return point;
  }

  template <class Real, class Access>
  static STAGEFFT_INLINE void store(Complex<Real> point, const Access& access) {
    store_point<As>(access.parts[0].address, access.parts[1].address, access.in_bounds, point);
  }
};

/// An input of which few points lie outside `Edges`, which are Bounds. A thread that has none of
/// those may use the cheaper port `Inner`.
template <class Edges, class Inner, class Outer>
struct PortWithEdges : Outer {
  using Interior = Inner;

  template <class Arguments, class Location>
  static STAGEFFT_INLINE bool is_interior(const Arguments& arguments, Location location) {
    const Access<Arguments, Location> unfolded(arguments, location);
    return Edges::contain(unfolded, 0) && Edges::contain(unfolded, 1);
  }
};

}  // namespace stagefft::kernels
