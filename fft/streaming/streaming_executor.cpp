// The chunks take turns in a few pairs of staging buffers. Each pair has a stream, which copies its
// chunk to the device, transforms it and copies it back. So those three overlap among the pairs,
// while the host copies the next chunk's input into pinned memory, and an earlier one's output out
// of it. A chunk that is contiguous in pinned memory of the user's needs no staging.
//
// Where a Sum has terms in several chunks, the host adds up their totals in fp64.

#include "fft/streaming/streaming_executor.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <vector>

#include "fft/cpu/base/team.hpp"
#include "fft/cpu/simd/patch.hpp"
#include "fft/lowered_plan.hpp"
#include "fft/streaming/host_copy.hpp"
#include "plans/base/text.hpp"
#include "plans/streaming/host_chunks.hpp"

namespace stagefft {
namespace {

using plans::Side;

constexpr std::int64_t most_pairs = 4;

/// The same bytes on the device, and in pinned memory.
struct Staging {
  Staging(const Backend& backend, std::size_t bytes)
      : device_memory(backend.allocate(bytes)), pinned_memory(backend.allocate_pinned(bytes)) {}

  [[nodiscard]] std::byte* device() const {
    return static_cast<std::byte*>(device_memory->address());
  }
  [[nodiscard]] std::byte* pinned() const {
    return static_cast<std::byte*>(pinned_memory->address());
  }

  std::shared_ptr<const detail::Memory> device_memory;
  std::shared_ptr<const detail::Memory> pinned_memory;
};

struct StagingPair {
  Staging in;
  Staging out;
};

/// A HostChunkShape, ready to run.
struct LoadedShape {
  std::unique_ptr<const Executor> transform;
  std::unique_ptr<const Executor> finish;
  HostCopy in;
  HostCopy out;
  /// What `transform` stores. With a `finish`, that is a part of a Sum.
  ElementType stored_type;
  std::int64_t stored_elements;

  [[nodiscard]] std::size_t stored_bytes() const {
    return stored_elements * plans::bytes_of(stored_type);
  }
};

class StreamingExecutor final : public Executor {
 public:
  StreamingExecutor(const Backend& backend, const plans::Transform& whole,
                    const PlanOptions& options, std::int64_t chunk_bytes)
      : backend_(backend),
        chunks_(whole, chunk_bytes),
        in_element_bytes_(whole.element_bytes(Side::in)),
        out_element_bytes_(whole.element_bytes(Side::out)),
        threads_(cpu::threads_or_default(options.threads)) {
    std::size_t in_bytes = 0;
    std::size_t out_bytes = 0;
    for (const plans::HostChunkShape& shape : chunks_.shapes()) {
      const LoadedShape& loaded = shapes_.emplace_back(
          LoadedShape{plan_any_length(backend, shape.transform, options),
                      shape.finish ? plan_any_length(backend, *shape.finish, options) : nullptr,
                      {shape.in_loops, in_element_bytes_},
                      {shape.out_loops, out_element_bytes_},
                      shape.transform.out.type,
                      plans::volume(shape.out_loops)});
      in_bytes = std::max({in_bytes, loaded.in.bytes(), loaded.finish ? loaded.stored_bytes() : 0});
      out_bytes = std::max({out_bytes, loaded.out.bytes(), loaded.stored_bytes()});
    }
    while (std::ssize(pairs_) < std::min(most_pairs, chunks_.count()))
      pairs_.push_back({{backend, in_bytes}, {backend, out_bytes}});
    staging_bytes_ = pairs_.size() * (in_bytes + out_bytes);
  }

  void execute(const Execution& execution) const override {
    const std::scoped_lock lock(mutex_);
    pairs_.front().in.device_memory->check_not_lost("this plan");
    backend_.wait_for(execution.options.stream);
    Streamer(*this, execution).take_all_chunks();
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return 0; }

  [[nodiscard]] std::string describe() const override {
    return text(" from the host in ", counted(chunks_.count(), "chunk"), ", through ",
                staging_bytes_, " bytes on the device and as many pinned, as ",
                plans::describe(chunks_.shapes().front().transform), "\n",
                shapes_.front().transform->describe(),
                shapes_.front().finish ? " the host adds up the chunks' sums in fp64\n" : "");
  }

 private:
  /// One execution.
  class Streamer {
   public:
    Streamer(const StreamingExecutor& plan, const Execution& given)
        : plan_(plan), backend_(plan.backend_), given_(given) {
      while (streams_.size() < plan.pairs_.size()) streams_.push_back(backend_.new_stream());
    }
    Streamer(const Streamer&) = delete;
    Streamer& operator=(const Streamer&) = delete;
    /// After a failure, no copy may go on using the user's arrays.
    ~Streamer() {
      for (const SharedStream& stream : streams_) {
        try {
          backend_.wait_for(stream.get());
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): an earlier failure is
                                           // being thrown
        }
      }
    }

    void take_all_chunks() {
      const std::int64_t count = plan_.chunks_.count();
      const std::int64_t pairs = std::ssize(streams_);
      for (const LoadedShape& shape : plan_.shapes_) {
        shape.transform->check(on_device(0, {}));
        if (shape.finish) shape.finish->check(on_device(0, {}));
      }
      for (std::int64_t number = 0; number < count + pairs; ++number) {
        if (number >= pairs) finish(number - pairs);
        if (number < count) start(number);
      }
    }

