#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "fft/backend.hpp"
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

/// Does an end's work on a run that starts at `at` and follows `along`.
template <class Real>
void apply(const plans::Port& end, const Offsets& at, const plans::Axis& along, std::int64_t length,
           Values<Real>& values) {
  for (const plans::Pointwise& work : end.work) {
    if (work.action == plans::Action::power) {
      values.take_power();
      continue;
    }
    Values<Real> factors(
        {work.operand.data, work.operand.type, at.affine_indices[work.affine_index],
         along.index_strides[work.affine_index]},
        length);
    if (work.conjugated) factors.conjugate();
    values.multiply(factors);
  }
}

inline std::string describe_work(const plans::Port& end) {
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
        gather_(walk(Side::in)),
        scatter_(walk(Side::out)),
        block_sums_(transform.summed ? division_.results_per_block() * scatter_.volume() *
                                           (sum_type().complex ? 2 : 1)
                                     : 0),
        share_(held_.elements()),
        sums_share_(aligned<Real>(plans::ceil_divide(block_sums_, doubles_per_element))),
        workspace_(sums_begin(division_.slices > 1 ? division_.tasks() : division_.threads)) {
    if (transform.filter) spectra_.emplace(backend, transform, most_threads);
  }

  void execute(const Execution& execution) const override {
    workspace_.lend(execution.options.workspace, [&](Real* memory) { run(execution, memory); });
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return workspace_.bytes(); }

  [[nodiscard]] std::string describe() const override {
    const int threads = division_.threads * division_.inner_threads;
    const std::string sum =
        text("sum ", division_.terms.size, " terms in fp64, in ", division_.slices,
             division_.slices == 1 ? " slice, " : " slices, ");
    return text("  gather: ", plans::name(transform_.in.type), ", ", describe_work(transform_.in),
                transform_.is_whole(Side::in) ? "" : "pad, ", division_.capacity, " at a time, on ",
                threads, threads == 1 ? " thread\n" : " threads\n",
                held_.describe(division_.threads),
                "  scatter: ", transform_.shifts ? "shift, " : "",
                transform_.is_whole(Side::out) ? "" : "crop, ", describe_work(transform_.out),
                transform_.summed ? sum : "", plans::name(transform_.out.type), "\n");
  }

 private:
  using Side = plans::Side;

  /// In a complex number of the workspace.
  static constexpr std::int64_t doubles_per_element = sizeof(std::complex<Real>) / sizeof(double);

  /// `count` transforms along `Division::across`, from this term of this result.
  struct Group {
    std::int64_t result;
    std::int64_t term;
    std::int64_t count;
  };

  [[nodiscard]] Walk walk(Side side) const {
    plans::Axis across = division_.across();
    across.size = std::min(across.size, division_.capacity);
    return {transform_, side, across, held_.layout()};
  }
  [[nodiscard]] ElementType held_type(Side side) const {
    return {plans::scalar_of(transform_.precision), !transform_.is_real(side)};
  }
  [[nodiscard]] ElementType sum_type() const { return {Scalar::fp64, transform_.out.type.complex}; }
  /// Where the sums of a thread or a task start in the workspace, in complex numbers.
  [[nodiscard]] std::int64_t sums_begin(std::int64_t owner) const {
    return (division_.threads * share_) + (owner * sums_share_);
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
      for (const plans::Axis& axis : division_.batch) {
        start.advance(axis, result % axis.size);
        result /= axis.size;
      }
      visit(start, slot, count);
    }
  }

  void run(const Execution& execution, Real* memory) const {
    const auto sums_of = [&](std::int64_t owner) {
      return reinterpret_cast<double*>(memory + (2 * sums_begin(owner)));
    };
    const std::int64_t slices = division_.slices;
    parallel_for(division_.tasks(), division_.threads, [&](std::int64_t task, int thread) noexcept {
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
    held_.clear(memory, transform_.is_whole(Side::in) ? group.count : 0, group.count);
    gather(group, execution.in, memory);
    held_.transform(memory, group.count);
    filter(group, memory);
    held_.transform_back(memory, group.count);
    scatter(group, memory, execution.out, sums);
  }

  void gather(const Group& group, const void* in, Real* memory) const {
    const Walk::Loop& along = gather_.along();
    const ElementType type = held_type(Side::in);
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
    if (!spectra_ || !transform_.filter) return;
    const Spectra<Real>& spectra = *spectra_;
    const int channel = transform_.filter->affine_index;
    const std::int64_t step = division_.across().index_strides[channel];
    for_each_stretch(group, [&](const Offsets& start, std::int64_t slot, std::int64_t count) {
      for (std::int64_t each = 0; each < count; ++each) {
        spectra.multiply(held_.slot(memory, slot + each),
                         start.affine_indices[channel] + (each * step), division_.inner_threads);
      }
    });
  }

  void scatter(const Group& group, const Real* memory, void* out, double* sums) const {
    const Walk::Loop& along = scatter_.along();
    const ElementType type = held_type(Side::out);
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
  void store_sums(std::int64_t block, double* sums, void* out) const {
    const Walk::Loop& along = scatter_.along();
    const std::int64_t slices = division_.slices;
    const std::int64_t pitch = sums_share_ * doubles_per_element;
    const auto move = [&](const Offsets& at, std::int64_t length) {
      const Run<void> totals{sums, sum_type(), at.sum, along.sum_stride};
      const auto load = [&](std::int64_t slice) {
        return Values<double>({sums + (slice * pitch), totals.type, at.sum, totals.stride}, length);
      };
      for (std::int64_t slice = 1; slice < slices; ++slice) load(slice).add_to(totals);
      load(0).store({out, transform_.out.type, at.out, along.axis.out_stride});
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
  /// The doubles in a block's sums.
  std::int64_t block_sums_;
  /// What a group and a block's sums take of the workspace, in complex numbers.
  std::int64_t share_;
  std::int64_t sums_share_;
  Workspace<Real> workspace_;
};

}  // namespace stagefft::cpu
