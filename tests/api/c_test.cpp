// The C interface. tests/package/consumer.c also uses it from C itself.

#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <numeric>
#include <thread>

#include <stagefft/stagefft.h>
#include <stagefft/stagefft.hpp>

// These structs are meant to be given only some of their members.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace stagefft::test {
namespace {

class FromC : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(stagefft_device_cpu(&device), STAGEFFT_OK); }
  void TearDown() override {
    stagefft_plan_destroy(plan);
    stagefft_device_destroy(device);
  }

  stagefft_status create(const std::vector<stagefft_operation>& operations) {
    stagefft_plan_destroy(plan);
    return stagefft_pipeline_create(&plan, device, &problem, operations.data(), operations.size(),
                                    nullptr);
  }

  /// Expects the same description and the same results from both interfaces.
  void expect_as_in_cpp(const std::vector<stagefft_operation>& in_c,
                        const std::vector<Operation>& in_cpp) {
    ASSERT_EQ(create(in_c), STAGEFFT_OK) << stagefft_last_error();
    const Pipeline<float> pipeline(Device::cpu(), {.shape = {3, 8}, .scale = 0.5}, in_cpp);
    const char* description = nullptr;
    ASSERT_EQ(stagefft_plan_describe(plan, &description), STAGEFFT_OK);
    EXPECT_EQ(description, pipeline.describe());
    std::vector<float> in(24);
    std::iota(in.begin(), in.end(), -7.0F);
    std::vector<float> result(24);
    std::vector<float> expected(24);
    pipeline.execute(in, expected);
    ASSERT_EQ(stagefft_plan_execute(plan, in.data(), result.data(), nullptr), STAGEFFT_OK);
    EXPECT_EQ(result, expected);
  }

  static void expect_refusal(stagefft_status status, const char* words) {
    EXPECT_EQ(status, STAGEFFT_ERROR);
    EXPECT_THAT(stagefft_last_error(), testing::HasSubstr(words));
  }

  stagefft_device* device = nullptr;
  stagefft_plan* plan = nullptr;
  std::array<std::int64_t, 2> shape{3, 8};
  stagefft_problem problem{.in_type = STAGEFFT_FP32,
                           .out_type = STAGEFFT_FP32,
                           .rank = 2,
                           .shape = shape.data(),
                           .scale = 0.5};
  std::vector<float> five{1, 2, 3, 5, 8};
  std::int64_t count = 5;
  std::int64_t start = 2;
  stagefft_array array{five.data(), STAGEFFT_FP32, 1, &count};
};

TEST_F(FromC, EachOperationIsThatOfCpp) {
  expect_as_in_cpp(
      {{.kind = STAGEFFT_FRAMES, .axis = 0, .hop = 4, .length = 12, .start = -2, .reflect = 1},
       {.kind = STAGEFFT_MULTIPLY, .array = array},
       {.kind = STAGEFFT_ADD, .array = array},
       {.kind = STAGEFFT_PAD, .lengths = &count, .first = &start},
       {.kind = STAGEFFT_FFT, .full_spectrum = 1},
       {.kind = STAGEFFT_SHIFT},
       {.kind = STAGEFFT_CONJUGATE},
       {.kind = STAGEFFT_POWER},
       {.kind = STAGEFFT_LOG, .floor = 2},
       {.kind = STAGEFFT_SUM, .axis = 0}},
      {Frames{0, 4, 12, -2, Edges::reflect}, Multiply{five}, Add{five}, Pad{{5}, {2}}, Fft{true},
       Shift{}, Conjugate{}, Power{}, Log{2}, Sum{0}});
  expect_as_in_cpp({{.kind = STAGEFFT_DCT},
                    {.kind = STAGEFFT_CROP, .lengths = &count},
                    {.kind = STAGEFFT_OVERLAP_ADD, .hop = 3, .length = 9, .start = -1}},
                   {Dct{}, Crop{{5}}, OverlapAdd{0, 3, 9, -1}});
  expect_as_in_cpp({{.kind = STAGEFFT_DST, .type = 4}, {.kind = STAGEFFT_MAGNITUDE}},
                   {Dst{4}, Magnitude{}});
  expect_as_in_cpp({{.kind = STAGEFFT_FFT}, {.kind = STAGEFFT_REAL_PART}}, {Fft{}, RealPart{}});
  expect_as_in_cpp({{.kind = STAGEFFT_CONVOLVE, .array = array}}, {Convolve{five}});
  expect_as_in_cpp({{.kind = STAGEFFT_CORRELATE, .array = array}}, {Correlate{five}});
  expect_as_in_cpp({{.kind = STAGEFFT_FILTER, .array = array}}, {Filter{five}});
}

