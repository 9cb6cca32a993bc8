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
#include "fft/cpu/fused/chunk_layout.hpp"
#include "fft/cpu/fused/filter_product.hpp"
#include "fft/cpu/fused/partition.hpp"
#include "fft/cpu/fused/port_work.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {

/// Runs a fused transform, or one with a few interleaved channels, a chunk at a time. It gathers
/// the chunk into scratch memory with the input's work, transforms it there, and scatters it with
/// the output's work. A side with no work is read or written by the transform itself. The transform
/// must have no Function. partition.hpp defines results, terms, blocks and slices.
///
/// The workspace holds a ChunkBuffer for each thread, and then the sums of one block for each
/// thread. If there are several slices, it has those sums for each task instead.
template <class Real>
class PipelineExecutor final : public Executor {
 public:
  PipelineExecutor(const plans::Transform& transform, int most_threads)
      : transform_(transform),
        partition_(transform, most_threads),
        layout_(transform_, partition_),
        buffer_(layout_, partition_, transform.filter.has_value()),
        in_(transform_, Side::in, partition_, layout_),
        out_(transform_, Side::out, partition_, layout_),
        gathers_(!layout_.is_direct(Side::in)),
        scatters_(!layout_.is_direct(Side::out)),
        clears_(!transform.is_in_order(Side::in) || transform.input_terms),
        prefetched_in_(layout_.prefetched_bytes(Side::in)),
        prefetched_out_(transform.summed ? 0 : layout_.prefetched_bytes(Side::out)),
        block_sums_(transform.summed ? partition_.results_per_block() * out_.sums_per_result() : 0),
        buffer_elements_(buffer_.elements()),
        sums_elements_(aligned_count<Real>(plans::ceil_divide(block_sums_, doubles_per_element))),
        workspace_(sums_begin(partition_.slices > 1 ? partition_.tasks() : partition_.threads)) {
    if (transform_.filter) product_.emplace(transform_, *transform_.filter, partition_, layout_);
  }

  void execute(const Execution& execution) const override {
    workspace_.with_memory(execution.options.workspace,
                           [&](Real* memory) { run(execution, memory); });
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return workspace_.bytes(); }

  [[nodiscard]] std::string describe() const override {
    const int threads = partition_.threads * partition_.inner_threads;
    const std::string sum = text("sum ", partition_.terms.size, " terms in fp64, in ",
                                 counted(partition_.slices, "slice"), ", ");
    return text(
        gathers_ ? "  gather: " : "  read: ", plans::name(transform_.in.type), ", ", in_.describe(),
        transform_.input_terms ? "sum, " : "", transform_.is_whole(Side::in) ? "" : "pad, ",
        partition_.capacity * partition_.channels.size, " at a time, on ",
        counted(threads, "thread"), "\n", buffer_.describe(partition_.threads),
        scatters_ ? "  scatter: " : "  write: ", transform_.is_whole(Side::out) ? "" : "crop, ",
        out_.describe(), transform_.summed ? sum : "", plans::name(transform_.out.type), "\n");
  }

 private:
  using Side = plans::Side;

  /// Sums are doubles, and this many fit in one complex number of the workspace.
  static constexpr std::int64_t doubles_per_element = sizeof(std::complex<Real>) / sizeof(double);

  /// Where the sums of a thread or a task start in the workspace, in complex numbers.
  [[nodiscard]] std::int64_t sums_begin(std::int64_t owner) const {
    return (partition_.threads * buffer_elements_) + (owner * sums_elements_);
  }

