#include "fft/cpu/fused/pipeline.hpp"

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/base/workspace.hpp"
#include "fft/cpu/fused/chunk_buffer.hpp"
#include "fft/cpu/fused/filter_spectra.hpp"
#include "fft/cpu/fused/partition.hpp"
#include "fft/cpu/fused/run_buffer.hpp"
#include "fft/cpu/fused/run_walker.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {
namespace {

using plans::Axis;

constexpr plans::Side input = plans::Side::in;
constexpr plans::Side output = plans::Side::out;

/// Does an end's work on a run that starts at `at` and follows `along`.
template <class Real>
void apply(const plans::Port& end, const Offsets& at, const Axis& along, std::int64_t length,
           Values<Real>& values) {
  for (const plans::Pointwise& work : end.work) {
    if (work.action == plans::Action::power) {
      values.take_power();
      continue;
    }
    Values<Real> factors({work.operand.data, work.operand.type, at.track(work.affine_index),
                          along.index_strides[work.affine_index]},
                         length);
    if (work.conjugated) factors.conjugate();
    values.multiply(factors);
  }
}

std::string describe_work(const plans::Port& end) {
  std::string list;
  for (const plans::Pointwise& work : end.work) {
    list += work.action == plans::Action::power ? "power, " : "multiply, ";
  }
  return list;
}

/// The workspace holds a HeldGroup for each thread, and then the sums of a block: for each thread
/// or, if the terms are sliced, for each task.
template <class Real>
class PipelineExecutor final : public Executor {
 public:
  PipelineExecutor(const Backend& backend, const plans::Transform& transform, int most_threads)
      : transform_(transform),
        division_(transform, most_threads),
        held_(transform, division_),
        gather_(walk(input)),
        scatter_(walk(output)),
        share_(held_.elements()) {
    if (transform.filter) {
      spectra_.emplace(backend, transform, most_threads);
      channel_track_ = transform.filter->affine_index;
    }
    if (transform.summed) {
      block_sums_ =
          division_.results_per_block() * scatter_.volume() * (sum_type().complex ? 2 : 1);
      sums_share_ = aligned<Real>(plans::ceil_divide(block_sums_, doubles_per_element));
    }
    workspace_ = std::make_unique<Workspace<Real>>(workspace_elements());
  }

  void execute(const Execution& execution) const override {
    workspace_->lend(execution.options.workspace, [&](Real* memory) { run(execution, memory); });
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return workspace_->bytes(); }

  [[nodiscard]] std::string describe() const override {
    const int threads = division_.threads * division_.inner_threads;
    const std::string sum =
        text("sum ", division_.terms.size, " terms in fp64, in ", division_.slices,
             division_.slices == 1 ? " slice, " : " slices, ");
    return text("  gather: ", plans::name(transform_.in.type), ", ", describe_work(transform_.in),
                transform_.is_whole(input) ? "" : "pad, ", division_.capacity, " at a time, on ",
                threads, threads == 1 ? " thread\n" : " threads\n",
                held_.describe(division_.threads),
                "  scatter: ", transform_.shifts ? "shift, " : "",
                transform_.is_whole(output) ? "" : "crop, ", describe_work(transform_.out),
                transform_.summed ? sum : "", plans::name(transform_.out.type), "\n");
  }

 private:
  /// In a complex number of the workspace.
  static constexpr std::int64_t doubles_per_element = sizeof(std::complex<Real>) / sizeof(double);

  /// `count` transforms along `Division::across`, from this term of this result.
  struct Group {
    std::int64_t result;
    std::int64_t term;
    std::int64_t count;
  };

  [[nodiscard]] Walk walk(plans::Side side) const {
    Axis across = division_.across();
    across.size = std::min(across.size, division_.capacity);
    return {transform_, side, across, held_.strides(side)};
  }
  [[nodiscard]] ElementType held_type(plans::Side side) const {
    return {plans::scalar_of(transform_.precision), !transform_.is_real(side)};
  }
  [[nodiscard]] ElementType sum_type() const { return {Scalar::fp64, transform_.out.type.complex}; }
  [[nodiscard]] std::int64_t tasks() const { return division_.blocks * division_.slices; }
  [[nodiscard]] std::int64_t workspace_elements() const {
    return (division_.threads * share_) +
           ((division_.slices > 1 ? tasks() : division_.threads) * sums_share_);
  }

  [[nodiscard]] Group group(std::int64_t block, std::int64_t term) const {
    const std::int64_t result = block * division_.results_per_block();
    const std::int64_t rest = division_.across_terms ? division_.terms.size - term
                                                     : plans::volume(division_.batch) - result;
    return {result, term, std::min(rest, division_.capacity)};
  }

  /// Calls `visit(start, slot, count)` for each evenly spaced stretch of a group's transforms.
  template <class Visit>
  void for_each_stretch(const Group& group, const Visit& visit) const {
    const std::int64_t size = division_.across().size;
    for (std::int64_t slot = 0, count = 0; slot < group.count; slot += count) {
      std::int64_t result = group.result + slot;
      count = std::min(group.count - slot,
                       size - (division_.across_terms ? group.term : result % size));
      Offsets start;
      start.advance(division_.terms, group.term);
      for (const Axis& axis : division_.batch) {
        start.advance(axis, result % axis.size);
        result /= axis.size;
      }
      visit(start, slot, count);
    }
  }

