// Every rank runs these tests, and compares its part with what one process computes. They use no
// ASSERT, since a rank that left a test early would miss a collective call.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <complex>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <stagefft/mpi.hpp>

#include "plans/distributed/decomposition.hpp"
#include "plans/problem/transform.hpp"
#include "reference/layout.hpp"
#include "tests/support/posing_gpu.hpp"

namespace stagefft::test {
namespace {

using Double = std::complex<double>;
using plans::Sizes;
using testing::HasSubstr;

int own_rank() { return detail::MpiCommunicator(MPI_COMM_WORLD).rank(); }
const int& ranks() {
  static const int count = detail::MpiCommunicator(MPI_COMM_WORLD).size();
  return count;
}

/// MPI with a low limit on messages. Unless it poses as CUDA-aware, it must never see a GPU's
/// memory.
class StrictCommunicator final : public detail::MpiCommunicator {
 public:
  StrictCommunicator(Device device, bool aware)
      : MpiCommunicator(MPI_COMM_WORLD), device_(std::move(device)), aware_(aware) {}

  [[nodiscard]] bool is_cuda_aware() const override { return aware_; }
  [[nodiscard]] int max_message_bytes() const override { return 5000; }
  void send(int tag, const void* data, int bytes, int peer) override {
    check(data, bytes);
    MpiCommunicator::send(tag, data, bytes, peer);
  }
  void receive(int tag, void* data, int bytes, int peer) override {
    check(data, bytes);
    MpiCommunicator::receive(tag, data, bytes, peer);
  }

 private:
  void check(const void* data, int bytes) const {
    EXPECT_LE(bytes, max_message_bytes());
    if (device_.is_cpu()) return;
    EXPECT_EQ(device_.backend().place_of(data), aware_ ? Place::device : Place::pinned);
  }

  Device device_;
  bool aware_;
};

struct DrawnCase {
  Kind kind = Kind::complex;
  Problem problem{};
  DistributedOptions options{};
  bool in_place = false;
};

/// `most` bounds the points.
DrawnCase draw_case(std::uint64_t seed, std::int64_t most) {
  std::mt19937_64 random(seed);
  const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
  DrawnCase drawn;
  const auto axes = static_cast<int>(1 + below(3));
  drawn.kind = axes == 1 ? Kind::complex : static_cast<Kind>(below(3));
  Problem& problem = drawn.problem;
  const int rank = axes + int{axes > 1 && below(4) == 0};
  const auto side = static_cast<std::int64_t>(std::pow(most, 1.0 / rank));
  for (int axis = 0; axis < rank; ++axis) {
    problem.shape.push_back(below(5) == 0 ? 1 + below(4) : (side / 2) + below(side / 2));
    problem.axes.push_back(axis);
  }
  for (int axis = rank - 1; axis > 0 && below(3) == 0; --axis)
    std::swap(problem.axes[axis], problem.axes[below(axis)]);
  problem.axes.resize(axes);
  const bool inverse =
      drawn.kind == Kind::complex ? below(2) == 0 : drawn.kind == Kind::complex_to_real;
  problem.direction = inverse ? Direction::inverse : Direction::forward;
  problem.scale = below(2) == 0 ? 1 : 0.3;
  drawn.options.transposed = below(2) == 0;
  if (axes == 3 && below(2) == 0) {
    auto rows = static_cast<int>(1 + below(ranks()));
    while (ranks() % rows != 0) --rows;
    drawn.options.grid = {rows, ranks() / rows};
  }
  drawn.in_place = drawn.kind == Kind::complex && below(3) == 0;
  return drawn;
}

/// The reals of a rank's box, from those of the whole array. A box with two axes in an array with
/// one is of a transposed spectrum, whose (j, k) is frequency j + rows·k.
template <class Real>
std::vector<Real> part_of(const std::vector<Real>& whole, const reference::Layout& layout,
                          const Box& box) {
  Sizes strides = layout.strides();
  if (box.sizes.size() > strides.size()) strides = {1, layout.shape()[0] / box.sizes[1]};
  const std::int64_t first =
      std::inner_product(strides.begin(), strides.end(), box.first.begin(), std::int64_t{0});
  std::vector<Real> part;
  reference::Layout(box.sizes, strides).for_each_offset([&](std::int64_t offset) {
    const auto element = whole.begin() + ((first + offset) * static_cast<int>(layout.parts()));
    part.insert(part.end(), element, element + static_cast<int>(layout.parts()));
  });
  return part;
}

template <class Real>
void expect_like_one_process(const Device& device, bool aware, const DrawnCase& drawn) {
  const auto& [kind, problem, options, in_place] = drawn;
  const Precision precision = sizeof(Real) == 4 ? Precision::fp32 : Precision::fp64;
  const detail::Signature types = plans::signature_of(precision, kind);
  detail::UntypedDistributedPlan plan(std::make_unique<StrictCommunicator>(device, aware), device,
                                      types, problem, options);
  SCOPED_TRACE(plan.describe());
  const auto input = reference::Layout::input(problem, kind);
  const auto output = reference::Layout::output(problem, kind);
  std::vector<Real> whole_input(input.size() * input.parts());
  std::minstd_rand random(1);
  for (Real& value : whole_input) value = std::uniform_real_distribution<Real>(-1, 1)(random);
  std::vector<Real> whole_output(output.size() * output.parts());
  detail::UntypedPlan(Device::cpu(), types, problem, {Fft{}}, {.threads = 1})
      .execute(whole_input.data(), whole_output.data(), {});

  // The boxes cover each array, and the default output lies like the input.
  std::array counts{plan.in_box().count(), plan.out_box().count()};
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), 2, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_THAT(counts, testing::ElementsAre(input.size(), output.size()));
  if (!options.transposed && kind == Kind::complex) {
    EXPECT_EQ(plan.in_box(), plan.out_box());
  }

