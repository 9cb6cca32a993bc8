#include "fft/lowered_plan.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "fft/phases.hpp"
#include "plans/base/text.hpp"
#include "plans/problem/lowering.hpp"

namespace stagefft {
namespace {

class LoweredExecutor final : public Executor {
 public:
  LoweredExecutor(const Backend& backend, std::vector<plans::Transform> transforms,
                  const PlanOptions& options)
      : backend_(backend) {
    for (plans::Transform& transform : transforms) {
      for (plans::Port* port : {&transform.in, &transform.out}) {
        for (plans::Pointwise& work : port->work) {
          if (!work.phases.empty()) work.operand.data = reserve_table(backend, work);
        }
      }
    }
    const auto fill_tables = [&] {
      const bool single = transforms.front().precision == Precision::fp32;
      for (const Table& table : tables_) (single ? fill<float> : fill<double>)(backend, table);
    };
    // Filling a long table takes seconds, so it comes after all that may run out of memory, unless
    // measuring is to read it.
    if (options.effort == Effort::measure) fill_tables();
    for (const plans::Transform& transform : transforms) {
      parts_.push_back({plans::describe(transform), backend.plan(transform, options)});
    }
    if (options.effort != Effort::measure) fill_tables();
  }

  void execute(const Execution& execution) const override {
    // A later part must not refuse after an earlier one has written.
    Execution in_place = execution;
    in_place.in = execution.out;
    for (const Part& part : std::span(parts_).subspan(1)) part.executor->check(in_place);

    for (const Table& table : tables_)
      backend_.keep_for_capture(execution.options.stream, table.memory);
    for (const Part& part : parts_) {
      part.executor->execute(&part == parts_.data() ? execution : in_place);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    std::size_t most = 0;
    for (const Part& part : parts_) most = std::max(most, part.executor->workspace_bytes());
    return most;
  }

  [[nodiscard]] std::string describe() const override {
    std::string lines;
    for (const Part& part : parts_) {
      lines += text(lines.empty() ? " as " : " then ", part.name, "\n", part.executor->describe());
    }
    return lines;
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

  /// Operations with the same phases share a table.
  const void* reserve_table(const Backend& backend, const plans::Pointwise& work) {
    const auto found = std::ranges::find(tables_, work.phases, &Table::phases);
    if (found != tables_.end()) return found->memory->address();
    tables_.push_back(
        {work.phases, backend.allocate(static_cast<std::size_t>(work.operand.extent.end))});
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
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<const Executor> plan_any_length(const Backend& backend,
                                                const plans::Transform& transform,
                                                const PlanOptions& options) {
  std::vector<plans::Transform> parts = plans::lower(
      transform, [&](const plans::Transform& each) { return backend.largest_prime(each); });
  const plans::Transform& first = parts.front();
  const bool unchanged = parts.size() == 1 && first.kind == transform.kind &&
                         first.axes == transform.axes &&
                         first.affine_index_count == transform.affine_index_count;
  if (unchanged) return backend.plan(transform, options);
  return std::make_unique<LoweredExecutor>(backend, std::move(parts), options);
}

}  // namespace stagefft
