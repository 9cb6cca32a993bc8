// The work on each point that a pass does after loading it, or before storing it.
//
// An operation is a type with `apply(point, site)`. It reads nothing for the parts that are not
// held, and leaves them zero if they were.
#pragma once

#include "fft/kernels/butterfly.cuh"
#include "fft/kernels/meta.cuh"
#include "fft/kernels/ports/storage.cuh"

namespace stagefft::kernels {

/// What the two parts of a point are.
enum class Values : unsigned char {
  complex,
  real,  ///< and a second part that means nothing
  pair,  ///< an even real sample and the odd one after it
};

/// Where a point is.
template <class Arguments, class Place>
struct Site {
  const Arguments& arguments;
  Place place;
  Held held;

  /// For the first part, and for the second.
  [[nodiscard]] STAGEFFT_INLINE long long track(int number, int part = 0) const {
    return place.tracks[number] + (part * arguments.tracks[number].part);
  }
};

/// Negates the points whose indices have an odd sum, which shifts their spectrum by half.
template <int Track>
struct Alternate {
  template <class Real, class Site>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Site& site) {
    return (site.track(Track) & 1) == 0 ? point : Complex<Real>{-point.re, -point.im};
  }
};

template <Values Given, int Track, Format Operand, bool Conjugated>
struct Multiply {
  template <class Real, class Site>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Site& site) {
    constexpr bool one_real = Operand.storage == Storage::real;
    const Held held = one_real ? Held{site.held.re || site.held.im} : site.held;
    Complex<Real> factor =
        load_point<Operand, Real>(site.track(Track), site.arguments.tracks[Track].part, held);
    if (one_real) return {point.re * factor.re, Given == Values::real ? 0 : point.im * factor.re};
    if (Given == Values::pair) return {point.re * factor.re, point.im * factor.im};
    if (Conjugated) factor = conjugate(factor);
    if (Given == Values::real) return {point.re * factor.re, point.re * factor.im};
    return point * factor;
  }
};

template <Values Given>
struct Power {
  template <class Real, class Site>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Site& /*site*/) {
    const Complex<Real> squares = {point.re * point.re, point.im * point.im};
    if (Given == Values::pair) return squares;
    if (Given == Values::real) return {squares.re, 0};
    return {block::multiply_add(point.im, point.im, squares.re), 0};
  }
};

/// Converts to whatever type a user's function takes its parameters as.
template <int Bytes>
struct Parameters {
  const void* bytes;

  template <class Type>
  STAGEFFT_INLINE operator Type() const {
    static_assert(sizeof(Type) == Bytes && alignof(Type) <= 16,
                  "the last argument of apply must have the size of the Pipeline's Parameters, and "
                  "an alignment of at most 16");
    return *static_cast<const Type*>(bytes);
  }
};

/// `User::call` forwards to the user's `apply`. Its batch is one track, and its index the next.
template <Values Given, int Track, class User>
struct Function {
  template <class Real, class Site>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Site& site) {
    if constexpr (Given == Values::complex) {
      using Vector = Select<sizeof(Real) == 4, float2, double2>;
      const Vector result = site.held.re ? call(Vector{point.re, point.im}, site, 0) : Vector{};
      return {result.x, result.y};
    } else {
      return {site.held.re ? call(point.re, site, 0) : 0,
              Given == Values::pair && site.held.im ? call(point.im, site, 1) : 0};
    }
  }

 private:
  template <class Value, class Site>
  static STAGEFFT_INLINE Value call(Value value, const Site& site, int part) {
    const long long batch = site.track(Track);
    const long long index = site.track(Track + 1, part);
    const Parameters<int{sizeof(site.arguments.parameters)} - 1> parameters{
        site.arguments.parameters};
    if constexpr (requires {
                    { User::call(value, batch, index, parameters) } -> Same<Value>;
                  }) {
      return User::call(value, batch, index, parameters);
    } else if constexpr (requires {
                           { User::call(value, batch, index) } -> Same<Value>;
                         }) {
      return User::call(value, batch, index);
    } else {
      static_assert(Given != Values::complex,
                    "the values here are complex, so a Function must define float2 apply(float2, "
                    "long long, long long), perhaps with parameters last; or double2 in fp64");
      static_assert(Given == Values::complex,
                    "the values here are real, so a Function must define float apply(float, long "
                    "long, long long), perhaps with parameters last; or double in fp64");
      return value;
    }
  }
};

}  // namespace stagefft::kernels
