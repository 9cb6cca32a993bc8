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
#include "fft/cpu/fused/filter_product.hpp"
#include "fft/cpu/fused/partition.hpp"
#include "fft/cpu/fused/port_work.hpp"
#include "fft/cpu/fused/run_walker.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {

/// Runs a fused transform one chunk at a time. It gathers the chunk into scratch memory with the
/// input's work, transforms it there, and scatters it with the output's work. The transform must
/// have no Function. partition.hpp defines results, terms, blocks and slices.
///
/// The workspace holds a ChunkBuffer for each thread, and then the sums of one block for each
/// thread. If there are several slices, it has those sums for each task instead.
template <class Real>
class PipelineExecutor final : public Executor {
 public:
  PipelineExecutor(const plans::Transform& transform, int most_threads)
      : transform_(transform),
        partition_(transform, most_threads),
        buffer_(transform, partition_),
        gather_(transform, Side::in, partition_, buffer_.layout()),
        scatter_(transform, Side::out, partition_, buffer_.layout()),
        in_(transform_, Side::in, gather_.stride()),
        out_(transform_, Side::out, scatter_.stride()),
        block_sums_(transform.summed ? partition_.results_per_block() * result_reals() : 0),
        buffer_elements_(buffer_.elements()),
        sums_elements_(
            round_to_cache_lines<Real>(plans::ceil_divide(block_sums_, doubles_per_element))),
        workspace_(sums_begin(partition_.slices > 1 ? partition_.tasks() : partition_.threads)) {
    if (transform.filter) product_.emplace(transform, *transform.filter);
  }

  void execute(const Execution& execution) const override {
    workspace_.with_memory(execution.options.workspace,
                           [&](Real* memory) { run(execution, memory); });
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return workspace_.bytes(); }

  [[nodiscard]] std::string describe() const override {
    const int threads = partition_.threads * partition_.inner_threads;
    const std::string sum =
        text("sum ", partition_.terms.size, " terms in fp64, in ", partition_.slices,
             partition_.slices == 1 ? " slice, " : " slices, ");
    return text("  gather: ", plans::name(transform_.in.type), ", ", in_.describe(),
                transform_.input_terms ? "sum, " : "", transform_.is_whole(Side::in) ? "" : "pad, ",
                partition_.capacity, " at a time, on ", threads,
                threads == 1 ? " thread\n" : " threads\n", buffer_.describe(partition_.threads),
                "  scatter: ", transform_.is_whole(Side::out) ? "" : "crop, ", out_.describe(),
                transform_.summed ? sum : "", plans::name(transform_.out.type), "\n");
  }

 private:
  using Side = plans::Side;

  /// Sums are doubles, and this many fit in one complex number of the workspace.
  static constexpr std::int64_t doubles_per_element = sizeof(std::complex<Real>) / sizeof(double);

  [[nodiscard]] ElementType sum_type() const { return {Scalar::fp64, transform_.out.type.complex}; }
  [[nodiscard]] std::int64_t result_reals() const {
    return scatter_.volume() * (sum_type().complex || transform_.out.second_part ? 2 : 1);
  }
  /// Where the sums of a thread or a task start in the workspace, in complex numbers.
  [[nodiscard]] std::int64_t sums_begin(std::int64_t owner) const {
    return (partition_.threads * buffer_elements_) + (owner * sums_elements_);
  }

  void run(const Execution& execution, Real* memory) const {
    const auto sums_of = [&](std::int64_t owner) {
      return reinterpret_cast<double*>(memory + (2 * sums_begin(owner)));
    };
    const std::int64_t slices = partition_.slices;
    const auto run_task = [&](std::int64_t task, int thread) noexcept {
      Real* const buffer = memory + (2 * thread * buffer_elements_);
      double* const sums = sums_of(slices > 1 ? task : thread);
      std::fill_n(sums, block_sums_, 0.0);
      const std::int64_t first = task % slices * partition_.terms_per_slice;
      const std::int64_t end = std::min(first + partition_.terms_per_slice, partition_.terms.size);
      for (std::int64_t term = first; term < end; term += partition_.terms_per_chunk()) {
        run_chunk(partition_.chunk(task / slices, term), execution, buffer, sums);
      }
      if (transform_.summed && slices == 1) store_sums(task, sums, execution);
    };
    parallel_for(partition_.tasks(), partition_.threads, run_task);
    for (std::int64_t block = 0; slices > 1 && block < partition_.blocks; ++block) {
      store_sums(block, sums_of(block * slices), execution);
    }
  }

