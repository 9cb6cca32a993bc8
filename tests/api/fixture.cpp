#include "tests/api/fixture.hpp"

#include <cstdlib>
#include <iostream>
#include <numeric>

#include "tests/emulator/device.hpp"

#if STAGEFFT_CUDA
#include "tests/api/cuda_call.hpp"
#endif

namespace stagefft::test {
namespace {

[[noreturn]] void exit_with_results() {
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int part = 0; part < result.total_part_count(); ++part) {
    std::cerr << result.GetTestPartResult(part);
  }
  std::exit(result.Failed() ? EXIT_FAILURE : EXIT_SUCCESS);
}

}  // namespace

std::vector<int> range(int first, int last) {
  std::vector<int> numbers(static_cast<std::size_t>(last - first + 1));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

void DeviceTest::SetUp() {
  if (target_ == Target::emulated) device_ = emulator::device();
  if (target_ == Target::cuda) {
    device_ = Device::best();
    if (device_.is_cpu()) GTEST_SKIP() << "there is no GPU";
  }
}

std::shared_ptr<CUstream_st> DeviceTest::make_stream() const {
#if STAGEFFT_CUDA
  if (target_ == Target::cuda) {
    cudaStream_t stream = nullptr;
    cuda_call(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return {stream, cudaStreamDestroy};
  }
#endif
  return nullptr;
}

testing::AssertionResult refuses(const std::function<void()>& action,
                                 const std::vector<std::string>& phrases) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    for (const std::string& phrase : phrases) {
      if (message.find(phrase) == std::string::npos) {
        return testing::AssertionFailure() << '"' << message << "\" lacks \"" << phrase << '"';
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

void expect_in_new_process(const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // neither CUDA nor OpenMP survives a bare fork
  EXPECT_EXIT((body(), exit_with_results()), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

void register_precision(const char* suite, const char* name, const Cases& cases,
                        Precision precision, const TestFactory& factory,
                        const std::source_location& where) {
  const bool single = precision == Precision::fp32;
  const auto add = [&](Target target, const char* device, const Numbers& numbers) {
    for (const int number : single ? numbers.fp32 : numbers.fp64) {
      const std::string full_name = std::string(name) + "/" + device +
                                    (single ? "_fp32_" : "_fp64_") + std::to_string(number);
      testing::RegisterTest(suite, full_name.c_str(), nullptr, nullptr, where.file_name(),
                            static_cast<int>(where.line()),
                            [=] { return factory(target, number); });
    }
  };
  add(Target::cpu, "cpu", cases.cpu);
  add(Target::emulated, "emulated", cases.emulated);
  add(Target::cuda, "cuda", cases.cuda);
}

}  // namespace stagefft::test
