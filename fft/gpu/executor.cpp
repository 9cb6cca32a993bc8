// Turns a schedule into launches.

#include <array>

#include "fft/gpu/arguments.hpp"
#include "fft/gpu/runtime.hpp"
#include "plans/planner.hpp"

namespace stagefft::gpu {
namespace {

using plans::Array;

/// Where each Array starts.
class Arrays {
 public:
  Arrays(const void* in, void* out, void* workspace) : in_(in), out_(out), workspace_(workspace) {}

  [[nodiscard]] Arrays moved(std::int64_t bytes) const {
    return {static_cast<const std::byte*>(in_) + bytes, static_cast<std::byte*>(out_) + bytes,
            workspace_};
  }
  [[nodiscard]] void* target(Array array) const { return array == Array::out ? out_ : workspace_; }
  [[nodiscard]] const void* source(Array array) const {
    return array == Array::in ? in_ : target(array);
  }

 private:
  const void* in_;
  void* out_;
  void* workspace_;
};

struct Launch {
  Array source;
  Array target;
  LoadedKernel kernel;
  unsigned blocks;
  Arguments arguments;
};

struct LoadedSweep {
  std::vector<Launch> launches;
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

class ScheduleExecutor final : public Executor {
 public:
  ScheduleExecutor(std::shared_ptr<const Runtime> runtime, plans::Schedule schedule)
      : runtime_(std::move(runtime)), schedule_(std::move(schedule)) {
    const std::vector<LoadedKernel> kernels = runtime_->load_kernels(kernels_for(schedule_));
    auto kernel = kernels.begin();
    out_of_place_ = load(schedule_.out_of_place, kernel);
    in_place_ = load(schedule_.in_place, kernel);
    if (schedule_.workspace_bytes > 0) pool_ = runtime_->pool();
  }

  void execute(const void* in, void* out, const ExecuteOptions& options) const override {
    if (in != out) {
      run(out_of_place_, {in, out, nullptr}, options.stream);
    } else if (!pool_ || !options.workspace.empty()) {
      run(in_place_, {in, out, options.workspace.data()}, options.stream);
    } else {
      const auto release = [&](void* memory) { pool_->release(memory, options.stream); };
      const std::unique_ptr<void, decltype(release)> workspace(
          pool_->acquire(workspace_bytes(), options.stream), release);
      run(in_place_, {in, out, workspace.get()}, options.stream);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return static_cast<std::size_t>(schedule_.workspace_bytes);
  }

  [[nodiscard]] std::string describe() const override { return plans::describe(schedule_); }

 private:
  /// Takes one kernel for each pass.
  std::vector<LoadedSweep> load(const std::vector<plans::Sweep>& sweeps,
                                std::vector<LoadedKernel>::const_iterator& kernel) const {
    std::vector<LoadedSweep> loaded;
    for (const plans::Sweep& sweep : sweeps) {
      loaded.push_back({{}, sweep.chunks, sweep.offset});
      for (const plans::Pass& pass : sweep.passes) {
        loaded.back().launches.push_back({pass.source, pass.target, *kernel++,
                                          static_cast<unsigned>(pass.tiles()),
                                          make_arguments(pass, schedule_.transform, *runtime_)});
      }
    }
    return loaded;
  }

  void run(const std::vector<LoadedSweep>& sweeps, const Arrays& whole, Stream stream) const {
    const int element_bytes = plans::complex_bytes(schedule_.transform.precision);
    for (const LoadedSweep& sweep : sweeps) {
      for (std::int64_t chunk = 0; chunk < plans::volume(sweep.chunks); ++chunk) {
        const Arrays arrays = whole.moved(sweep.chunk_offset(chunk) * element_bytes);
        for (const Launch& launch : sweep.launches) {
          Arguments arguments = launch.arguments;
          arguments.in = arrays.source(launch.source);
          arguments.out = arrays.target(launch.target);
          runtime_->launch(launch.kernel, launch.blocks, &arguments, stream);
        }
      }
    }
  }

  std::shared_ptr<const Runtime> runtime_;
  plans::Schedule schedule_;
  std::vector<LoadedSweep> out_of_place_;
  std::vector<LoadedSweep> in_place_;
  /// Null if no execution needs a workspace.
  std::shared_ptr<const Pool> pool_;
};

}  // namespace

std::unique_ptr<const Executor> Runtime::plan(const plans::Transform& transform,
                                              const PlanOptions& options) const {
  return load(plans::choose_schedule(transform, limits(), options));
}

std::unique_ptr<const Executor> Runtime::load(const plans::Schedule& schedule) const {
  return std::make_unique<ScheduleExecutor>(shared_from_this(), schedule);
}

}  // namespace stagefft::gpu
