#include "fft/lowered_plan.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "fft/phases.hpp"
#include "fft/spectra.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/parts.hpp"
#include "plans/problem/preparation.hpp"
#include "plans/problem/second_parts.hpp"
#include "plans/recipe/device_limits.hpp"

namespace stagefft {
namespace {

using PlanPart = std::function<std::unique_ptr<const Executor>(const plans::Transform&)>;

/// Runs one executor out of place, and another in place.
class PlacedExecutor final : public Executor {
 public:
  PlacedExecutor(std::unique_ptr<const Executor> out_of_place,
                 std::unique_ptr<const Executor> in_place)
      : out_of_place_(std::move(out_of_place)), in_place_(std::move(in_place)) {}

  void check(const Execution& execution) const override { suited_to(execution).check(execution); }
  void execute(const Execution& execution) const override {
    suited_to(execution).execute(execution);
  }
  [[nodiscard]] std::size_t workspace_bytes() const override {
    return std::max(out_of_place_->workspace_bytes(), in_place_->workspace_bytes());
  }
  [[nodiscard]] std::string describe() const override {
    return text(out_of_place_->describe(), " in place, with a copy through ",
                in_place_->workspace_bytes(), " bytes of workspace\n");
  }

 private:
  [[nodiscard]] const Executor& suited_to(const Execution& execution) const {
    return *(execution.in == execution.out ? in_place_ : out_of_place_);
  }

  std::unique_ptr<const Executor> out_of_place_;
  std::unique_ptr<const Executor> in_place_;
};

class LoweredExecutor final : public Executor {
 public:
  LoweredExecutor(const Backend& backend, std::vector<plans::PartLoop> loops,
                  const PlanOptions& options, const PlanPart& plan_part)
      : backend_(backend) {
    for (plans::PartLoop& loop : loops) {
      for (plans::Transform& part : loop.parts) reserve_tables(part);
    }
    const auto fill_tables = [&] {
      const bool single = loops.front().parts.front().precision == Precision::fp32;
      for (const Table& table : tables_) (single ? fill<float> : fill<double>)(backend, table);
    };
    // Filling a long table takes seconds, so it comes after all that may run out of memory, unless
    // measuring is to read it.
    if (options.effort == Effort::measure) fill_tables();
    for (const plans::PartLoop& loop : loops) load(loop, plan_part);
    if (options.effort != Effort::measure) fill_tables();
    if (shares_workspace()) pool_ = backend.pool();
  }

  void check(const Execution& execution) const override {
    // A check reads no memory. It sees only alignments and whether in == out, so this address can
    // stand for the pool's.
    alignas(plans::cache_line_bytes) static std::byte pooled{};
    const std::span<std::byte> given = execution.options.workspace;
    std::byte* const between = given.empty() ? &pooled : given.data();
    for (const Loop& loop : loops_) {
      for (const Part& part : loop.parts)
        part.executor->check(of_part(execution, between, loop, 0, part));
    }
  }

