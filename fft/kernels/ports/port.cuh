// One side of a pass: how its array stores points, which of them it holds, and the work on each.
#pragma once

#include "fft/kernels/ports/pointwise.cuh"

namespace stagefft::kernels {

/// A point is held if each of these tracks is at least 0 and below its limit.
template <int... Track>
struct Bounds {
  template <class Site>
  static STAGEFFT_INLINE bool hold([[maybe_unused]] const Site& site, [[maybe_unused]] int part) {
    return ((static_cast<unsigned>(site.track(Track, part)) <
             static_cast<unsigned>(site.arguments.tracks[Track].limit)) &&
            ...);
  }
};

template <Side Where, Format As, class Within, class... Operations>
struct Port {
  static constexpr bool works = sizeof...(Operations) > 0;

  template <class Arguments, class Place>
  static STAGEFFT_INLINE Site<Arguments, Place> site(const Arguments& arguments, Place place) {
    Site<Arguments, Place> found{arguments, place, {}};
    found.held = {Within::hold(found, 0), Within::hold(found, As.storage == Storage::split)};
    return found;
  }

  template <class Real, class Site>
  static STAGEFFT_INLINE Complex<Real> load(const Site& site) {
    return load_point<As, Real>(site.place.address, part_stride(site), site.held);
  }

  template <class Real, class Site>
  static STAGEFFT_INLINE Complex<Real> work(Complex<Real> point,
                                            [[maybe_unused]] const Site& site) {
    ((point = Operations::apply(point, site)), ...);
    return point;
  }

  template <class Real, class Site>
  static STAGEFFT_INLINE void store(Complex<Real> point, const Site& site) {
    store_point<As>(site.place.address, part_stride(site), site.held, point);
  }

 private:
  template <class Site>
  static STAGEFFT_INLINE long long part_stride(const Site& site) {
    return (Where == Side::in ? site.arguments.in_strides : site.arguments.out_strides).part;
  }
};

}  // namespace stagefft::kernels