  /// The whole chunk is read before any of it is written, so this works in place.
  void run_chunk(const Chunk& chunk, const Execution& execution, Real* memory, double* sums) const {
    // Padding must be zero, and so must unused places that are transformed with the others.
    const bool overwrites = transform_.is_in_order(Side::in) && !transform_.input_terms;
    buffer_.clear(memory, overwrites ? chunk.count : 0, chunk.count);
    gather(chunk, execution, memory);
    buffer_.transform(memory, chunk.count);
    filter(chunk, execution, memory);
    buffer_.transform_back(memory, chunk.count);
    scatter(chunk, memory, execution, sums);
  }

  void gather(const Chunk& chunk, const Execution& execution, Real* memory) const {
    const plans::Axis terms = transform_.input_terms.value_or(plans::Axis{});
    gather_.walk(chunk, in_.origin(execution), partition_.inner_threads,
                 [&](const Offsets& at, std::int64_t length) {
                   in_.gather(execution, terms, at, length, memory);
                 });
  }

  void filter(const Chunk& chunk, const Execution& execution, Real* memory) const {
    if (!product_ || !transform_.filter) return;
    const FilterProduct<Real>& product = *product_;
    const void* const factors = execution.data_of(*transform_.filter);
    const int number = transform_.filter->affine_index();
    const std::int64_t step = partition_.across().index_strides[number];
    partition_.for_each_stretch(chunk, [&](const Offsets& start, auto place, auto count) {
      const std::int64_t first = execution.index_offsets[number] + start.affine_indices[number];
      for (std::int64_t each = 0; each < count; ++each) {
        product.multiply(buffer_.place(memory, place + each), factors, first + (each * step),
                         partition_.inner_threads);
      }
    });
  }

  void scatter(const Chunk& chunk, Real* memory, const Execution& execution, double* sums) const {
    const auto store = [&](RunBuffer<Real>& values, const Offsets& at, const Offsets& along) {
      if (transform_.summed) {
        values.add_to({sums, sum_type(), at.sum, along.sum});
      } else {
        values.store({execution.out, transform_.out.type, at.out, along.out});
      }
    };
    scatter_.walk(chunk, out_.origin(execution), partition_.inner_threads,
                  [&](const Offsets& at, std::int64_t length) {
                    out_.scatter(execution, memory, at, length, store);
                  });
  }

  /// Adds a block's later slices to its first, in order, and rounds the totals into the output.
  void store_sums(std::int64_t block, double* sums, const Execution& execution) const {
    const std::int64_t slices = partition_.slices;
    const std::int64_t pitch = sums_elements_ * doubles_per_element;
    const int threads = slices > 1 ? thread_count(slices, slices * block_sums_, partition_.threads)
                                   : partition_.inner_threads;
    Chunk results = partition_.chunk(block, 0);
    results.count = std::min(results.count, partition_.results_per_block());
    const auto store = [&](const Offsets& at, const Offsets& along, std::int64_t length) {
      const Run<void> totals{sums, sum_type(), at.sum, along.sum};
      const auto load = [&](std::int64_t slice) -> RunBuffer<double> {
        return {{sums + (slice * pitch), totals.type, totals.offset, totals.stride}, length};
      };
      for (std::int64_t slice = 1; slice < slices; ++slice) load(slice).add_to(totals);
      load(0).store({execution.out, transform_.out.type, at.out, along.out});
    };
    scatter_.walk(results, out_.origin(execution), threads,
                  [&](const Offsets& at, std::int64_t length) {
                    out_.for_each_element_run(at, length, store);
                  });
  }

  plans::Transform transform_;
  Partition partition_;
  ChunkBuffer<Real> buffer_;
  RunWalker gather_;
  RunWalker scatter_;
  PortWork<Real> in_;
  PortWork<Real> out_;
  std::optional<FilterProduct<Real>> product_;
  /// The doubles in a block's sums.
  std::int64_t block_sums_;
  /// The workspace that one buffer takes, and that one block's sums take, in complex numbers.
  std::int64_t buffer_elements_;
  std::int64_t sums_elements_;
  Workspace<Real> workspace_;
};

}  // namespace stagefft::cpu