   private:
    [[nodiscard]] const StagingPair& pair(std::int64_t number) const {
      return plan_.pairs_[number % streams_.size()];
    }
    [[nodiscard]] Stream stream(std::int64_t number) const {
      return streams_[number % streams_.size()].get();
    }
    [[nodiscard]] Execution on_device(std::int64_t number, const plans::Axis& start) const {
      Execution execution = given_;
      execution.in = pair(number).in.device();
      execution.out = pair(number).out.device();
      execution.options = {.stream = stream(number)};
      execution.index_offsets = start.index_strides;
      return execution;
    }
    [[nodiscard]] std::byte* output_of(const plans::HostChunk& chunk) const {
      return static_cast<std::byte*>(given_.out) +
             (chunk.start.out_stride * plan_.out_element_bytes_);
    }
    [[nodiscard]] bool needs_staging(const HostCopy& copy, const std::byte* first) const {
      return !copy.is_contiguous() || backend_.place_of(first) != Place::pinned ||
             backend_.place_of(first + copy.bytes() - 1) != Place::pinned;
    }

    void start(std::int64_t number) const {
      const plans::HostChunk chunk = plan_.chunks_.at(number);
      const LoadedShape& shape = plan_.shapes_[chunk.shape];
      const auto& [in, out] = pair(number);
      const std::byte* source = static_cast<const std::byte*>(given_.in) +
                                (chunk.start.in_stride * plan_.in_element_bytes_);
      if (needs_staging(shape.in, source)) {
        shape.in.pack(source, in.pinned(), plan_.threads_);
        source = in.pinned();
      }
      backend_.queue_copy(in.device(), source, shape.in.bytes(), stream(number));
      shape.transform->execute(on_device(number, chunk.start));
      const bool is_staged = shape.finish || needs_staging(shape.out, output_of(chunk));
      backend_.queue_copy(is_staged ? out.pinned() : output_of(chunk), out.device(),
                          shape.stored_bytes(), stream(number));
    }

    void finish(std::int64_t number) {
      const plans::HostChunk chunk = plan_.chunks_.at(number);
      const LoadedShape& shape = plan_.shapes_[chunk.shape];
      backend_.wait_for(stream(number));
      if (shape.finish) add_to_sum(number, chunk, shape);
      if (shape.finish ? chunk.ends_sum : needs_staging(shape.out, output_of(chunk)))
        shape.out.unpack(pair(number).out.pinned(), output_of(chunk), plan_.threads_);
    }

    /// After the last terms, this leaves the results in the pair's pinned output.
    void add_to_sum(std::int64_t number, const plans::HostChunk& chunk, const LoadedShape& shape) {
      const auto& [in, out] = pair(number);
      const cpu::PatchSize size{shape.stored_elements, 1};
      if (chunk.begins_sum) totals_.assign(size.length * (shape.stored_type.complex ? 2 : 1), 0.0);
      const cpu::Patch<void> totals{
          totals_.data(), {Scalar::fp64, shape.stored_type.complex}, 0, 1, 0};
      cpu::add_patch(size, {out.pinned(), shape.stored_type, 0, 1, 0}, totals);
      if (!chunk.ends_sum) return;
      cpu::copy_patch(size, totals.read_only(), {in.pinned(), shape.stored_type, 0, 1, 0});
      backend_.queue_copy(in.device(), in.pinned(), shape.stored_bytes(), stream(number));
      shape.finish->execute(on_device(number, chunk.start));
      backend_.queue_copy(out.pinned(), out.device(), shape.out.bytes(), stream(number));
      backend_.wait_for(stream(number));
    }

    const StreamingExecutor& plan_;
    const Backend& backend_;
    const Execution& given_;
    std::vector<SharedStream> streams_;
    std::vector<double> totals_;
  };

  const Backend& backend_;
  plans::HostChunks chunks_;
  int in_element_bytes_;
  int out_element_bytes_;
  int threads_;
  std::vector<LoadedShape> shapes_;
  std::vector<StagingPair> pairs_;
  std::size_t staging_bytes_ = 0;
  /// Executions share the pairs, and so take turns.
  mutable std::mutex mutex_;
};

/// Runs the two transforms of `split_off_long_sum`.
class LongSumExecutor final : public Executor {
 public:
  LongSumExecutor(const Backend& backend,
                  const std::pair<plans::Transform, plans::Transform>& parts,
                  const PlanOptions& options, std::int64_t chunk_bytes)
      : sum_(backend, parts.first, options, chunk_bytes),
        rest_(backend, parts.second, options, chunk_bytes),
        between_bytes_(parts.first.extent(Side::out).end) {}

  void execute(const Execution& execution) const override {
    const std::shared_ptr<const detail::Memory> between =
        make_cpu_backend()->allocate(between_bytes_);
    Execution part = execution;
    part.out = between->address();
    sum_.execute(part);
    part.in = between->address();
    part.out = execution.out;
    rest_.execute(part);
  }
  [[nodiscard]] std::size_t workspace_bytes() const override { return 0; }
  [[nodiscard]] std::string describe() const override { return sum_.describe() + rest_.describe(); }

 private:
  StreamingExecutor sum_;
  StreamingExecutor rest_;
  std::size_t between_bytes_;
};

}  // namespace

std::unique_ptr<const Executor> plan_streaming(const Backend& backend,
                                               const plans::Transform& transform,
                                               const PlanOptions& options,
                                               std::int64_t chunk_bytes) {
  if (const auto parts = plans::split_off_long_sum(transform, chunk_bytes))
    return std::make_unique<LongSumExecutor>(backend, *parts, options, chunk_bytes);
  return std::make_unique<StreamingExecutor>(backend, transform, options, chunk_bytes);
}

}  // namespace stagefft
