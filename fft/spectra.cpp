#include "fft/spectra.hpp"

#include <unistd.h>

#include <algorithm>
#include <new>
#include <vector>

#include "fft/lowered_plan.hpp"
#include "fft/phases.hpp"
#include "plans/problem/preparation.hpp"

namespace stagefft {
namespace {

using Memory = std::shared_ptr<const detail::Memory>;

/// Linux would grant more memory than there is, and then end the process when that is used.
void check_host_memory(const plans::Transform& convolution, const plans::Taps& taps) {
  constexpr double bytes_per_point = 3 * sizeof(std::complex<double>);
  const auto points = static_cast<double>(plans::volume(convolution.axes));
  const double spectra = points * static_cast<double>(plans::volume(taps.channels)) *
                         plans::complex_bytes(convolution.precision) / 2;
  const double memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  if (std::max(bytes_per_point * points, spectra) > memory) throw std::bad_alloc();
}

/// The plans that lead from taps to spectra. Each *stage* reads the array that the one before has
/// written, and has one plan or several.
class Preparation {
 public:
  Preparation(const Backend& backend, const std::vector<std::vector<plans::Transform>>& stages,
              int threads) {
    for (const std::vector<plans::Transform>& transforms : stages) {
      Stage& stage = stages_.emplace_back();
      for (const plans::Transform& each : transforms) {
        stage.plans.push_back(plan_any_length(backend, each, {.threads = threads}));
        plan_bytes_ = std::max(plan_bytes_, stage.plans.back()->workspace_bytes());
      }
      stage.bytes = bytes_of(transforms);
      if (&transforms != &stages.back()) between_bytes_ += stage.bytes;
    }
  }

  /// Of a stage's output.
  static std::size_t bytes_of(const std::vector<plans::Transform>& stage) {
    return static_cast<std::size_t>(
        plans::round_to_cache_lines(stage.back().extent(plans::Side::out).end));
  }

  [[nodiscard]] std::size_t spectra_bytes() const { return stages_.back().bytes; }
  [[nodiscard]] std::size_t workspace_bytes() const { return between_bytes_ + plan_bytes_; }

  void run(const void* taps, void* spectra, std::byte* workspace, Stream stream) const {
    const ExecuteOptions options{stream, {workspace + between_bytes_, plan_bytes_}};
    const void* in = taps;
    for (std::size_t offset = 0; const Stage& stage : stages_) {
      void* const out = &stage == &stages_.back() ? spectra : workspace + offset;
      for (const auto& plan : stage.plans) plan->execute({in, out, options});
      in = out;
      offset += stage.bytes;
    }
  }

 private:
  struct Stage {
    std::vector<std::unique_ptr<const Executor>> plans;
    std::size_t bytes = 0;
  };

  std::vector<Stage> stages_;
  std::size_t between_bytes_ = 0;
  std::size_t plan_bytes_ = 0;
};

class SpectraExecutor final : public Executor {
 public:
  SpectraExecutor(const Backend& backend, const plans::Transform& convolution,
                  const plans::Taps& taps, const std::vector<plans::Transform>& copies,
                  std::unique_ptr<const Executor> executor, int threads)
      : backend_(backend), array_(taps.array), executor_(std::move(executor)) {
    if (backend.is_cpu() || !taps.phases.empty()) check_host_memory(convolution, taps);
    std::vector<std::vector<plans::Transform>> stages;
    for (const plans::Transform& each : plans::preparation(convolution, taps))
      stages.push_back({each});
    if (!copies.empty()) stages.push_back(copies);
    if (!taps.from_spectrum && (array_.data != nullptr || !taps.phases.empty()))
      spectra_ = backend.allocate(Preparation::bytes_of(stages.back()));
    if (!taps.phases.empty()) {
      prepare_on_host(stages, taps.phases, threads);
      return;
    }
    preparation_ = std::make_unique<const Preparation>(backend, stages, threads);
    pool_ = backend.pool();
    if (spectra_) prepare_on_device(taps.stream);
  }

