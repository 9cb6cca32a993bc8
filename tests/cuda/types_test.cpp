// CUDA's complex types work without casts, on every device.

#include <cufft.h>
#include <thrust/complex.h>

#include <concepts>
#include <cuda/std/complex>
#include <type_traits>

#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

template <class Element, class Real>
constexpr bool accepted = std::convertible_to<Element*, Pointer<std::complex<Real>>>;

static_assert(accepted<cufftComplex, float> && accepted<cufftDoubleComplex, double>);
static_assert(!accepted<double2, float> && !accepted<float2, double>);
static_assert(!accepted<thrust::complex<double>, float> &&
              !accepted<thrust::complex<float>, double>);
static_assert(!accepted<int2, float> && !accepted<float3, float> && !accepted<float4, double>);
static_assert(!accepted<const float2, float>);

template <class Real, class In, class Out>
void expect_transform(const Device& device) {
  const Problem problem{.shape = {4, 256}};
  const Values<Real> input = noise<Real>(1024, 1);
  std::vector<In> typed;
  for (const auto& value : input) typed.push_back({value.real(), value.imag()});
  const Buffer<In> in(device, typed);
  Buffer<Out> out(device, input.size());
  const Plan<std::complex<Real>> plan(device, problem);
  plan.execute(in.data(), out.data());

  Values<Real> output;
  for (const Out& value : out.to_host()) output.emplace_back(value.x, value.y);
  EXPECT_TRUE(is_transform_of(output, input, problem));
}

DEVICE_TEST(CudaTypes, NeedNoCasts, everywhere(both({0}))) {
  using Vector = std::conditional_t<std::same_as<Real, float>, float2, double2>;
  static_assert(accepted<thrust::complex<Real>, Real> &&
                accepted<::cuda::std::complex<Real>, Real>);
  expect_transform<Real, Vector, Vector>(device());
  expect_transform<Real, thrust::complex<Real>, Vector>(device());
  expect_transform<Real, ::cuda::std::complex<Real>, Vector>(device());
}

}  // namespace
}  // namespace stagefft::test
