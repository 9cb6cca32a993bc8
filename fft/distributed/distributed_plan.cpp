// A distributed plan is up to three local transforms, with exchanges around them. The first goes
// from the input to an array of the plan's own, and the last from there to the output. That array
// is distributed as the second transform needs, so the middle one of three runs in place in it. All
// the input has been read before any output is written.

#include <stagefft/communicator.hpp>

#include <algorithm>
#include <deque>
#include <iomanip>
#include <utility>

#include "fft/arguments.hpp"
#include "fft/distributed/chunked_transform.hpp"
#include "plans/problem/validate.hpp"

namespace stagefft::detail {
namespace {

using distributed::Failure;

/// All that the ranks must agree on.
std::string arguments_of(const Device& device, const Signature& signature, const Problem& problem,
                         const DistributedOptions& options) {
  return text("from ", plans::name(signature.in), " to ", plans::name(signature.out), ", shape ",
              braced(problem.shape), ", axes ", braced(problem.axes),
              problem.direction == Direction::forward ? ", forward" : ", inverse", ", scale ",
              streamed(std::setprecision(17), problem.scale), ", grid ", braced(options.grid),
              options.transposed ? ", transposed" : "",
              device.is_cpu() ? ", on a CPU" : ", on a GPU");
}

Kind kind_of(const Signature& signature) {
  const auto [in, out] = std::pair(signature.in, signature.out);
  const bool floats = in.scalar == Scalar::fp32 || in.scalar == Scalar::fp64;
  if (!floats || in.scalar != out.scalar || (!in.complex && !out.complex)) {
    fail("a distributed plan cannot turn ", plans::name(in), " into ", plans::name(out),
         "; both must be fp32 or both fp64, and at least one complex");
  }
  if (in.complex == out.complex) return Kind::complex;
  return in.complex ? Kind::complex_to_real : Kind::real_to_complex;
}

std::byte* address_of(const std::shared_ptr<const Memory>& memory) {
  return memory ? static_cast<std::byte*>(memory->address()) : nullptr;
}

}  // namespace

struct UntypedDistributedPlan::State {
  std::unique_ptr<Communicator> communicator;
  Device device;
  Signature signature;
  std::string arguments{};
  Box in_box{};
  Box out_box{};
  std::deque<distributed::ChunkedTransform> transforms{};
  std::size_t between_bytes = 0;
  std::shared_ptr<const Memory> between{};
  /// The device's memory holds the local transforms' scratch memory, and then the workspace of the
  /// local plans.
  distributed::ScratchBytes bytes{};
  std::size_t workspace_offset = 0;
  std::shared_ptr<const Memory> memory{};
  std::shared_ptr<const Memory> pinned{};

  void plan(const Problem& problem, const DistributedOptions& options) {
    const Precision precision = plans::precision_of(signature.in.scalar);
    const int rank = communicator->rank();
    const plans::Decomposition decomposition(problem, precision, kind_of(signature), options,
                                             communicator->size());
    plans::validate(options.local);
    in_box = plans::box_for_user(decomposition.input, rank);
    out_box = plans::box_for_user(decomposition.output, rank);
    const bool through_host =
        !device.is_cpu() &&
        !(options.cuda_aware ? *options.cuda_aware : communicator->is_cuda_aware());
    const distributed::Setting setting{device,        rank,        precision, problem.direction,
                                       options.local, through_host};

    const std::vector<plans::LocalTransform>& locals = decomposition.locals;
    const plans::Distribution& middle = locals[locals.size() > 1 ? 1 : 0].in;
    if (locals.size() > 1)
      between_bytes = middle.box(rank).count() * plans::complex_bytes(precision);
    // This comes first, so that a plan which is too large is refused promptly.
    if (between_bytes > 0) between = device.backend().allocate(between_bytes);
    std::size_t workspace = 0;
    for (const plans::LocalTransform& local : locals) {
      const bool last = &local == &locals.back();
      const distributed::ChunkedTransform& transform =
          transforms.emplace_back(setting, transforms.empty() ? decomposition.input : middle, local,
                                  last ? decomposition.output : middle, last ? problem.scale : 1);
      bytes = {std::max(bytes.device, transform.scratch_bytes().device),
               std::max(bytes.pinned, transform.scratch_bytes().pinned)};
      workspace = std::max(workspace, transform.workspace_bytes());
    }
    workspace_offset = distributed::ScratchBytes::add(bytes.device, workspace);
    if (bytes.device > 0) memory = device.backend().allocate(bytes.device);
    if (bytes.pinned > 0) pinned = device.backend().allocate_pinned(bytes.pinned);
  }