  void run(const Execution& execution, Real* memory) const {
    const auto sums_of = [&](std::int64_t owner) {
      return reinterpret_cast<double*>(
          memory + (2 * ((division_.threads * share_) + (owner * sums_share_))));
    };
    const std::int64_t slices = division_.slices;
    parallel_for(tasks(), division_.threads, [&](std::int64_t task, int thread) noexcept {
      double* const sums = sums_of(slices > 1 ? task : thread);
      std::fill_n(sums, block_sums_, 0.0);
      const std::int64_t first = task % slices * division_.terms_per_slice;
      const std::int64_t end = std::min(first + division_.terms_per_slice, division_.terms.size);
      for (std::int64_t term = first; term < end; term += division_.terms_per_group()) {
        run(group(task / slices, term), execution, memory + (2 * thread * share_), sums);
      }
      if (transform_.summed && slices == 1) store_sums(task, sums, execution.out);
    });
    for (std::int64_t block = 0; slices > 1 && block < division_.blocks; ++block) {
      store_sums(block, sums_of(block * slices), execution.out);
    }
  }

  /// All of the group is read before any is written, which is what in place needs.
  void run(const Group& group, const Execution& execution, Real* memory, double* sums) const {
    held_.clear(memory, transform_.is_whole(input) ? group.count : 0, group.count);
    gather(group, execution.in, memory);
    held_.transform(memory, group.count);
    filter(group, memory);
    held_.transform_back(memory, group.count);
    scatter(group, memory, execution.out, sums);
  }

  void gather(const Group& group, const void* in, Real* memory) const {
    const Walk::Loop& along = gather_.along();
    const ElementType type = held_type(input);
    const auto move = [&](const Offsets& at, std::int64_t length) {
      Values<Real> values({in, transform_.in.type, at.in, along.axis.in_stride}, length);
      apply(transform_.in, at, along.axis, length, values);
      values.store({memory, type, at.held, along.held_stride});
    };
    for_each_stretch(group, [&](const Offsets& start, std::int64_t slot, std::int64_t count) {
      gather_(start, slot, count, division_.inner_threads, move);
    });
  }

  void filter(const Group& group, Real* memory) const {
    if (!spectra_) return;
    const Spectra<Real>& spectra = *spectra_;
    const std::int64_t step = division_.across().index_strides[channel_track_];
    for_each_stretch(group, [&](const Offsets& start, std::int64_t slot, std::int64_t count) {
      for (std::int64_t each = 0; each < count; ++each) {
        spectra.multiply(held_.slot(memory, slot + each),
                         start.track(channel_track_) + (each * step), division_.inner_threads);
      }
    });
  }

  void scatter(const Group& group, const Real* memory, void* out, double* sums) const {
    const Walk::Loop& along = scatter_.along();
    const ElementType type = held_type(output);
    const auto move = [&](const Offsets& at, std::int64_t length) {
      Values<Real> values({memory, type, at.held, along.held_stride}, length);
      apply(transform_.out, at, along.axis, length, values);
      if (transform_.summed) {
        values.add_to({sums, sum_type(), at.sum, along.sum_stride});
      } else {
        values.store({out, transform_.out.type, at.out, along.axis.out_stride});
      }
    };
    // Threads must not add different terms to one sum at once.
    const bool one_by_one = division_.across_terms && division_.inner_threads > 1;
    for_each_stretch(group, [&](Offsets start, std::int64_t slot, std::int64_t count) {
      const std::int64_t step = one_by_one ? 1 : count;
      for (std::int64_t each = 0; each < count; each += step) {
        scatter_(start, slot + each, step, division_.inner_threads, move);
        start.advance(division_.across(), step);
      }
    });
  }

  /// Adds up a block's slices in order, and rounds the totals into the output.
  void store_sums(std::int64_t block, const double* sums, void* out) const {
    const Walk::Loop& along = scatter_.along();
    const std::int64_t slices = division_.slices;
    const std::int64_t pitch = sums_share_ * doubles_per_element;
    const auto move = [&](const Offsets& at, std::int64_t length) {
      const auto partial = [&](std::int64_t slice) {
        return Values<double>({sums + (slice * pitch), sum_type(), at.sum, along.sum_stride},
                              length);
      };
      Values<double> totals = partial(0);
      for (std::int64_t slice = 1; slice < slices; ++slice) totals.add(partial(slice));
      totals.store({out, transform_.out.type, at.out, along.axis.out_stride});
    };
    const int threads = slices > 1 ? thread_count(slices, slices * block_sums_, division_.threads)
                                   : division_.inner_threads;
    Group results = group(block, 0);
    results.count = std::min(results.count, division_.results_per_block());
    for_each_stretch(results, [&](const Offsets& start, std::int64_t slot, std::int64_t count) {
      scatter_(start, slot, count, threads, move);
    });
  }

  plans::Transform transform_;
  Division division_;
  HeldGroup<Real> held_;
  Walk gather_;
  Walk scatter_;
  std::optional<Spectra<Real>> spectra_;
  int channel_track_ = 0;
  /// The doubles in a block's sums.
  std::int64_t block_sums_ = 0;
  /// What a group and a block's sums take of the workspace, in complex numbers.
  std::int64_t share_;
  std::int64_t sums_share_ = 0;
  std::unique_ptr<const Workspace<Real>> workspace_;
};

}  // namespace

std::unique_ptr<const Executor> plan_pipeline(const Backend& backend,
                                              const plans::Transform& transform, int most_threads) {
  if (transform.precision == Precision::fp32) {
    return std::make_unique<PipelineExecutor<float>>(backend, transform, most_threads);
  }
  return std::make_unique<PipelineExecutor<double>>(backend, transform, most_threads);
}

}  // namespace stagefft::cpu