TEST_F(FromC, APlaceholderNeedsItsArrayAndAWorkspaceItsSize) {
  array.data = nullptr;
  ASSERT_EQ(create({{.kind = STAGEFFT_CONVOLVE, .array = array}}), STAGEFFT_OK);
  std::vector<float> data(24, 2);
  expect_refusal(stagefft_plan_execute(plan, data.data(), data.data(), nullptr),
                 "has a placeholder");

  std::size_t bytes = 0;
  ASSERT_EQ(stagefft_plan_workspace_bytes(plan, &bytes), STAGEFFT_OK);
  std::vector<std::byte> workspace(bytes);
  const stagefft_replacement taps{0, five.data()};
  stagefft_execute_options options{nullptr, workspace.data(), bytes - 1, &taps, 1};
  expect_refusal(stagefft_plan_execute(plan, data.data(), data.data(), &options), "workspace has");
  options.workspace_bytes = bytes;
  ASSERT_EQ(stagefft_plan_execute(plan, data.data(), data.data(), &options), STAGEFFT_OK);
  EXPECT_THAT(data, testing::Each(testing::FloatNear(19, 1e-5F)));
}

TEST_F(FromC, BadArgumentsGetAStatusAndNoHandle) {
  expect_refusal(create({{}}), "kind is 0");
  expect_refusal(create({{.kind = STAGEFFT_PAD}, {.kind = STAGEFFT_DCT}}),
                 "lengths is a null pointer");
  expect_refusal(create({{.kind = STAGEFFT_FUNCTION, .source = ""}, {.kind = STAGEFFT_DCT}}),
                 "needs a GPU");
  problem.rank = -1;
  expect_refusal(create({{.kind = STAGEFFT_DCT}}), "cannot be negative");
  problem = {.rank = 2, .shape = shape.data()};
  expect_refusal(create({{.kind = STAGEFFT_DCT}}), "in_type is 0");
  EXPECT_EQ(plan, nullptr);
  expect_refusal(stagefft_plan_execute(nullptr, nullptr, nullptr, nullptr),
                 "plan is a null pointer");
  std::int64_t length = 0;
  expect_refusal(stagefft_next_fast_length(0, &length), "was given 0");
  std::thread([] { EXPECT_STREQ(stagefft_last_error(), ""); }).join();
}

TEST_F(FromC, ATuningIsSavedAndRead) {
  const std::string path = testing::TempDir() + "from_c_" + std::to_string(getpid()) + ".tuning";
  stagefft_tuning* tuning = nullptr;
  expect_refusal(stagefft_tuning_create(&tuning, path.c_str()), path.c_str());
  ASSERT_EQ(stagefft_tuning_create(&tuning, nullptr), STAGEFFT_OK);
  EXPECT_EQ(stagefft_tuning_save(tuning, path.c_str()), STAGEFFT_OK);
  stagefft_tuning_destroy(tuning);
  EXPECT_EQ(stagefft_tuning_create(&tuning, path.c_str()), STAGEFFT_OK);
  stagefft_tuning_destroy(tuning);
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace stagefft::test

#pragma GCC diagnostic pop
