// The operations that a pass can apply to each point, after loading it or before storing it.
//
// An operation is a type with `apply(point, access)`. For a part that is out of bounds it reads no
// memory, and turns a zero into a zero.
#pragma once

#include "fft/kernels/butterfly.cuh"
#include "fft/kernels/meta.cuh"
#include "fft/kernels/ports/access.cuh"

namespace stagefft::kernels {

/// What the two parts of a point mean when an operation gets them.
enum class Values : unsigned char {
  complex,
  real,  ///< a real number, and a second part that means nothing
  pair,  ///< two real elements, such as an even sample and the odd one after it
};

/// Negates the values at which an affine index is odd.
template <Values Given, int Number>
struct Alternate {
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Access& access) {
    const auto is_odd = [&](int part) { return (access.affine_index(Number, part) & 1) != 0; };
    return {is_odd(0) ? -point.re : point.re, is_odd(Given == Values::pair) ? -point.im : point.im};
  }
};

/// The element of an array whose address is an affine index. For a pair of samples it is a pair
/// too.
template <Values Given, int Number, Format Operand, class Real, class Access>
STAGEFFT_INLINE Complex<Real> load_operand(const Access& access) {
  constexpr bool serves_both = Given == Values::pair && Operand.storage == Storage::real;
  const InBounds in_bounds = access.in_bounds;
  const Complex<Real> element = load_point<Operand, Real>(
      access.affine_index(Number), access.affine_index(Number, 1),
      Operand.storage == Storage::split ? in_bounds : InBounds{in_bounds.re || in_bounds.im});
  return {element.re, serves_both ? element.re : element.im};
}

template <Values Given, int Number, Format Operand, bool Conjugated>
struct Multiply {
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Access& access) {
    Complex<Real> factor = load_operand<Given, Number, Operand, Real>(access);
    if (Given == Values::pair) return {point.re * factor.re, point.im * factor.im};
    if (Operand.storage == Storage::real) {
      return {point.re * factor.re, Given == Values::real ? 0 : point.im * factor.re};
    }
    if (Conjugated) factor = conjugate(factor);
    if (Given == Values::real) return {point.re * factor.re, point.re * factor.im};
    return point * factor;
  }
};

template <Values Given, int Number, Format Operand>
struct Add {
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Access& access) {
    const Complex<Real> term = load_operand<Given, Number, Operand, Real>(access);
    if (Given == Values::real) return {point.re + term.re, term.im};
    if (Given == Values::complex) return point + term;
    return {access.in_bounds.re ? point.re + term.re : 0,
            access.in_bounds.im ? point.im + term.im : 0};
  }
};

template <Values Given>
struct Conjugate {
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Access& /*access*/) {
    return Given == Values::complex ? conjugate(point) : point;
  }
};

template <Values Given>
struct RealPart {
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Access& /*access*/) {
    return {point.re, Given == Values::pair ? point.im : 0};
  }
};

template <Values Given>
struct Magnitude {
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Access& /*access*/) {
    if (Given == Values::complex) return {block::hypotenuse(point.re, point.im), 0};
    const auto absolute = [](Real part) { return part <= 0 ? 0 - part : part; };
    return {absolute(point.re), Given == Values::pair ? absolute(point.im) : 0};
  }
};

/// The values must not be complex. A NaN stays one.
template <Values Given, double Floor, double Factor>
struct Log {
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Access& access) {
    const auto of = [](Real part) {
      constexpr auto floor = static_cast<Real>(Floor);
      return static_cast<Real>(Factor) * block::logarithm(part < floor ? floor : part);
    };
    return {access.in_bounds.re ? of(point.re) : 0,
            Given == Values::pair && access.in_bounds.im ? of(point.im) : 0};
  }
};

/// For half a spectrum, on its way into or out of a complex transform. The affine index is the
/// frequency along the halved axis. The spectrum's ends are where that is 0, or equals its limit.
template <int Number, bool Doubles, bool HasRealEnds>
struct HalfSpectrum {
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Access& access) {
    const auto frequency = static_cast<int>(access.affine_index(Number));
    if (frequency == 0 || frequency == static_cast<int>(access.arguments.limit(Number))) {
      return {point.re, HasRealEnds ? 0 : point.im};
    }
    return Doubles ? point + point : point;
  }
};

/// The squared magnitude.
template <Values Given>
struct Power {
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Access& /*access*/) {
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

/// Calls a user's `apply`, through `User::call`. Affine index `Number` is its `batch`
/// argument, and the next one is its `index`.
template <Values Given, int Number, class User>
struct Function {
  template <class Real, class Access>
  static STAGEFFT_INLINE Complex<Real> apply(Complex<Real> point, const Access& access) {
    if constexpr (Given == Values::complex) {
      using Vector = Select<sizeof(Real) == 4, float2, double2>;
      const Vector result =
          access.in_bounds.re ? call(Vector{point.re, point.im}, access, 0) : Vector{};
      return {result.x, result.y};
    } else {
      return {access.in_bounds.re ? call(point.re, access, 0) : 0,
              Given == Values::pair && access.in_bounds.im ? call(point.im, access, 1) : 0};
    }
  }

 private:
  template <class Value, class Access>
  static STAGEFFT_INLINE Value call(Value value, const Access& access, int part) {
    const long long batch = access.affine_index(Number);
    const long long index = access.affine_index(Number + 1, part);
    const Parameters<int{sizeof(access.arguments.parameters)} - 1> parameters{
        access.arguments.parameters};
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