  void run(const Execution& execution, Real* memory) const {
    const auto sums_of = [&](std::int64_t owner) {
      return reinterpret_cast<double*>(memory + (2 * sums_begin(owner)));
    };
    const std::int64_t slices = partition_.slices;
    const bool prefetches = prefetched_in_ + prefetched_out_ > 0;
    const auto run_task = [&](std::int64_t task, std::int64_t end_task, int thread,
                              Prefetcher& prefetcher) noexcept {
      Real* const buffer = memory + (2 * thread * buffer_elements_);
      double* const sums = sums_of(slices > 1 ? task : thread);
      std::fill_n(sums, block_sums_, 0.0);
      const std::int64_t first = task % slices * partition_.terms_per_slice;
      const std::int64_t end = std::min(first + partition_.terms_per_slice, partition_.terms.size);
      for (std::int64_t term = first; term < end; term += partition_.terms_per_chunk()) {
        const std::int64_t next = term + partition_.terms_per_chunk();
        if (prefetches && next < end) {
          prefetcher.start(regions_of(partition_.chunk(task / slices, next), execution));
        } else if (prefetches && slices == 1 && task + 1 < end_task) {
          prefetcher.start(regions_of(partition_.chunk(task + 1, 0), execution));
        }
        run_chunk(partition_.chunk(task / slices, term), execution, buffer, sums,
                  {prefetches ? &prefetcher : nullptr});
      }
      if (transform_.summed && slices == 1) store_sums(task, sums, execution);
    };
    run_tasks<Prefetcher>(partition_.tasks(), partition_.threads, run_task);
    for (std::int64_t block = 0; slices > 1 && block < partition_.blocks; ++block) {
      store_sums(block, sums_of(block * slices), execution);
    }
  }

  [[nodiscard]] Regions regions_of(const Chunk& chunk, const Execution& execution) const {
    const auto region = [&](const void* array, Side side, std::int64_t offset, std::int64_t bytes) {
      if (bytes == 0) return Region{};
      return Region{
          static_cast<const std::byte*>(array) + (offset * transform_.element_bytes(side)), bytes};
    };
    return {region(execution.in, Side::in, chunk.start.in, prefetched_in_),
            region(execution.out, Side::out, chunk.start.out, prefetched_out_)};
  }

  /// The whole chunk is read before any of it is written, so this works in place.
  void run_chunk(const Chunk& chunk, const Execution& execution, Real* memory, double* sums,
                 Hints hints) const {
    const int threads = partition_.inner_threads;
    const auto reals = [&](Side side, std::int64_t offset) {
      return transform_.is_real(side) ? offset : 2 * offset;
    };
    const Real* const in =
        gathers_ ? memory
                 : static_cast<const Real*>(execution.in) + reals(Side::in, chunk.start.in);
    Real* const out =
        scatters_ ? memory : static_cast<Real*>(execution.out) + reals(Side::out, chunk.start.out);
    if (clears_) buffer_.clear(memory);
    if (gathers_) in_.gather(execution, chunk, memory, threads);
    buffer_.transform(chunk.count, {in, product_ ? memory : out}, memory, hints);
    if (product_) {
      product_->multiply(execution, chunk, memory, threads);
      buffer_.transform_back(chunk.count, {memory, out}, memory, hints);
    }
    if (scatters_) out_.scatter(execution, chunk, memory, sums, threads);
  }

  void store_sums(std::int64_t block, double* sums, const Execution& execution) const {
    const std::int64_t slices = partition_.slices;
    const int threads = slices > 1 ? thread_count(slices, slices * block_sums_, partition_.threads)
                                   : partition_.inner_threads;
    Chunk results = partition_.chunk(block, 0);
    if (partition_.across_terms) results.count = 1;
    out_.store_sums(execution, results, sums, slices, sums_elements_ * doubles_per_element,
                    threads);
  }

  plans::Transform transform_;
  Partition partition_;
  ChunkLayout layout_;
  ChunkBuffer<Real> buffer_;
  PortWork in_;
  PortWork out_;
  std::optional<FilterProduct> product_;
  bool gathers_;
  bool scatters_;
  /// Whether the buffer must hold zeros before a chunk is gathered.
  bool clears_;
  /// The bytes of the next chunk that are prefetched during a chunk's transforms.
  std::int64_t prefetched_in_;
  std::int64_t prefetched_out_;
  /// The doubles in a block's sums.
  std::int64_t block_sums_;
  /// The workspace that one buffer takes, and that one block's sums take, in complex numbers.
  std::int64_t buffer_elements_;
  std::int64_t sums_elements_;
  Workspace<Real> workspace_;
};

}  // namespace stagefft::cpu
