#include "fft/gpu/tuning/testbed.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <random>

#include "plans/base/text.hpp"
#include "plans/passes/gpu_filter.hpp"

namespace stagefft::gpu {
namespace {
using plans::Axis;
using plans::Recipe;
using plans::Side;

std::size_t bytes_of(const plans::Transform& transform, Side side) {
  const plans::Extent extent = transform.extent(side);
  return static_cast<std::size_t>(extent.end - extent.begin);
}

/// Where the element with all indices zero lies in an array of `bytes_of` bytes.
std::int64_t origin_of(const plans::Transform& transform, Side side) {
  return -transform.extent(side).begin;
}

/// Halves the slowest batch axis, or a long sum, until neither array is much over 1 GiB.
plans::Transform sample_of(plans::Transform transform) {
  // Users' functions are left out, since they may have side effects and may need parameters.
  for (auto* work : {&transform.in.work, &transform.out.work, &transform.last_work}) {
    std::erase_if(
        *work, [](const plans::Pointwise& each) { return each.action == plans::Action::function; });
  }
  constexpr std::size_t enough_bytes = 5 << 28;  // holds the spectra of 1 GiB of real data
  for (const Side side : {Side::in, Side::out}) {
    const auto distance = [&](const Axis& axis) { return axis.distance(side); };
    // Frames and blocks share one signal, which fewer of them would not shorten.
    while (bytes_of(transform, side) > enough_bytes && transform.port(side).boundaries.empty()) {
      Axis* slowest = transform.summed && transform.summed->size > 2 ? &*transform.summed : nullptr;
      for (Axis& axis : transform.batch) {
        if (slowest == nullptr || distance(axis) > distance(*slowest)) slowest = &axis;
      }
      if (slowest == nullptr ||
          distance(*slowest) <= distance(std::ranges::max(transform.axes, {}, distance)))
        break;
      slowest->size = plans::ceil_divide(slowest->size, 2);
      std::erase_if(transform.batch, [](const Axis& axis) { return axis.size == 1; });
    }
  }
  return transform;
}

Buffer<std::byte> array_for(const Runtime& runtime, const plans::Transform& transform, Side side) {
  try {
    return {Device(runtime.shared_from_this()), bytes_of(transform, side)};
  } catch (const Error& error) {
    throw Error(text(error.what(), "; Effort::measure needs an input and an output of its own"));
  }
}

/// A tuner locks this for all of its work on the device, so as not to disturb another's timings.
std::mutex device_in_use;

/// A GPU draws more power on noise than on zeros, and may then run slower. These words are
/// finite in every floating-point type.
void fill_with_noise(const Runtime& runtime, Buffer<std::byte>& buffer) {
  std::mt19937 random(1);
  std::vector<std::uint32_t> noise(1 << 16);
  for (std::uint32_t& word : noise) {
    word = std::bit_cast<std::uint32_t>(std::uniform_real_distribution<float>(-1, 1)(random));
    word &= ~0x4000U;  // keeps the lower half finite as fp16 or bf16
  }
  std::size_t filled = std::min(buffer.size(), std::span(noise).size_bytes());
  runtime.copy(buffer.data(), noise.data(), filled, nullptr, Destination::unused);
  for (; filled < buffer.size(); filled *= 2) {
    runtime.copy(buffer.data() + filled, buffer.data(), std::min(filled, buffer.size() - filled),
                 nullptr, Destination::unused);
  }
}

}  // namespace

Testbed::Testbed(const Runtime& runtime, const plans::GpuProblem& problem)
    : runtime_(runtime),
      limits_(runtime.context_limits()),
      problem_(problem),
      sample_(plans::make_gpu_problem(sample_of(*problem.transform))),
      in_(array_for(runtime, *sample_.transform, Side::in)),
      out_(array_for(runtime, *sample_.transform, Side::out)),
      spectra_(Device(runtime.shared_from_this()),
               static_cast<std::size_t>(plans::spectra_bytes(problem))) {
  const std::scoped_lock lock(device_in_use);
  fill_with_noise(runtime, in_);
  if (spectra_.size() > 0) fill_with_noise(runtime, spectra_);
}

std::string Testbed::fingerprint(const Recipe& recipe) const {
  std::string names = text(braced(plans::pass_lengths(recipe)), recipe.width);
  for (const Kernel& kernel : kernels_for(timed_schedule(recipe))) names += kernel.name;
  return names;
}

void Testbed::compile(const std::vector<std::vector<Recipe>>& lists) const {
  std::vector<Kernel> kernels;
  for (const std::vector<Recipe>& recipes : lists) {
    for (const Recipe& recipe : recipes) {
      std::ranges::copy(kernels_for(timed_schedule(recipe)), std::back_inserter(kernels));
    }
  }
  std::ignore = runtime_.load_kernels(kernels);
}

std::vector<Timing> Testbed::time_each(const std::vector<Recipe>& recipes) const {
  compile({recipes});
  std::vector<std::unique_ptr<const Executor>> executors;
  std::vector<Timing> results;
  for (const Recipe& recipe : recipes) {
    executors.push_back(runtime_.load({timed_schedule(recipe)}));
    results.push_back({recipe, std::numeric_limits<double>::infinity()});
  }

  // Short runs are queued many at a time. Each recipe keeps its best time of several rounds, so a
  // GPU clock that is still rising, or a brief disturbance, does not decide the result.
  constexpr int rounds = 5;
  const int runs = static_cast<int>(
      std::clamp<std::size_t>((256 << 20) / std::max(in_.size(), out_.size()), 1, 64));
  const std::byte* in = in_.data() + origin_of(*sample_.transform, Side::in);
  std::byte* out = out_.data() + origin_of(*sample_.transform, Side::out);

  const std::scoped_lock lock(device_in_use);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t each = 0; each < recipes.size(); ++each) {
      const double seconds = runtime_.time(runs, [&](Stream stream) {
        executors[each]->execute(
            {.in = in, .out = out, .options = {.stream = stream}, .spectra = spectra_.data()});
      });
      results[each].seconds = std::min(results[each].seconds, seconds);
    }
  }
  std::ranges::stable_sort(results, {}, &Timing::seconds);
  return results;
}

Recipe Testbed::fastest(const std::vector<Recipe>& recipes) const {
  const std::vector<Timing> results = time_each(recipes);
  const auto clean =
      std::ranges::find_if(results, [&](const Timing& each) { return !spills(each.recipe); });
  return (clean == results.end() ? results.front() : *clean).recipe;
}

plans::Schedule Testbed::timed_schedule(const Recipe& recipe) const {
  plans::Schedule schedule = plans::make_schedule(sample_, recipe, limits_);
  schedule.in_place.clear();
  schedule.misaligned.clear();
  return schedule;
}

bool Testbed::spills(const Recipe& recipe) const {
  const auto any_spills = [&](const std::vector<Kernel>& kernels) {
    return std::ranges::any_of(runtime_.load_kernels(kernels), &LoadedKernel::spilled_bytes);
  };
  if (any_spills(kernels_for(timed_schedule(recipe)))) return true;  // these are already compiled
  std::vector<Kernel> kernels;
  plans::GpuProblem problem = problem_;
  for (const bool inverse : {false, true}) {  // a complex Plan's recipe serves both directions
    if (problem.transform->kind == Kind::complex && !problem.transform->is_fused())
      problem.inverse = inverse;
    std::ranges::copy(kernels_for(plans::make_schedule(problem, recipe, limits_)),
                      std::back_inserter(kernels));
  }
  return any_spills(kernels);
}

}  // namespace stagefft::gpu
