#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <source_location>
#include <string>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "tests/support/check.hpp"

/// Defines one test body for every device and precision. The last argument is a `Cases`, and the
/// body sees `Real` and the members of DeviceTest. Each case is a test of its own, with a name such
/// as `Suite.Name/cuda_fp32_12`, so that filters can pick a device and shards stay even.
#define DEVICE_TEST(Suite, Name, ...)                                                           \
  template <class Real>                                                                         \
  class Suite##Name final : public DeviceTest {                                                 \
    using DeviceTest::DeviceTest;                                                               \
    using Complex = std::complex<Real>;                                                         \
    void TestBody() override;                                                                   \
  };                                                                                            \
  const bool registered##Suite##Name = register_cases<Suite##Name>(#Suite, #Name, __VA_ARGS__); \
  template <class Real>                                                                         \
  void Suite##Name<Real>::TestBody()

namespace stagefft::test {

enum class Target : std::uint8_t { cpu, emulated, cuda };

/// A test runs once for each number, which is usually a count of stages or a seed.
struct Numbers {
  std::vector<int> fp32{};
  std::vector<int> fp64{};
};

/// Every distinct kernel costs a compile, so each device has a budget of its own.
struct Cases {
  Numbers cpu{};
  Numbers emulated{};
  Numbers cuda{};
};

/// From `first` to `last`, both included.
std::vector<int> range(int first, int last);
inline Numbers both(const std::vector<int>& numbers) { return {numbers, numbers}; }
inline Cases everywhere(const Numbers& numbers) { return {numbers, numbers, numbers}; }

/// For a test that makes no use of its number, or of its precision.
inline Numbers once() { return {.fp32 = {0}}; }

/// Rows of 2^8 points fit one thread block. A few of 2^16 take two passes, and in place a
/// workspace.
inline Numbers short_and_long() { return both({8, 16}); }

class DeviceTest : public testing::Test {
 public:
  DeviceTest(Target target, int number) : target_(target), number_(number) {}

 protected:
  /// Skips the test if it needs a GPU and there is none.
  void SetUp() override;

  [[nodiscard]] Target target() const { return target_; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] int number() const { return number_; }
  /// 2^number.
  [[nodiscard]] std::int64_t length() const { return std::int64_t{1} << number_; }

  /// On a GPU, a stream that does not wait for the default one. Elsewhere null.
  [[nodiscard]] std::shared_ptr<CUstream_st> make_stream() const;

  /// Expects the plan to match FFTW out of place, and also in place if its strides allow.
  template <class Real>
  void check(const Problem& problem, const PlanOptions& options = {}) const {
    const Solver<Real> solver = planned<Real>(device_, problem, options);
    EXPECT_TRUE(matches_fftw(device_, problem, Placement::out_of_place, solver));
    if (problem.in_strides == problem.out_strides) {
      EXPECT_TRUE(matches_fftw(device_, problem, Placement::in_place, solver));
    }
  }

 private:
  Target target_;
  int number_;
  Device device_ = Device::cpu();
};

/// Whether the action throws an Error whose message holds every one of the phrases.
testing::AssertionResult refuses(const std::function<void()>& action,
                                 const std::vector<std::string>& phrases);

/// Expects `body` to pass in a new process, and that process to exit cleanly.
void expect_in_new_process(const std::function<void()>& body);

using TestFactory = std::function<DeviceTest*(Target, int number)>;
void register_precision(const char* suite, const char* name, const Cases& cases,
                        Precision precision, const TestFactory& factory,
                        const std::source_location& where);

template <template <class> class Body>
bool register_cases(const char* suite, const char* name, const Cases& cases,
                    const std::source_location& where = std::source_location::current()) {
  register_precision(
      suite, name, cases, Precision::fp32,
      [](Target target, int number) { return new Body<float>(target, number); }, where);
  register_precision(
      suite, name, cases, Precision::fp64,
      [](Target target, int number) { return new Body<double>(target, number); }, where);
  return true;
}

}  // namespace stagefft::test
