#include "reference/cufft.hpp"

#include <algorithm>
#include <concepts>
#include <stdexcept>
#include <string>

#include "reference/layout.hpp"

namespace stagefft::reference {
namespace {

void check(cufftResult result, const std::string& call) {
  if (result != CUFFT_SUCCESS) {
    throw std::runtime_error(call + " failed with cufftResult " + std::to_string(result));
  }
}

}  // namespace

template <class Real>
Cufft<Real>::Cufft(const Problem& problem)
    : sign_(problem.direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE) {
  const Layout input = Layout::input(problem);
  const Layout output = Layout::output(problem);
  const std::size_t axis = transformed_axis(problem);
  long long length = problem.shape[axis];
  const bool batched = problem.shape.size() > 1;
  const std::size_t batch_axis = axis == 0 ? 1 : 0;
  const long long count = batched ? problem.shape[batch_axis] : 1;
  const long long in_distance = batched ? input.stride(batch_axis) : length;
  const long long out_distance = batched ? output.stride(batch_axis) : length;
  if (problem.shape.size() > 2 || problem.scale != 1.0 ||
      std::min<long long>({input.stride(axis), output.stride(axis), in_distance, out_distance}) <
          1) {
    throw std::runtime_error("cuFFT takes one batch axis, positive strides and no scale");
  }

  check(cufftCreate(&handle_), "cufftCreate");
  const cufftResult result = cufftMakePlanMany64(
      handle_, 1, &length, &length, input.stride(axis), in_distance, &length, output.stride(axis),
      out_distance, std::same_as<Real, float> ? CUFFT_C2C : CUFFT_Z2Z, count, &workspace_bytes_);
  if (result != CUFFT_SUCCESS) cufftDestroy(handle_);
  check(result, "cufftMakePlanMany64");
}

template <class Real>
Cufft<Real>::~Cufft() {
  cufftDestroy(handle_);
}

template <class Real>
void Cufft<Real>::execute(const std::complex<Real>* in, std::complex<Real>* out,
                          cudaStream_t stream) const {
  if (stream != stream_) check(cufftSetStream(handle_, stream), "cufftSetStream");
  stream_ = stream;
  // cuFFT takes no const pointer, but a complex transform leaves its input alone.
  auto* const source = const_cast<std::complex<Real>*>(in);
  if constexpr (std::same_as<Real, float>) {
    check(cufftExecC2C(handle_, reinterpret_cast<cufftComplex*>(source),
                       reinterpret_cast<cufftComplex*>(out), sign_),
          "cufftExecC2C");
  } else {
    check(cufftExecZ2Z(handle_, reinterpret_cast<cufftDoubleComplex*>(source),
                       reinterpret_cast<cufftDoubleComplex*>(out), sign_),
          "cufftExecZ2Z");
  }
}

template class Cufft<float>;
template class Cufft<double>;

}  // namespace stagefft::reference