  std::vector<Real> own = part_of(whole_input, input, plan.in_box());
  const std::vector<Real> expected = part_of(whole_output, output, plan.out_box());
  if (in_place) own.resize(std::max(own.size(), expected.size()));
  Buffer<Real> in(device, own);
  Buffer<Real> out(device, expected.size());
  plan.execute(in.data(), (in_place ? in : out).data(), nullptr);
  if (!in_place) {
    EXPECT_EQ(in.to_host(), own);
    plan.execute(in.data(), out.data(), nullptr);  // nothing is left over from the first
  }

  const std::vector<Real> found = (in_place ? in : out).to_host();
  const double allowed = 40 * std::numeric_limits<Real>::epsilon() * problem.scale *
                         std::sqrt(reference::transform_length(problem));
  std::size_t wrong = 0;
  for (std::size_t each = 0; each < expected.size(); ++each)
    wrong += int{!(std::abs(found[each] - expected[each]) <= allowed)};
  EXPECT_EQ(wrong, 0U) << "of " << expected.size() << " reals";
}

void expect_drawn_cases(const Device& device, bool aware, std::uint64_t first, int count) {
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    // Only a large part goes in several chunks, and on a GPU only a larger one.
    const std::int64_t large = (device.is_cpu() ? 1 << 15 : 1 << 19) * std::int64_t{ranks()};
    const DrawnCase drawn = draw_case(seed, seed % (device.is_cpu() ? 3 : 8) == 0 ? large : 3000);
    (seed % 2 == 0 ? expect_like_one_process<double>
                   : expect_like_one_process<float>)(device, aware, drawn);
  }
}

TEST(Distributed, MatchesOneProcessOnCpus) { expect_drawn_cases(Device::cpu(), false, 0, 150); }

TEST(Distributed, MatchesOneProcessThroughPinnedMemory) {
  expect_drawn_cases(Device(std::make_shared<const PosingGpu>()), false, 200, 32);
}

TEST(Distributed, MatchesOneProcessWithACudaAwareMpi) {
  expect_drawn_cases(Device(std::make_shared<const PosingGpu>()), true, 304, 32);
}

TEST(Distributed, MatchesOneProcessOnAGpu) {
  const Device gpu = Device::best();
  if (gpu.is_cpu()) GTEST_SKIP() << gpu.why_cpu();
  expect_drawn_cases(gpu, false, 400, 10);
  if (detail::MpiCommunicator(MPI_COMM_WORLD).is_cuda_aware())
    expect_drawn_cases(gpu, true, 400, 10);
}

TEST(Distributed, HeedsOpenMpisSettingForCuda) {
  auto* const setting = static_cast<bool*>(dlsym(RTLD_DEFAULT, "opal_cuda_support"));
  if (setting == nullptr) GTEST_SKIP() << "this is not Open MPI";
  const bool original = std::exchange(*setting, true);
  EXPECT_FALSE(detail::mpi_has_cuda_switched_off());
  *setting = false;
  EXPECT_TRUE(detail::mpi_has_cuda_switched_off());
  EXPECT_FALSE(detail::MpiCommunicator(MPI_COMM_WORLD).is_cuda_aware());
  *setting = original;
}

