// Loads a schedule's kernels and tables, and queues its launches for each execution.

#include <algorithm>
#include <cstdint>
#include <map>

#include "fft/gpu/launch.hpp"
#include "fft/gpu/runtime.hpp"
#include "plans/base/text.hpp"

namespace stagefft::gpu {
namespace {

/// A loop of the executor's schedule, with its launches ready to run.
struct LoadedLoop {
  const plans::ChunkLoop* loop;
  std::vector<LoadedLaunch> launches{};

  void run(const Runtime& runtime, const RunArguments& whole, Stream stream) const {
    for (std::int64_t chunk = 0; chunk < loop->chunks.count(); ++chunk) {
      // How many chunks have already added to the same partial sums.
      const std::int64_t earlier = chunk % loop->chunks_per_sum;
      RunArguments moved = of_chunk(chunk, whole);
      moved.continues_sum = earlier > 0;
      moved.is_first_chunk = chunk == 0;
      for (const LoadedLaunch& launch : launches) {
        if (!launch.finishes_sum()) {
          launch.run(runtime, moved, stream);
        } else if (earlier + 1 == loop->chunks_per_sum) {
          launch.run(runtime, of_chunk(chunk - earlier, whole), stream);
        }
      }
    }
  }

  /// Moves the arrays and the affine indices to the start of a chunk.
  [[nodiscard]] RunArguments of_chunk(std::int64_t chunk, RunArguments moved) const {
    const plans::Axis start = loop->chunks.start(chunk);
    moved.in += start.in_stride;
    moved.out += start.out_stride;
    moved.index_offsets += start.index_strides;
    return moved;
  }
};

struct LoadedVariant {
  std::vector<LoadedLoop> loops;
  std::size_t workspace_bytes = 0;
  /// The kernel with the largest clusters. If it can be launched, so can the others.
  LoadedKernel most_demanding{};
};

class ProfilerRange {
 public:
  ProfilerRange(const Runtime& runtime, const std::string& name) : runtime_(runtime) {
    runtime.push_range(name);
  }
  ~ProfilerRange() { runtime_.pop_range(); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;

 private:
  const Runtime& runtime_;
};

using KernelIterator = std::span<const LoadedKernel>::iterator;

class ScheduleExecutor final : public Executor {
 public:
  /// Takes the schedules' contents. `kernel` is the first of theirs.
  ScheduleExecutor(std::shared_ptr<const Runtime> runtime, std::span<plans::Schedule> schedules,
                   KernelIterator kernel)
      : runtime_(std::move(runtime)), schedule_(std::move(schedules.front())) {
    for (const plans::Variant* variant : schedule_.variants()) {
      const LoadedVariant& loaded = variants_[variant] = load(*variant, kernel);
      workspace_bytes_ = std::max(workspace_bytes_, loaded.workspace_bytes);
    }
    if (workspace_bytes_ > 0) pool_ = runtime_->pool();
    if (schedules.size() > 1)
      portable_ = std::make_unique<const ScheduleExecutor>(runtime_, schedules.subspan(1), kernel);
  }

  void check(const Execution& execution) const override { static_cast<void>(suited_to(execution)); }
  void execute(const Execution& execution) const override { suited_to(execution).queue(execution); }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return std::max(workspace_bytes_, portable_ ? portable_->workspace_bytes_ : 0);
  }

  [[nodiscard]] std::string describe() const override { return plans::describe(schedule_); }

  [[nodiscard]] std::vector<plans::Transform> filter_copies() const override {
    return plans::filter_copies(schedule_);
  }

 private:
  [[nodiscard]] const LoadedVariant& variant_for(const Execution& execution) const {
    return variants_.at(&schedule_.variant_for(execution.in, execution.out));
  }

  /// This executor or its portable one. Throws Error if neither can run on the stream.
  [[nodiscard]] const ScheduleExecutor& suited_to(const Execution& execution) const {
    const LoadedKernel& kernel = variant_for(execution).most_demanding;
    runtime_->check_context(kernel);
    const int needed = kernel.shape.blocks_per_cluster;
    const int allowed =
        needed > 1 ? runtime_->largest_cluster(kernel, execution.options.stream) : 1;
    if (allowed >= needed) return *this;
    if (portable_) return portable_->suited_to(execution);
    fail("this plan has clusters of ", needed, " blocks, and the stream's green context allows ",
         allowed, "; make the plan while that context is current");
  }

