#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "tests/support/check.hpp"

/// Defines one test body for every device and precision. The arguments after the name are `Cases`,
/// and the body sees `Real` and the members of DeviceTest. Each case is a test of its own, so that
/// filters can pick a device and shards stay even. Names look like `Suite.Name/cuda_fp32_12` and
/// `Suite.Name/cuda_real_to_complex_2d_fp32_9`.
#define DEVICE_TEST(Suite, Name, ...)                                                             \
  template <class Real>                                                                           \
  class Suite##Name final : public DeviceTest {                                                   \
    using DeviceTest::DeviceTest;                                                                 \
    using Complex = std::complex<Real>;                                                           \
    void TestBody() override;                                                                     \
  };                                                                                              \
  const bool registered##Suite##Name = register_cases<Suite##Name>(#Suite, #Name, {__VA_ARGS__}); \
  template <class Real>                                                                           \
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
  std::vector<Kind> kinds{Kind::complex};
  /// The axes in one transform.
  int rank = 1;
};

/// The same numbers for other kinds of transform.
Cases of_kind(Kind kind, Cases cases);
Cases real_only(Cases cases);
Cases every_kind(Cases cases);
/// Every kind, over two axes or three.
Cases images(Cases cases);
Cases volumes(Cases cases);

/// One test's share of some Cases.
struct Case {
  Target target;
  Kind kind;
  int rank;
  int number;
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

/// The problem in the direction that a real kind needs, with dense real rows padded if they are to
/// run in place.
Problem arranged(Problem problem, Kind kind, Placement placement = Placement::out_of_place);
/// Out of place, and in place if the problem allows that once it is `arranged`.
std::vector<Placement> placements(const Problem& problem, Kind kind);

/// Empty if the machine has a GPU, even one that cannot be used.
std::optional<std::string> why_no_gpu();

class DeviceTest : public testing::Test {
 public:
  explicit DeviceTest(const Case& parameters) : case_(parameters) {}

 protected:
  /// Skips the test if it needs a GPU and there is none. One that cannot be used fails it.
  void SetUp() override;

  [[nodiscard]] Target target() const { return case_.target; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] Kind kind() const { return case_.kind; }
  [[nodiscard]] int number() const { return case_.number; }
  /// 2^number.
  [[nodiscard]] std::int64_t length() const { return std::int64_t{1} << number(); }
  /// In one transform, of `length()` along each of the case's axes.
  [[nodiscard]] std::int64_t points() const { return std::int64_t{1} << (number() * case_.rank); }
  /// `count` such transforms, dense and one after another, already `arranged`.
  [[nodiscard]] Problem batch(std::int64_t count) const;
  /// Several thread blocks of them, the last one not full.
  [[nodiscard]] Problem uneven_batch() const;

  /// On a GPU, a stream that does not wait for the default one. Elsewhere null.
  [[nodiscard]] std::shared_ptr<CUstream_st> make_stream() const;

  /// Expects the plan to match FFTW out of place, with real data misaligned too, and in place if
  /// `arranged` allows.
  template <class Real>
  void check(const Problem& problem, const PlanOptions& options = {}) const;

 private:
  Case case_;
  Device device_ = Device::cpu();
};

/// Whether the action throws an Error whose message holds every one of the phrases.
testing::AssertionResult refuses(const std::function<void()>& action,
                                 const std::vector<std::string>& phrases);

/// Expects `body` to pass in a new process, and that process to exit cleanly.
void expect_in_new_process(const std::function<void()>& body);

using TestFactory = std::function<DeviceTest*(const Case&)>;
void register_precision(const char* suite, const char* name, const Cases& cases,
                        Precision precision, const TestFactory& factory,
                        const std::source_location& where);

template <template <class> class Body>
bool register_cases(const char* suite, const char* name, std::initializer_list<Cases> groups,
                    const std::source_location& where = std::source_location::current()) {
  for (const Cases& cases : groups) {
    register_precision(
        suite, name, cases, Precision::fp32,
        [](const Case& parameters) { return new Body<float>(parameters); }, where);
    register_precision(
        suite, name, cases, Precision::fp64,
        [](const Case& parameters) { return new Body<double>(parameters); }, where);
  }
  return true;
}

}  // namespace stagefft::test
