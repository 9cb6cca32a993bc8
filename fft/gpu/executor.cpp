// Runs a schedule's sweeps.

#include <algorithm>

#include "fft/gpu/launch.hpp"
#include "fft/gpu/runtime.hpp"

namespace stagefft::gpu {
namespace {

struct LoadedSweep {
  std::vector<LoadedLaunch> launches;
  std::vector<plans::Axis> chunks;
  std::int64_t offset;

  /// In elements.
  [[nodiscard]] std::int64_t chunk_offset(std::int64_t chunk) const {
    std::int64_t sum = offset;
    for (const plans::Axis& axis : chunks) {
      sum += chunk % axis.size * axis.out_stride;
      chunk /= axis.size;
    }
    return sum;
  }
};

/// All the work of one placement.
struct Route {
  std::vector<LoadedSweep> sweeps;
  std::size_t workspace_bytes = 0;
};

class ScheduleExecutor final : public Executor {
 public:
  ScheduleExecutor(std::shared_ptr<const Runtime> runtime, plans::Schedule schedule)
      : runtime_(std::move(runtime)), schedule_(std::move(schedule)) {
    const std::vector<LoadedKernel> kernels = runtime_->load_kernels(kernels_for(schedule_));
    auto kernel = kernels.begin();
    out_of_place_ = load(schedule_.out_of_place, kernel);
    in_place_ = load(schedule_.in_place, kernel);
    if (workspace_bytes() > 0) pool_ = runtime_->pool();
  }

  void execute(const void* in, void* out, const ExecuteOptions& options) const override {
    const Route& route = in == out ? in_place_ : out_of_place_;
    const auto release = [&](void* memory) { pool_->release(memory, options.stream); };
    std::unique_ptr<void, decltype(release)> borrowed(nullptr, release);
    if (route.workspace_bytes > 0 && options.workspace.empty()) {
      borrowed.reset(pool_->acquire(route.workspace_bytes, options.stream));
    }
    std::byte* workspace =
        borrowed ? static_cast<std::byte*>(borrowed.get()) : options.workspace.data();

    const int element_bytes = plans::complex_bytes(schedule_.transform.precision);
    for (const LoadedSweep& sweep : route.sweeps) {
      for (std::int64_t chunk = 0; chunk < plans::volume(sweep.chunks); ++chunk) {
        const std::int64_t offset = sweep.chunk_offset(chunk) * element_bytes;
        const Arrays arrays{.in = static_cast<const std::byte*>(in) + offset,
                            .out = static_cast<std::byte*>(out) + offset,
                            .workspace = workspace};
        for (const LoadedLaunch& launch : sweep.launches) {
          launch.run(*runtime_, arrays, options.stream);
        }
      }
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return std::max(out_of_place_.workspace_bytes, in_place_.workspace_bytes);
  }

  [[nodiscard]] std::string describe() const override { return plans::describe(schedule_); }

 private:
  /// Takes one kernel for each launch.
  Route load(const std::vector<plans::Sweep>& sweeps,
             std::vector<LoadedKernel>::const_iterator& kernel) const {
    Route route{{}, static_cast<std::size_t>(plans::workspace_bytes(sweeps))};
    for (const plans::Sweep& sweep : sweeps) {
      route.sweeps.push_back({{}, sweep.chunks, sweep.offset});
      for (const plans::Launch& launch : sweep.launches) {
        route.sweeps.back().launches.emplace_back(*runtime_, launch, schedule_.transform,
                                                  *kernel++);
      }
    }
    return route;
  }

  std::shared_ptr<const Runtime> runtime_;
  plans::Schedule schedule_;
  Route out_of_place_;
  Route in_place_;
  /// Null if no execution needs a workspace.
  std::shared_ptr<const Pool> pool_;
};

}  // namespace

std::unique_ptr<const Executor> Runtime::load(const plans::Schedule& schedule) const {
  return std::make_unique<ScheduleExecutor>(shared_from_this(), schedule);
}

}  // namespace stagefft::gpu