  void check(const Execution& execution) const override { executor_->check(execution); }

  void execute(const Execution& given) const override {
    Execution execution = given;
    if (spectra_ && !execution.replaces(array_)) {
      backend_.keep_for_capture(execution.options.stream, spectra_);
      execution.spectra = spectra_->address();
      executor_->execute(execution);
      return;
    }
    check(execution);
    const Loan workspace(pool_.get(), workspace_bytes(), execution.options);
    std::byte* const rest = workspace.data() + preparation_->spectra_bytes();
    preparation_->run(execution.data_of(array_), workspace.data(), rest, execution.options.stream);
    execution.spectra = workspace.data();
    execution.options.workspace = {rest, executor_->workspace_bytes()};
    executor_->execute(execution);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    if (!preparation_) return executor_->workspace_bytes();
    return preparation_->spectra_bytes() +
           std::max(preparation_->workspace_bytes(), executor_->workspace_bytes());
  }

  [[nodiscard]] std::string describe() const override { return executor_->describe(); }

 private:
  /// The taps may be anywhere, so the plans read a copy. That is borrowed from a pool, since
  /// freeing other memory would wait for the whole GPU.
  void prepare_on_device(Stream earlier) const {
    const std::byte* const first = static_cast<const std::byte*>(array_.data) + array_.extent.begin;
    const std::int64_t bytes = array_.extent.end - array_.extent.begin;
    const auto rounded = static_cast<std::size_t>(plans::round_to_cache_lines(bytes));
    const std::shared_ptr<const Pool> pool = backend_.pool();
    backend_.run_now([&](Stream stream) {
      const Loan loan(pool.get(), rounded + preparation_->workspace_bytes(), {.stream = stream});
      std::byte waits_for_earlier_work{};
      backend_.copy(&waits_for_earlier_work, first, 1, earlier, Destination::unused);
      backend_.copy(loan.data(), first, static_cast<std::size_t>(bytes), stream,
                    Destination::unused);
      preparation_->run(loan.data() - array_.extent.begin, spectra_->address(),
                        loan.data() + rounded, stream);
    });
  }

  /// A chirp is made on the host, where its spectrum needs no kernel compiled.
  void prepare_on_host(const std::vector<std::vector<plans::Transform>>& stages,
                       const std::vector<plans::Phases>& phases, int threads) const {
    const std::shared_ptr<const Backend> host = make_cpu_backend();
    const Preparation preparation(*host, stages, threads);
    const Memory spectra =
        backend_.is_cpu() ? spectra_ : host->allocate(preparation.spectra_bytes());
    const Memory workspace = host->allocate(preparation.workspace_bytes() + 1);
    preparation.run(phase_table<double>(phases).data(), spectra->address(),
                    static_cast<std::byte*>(workspace->address()), nullptr);
    if (spectra == spectra_) return;
    backend_.copy(spectra_->address(), spectra->address(), preparation.spectra_bytes(), nullptr,
                  Destination::unused);
  }

  const Backend& backend_;
  plans::UserArray array_;
  std::unique_ptr<const Executor> executor_;
  /// Null if every execution makes its own.
  Memory spectra_;
  /// Both are null if none does.
  std::unique_ptr<const Preparation> preparation_;
  std::shared_ptr<const Pool> pool_;
};

}  // namespace

std::unique_ptr<const Executor> with_spectra(const Backend& backend,
                                             const plans::Transform& transform,
                                             const std::vector<plans::Transform>& copies,
                                             std::unique_ptr<const Executor> executor,
                                             int threads) {
  if (!transform.filter || !transform.filter->taps) return executor;
  return std::make_unique<SpectraExecutor>(backend, transform, *transform.filter->taps, copies,
                                           std::move(executor), threads);
}

}  // namespace stagefft
