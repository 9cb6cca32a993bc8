// Default plans through NVRTC, which needs no GPU.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <set>

#include "fft/cuda/compiler.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

using plans::Arrangement;

cuda::Binary compile(const gpu::Kernel& kernel, int architecture) {
  return cuda::Compiler(cuda::find_nvrtc(CUDART_VERSION), {architecture}).compile(kernel);
}

testing::AssertionResult compiles_without_spills(const gpu::Kernel& kernel, int architecture) {
  const std::string log = compile(kernel, architecture).log;
  if (log.find(" 0 bytes stack frame, 0 bytes spill stores") != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << kernel.name << "\n" << log;
}

void expect_no_spills(const plans::Schedule& schedule, int architecture) {
  static std::set<std::pair<std::string, int>> passed;
  for (const gpu::Kernel& kernel : gpu::kernels_for(schedule)) {
    if (passed.contains({kernel.key(), architecture})) continue;
    ASSERT_TRUE(compiles_without_spills(kernel, architecture))
        << plans::to_text(plans::TuningKey::of(schedule.transform()));
    passed.emplace(kernel.key(), architecture);
  }
}

void expect_no_spills(const Problem& problem, Precision precision,
                      const plans::DeviceLimits& device, Kind kind = Kind::complex) {
  expect_no_spills(default_schedule(problem, precision, device, {}, kind), device.architecture);
}

/// Out of place and aligned only, which is half the kernels.
void expect_no_spills_when_dense(Kind kind, int rank, Precision precision, int stages) {
  plans::Schedule schedule =
      default_schedule(gibibyte_of(kind, rank, precision, stages), precision, h100, {}, kind);
  schedule.in_place = schedule.misaligned = {};
  expect_no_spills(schedule, h100.architecture);
}

// These need no device. They are listed under the CPU to get a test for each length.

DEVICE_TEST(HopperKernels, ForRowsDoNotSpill, {.cpu = both(range(0, 30))}) {
  Problem problem = gibibyte_of(Arrangement::rows, precision_of<Real>, number());
  expect_no_spills(problem, precision_of<Real>, h100);
  problem.direction = Direction::inverse;
  expect_no_spills(problem, precision_of<Real>, h100);
}

DEVICE_TEST(HopperKernels, ForColumnsDoNotSpill, {.cpu = both(range(1, 24))}) {
  expect_no_spills(gibibyte_of(Arrangement::columns, precision_of<Real>, number()),
                   precision_of<Real>, h100);
}

DEVICE_TEST(HopperKernels, ForOtherLayoutsDoNotSpill,
            {.cpu = {{1, 6, 11, 12, 13, 16, 19}, {2, 8, 14}}}) {
  const std::int64_t n = length();
  for (const Problem& problem :
       {Problem{.shape = {n}},
        {.shape = {100, 300, n}, .in_strides = {400 * n, n + 4, 1}},
        {.shape = {7, n, 1001}, .axes = {1}, .direction = Direction::inverse},
        {.shape = {100, n, 3}, .axes = {1}}}) {
    expect_no_spills(problem, precision_of<Real>, h100);
  }
}

DEVICE_TEST(HopperKernels, ForRealRowsDoNotSpill, {.cpu = {range(1, 27), range(1, 26)}}) {
  for (const Kind kind : real_kinds) {
    expect_no_spills_when_dense(kind, 1, precision_of<Real>, number());
  }
}

DEVICE_TEST(HopperKernels, ForImagesDoNotSpill, {.cpu = both(range(4, 13))}) {
  for (const Kind kind : all_kinds) {
    expect_no_spills_when_dense(kind, 2, precision_of<Real>, number());
  }
}

DEVICE_TEST(HopperKernels, ForVolumesDoNotSpill, {.cpu = both(range(4, 9))}) {
  for (const Kind kind : all_kinds) {
    expect_no_spills_when_dense(kind, 3, precision_of<Real>, number());
  }
}

DEVICE_TEST(HopperKernels, ForOtherRealLayoutsDoNotSpill, {.cpu = {{5, 12, 18}, {10}}}) {
  for (const Kind kind : real_kinds) {
    for (const Problem& problem :
         {padded({.shape = {1000, length()}}, kind), {.shape = {7, length(), 101}, .axes = {1}}}) {
      expect_no_spills(directed(problem, kind), precision_of<Real>, h100, kind);
    }
  }
}

/// Out of place and aligned only.
void expect_no_spills(const plans::Transform& transform, const plans::DeviceLimits& device = h100) {
  plans::Schedule schedule = default_schedule(transform, device);
  schedule.in_place = schedule.misaligned = {};
  expect_no_spills(schedule, device.architecture);
}

DEVICE_TEST(HopperKernels, ForConvolutionsDoNotSpill, {.cpu = {range(6, 22)}}) {
  for (const bool complex : {true, false}) {
    expect_no_spills(gibibyte_through({Scalar::fp32, complex}, number(), true));
  }
}

DEVICE_TEST(HopperKernels, ForHalfPrecisionDoNotSpill, {.cpu = {range(4, 24)}}) {
  expect_no_spills(gibibyte_through({Scalar::fp16}, number(), false));
}

TEST(FusedKernels, ForTheBenchmarksWorkloadsDoNotSpill) {
  constexpr ElementType real{Scalar::fp32, false};
  constexpr ElementType bf16{Scalar::bf16, false};
  const std::vector<float> weights(1024);
  for (const plans::DeviceLimits& device : {h100, t4}) {
    const auto check = [&](const Problem& problem, ElementType in, ElementType out,
                           const std::vector<Operation>& operations) {
      expect_no_spills(plans::validate(problem, {in, out}, operations), device);
    };
    check({.shape = {85, 3072, 1024, 2}, .axes = {2}}, {Scalar::int8}, real,
          {Fft{}, Power{}, Sum{1}});
    check({.shape = {4096, 90, 1024}, .in_strides = {24000, 256, 1}}, real, real,
          {Multiply{weights}, Fft{}, Power{}});
    check({.shape = {2048, 16384}}, {}, {}, {Pad{{9000}}, Correlate{weights}, Crop{{8001}}});
    check({.shape = {8, 768, 8192}}, bf16, bf16,
          {Pad{{4096}}, Convolve{{weights.data(), {768, 4096}}}, Crop{{4096}}});
  }
}

// The emulator's compiler would not show it if NVRTC got the butterflies' constants wrong.
TEST(ConstantRoots, ReachTheCompiledKernel) {
  const plans::Schedule schedule = default_schedule({.shape = {1000, 5}}, Precision::fp32, h100);
  const std::string ptx = cuda::Compiler(cuda::find_nvrtc(CUDART_VERSION), {90, true})
                              .compile(gpu::kernels_for(schedule).at(0))
                              .code;
  EXPECT_THAT(ptx, testing::HasSubstr("0f3E9E377A"));  // cos(2π/5)
}

TEST(FaultyFunctions, GetTheCompilersMessageWithTheirOwnLine) {
  const auto is_refused = [](const char* source, const std::vector<std::string>& phrases) {
    const plans::Transform transform = plans::validate(
        {.shape = {3, 4}}, {.parameter_bytes = sizeof(float)}, {Fft{}, Function{source}});
    const gpu::Kernel kernel = gpu::kernels_for(default_schedule(transform, h100)).at(0);
    return refuses([&] { compile(kernel, 90); }, phrases);
  };
  EXPECT_TRUE(
      is_refused("float2 apply(float2 value, long long, long long) {\r\n\r\n  return valeu;\r\n}",
                 {"operations[1] (Function)(3): error", "valeu"}));
  EXPECT_TRUE(is_refused("float apply(float value, long long, long long) { return value; }",
                         {"compile operations[1] (Function) for", "the values here are complex"}));
  EXPECT_TRUE(is_refused(
      "struct Narrow { operator float2(); }; Narrow apply(float2, long long, long long);",
      {"the values here are complex"}));
  EXPECT_FALSE(
      is_refused("#define Step 2\n # define call(x) x\nfloat2 apply(float2 value, long long, long "
                 "long) { return call(value); }",
                 {}));
  EXPECT_TRUE(
      is_refused("float2 apply(float2 value, long long, long long, double) { return value; }",
                 {"the size of the Pipeline's Parameters"}));
  EXPECT_FALSE(
      is_refused("float2 apply(float2 value, long long, long long, float) { return value; }", {}));
}

// Their first steps leave some threads idle, and their blocks leave few registers to spare.
TEST(MixedRadixKernels, KeepTheirPointsInRegisters) {
  const auto check = [](const Problem& problem, Kind kind) {
    expect_no_spills(plans::validate(directed(problem, kind), Precision::fp32, kind));
  };
  check({.shape = {20000, 4160}}, Kind::complex);
  check({.shape = {400, 504, 560}, .axes = {1, 2}}, Kind::complex);
  check({.shape = {4000, 240, 324}, .axes = {1, 2}}, Kind::complex_to_real);
}

// The number is the architecture. Without spills, a kernel has kept to its share of the registers.
DEVICE_TEST(EveryArchitecture, CompilesDefaultPlansWithinItsLimits,
            {.cpu = {{75, 80, 89, 90, 100, 120}}}) {
  const plans::DeviceLimits limits =
      *std::ranges::find(every_gpu, number(), &plans::DeviceLimits::architecture);
  const auto dense = [](Kind of, int rank, Precision precision, int stages) {
    return plans::validate(gibibyte_of(of, rank, precision, stages), precision, of);
  };
  for (const plans::Transform& transform :
       {dense(Kind::complex, 1, Precision::fp32, 4), dense(Kind::complex, 1, Precision::fp32, 13),
        dense(Kind::complex, 1, Precision::fp32, 16), dense(Kind::complex, 1, Precision::fp64, 14),
        dense(Kind::real_to_complex, 1, Precision::fp32, 12),
        dense(Kind::complex_to_real, 1, Precision::fp32, 18),
        dense(Kind::complex, 2, Precision::fp32, 9),
        plans::validate(gibibyte_of(Arrangement::columns, Precision::fp32, 10), Precision::fp32),
        gibibyte_through({Scalar::fp16}, 10, false),
        gibibyte_through({Scalar::bf16, false}, 12, true)}) {
    expect_no_spills(transform, limits);
    for (const gpu::Kernel& kernel : gpu::kernels_for(default_schedule(transform, limits))) {
      EXPECT_LE(kernel.shape.shared_bytes, limits.shared_bytes_per_block);
      EXPECT_LE(kernel.shape.blocks_per_cluster, limits.blocks_per_cluster);
      EXPECT_LE(kernel.shape.threads, 1024);
    }
  }
}

TEST(SpillCheck, FailsWhenRegistersRunShort) {
  const plans::Schedule schedule = schedule_for(gpu_problem({.shape = {1024}}, Precision::fp32),
                                                "stages=10 lines=4 points=32 blocks=12", h100);
  EXPECT_FALSE(compiles_without_spills(gpu::kernels_for(schedule).at(0), 90));
}

}  // namespace
}  // namespace stagefft::test