  /// Returns the addresses that it takes up.
  Range check(const char* argument, const UntypedPointer& array, const Box& box, ElementType type,
              Stream stream) const {
    const plans::Extent extent{0, box.count() * plans::bytes_of(type)};
    if (extent.end == 0) return {};
    check_array(argument, array, extent, type, device);
    check_pointer(argument, array.address, alignment_of(type, device.is_cpu()), device, stream);
    return range_of(array.address, extent);
  }

  void check_arguments(const UntypedPointer& in, const UntypedPointer& out, Stream stream) const {
    if (memory) memory->check_not_lost("this plan");
    const Range input = check("in", in, in_box, signature.in, stream);
    const Range output = check("out", out, out_box, signature.out, stream);
    if (input.intersects(output) && (in.address != out.address || signature.in != signature.out)) {
      fail("in (", in.address, ") and out (", out.address,
           ") overlap; only a complex plan may have in == out, and no other overlap is allowed");
    }
  }
};

UntypedDistributedPlan::UntypedDistributedPlan(std::unique_ptr<Communicator> communicator,
                                               const Device& device, const Signature& signature,
                                               const Problem& problem,
                                               const DistributedOptions& options)
    : state_(std::make_unique<State>(State{std::move(communicator), device, signature})) {
  Communicator& ranks = *state_->communicator;
  std::string& own = state_->arguments;
  Failure failure;
  failure.attempt([&] { own = arguments_of(device, signature, problem, options); });
  const std::string first = ranks.broadcast(own, 0);
  failure.attempt([&] {
    if (own != first) fail("the arguments differ. It has: ", own, ". Rank 0 has: ", first);
  });
  failure.share(ranks);
  failure.attempt([&] { state_->plan(problem, options); });
  failure.share(ranks);
}

UntypedDistributedPlan::UntypedDistributedPlan(UntypedDistributedPlan&&) noexcept = default;
UntypedDistributedPlan& UntypedDistributedPlan::operator=(UntypedDistributedPlan&&) noexcept =
    default;
UntypedDistributedPlan::~UntypedDistributedPlan() = default;

const Box& UntypedDistributedPlan::in_box() const { return state().in_box; }
const Box& UntypedDistributedPlan::out_box() const { return state().out_box; }

void UntypedDistributedPlan::execute(const UntypedPointer& in, const UntypedPointer& out,
                                     Stream stream) {
  const State& plan = state();
  std::byte* const memory = address_of(plan.memory);
  distributed::RunState run{
      plan.device.backend(),
      *plan.communicator,
      {stream, {memory + plan.workspace_offset, plan.bytes.device - plan.workspace_offset}}};
  // A CUDA-aware MPI may need the GPU's context.
  std::shared_ptr<const void> context;
  run.failure.attempt([&] {
    context = run.backend.enter_context();
    plan.check_arguments(in, out, stream);
  });
  run.wait_for_stream();
  run.failure.share(run.communicator);

  std::byte* const between = address_of(plan.between);
  for (const distributed::ChunkedTransform& transform : plan.transforms) {
    transform.execute(run, {memory, address_of(plan.pinned)},
                      &transform == &plan.transforms.front()
                          ? static_cast<const std::byte*>(in.address)
                          : between,
                      &transform == &plan.transforms.back()
                          ? static_cast<std::byte*>(const_cast<void*>(out.address))
                          : between);
  }
  run.wait_for_stream();
  run.failure.share(run.communicator);
}

std::size_t UntypedDistributedPlan::workspace_bytes() const {
  std::size_t bytes = state().between_bytes + state().bytes.device;
  for (const distributed::ChunkedTransform& transform : state().transforms)
    bytes += transform.table_bytes();
  return bytes;
}

std::string UntypedDistributedPlan::describe() const {
  const State& plan = state();
  std::string lines = text("rank ", plan.communicator->rank(), " of ", plan.communicator->size(),
                           ", ", plan.device.name(), ": ", plan.arguments,
                           plan.pinned ? ", through pinned memory\n" : "\n");
  for (const distributed::ChunkedTransform& transform : plan.transforms)
    lines += "  " + transform.describe();
  return lines;
}

UntypedDistributedPlan::State& UntypedDistributedPlan::state() const {
  if (!state_) fail("this DistributedPlan has been moved from");
  return *state_;
}

}  // namespace stagefft::detail