  void queue(const Execution& execution) const {
    const ProfilerRange range(*runtime_, name_);
    const ExecuteOptions& options = execution.options;
    const LoadedVariant& variant = variant_for(execution);
    runtime_->keep_for_capture(options.stream, holdings_);
    const Loan workspace(pool_.get(), variant.workspace_bytes, options);
    const RunArguments whole{.in = static_cast<const std::byte*>(execution.in),
                             .out = static_cast<std::byte*>(execution.out),
                             .workspace = workspace.data(),
                             .index_offsets = index_offsets(execution),
                             .parameters = execution.parameters};
    for (const LoadedLoop& loop : variant.loops) loop.run(*runtime_, whole, options.stream);
  }

  /// In a kernel, the affine index of an operand or a filter is an address.
  [[nodiscard]] plans::IndexStrides index_offsets(const Execution& execution) const {
    const auto address = [](const void* array) { return reinterpret_cast<std::intptr_t>(array); };
    const plans::Transform& transform = schedule_.transform();
    const plans::IndexStrides& given = execution.index_offsets;
    plans::IndexStrides offsets = given;
    for (const auto* list : {&transform.in.work, &transform.out.work, &transform.last_work}) {
      for (const plans::Pointwise& work : *list) {
        if (!work.has_array()) continue;
        const std::int64_t bytes = (given[work.affine_index] * plans::bytes_of(work.operand.type)) +
                                   address(execution.data_of(work.operand)) -
                                   address(work.operand.data);
        if (bytes != offsets[work.affine_index]) offsets.set(work.affine_index, bytes);
      }
    }
    if (!transform.filter) return offsets;
    const plans::GpuFilter& filter = schedule_.problem.filter;
    for (const plans::GpuPointwise& each : filter.work) {
      offsets.set(each.work.affine_index, (given[filter.index()] * filter.unit) +
                                              address(execution.data_of(*transform.filter)));
    }
    return offsets;
  }

  /// Advances `kernel` by one for each launch.
  LoadedVariant load(const plans::Variant& loops, KernelIterator& kernel) const {
    LoadedVariant variant{{}, static_cast<std::size_t>(plans::workspace_bytes(loops))};
    for (const plans::ChunkLoop& loop : loops) {
      variant.loops.push_back({&loop});
      for (const plans::Launch& launch : loop.launches) {
        if (kernel->shape.blocks_per_cluster >= variant.most_demanding.shape.blocks_per_cluster) {
          variant.most_demanding = *kernel;
        }
        variant.loops.back().launches.emplace_back(*runtime_, launch, schedule_.transform(),
                                                   *kernel++, *holdings_);
      }
    }
    return variant;
  }

  std::shared_ptr<const Runtime> runtime_;
  plans::Schedule schedule_;
  std::string name_ = plans::describe(schedule_.transform());
  /// The same transform in smaller clusters. Null if this one's are portable.
  std::unique_ptr<const ScheduleExecutor> portable_;
  /// The kernels and the tables. A graph that outlives the plan shares them.
  std::shared_ptr<Holdings> holdings_ = std::make_shared<Holdings>();
  std::map<const plans::Variant*, LoadedVariant> variants_;
  std::size_t workspace_bytes_ = 0;
  /// Null if no execution needs a workspace.
  std::shared_ptr<const Pool> pool_;
};

}  // namespace

std::unique_ptr<const Executor> Runtime::load(std::vector<plans::Schedule> schedules,
                                              std::span<const LoadedKernel> kernels) const {
  return std::make_unique<ScheduleExecutor>(shared_from_this(), schedules, kernels.begin());
}

std::unique_ptr<const Executor> Runtime::load(const std::vector<plans::Schedule>& schedules) const {
  return load(schedules, load_kernels(kernels_for(schedules)));
}

}  // namespace stagefft::gpu
