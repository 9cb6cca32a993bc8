#include "reference/cufft.hpp"

#include <concepts>
#include <stdexcept>
#include <string>

#include "reference/cufft_layout.hpp"

namespace stagefft::reference {
namespace {

template <class Real>
constexpr cufftType transform_type(Kind kind) {
  constexpr bool single = std::same_as<Real, float>;
  if (kind == Kind::real_to_complex) return single ? CUFFT_R2C : CUFFT_D2Z;
  if (kind == Kind::complex_to_real) return single ? CUFFT_C2R : CUFFT_Z2D;
  return single ? CUFFT_C2C : CUFFT_Z2Z;
}

cufftComplex* native(std::complex<float>* data) { return reinterpret_cast<cufftComplex*>(data); }
cufftDoubleComplex* native(std::complex<double>* data) {
  return reinterpret_cast<cufftDoubleComplex*>(data);
}

}  // namespace

void check(cufftResult result, const char* call) {
  if (result != CUFFT_SUCCESS) {
    throw std::runtime_error(std::string(call) + " failed with cufftResult " +
                             std::to_string(result));
  }
}

template <class Real, Kind kind>
Cufft<Real, kind>::Cufft(const Problem& problem)
    : sign_(problem.direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE) {
  CufftLayout layout = cufft_layout(problem, kind);
  // Null embeddings ask for the basic layout, so that no strides keep cuFFT from its best plan.
  const auto embed = [&](CufftLayout::Side& side) {
    return layout.basic ? nullptr : side.embed.data();
  };
  check(cufftCreate(&handle_), "cufftCreate");
  const cufftResult result = cufftMakePlanMany64(
      handle_, static_cast<int>(layout.lengths.size()), layout.lengths.data(), embed(layout.in),
      layout.in.stride, layout.in.distance, embed(layout.out), layout.out.stride,
      layout.out.distance, transform_type<Real>(kind), layout.count, &workspace_bytes_);
  if (result != CUFFT_SUCCESS) cufftDestroy(handle_);
  check(result, "cufftMakePlanMany64");
}

template <class Real, Kind kind>
Cufft<Real, kind>::~Cufft() {
  cufftDestroy(handle_);
}

template <class Real, Kind kind>
void Cufft<Real, kind>::execute(Source* in, Out* out, cudaStream_t stream) const {
  if (stream != stream_) check(cufftSetStream(handle_, stream), "cufftSetStream");
  stream_ = stream;
  // cuFFT takes no const pointer, even for an input that it leaves alone.
  auto* const source = const_cast<In*>(in);
  constexpr cufftType type = transform_type<Real>(kind);
  if constexpr (type == CUFFT_C2C) {
    check(cufftExecC2C(handle_, native(source), native(out), sign_), "cufftExecC2C");
  } else if constexpr (type == CUFFT_Z2Z) {
    check(cufftExecZ2Z(handle_, native(source), native(out), sign_), "cufftExecZ2Z");
  } else if constexpr (type == CUFFT_R2C) {
    check(cufftExecR2C(handle_, source, native(out)), "cufftExecR2C");
  } else if constexpr (type == CUFFT_D2Z) {
    check(cufftExecD2Z(handle_, source, native(out)), "cufftExecD2Z");
  } else if constexpr (type == CUFFT_C2R) {
    check(cufftExecC2R(handle_, native(source), out), "cufftExecC2R");
  } else {
    check(cufftExecZ2D(handle_, native(source), out), "cufftExecZ2D");
  }
}

template class Cufft<float>;
template class Cufft<double>;
template class Cufft<float, Kind::real_to_complex>;
template class Cufft<double, Kind::real_to_complex>;
template class Cufft<float, Kind::complex_to_real>;
template class Cufft<double, Kind::complex_to_real>;

}  // namespace stagefft::reference