TEST(Distributed, TakesArraysThatLeaveRanksWithNothing) {
  for (const Sizes& shape : {Sizes{1}, {2}, {1009}, {1, 1}, {2, 9}, {9, 2}, {1, 1, 5}, {2, 3, 2}}) {
    DrawnCase drawn{.problem = {.shape = shape, .axes = std::vector<int>(shape.size())}};
    std::iota(drawn.problem.axes.begin(), drawn.problem.axes.end(), 0);
    expect_like_one_process<double>(Device::cpu(), false, drawn);
  }
  expect_like_one_process<double>(Device::cpu(), false, {.problem = {{0, 8, 8}, {1, 2}}});
}

TEST(Distributed, TakesATransposedSpectrumBack) {
  for (const Problem& problem :
       {Problem{.shape = {360}}, {{12, 9}, {0, 1}}, {{3, 5, 8}, {0, 1, 2}}}) {
    Problem inverse = problem;
    inverse.direction = Direction::inverse;
    const DistributedPlan<Double> there(MPI_COMM_WORLD, Device::cpu(), problem,
                                        {.transposed = true});
    const DistributedPlan<Double> back(MPI_COMM_WORLD, Device::cpu(), inverse,
                                       {.transposed = true});
    EXPECT_EQ(there.out_box(), back.in_box());
    EXPECT_EQ(there.in_box(), back.out_box());
  }
}

TEST(Distributed, HoldsAtMostTwiceItsShare) {
  for (const bool transposed : {false, true}) {
    for (const std::vector<int>& grid :
         {std::vector{ranks()}, {1, ranks()}, {ranks() == 4 ? 2 : ranks(), ranks() == 4 ? 2 : 1}}) {
      const DistributedPlan<Double, double> plan(
          MPI_COMM_WORLD, Device::cpu(),
          {.shape = {168, 168, 166}, .axes = {0, 1, 2}, .direction = Direction::inverse},
          {.grid = grid, .transposed = transposed, .local = {.threads = 1}});
      EXPECT_LE(plan.workspace_bytes(), 2 * plan.out_box().count() * sizeof(double))
          << plan.describe();
    }
  }
}

TEST(Decomposition, ChoosesPencilsWhenTheRanksOutnumberThePlanes) {
  const auto box = [](int count) {
    return plans::Decomposition({{64, 64, 64}, {0, 1, 2}}, Precision::fp32, Kind::complex, {},
                                count)
        .input.box(count - 1);
  };
  EXPECT_EQ(box(64), (Box{{63, 0, 0}, {1, 64, 64}}));
  EXPECT_EQ(box(256), (Box{{60, 60, 0}, {4, 4, 64}}));
}

TEST(Decomposition, CountsPastThirtyOneBits) {
  constexpr std::int64_t length = std::int64_t{3} << 40;
  const plans::Decomposition row({.shape = {length}}, Precision::fp32, Kind::complex, {}, 7);
  std::int64_t next = 0;
  for (int rank = 0; rank < 7; ++rank) {
    EXPECT_EQ(plans::box_for_user(row.output, rank).first, Sizes{next});
    for (const plans::View& view : row.output.views(rank)) {
      EXPECT_EQ(view.box.first[0] + (view.box.first[1] * row.output.shape[0]), next);
      next += view.box.count();
    }
  }
  EXPECT_EQ(next, length);
}

/// Every rank must throw one and the same Error.
void expect_shared_failure(const std::function<void()>& action,
                           const std::vector<std::string>& phrases) {
  std::string message = "nothing was thrown";
  try {
    action();
  } catch (const Error& error) {
    message = error.what();
  }
  for (const std::string& phrase : phrases) EXPECT_THAT(message, HasSubstr(phrase));
  EXPECT_EQ(message, detail::MpiCommunicator(MPI_COMM_WORLD).broadcast(message, 0));
}

class CollectiveFailure : public testing::Test {
 protected:
  static DistributedPlan<Double> plan(const Problem& problem,
                                      const DistributedOptions& options = {},
                                      const Device& device = Device::cpu()) {
    return {MPI_COMM_WORLD, device, problem, options};
  }

  Problem volume{{28, 28, 28}, {0, 1, 2}};
  bool is_last = own_rank() + 1 == ranks();
  std::string last_rank = text("rank ", ranks() - 1, ": ");
};

