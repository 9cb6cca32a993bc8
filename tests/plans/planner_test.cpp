#include "plans/search/planner.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "plans/base/powers.hpp"
#include "plans/problem/parts.hpp"
#include "plans/recipe/occupancy.hpp"
#include "plans/search/candidates.hpp"
#include "plans/search/small_batch.hpp"
#include "plans/tuning/hopper.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::plans {
namespace {

using test::default_schedule;
using test::gibibyte_of;
using test::gpu_problem;
using testing::HasSubstr;

const std::vector<DeviceLimits> devices = {test::h100, test::t4,      test::a100, test::rtx4090,
                                           test::b200, test::rtx5090, test::toy};

void for_each_length(const std::function<void(Precision, int stages)>& body) {
  for (const Precision precision : {Precision::fp32, Precision::fp64}) {
    for (int stages = 0; stages <= max_stages; ++stages) {
      SCOPED_TRACE(testing::Message() << name(precision) << ", 2^" << stages);
      body(precision, stages);
    }
  }
}

TEST(Planner, ListsOnlyValidCandidatesThatFitCheapestFirst) {
  for_each_length([](Precision precision, int stages) {
    for (const DeviceLimits& device : devices) {
      for (const Arrangement arrangement : {Arrangement::rows, Arrangement::columns}) {
        const GpuProblem problem =
            gpu_problem(gibibyte_of(arrangement, precision, stages), precision);
        const std::vector<Candidate> candidates = list_candidates(problem, device, {});
        ASSERT_FALSE(candidates.empty());
        EXPECT_TRUE(std::ranges::is_sorted(candidates, {}, &Candidate::cost));
        for (const Candidate& candidate : candidates) {
          EXPECT_STREQ(why_invalid(candidate.recipe, problem), nullptr);
          EXPECT_TRUE(fits(candidate.recipe, problem, device));
        }
        EXPECT_TRUE(fits(choose_recipe(problem, device, {}), problem, device));
      }
    }
  });
}

TEST(Planner, KeepsToCaps) {
  for_each_length([](Precision precision, int stages) {
    for (const std::int64_t rows : {1, 1000}) {
      const GpuProblem problem =
          gpu_problem({.shape = {rows, std::int64_t{1} << stages}}, precision);
      for (const PlanOptions options : {PlanOptions{1, 30}, {3, 2}, {7, 30}, {30, 4}, {30, 1}}) {
        std::vector<int> passes;
        for (const Tiling& tiling : choose_recipe(problem, test::h100, options).passes)
          passes.push_back(tiling.stages());
        EXPECT_THAT(passes, testing::Each(testing::Le(options.max_pass_stages)));
        EXPECT_THAT(std::vector(passes.begin() + 1, passes.end()),
                    testing::Each(testing::Le(options.max_high_stages)));
      }
    }
  });
}

TEST(Planner, GivesTheTextbookSchemeALaunchForEachHighStage) {
  const Schedule schedule = default_schedule({.shape = {128, 1 << 20}}, Precision::fp32, test::h100,
                                             {.max_high_stages = 1});
  const std::vector<Launch>& launches = schedule.out_of_place.at(0).launches;
  const int low = launches.at(0).passes.at(0).tiling.stages();
  EXPECT_GE(low, 10);
  ASSERT_EQ(std::ssize(launches), 1 + 20 - low);
  for (const Launch& launch : std::span(launches).subspan(1)) {
    const ScheduledPass& pass = launch.passes.at(0);
    EXPECT_EQ(pass.tiling.stages(), 1);
    EXPECT_EQ(pass.addressing.segments.at(0).in_stride % 256, 0);
    EXPECT_EQ(pass.layout.shared_bytes, 0);
  }
}

// Large primes need the most registers, and the smallest device has the least room for them.
TEST(Planner, PlansAnyLengthForEveryDevice) {
  test::Dice dice(15);
  for (int round = 0; round < 1500; ++round) {
    Problem problem{.shape = {dice.between(1, 3000)}};
    for (int bits = dice.between(1, 30), rank = dice.between(1, 3); rank > 0; --rank) {
      // Any length, or a power of one prime times 1 or 2.
      std::int64_t length = test::random_length(
          dice, std::int64_t{1} << std::max(bits / 3, dice.between(0, bits) / rank));
      if (dice.one_in(3)) {
        const int prime = largest_prime_factor(dice.between(2, 64));
        const std::int64_t most = std::exchange(length, dice.between(1, 2));
        while (length * prime <= most) length *= prime;
      }
      problem.axes.push_back(static_cast<int>(problem.shape.size()));
      problem.shape.push_back(length);
    }
    if (dice.one_in(4)) problem.shape.push_back(dice.between(2, 100));
    if (std::reduce(problem.shape.begin(), problem.shape.end(), 1.0, std::multiplies{}) > 0x1p40)
      continue;

    const Kind kind = test::all_kinds.at(dice.between(0, 2));
    const detail::Signature types =
        signature_of(dice.one_in(2) ? Precision::fp32 : Precision::fp64, kind);
    std::vector<Operation> operations = {Fft{}};
    if (dice.one_in(4)) operations.emplace_back(Sum{0});
    const Transform whole = validate(test::directed(problem, kind), types, operations);
    const DeviceLimits& device = test::every_gpu.at(round % test::every_gpu.size());
    SCOPED_TRACE(describe(whole));
    const PartLoop loop = split_into_parts(whole, largest_radix).front();
    for (const Transform& part : loop.parts) {
      const GpuProblem on_gpu = make_gpu_problem(part);
      const Recipe recipe = choose_recipe(on_gpu, device, {});
      ASSERT_STREQ(why_invalid(recipe, on_gpu), nullptr) << to_text(recipe);
      ASSERT_TRUE(fits(recipe, on_gpu, device)) << to_text(recipe);
      ASSERT_EQ(parse_recipe(to_text(recipe), parse_key(to_text(TuningKey::of(part))).outline()),
                recipe);
    }
  }
}

TEST(Planner, GivesPartsKeysThatReadBack) {
  const Problem problem{.shape = {4, 67, 1}, .axes = {1, 2}, .direction = Direction::inverse};
  const PartLoop loop =
      split_into_parts(validate(problem, Precision::fp32, Kind::complex_to_real), largest_radix)
          .front();
  ASSERT_EQ(loop.parts.size(), 2U);
  for (const Transform& part : loop.parts) {
    EXPECT_TRUE(parse_key(to_text(TuningKey::of(part))) == TuningKey::of(part)) << describe(part);
  }
}

TEST(Planner, GivesTheFactorsOfARowTheSameStepsAtAnyBatchCount) {
  const auto steps = [](std::int64_t rows, std::int64_t length, Precision precision,
                        const DeviceLimits& device) {
    std::vector<std::vector<int>> of_loops;
    for (const PartLoop& loop : split_into_parts(
             validate({.shape = {rows, length}}, precision, Kind::complex), largest_radix)) {
      EXPECT_EQ(loop.parts.size(), 2U);
      std::vector<int>& all = of_loops.emplace_back();
      for (const Transform& part : loop.parts) {
        for (const Tiling& tiling : choose_recipe(make_gpu_problem(part), device, {}).passes) {
          all.insert(all.end(), tiling.radices.begin(), tiling.radices.end());
        }
      }
    }
    return of_loops;
  };
  for (const std::int64_t length :
       {67 * 8192, 127 * 6300, 631 * 1500, 101 * 81920, 73 * 9009, 83 * 16384}) {
    for (const Precision precision : {Precision::fp32, Precision::fp64}) {
      for (const DeviceLimits& device : devices) {
        const std::vector<int> alone = steps(1, length, precision, device).front();
        for (const std::int64_t rows : {2, 7, 1001}) {
          EXPECT_THAT(steps(rows, length, precision, device), testing::Each(alone))
              << rows << " x " << length;
        }
      }
    }
  }
}

// The steps fix every rounding, wherever the passes divide them.
TEST(Planner, GivesARowTheSameStepsAtAnyBatchCount) {
  for_each_length([](Precision precision, int stages) {
    for (const DeviceLimits& device : devices) {
      const auto steps = [&](std::int64_t rows, Kind kind, std::int64_t gap = 2) {
        const std::vector<std::int64_t> strides = {(std::int64_t{1} << stages) + gap, 1};
        std::vector<int> all;
        const GpuProblem problem =
            gpu_problem(test::directed({.shape = {rows, std::int64_t{1} << stages},
                                        .in_strides = strides,
                                        .out_strides = strides},
                                       kind),
                        precision, kind);
        const Recipe recipe = choose_recipe(problem, device, {});
        for (int pass = 0; pass < recipe.count(); ++pass) {
          std::ranges::copy(recipe.passes[pass].radices, std::back_inserter(all));
        }
        return all;
      };
      for (const Kind kind : test::all_kinds) {
        const std::vector<int> alone = steps(1, kind);
        for (const std::int64_t rows : {2, 17, 4518, 1 << 24}) {
          EXPECT_EQ(steps(rows, kind), alone) << rows;
        }
        EXPECT_EQ(steps(17, kind, 1), alone) << "at an odd distance";
      }
    }
  });
}

// Searches are remembered, and shared among batch counts.
TEST(Planner, ChoosesWhatAFreshSearchWould) {
  for (const DeviceLimits& device : devices) {
    for (const PlanOptions options : {PlanOptions{}, {.max_pass_stages = 4}}) {
      for (const Problem& problem : {Problem{.shape = {90000, 1000}},
                                     {.shape = {30001, 1000}},
                                     {.shape = {1000, 30001}, .axes = {0}},
                                     {.shape = {10000, 1000, 3}, .axes = {1}},
                                     {.shape = {700, 48000}},
                                     {.shape = {300, 320, 320}, .axes = {1, 2}}}) {
        for (const Kind kind : test::all_kinds) {
          const GpuProblem on_gpu =
              gpu_problem(test::directed(problem, kind), Precision::fp32, kind);
          Recipe fresh = list_candidates(on_gpu, device, options, 1).front().recipe;
          if (const auto most_bytes = size_class(on_gpu, fresh, device))
            fresh = list_for_small_batches(fresh, on_gpu, *most_bytes, device, options).front();
          EXPECT_EQ(to_text(choose_recipe(on_gpu, device, options)), to_text(fresh));
        }
      }
    }
  }
}

// These go through a workspace, so a small batch is less than one chunk.
TEST(Planner, RanksTheSameRecipesForNarrowRowsAtAnyBatchCount) {
  constexpr ElementType half{Scalar::fp16, true};
  for (int stages = 15; stages <= 23; ++stages) {
    const auto ranking = [&](std::int64_t rows) {
      const Problem problem{.shape = {rows, two_to(stages)}};
      std::vector<std::string> all;
      for (const Candidate& each : list_candidates(
               make_gpu_problem(validate(problem, {half, half}, {Fft{}})), test::t4, {})) {
        all.push_back(to_text(each.recipe));
      }
      return all;
    };
    for (const std::int64_t rows : {1, 3}) EXPECT_EQ(ranking(rows), ranking(4096)) << stages;
  }
}

void expect_the_tables_recipe(const Transform& transform) {
  const TuningKey key = TuningKey::of(transform);
  EXPECT_EQ(choose_recipe(make_gpu_problem(transform), test::h100, {}),
            hopper_entry(key).value_or(TuningEntry{}).recipe)
      << to_text(key);
}

TEST(Planner, HasAMeasuredRecipeForEveryLengthOfAGibibyte) {
  for_each_length([](Precision precision, int stages) {
    const int longest = precision == Precision::fp32 ? 27 : 26;
    for (const Arrangement arrangement : {Arrangement::rows, Arrangement::columns}) {
      if (stages == 0 || stages > (arrangement == Arrangement::rows ? longest : 22)) continue;
      const Transform transform = validate(gibibyte_of(arrangement, precision, stages), precision);
      expect_the_tables_recipe(transform);
    }
  });
}

TEST(Planner, HasAMeasuredRecipeForRealRowsImagesAndVolumes) {
  for (const Precision precision : {Precision::fp32, Precision::fp64}) {
    for (const auto& [rank, longest] : {std::pair{1, 26}, {2, 13}, {3, 9}}) {
      for (int stages = 4; stages <= longest; ++stages) {
        for (const Kind kind : test::all_kinds) {
          const Transform transform =
              validate(gibibyte_of(kind, rank, precision, stages), precision, kind);
          expect_the_tables_recipe(transform);
        }
      }
    }
  }
}

TEST(Planner, HasAMeasuredRecipeForConvolutionsAndHalfPrecision) {
  for (int stages = 7; stages <= 22; ++stages) {
    for (const Transform& transform : {test::gibibyte_through({Scalar::fp32}, stages, true),
                                       test::gibibyte_through({Scalar::fp32, false}, stages, true),
                                       test::gibibyte_through({Scalar::fp16}, stages, false)}) {
      expect_the_tables_recipe(transform);
    }
  }
}

TEST(Planner, ConvolvesInOneTripOnChipAndNeverAddsAPassToReorder) {
  for (const bool complex : {true, false}) {
    for (int stages = 1; stages <= 22; ++stages) {
      const Schedule schedule = default_schedule(
          test::gibibyte_through({Scalar::fp32, complex}, stages, true), test::h100);
      std::size_t passes = 0;
      for (const Launch& launch : schedule.out_of_place.at(0).launches) {
        passes += launch.passes.size();
      }
      EXPECT_LE(passes, stages <= 14 ? 1U : 3U) << stages;
      EXPECT_EQ(passes, (2 * schedule.recipe.passes.size()) - 1);
    }
  }
}

TEST(Planner, SumsAPrimeCountOfChannelsLikeARoundOne) {
  const std::vector<float> taps(4099);
  const auto loop = [&](std::int64_t channels, std::int64_t length) {
    return default_schedule(validate({.shape = {channels, length}}, {},
                                     {Convolve{{taps.data(), {channels, 1}}}, Sum{0}}),
                            test::h100)
        .out_of_place.at(0);
  };
  EXPECT_GE(loop(4099, 1024).launches.at(0).blocks(), test::h100.multiprocessors);
  EXPECT_LE(loop(4099, 32768).chunks.count(), 2 * loop(4096, 32768).chunks.count());
}

TEST(Planner, RefusesMoreTermsThanKernelsCount) {
  const auto plan = [](std::int64_t terms) {
    default_schedule(validate({.shape = {terms, 2}}, {}, {Fft{}, Sum{0}}), test::h100);
  };
  EXPECT_NO_THROW(plan(1L << 31));
  EXPECT_THAT([&] { plan((1L << 31) + 1); }, testing::ThrowsMessage<Error>(HasSubstr("is 2^31")));
}

TEST(Planner, SchedulesAnyProblemOnAnyDeviceWithinItsCaps) {
  std::mt19937 random(1);
  for (std::size_t trial = 0; trial < 3000; ++trial) {
    const Kind kind = test::all_kinds.at(trial % 3);
    const DeviceLimits& device = devices.at(trial % devices.size());
    const Problem problem =
        test::random_case(trial, {.max_stages = 30, .max_axes = 5, .max_points = 1L << 32}, kind)
            .problem;
    const PlanOptions options{.max_pass_stages = static_cast<int>(1 + (random() % 30)),
                              .max_high_stages = static_cast<int>(1 + (random() % 30))};
    const Precision precision = trial % 2 == 0 ? Precision::fp32 : Precision::fp64;
    SCOPED_TRACE(test::describe(problem, kind));
    const Schedule schedule = default_schedule(problem, precision, device, options, kind);
    EXPECT_STREQ(why_invalid(schedule.recipe, schedule.problem), nullptr);
    EXPECT_TRUE(fits(schedule.recipe, schedule.problem, device));
    EXPECT_TRUE(obeys(schedule.recipe, options));
  }
}

TEST(Planner, TakesOneTripForWhatFitsOnChipOrInL2) {
  const auto recipe = [](Kind kind, int rank, int stages) {
    return choose_recipe(
        gpu_problem(gibibyte_of(kind, rank, Precision::fp32, stages), Precision::fp32, kind),
        test::h100, {});
  };
  for (const Kind kind : test::all_kinds) {
    for (const auto& [rank, on_chip, in_l2] : {std::array{1, 15, 21}, {2, 7, 10}, {3, 5, 6}}) {
      for (int stages = 1; stages <= in_l2; ++stages) {
        EXPECT_EQ(choice_count(recipe(kind, rank, stages)), 1) << rank << " x " << stages;
        if (stages > on_chip) continue;
        EXPECT_EQ(recipe(kind, rank, stages).passes.size(), 1U) << rank << " x " << stages;
      }
    }
  }
}

TEST(Planner, JoinsThePassesOfImagesInOtherLayouts) {
  const Problem transposed{
      .shape = {200, 512, 512}, .axes = {1, 2}, .out_strides = {1 << 18, 1, 512}};
  for (const Problem& problem : {Problem{.shape = {64, 512, 512, 3}, .axes = {1, 2}}, transposed}) {
    EXPECT_EQ(
        default_schedule(problem, Precision::fp32, test::h100).out_of_place.at(0).launches.size(),
        1U)
        << test::describe(problem);
  }
}

// Cutting the rows into 143 x 13 would leave each of the first pass's tiles runs of 5 points to
// store.
TEST(Planner, PricesOnlyTheNeighboursThatATileHolds) {
  for (const Precision precision : {Precision::fp32, Precision::fp64}) {
    const Schedule schedule = default_schedule({.shape = {30, 2366, 3718}, .axes = {1, 2}},
                                               precision, test::h100, {}, Kind::real_to_complex);
    EXPECT_EQ(pass_lengths(schedule.recipe), (std::vector<std::int64_t>{1183, 3718}))
        << to_text(schedule.recipe);
  }
}

// An exchange before the first stages costs far more than loading odd rows in short runs.
TEST(Planner, LoadsShortSpectraDirectly) {
  const Schedule schedule =
      default_schedule({.shape = {1 << 21, 108}, .direction = Direction::inverse}, Precision::fp32,
                       test::h100, {}, Kind::complex_to_real);
  EXPECT_GT(schedule.out_of_place.at(0).launches.at(0).passes.at(0).layout.steps.front().stages, 0)
      << to_text(schedule.recipe);
}

// A group would be one row, whose outputs each lie in a sector of their own.
TEST(Planner, KeepsPassesApartRatherThanScatterTheirStores) {
  for (const Kind kind : test::all_kinds) {
    for (const int stages : {16, 17, 20, 23}) {
      const Problem problem{.shape = {64, std::int64_t{1} << stages}, .out_strides = {1, 64}};
      const Schedule schedule =
          default_schedule(test::directed(problem, kind), Precision::fp32, test::h100, {}, kind);
      for (const Launch& launch : schedule.out_of_place.at(0).launches) {
        for (const ScheduledPass& pass : launch.passes)
          EXPECT_GE(pass.addressing.store.count, 2) << to_text(schedule.recipe);
      }
    }
  }
}

TEST(Planner, RefusesMoreBlocksThanALaunchHas) {
  EXPECT_THAT(
      [] {
        default_schedule({.shape = {std::int64_t{1} << 40, 4096}}, Precision::fp32, test::h100);
      },
      testing::ThrowsMessage<Error>(HasSubstr("too large for a GPU")));
}

}  // namespace
}  // namespace stagefft::plans
