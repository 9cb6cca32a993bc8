#include "tests/support/fixture.hpp"

#include <cstdlib>
#include <iostream>
#include <numeric>
#include <utility>

#include "fft/backend.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/transform.hpp"
#include "reference/layout.hpp"
#include "tests/emulator/device.hpp"

#if STAGEFFT_CUDA
#include "tests/cuda/cuda_call.hpp"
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

std::string name_of(const Case& parameters, Precision precision) {
  std::string name = "cpu";
  if (parameters.target == Target::emulated) name = "emulated";
  if (parameters.target == Target::cuda) name = "cuda";
  if (parameters.kind == Kind::real_to_complex) name += "_real_to_complex";
  if (parameters.kind == Kind::complex_to_real) name += "_complex_to_real";
  if (parameters.rank > 1) name += text("_", parameters.rank, "d");
  return text(name, "_", plans::name(precision), "_", parameters.number);
}

Cases of_rank(int rank, Cases cases) {
  cases.rank = rank;
  return every_kind(std::move(cases));
}

bool has_dense_rows(const Problem& problem) {
  return problem.in_strides.empty() && problem.out_strides.empty() &&
         reference::transformed_axis(problem) + 1 == problem.shape.size();
}

bool runs_in_place(const Problem& problem, Kind kind) {
  if (kind == Kind::complex) return problem.in_strides == problem.out_strides;
  const auto& spectrum = kind == Kind::real_to_complex ? problem.out_strides : problem.in_strides;
  if (spectrum.empty() || spectrum[reference::transformed_axis(problem)] != 1) return false;
  const Problem shared = sharing_memory(problem, kind, spectrum);
  return problem.in_strides == shared.in_strides && problem.out_strides == shared.out_strides;
}

}  // namespace

Cases of_kind(Kind kind, Cases cases) {
  cases.kinds = {kind};
  return cases;
}

Cases real_only(Cases cases) {
  cases.kinds = {Kind::real_to_complex, Kind::complex_to_real};
  return cases;
}

Cases every_kind(Cases cases) {
  cases.kinds = {Kind::complex, Kind::real_to_complex, Kind::complex_to_real};
  return cases;
}

Cases images(Cases cases) { return of_rank(2, std::move(cases)); }
Cases volumes(Cases cases) { return of_rank(3, std::move(cases)); }

std::vector<int> range(int first, int last) {
  std::vector<int> numbers(static_cast<std::size_t>(last - first + 1));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Problem arranged(Problem problem, Kind kind, Placement placement) {
  if (kind == Kind::complex) return problem;
  problem.direction = kind == Kind::real_to_complex ? Direction::forward : Direction::inverse;
  const bool pad = placement == Placement::in_place && has_dense_rows(problem);
  return pad ? padded(problem, kind) : problem;
}

std::vector<Placement> placements(const Problem& problem, Kind kind) {
  if (runs_in_place(arranged(problem, kind, Placement::in_place), kind)) {
    return {Placement::out_of_place, Placement::in_place};
  }
  return {Placement::out_of_place};
}

std::optional<std::string> why_no_gpu() try {
  cuda_device_count();
  return std::nullopt;
} catch (const NoGpu& absent) {
  return absent.what();
} catch (const Error&) {
  return std::nullopt;
}

void DeviceTest::SetUp() {
  if (target() == Target::emulated) device_ = emulator::device();
  if (target() != Target::cuda) return;
  if (const auto reason = why_no_gpu()) GTEST_SKIP() << "there is no GPU: " << *reason;
  device_ = Device::cuda(0);
}

Problem DeviceTest::batch(std::int64_t count) const {
  Problem problem{.shape = {count}, .axes = range(1, case_.rank)};
  problem.shape.resize(problem.axes.size() + 1, length());
  return arranged(problem, kind());
}

Problem DeviceTest::uneven_batch() const {
  return batch(points() > 1 << 18 ? 2 : ((1 << 14) / points()) + 3);
}

std::shared_ptr<CUstream_st> DeviceTest::make_stream() const {
#if STAGEFFT_CUDA
  if (target() == Target::cuda) {
    cudaStream_t stream = nullptr;
    cuda_call(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return {stream, cudaStreamDestroy};
  }
#endif
  return nullptr;
}

template <class Real>
void DeviceTest::check(const Problem& problem, const PlanOptions& options) const {
  const reference::Layout layout = reference::Layout::input(problem, kind());
  const Values<Real> input = noise<Real>(layout, layout.size());
  const auto expected = reference::wider_fftw(arranged(problem, kind()), input, kind());
  std::vector<Placement> tried = placements(problem, kind());
  if (kind() != Kind::complex) tried.push_back(Placement::misaligned);
  for (const Placement placement : tried) {
    const Problem own = arranged(problem, kind(), placement);
    const Solver<Real> solver = planned<Real>(device_, own, kind(), options);
    EXPECT_TRUE(is_close_to(solve(device_, own, placement, solver, input), expected, own, kind()))
        << describe(placement);
  }
}

template void DeviceTest::check<float>(const Problem&, const PlanOptions&) const;
template void DeviceTest::check<double>(const Problem&, const PlanOptions&) const;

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
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // CUDA does not survive a bare fork
  EXPECT_EXIT((body(), exit_with_results()), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

void register_precision(const char* suite, const char* name, const Cases& cases,
                        Precision precision, const TestFactory& factory,
                        const std::source_location& where) {
  const auto add = [&](Target target, const Numbers& numbers) {
    for (const Kind kind : cases.kinds) {
      for (const int number : precision == Precision::fp32 ? numbers.fp32 : numbers.fp64) {
        const Case parameters{.target = target, .kind = kind, .rank = cases.rank, .number = number};
        const std::string full_name = std::string(name) + "/" + name_of(parameters, precision);
        testing::RegisterTest(suite, full_name.c_str(), nullptr, nullptr, where.file_name(),
                              static_cast<int>(where.line()), [=] { return factory(parameters); });
      }
    }
  };
  add(Target::cpu, cases.cpu);
  add(Target::emulated, cases.emulated);
  add(Target::cuda, cases.cuda);
}

}  // namespace stagefft::test