TEST_F(CollectiveFailure, NamesArgumentsThatDiffer) {
  if (ranks() == 1) GTEST_SKIP();
  const auto expect_differs = [&](const std::function<void()>& on_last, const char* phrase) {
    expect_shared_failure([&] { is_last ? on_last() : static_cast<void>(plan(volume)); },
                          {last_rank, "the arguments differ", phrase});
  };
  expect_differs([] { plan({{28, 29, 28}, {0, 1, 2}}); }, "{28, 29, 28}");
  expect_differs([&] { plan(volume, {.transposed = true}); }, "transposed");
  expect_differs([&] { plan({volume.shape, volume.axes, {}, {}, {}, 1 + 1e-15}); }, "scale 1.0000");
  expect_differs([&] { DistributedPlan<double, Double>(MPI_COMM_WORLD, Device::cpu(), volume); },
                 "real fp64");
}

TEST_F(CollectiveFailure, NamesABrokenRule) {
  expect_shared_failure([&] { plan(volume, {.grid = {ranks(), 2}}); }, {"grid is", "multiply to"});
  expect_shared_failure([&] { plan(volume, {.grid = {-1, -ranks()}}); }, {"must be positive"});
  expect_shared_failure([] { plan({{8, 8}, {0, 1}}, {.grid = {1, ranks()}}); }, {"at most 1"});
  expect_shared_failure([] { plan({{8, 8}}); }, {"an ordinary Plan"});
  expect_shared_failure([] { plan({{8, 0}, {0, 1}}); }, {"shape[1] is 0"});
  expect_shared_failure([] { plan({{0}}); }, {"shape[0] is 0"});
  expect_shared_failure([] { plan({{2147483647}}); }, {"product of two lengths"});
  expect_shared_failure(
      [] { DistributedPlan<double, Double>(MPI_COMM_WORLD, Device::cpu(), {{64}}); },
      {"must be complex"});
  Problem strided = volume;
  if (is_last) strided.in_strides = {1, 28, 784};
  expect_shared_failure([&] { plan(strided); }, {last_rank, "in_strides"});
  expect_shared_failure([&] { plan(volume, {.local = {.threads = is_last ? -1 : 1}}); },
                        {last_rank, "threads is -1"});
  expect_shared_failure([&] { DistributedPlan<Double>(MPI_COMM_NULL, Device::cpu(), volume); },
                        {"MPI_COMM_NULL"});
}

TEST_F(CollectiveFailure, FollowsOneRankOutOfMemory) {
  if (ranks() == 1) GTEST_SKIP() << "one rank holds no array of its own";
  const auto gpu = std::make_shared<const PosingGpu>();
  if (is_last) gpu->device_limit = 1000;
  expect_shared_failure([&] { plan(volume, {}, Device(gpu)); }, {last_rank, "cannot allocate"});
  expect_shared_failure([] { plan({{1 << 18, 1 << 18, 1 << 18}, {0, 1, 2}}); }, {"out of memory"});
}

TEST_F(CollectiveFailure, RefusesOneRanksArraysAndWritesNothing) {
  DistributedPlan<Double> cube = plan(volume);
  const auto count = static_cast<std::size_t>(cube.in_box().count());
  std::vector<Double> in(count + 1, 1);
  std::vector<Double> out(count, 2);
  expect_shared_failure([&] { cube.execute(in, std::span(out).first(count - int{is_last})); },
                        {last_rank, "out has"});
  expect_shared_failure([&] { cube.execute(is_last ? nullptr : in.data(), out); },
                        {last_rank, "in is a null pointer"});
  expect_shared_failure([&] { cube.execute(in, is_last ? in.data() + 1 : out.data()); },
                        {last_rank, "overlap"});
  EXPECT_THAT(in, testing::Each(Double(1)));
  EXPECT_THAT(out, testing::Each(Double(2)));
  cube.execute(in, out);
  EXPECT_NEAR(out[0].real(), own_rank() == 0 ? 28 * 28 * 28 : 0, 1e-9);
}

TEST_F(CollectiveFailure, OutlastsAFailureInTheMiddle) {
  const auto gpu = std::make_shared<const PosingGpu>();
  DistributedPlan<Double> cube = plan(volume, {}, Device(gpu));
  Buffer<Double> data(Device(gpu), cube.in_box().count());
  gpu->launches_left = 1000;
  cube.execute(data, data);
  if (is_last) gpu->launches_left = 1000 - gpu->launches_left - 1;  // all but the last
  expect_shared_failure([&] { cube.execute(data, data); }, {last_rank, "cannot launch"});
  // No work is left in the queue, to write the array later.
  std::fill_n(data.data(), data.size(), 2);
  gpu->synchronize();
  EXPECT_THAT(data.to_host(), testing::Each(Double(2)));
  gpu->launches_left = 1000;
  EXPECT_NO_THROW(cube.execute(data, data));
}

}  // namespace
}  // namespace stagefft::test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