  void execute(const Execution& execution) const override {
    check(execution);  // a later part must not refuse after an earlier one has written
    const Loan workspace(pool_.get(), shares_workspace() ? workspace_bytes() : 0,
                         execution.options);
    for (const Table& table : tables_)
      backend_.keep_for_capture(execution.options.stream, table.memory);
    for (const Loop& loop : loops_) {
      for (std::int64_t chunk = 0; chunk < loop.chunks.count(); ++chunk)
        run(execution, workspace, loop, chunk);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return (arrays_between_ * between_bytes_) + part_bytes_;
  }

  [[nodiscard]] std::string describe() const override {
    std::string lines;
    for (const Part& part : loops_.front().parts) {
      lines += text(lines.empty() ? " as " : " then ", part.name, "\n", part.executor->describe());
    }
    if (between_bytes_ == 0) return lines;
    std::int64_t chunks = 0;
    for (const Loop& loop : loops_) chunks += loop.chunks.count();
    return text(lines, " in ", counted(chunks, "chunk"), ", with ", between_bytes_,
                " more bytes of workspace between those\n");
  }

 private:
  struct Table {
    std::vector<plans::Phases> phases;
    std::shared_ptr<const detail::Memory> memory;
  };
  struct Part {
    std::string name;
    std::unique_ptr<const Executor> executor;
  };
  struct Loop {
    plans::ChunkStarts chunks;
    std::int64_t overlapping_chunks;
    /// Of an element of the input, and of the output.
    int in_bytes;
    int out_bytes;
    std::vector<Part> parts{};
  };

  /// Several parts borrow one workspace before any of them writes. A lone part sees to its own.
  [[nodiscard]] bool shares_workspace() const {
    return loops_.front().parts.size() > 1 && workspace_bytes() > 0;
  }

  void load(const plans::PartLoop& loop, const PlanPart& plan_part) {
    if (loop.overlapping_chunks > 1) arrays_between_ = 3;
    Loop loaded{loop.chunks, loop.overlapping_chunks,
                loop.parts.front().element_bytes(plans::Side::in),
                loop.parts.back().element_bytes(plans::Side::out)};
    for (const plans::Transform& part : loop.parts) {
      loaded.parts.push_back({plans::describe(part), plan_part(part)});
      part_bytes_ = std::max(part_bytes_, loaded.parts.back().executor->workspace_bytes());
    }
    between_bytes_ = std::max(
        between_bytes_, static_cast<std::size_t>(plans::round_to_cache_lines(loop.between_bytes)));
    loops_.push_back(std::move(loaded));
  }

  /// Chunks that overlap form a circle (see plans::PartLoop). The last part of each waits for the
  /// first part of the next, and the first chunk's last part waits until the circle's end.
  void run(const Execution& execution, const Loan& workspace, const Loop& loop,
           std::int64_t chunk) const {
    // The workspace holds the arrays between the parts, and after them the parts' own workspace.
    const auto run_part = [&](const Part& part, std::int64_t number) {
      const auto place = static_cast<std::size_t>(number % loop.overlapping_chunks);
      const std::size_t array = place == 0 ? 0 : 1 + (place % 2);
      Execution own =
          of_part(execution, workspace.data() + (array * between_bytes_), loop, number, part);
      if (shares_workspace()) {
        own.options.workspace = {workspace.data() + (arrays_between_ * between_bytes_),
                                 part_bytes_};
      }
      part.executor->execute(own);
    };
    for (const Part& part : std::span(loop.parts).first(loop.parts.size() - 1))
      run_part(part, chunk);
    const std::int64_t place = chunk % loop.overlapping_chunks;
    if (place >= 2) run_part(loop.parts.back(), chunk - 1);
    if (place + 1 < loop.overlapping_chunks) return;
    if (place >= 1) run_part(loop.parts.back(), chunk);
    run_part(loop.parts.back(), chunk - place);
  }

  /// `array` is for the data between the parts, unless the output holds that.
  [[nodiscard]] Execution of_part(Execution execution, std::byte* array, const Loop& loop,
                                  std::int64_t chunk, const Part& part) const {
    const plans::Axis start = loop.chunks.start(chunk);
    execution.in = static_cast<const std::byte*>(execution.in) + (start.in_stride * loop.in_bytes);
    execution.out = static_cast<std::byte*>(execution.out) + (start.out_stride * loop.out_bytes);
    execution.index_offsets += start.index_strides;
    void* const between = between_bytes_ > 0 ? array : execution.out;
    if (&part != &loop.parts.front()) execution.in = between;
    if (&part != &loop.parts.back()) execution.out = between;
    return execution;
  }

  void reserve_tables(plans::Transform& part) {
    for (plans::Port* port : {&part.in, &part.out}) {
      for (plans::Pointwise& work : port->work) {
        if (!work.phases.empty()) work.operand.data = reserve_table(work);
      }
    }
  }

  /// Operations with the same phases share a table.
  const void* reserve_table(const plans::Pointwise& work) {
    const auto found = std::ranges::find(tables_, work.phases, &Table::phases);
    if (found != tables_.end()) return found->memory->address();
    tables_.push_back(
        {work.phases, backend_.allocate(static_cast<std::size_t>(work.operand.extent.end))});
    return tables_.back().memory->address();
  }

  template <class Real>
  static void fill(const Backend& backend, const Table& table) {
    const std::vector<std::complex<Real>> values = phase_table<Real>(table.phases);
    backend.copy(table.memory->address(), values.data(), std::span(values).size_bytes(), nullptr,
                 Destination::unused);
  }

  const Backend& backend_;
  std::vector<Table> tables_;
  std::vector<Loop> loops_;
  std::size_t between_bytes_ = 0;
  std::size_t arrays_between_ = 1;
  std::size_t part_bytes_ = 0;
  std::shared_ptr<const Pool> pool_;
};

std::vector<plans::PartLoop> parts_for(const Backend& backend, const plans::Transform& transform,
                                       const PlanOptions& options) {
  const auto largest_prime = [&](const plans::Transform& each) {
    return backend.largest_prime(each);
  };
  if (transform.overlap) {
    const plans::Transform lowered = plans::lower(transform, largest_prime);
    if (backend.adds_frames(lowered, options)) return {{{lowered}}};
  }
  return plans::split_into_parts(transform, largest_prime,
                                 backend.is_cpu() ? plans::Processor::cpu : plans::Processor::gpu);
}

/// What planning these loops will ask of the back end, including the preparation of any taps.
std::vector<Request> requests_for(const Backend& backend, const std::vector<plans::PartLoop>& loops,
                                  const std::vector<plans::PartLoop>& in_place,
                                  const PlanOptions& options) {
  std::vector<Request> requests;
  if (backend.is_cpu()) return requests;  // it compiles nothing
  const auto add = [&](const std::vector<plans::PartLoop>& some, const PlanOptions& their_options) {
    for (const plans::PartLoop& loop : some) {
      for (const plans::Transform& part : loop.parts) requests.push_back({part, their_options});
    }
  };
  add(loops, options);
  add(in_place, options);
  const plans::Transform& first = loops.front().parts.front();
  if (const plans::Taps* taps = first.users_taps()) {
    for (const plans::Transform& each : plans::preparation(first, *taps))
      add(parts_for(backend, each, {}), {});
  }
  return requests;
}

/// `loops` are the transform's.
std::unique_ptr<const Executor> plan_loops(const Backend& backend,
                                           const plans::Transform& transform,
                                           std::vector<plans::PartLoop> loops,
                                           const PlanOptions& options, const PlanPart& plan_part) {
  const std::vector<plans::Transform>& parts = loops.front().parts;
  const plans::Transform& first = parts.front();
  const bool unchanged =
      parts.size() == 1 && first.kind == transform.kind && first.axes == transform.axes &&
      first.affine_index_count == transform.affine_index_count && !transform.trigonometric;
  std::vector<plans::PartLoop> in_place = parts.size() == 1 && !unchanged
                                              ? plans::in_place_parts(first)
                                              : std::vector<plans::PartLoop>{};
  // Compiling waits until the tables have their memory, so that a lack of that is reported at once.
  std::vector<Request> requests = requests_for(backend, loops, in_place, options);
  const auto plan = [&](const plans::Transform& part) {
    if (requests.size() > 1) backend.compile_ahead(std::exchange(requests, {}));
    return plan_part(part);
  };
  if (unchanged) return plan(first);
  auto executor = std::make_unique<LoweredExecutor>(backend, std::move(loops), options, plan);
  if (in_place.empty()) return executor;
  return std::make_unique<PlacedExecutor>(
      std::move(executor),
      std::make_unique<LoweredExecutor>(backend, std::move(in_place), options, plan));
}

}  // namespace

std::unique_ptr<const Executor> plan_any_length(const Backend& backend,
                                                const plans::Transform& transform,
                                                const PlanOptions& options) {
  const std::vector<plans::PartLoop> loops = parts_for(backend, transform, options);
  if (!transform.filter ||
      !transform.filter->taps) {  // each part sees to the spectrum of its chirp
    return plan_loops(backend, transform, loops, options, [&](const plans::Transform& part) {
      std::unique_ptr<const Executor> executor = backend.plan(part, options);
      const std::vector<plans::Transform> copies = executor->filter_copies();
      return with_spectra(backend, part, copies, std::move(executor), options.threads);
    });
  }

  // All the parts share the spectra of the user's taps, and so must agree on their order.
  std::vector<std::vector<plans::Transform>> orders;
  auto executor = plan_loops(backend, transform, loops, options, [&](const plans::Transform& part) {
    std::unique_ptr<const Executor> planned = backend.plan(part, options);
    if (part.filter) orders.push_back(planned->filter_copies());
    return planned;
  });
  const auto agrees = [&](const std::vector<plans::Transform>& copies) {
    return std::ranges::equal(copies, orders.front(), {}, &plans::Transform::batch,
                              &plans::Transform::batch);
  };
  if (std::ranges::all_of(orders, agrees)) {
    return with_spectra(backend, loops.front().parts.front(), orders.front(), std::move(executor),
                        options.threads);
  }
  plans::Transform in_natural_order = transform;
  plans::Filtering& filter = in_natural_order.filter.emplace(*transform.filter);
  filter.taps.emplace(*transform.filter->taps).may_reorder = false;
  return plan_any_length(backend, in_natural_order, options);
}

}  // namespace stagefft
