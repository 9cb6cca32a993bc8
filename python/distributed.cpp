// _core.DistributedPlan. It reaches MPI through mpi4py, so one wheel serves any MPI, or none.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <bit>
#include <memory>
#include <utility>

#include <stagefft/communicator.hpp>

#include "python/arguments.hpp"

namespace stagefft::python {
namespace {

/// Calls the methods of a _Communicator of mpi.py, with the GIL held.
class Mpi4pyCommunicator final : public detail::Communicator {
 public:
  explicit Mpi4pyCommunicator(nb::handle calls) : calls_(calls) {}

  [[nodiscard]] int rank() const override { return call<int>("rank"); }
  [[nodiscard]] int size() const override { return call<int>("size"); }
  [[nodiscard]] bool is_cuda_aware() const override { return call<bool>("is_cuda_aware"); }
  int least(int value) override { return call<int>("least", value); }
  std::string broadcast(std::string words, int root) override {
    return call<std::string>("broadcast", words, root);
  }
  void send(int tag, const void* data, int bytes, int peer) override {
    call<void>("send", tag, std::bit_cast<std::uintptr_t>(data), bytes, peer);
  }
  void receive(int tag, void* data, int bytes, int peer) override {
    call<void>("receive", tag, std::bit_cast<std::uintptr_t>(data), bytes, peer);
  }
  void wait(int tag) override { call<void>("wait", tag); }

 private:
  template <class Result, class... Arguments>
  Result call(const char* name, const Arguments&... arguments) const {
    const nb::gil_scoped_acquire locked;
    const nb::object result = calls_.attr(name)(arguments...);
    if constexpr (!std::is_void_v<Result>) return nb::cast<Result>(result);
  }

  /// The plan keeps it alive.
  nb::handle calls_;
};

}  // namespace

void add_distributed_plan(nb::module_& module) {
  using Plan = detail::UntypedDistributedPlan;
  const auto pair_of = [](const Box& box) { return std::pair(box.first, box.sizes); };
  nb::class_<Problem>(module, "Problem")
      .def("__init__", [](Problem* self, const Sizes& shape, const std::vector<int>& axes,
                          bool inverse, double scale) {
        new (self)
            Problem{shape, axes, {}, {}, inverse ? Direction::inverse : Direction::forward, scale};
      });
  nb::class_<DistributedOptions>(module, "DistributedOptions")
      .def(
          "__init__",
          [](DistributedOptions* self, const std::vector<int>& grid, bool transposed,
             std::optional<bool> cuda_aware, int threads) {
            new (self) DistributedOptions{.grid = grid,
                                          .transposed = transposed,
                                          .cuda_aware = cuda_aware,
                                          .local = {.threads = threads}};
          },
          nb::arg("grid"), nb::arg("transposed"), nb::arg("cuda_aware").none(), nb::arg("threads"));
  nb::class_<Plan>(module, "DistributedPlan")
      .def(
          "__init__",
          [](Plan* self, nb::handle calls, const Device& device, const std::string& in_type,
             const std::string& out_type, const Problem& problem,
             const DistributedOptions& options) {
            const detail::Signature signature{type_of(in_type), type_of(out_type)};
            const nb::gil_scoped_release unlocked;
            new (self) Plan(std::make_unique<Mpi4pyCommunicator>(calls), device, signature, problem,
                            options);
          },
          nb::keep_alive<1, 2>())
      .def_prop_ro("in_box", [=](const Plan& self) { return pair_of(self.in_box()); })
      .def_prop_ro("out_box", [=](const Plan& self) { return pair_of(self.out_box()); })
      .def("execute",
           [](Plan& self, nb::handle in, nb::handle out, nb::handle stream) {
             const std::array addresses{address_of(in), address_of(out), address_of(stream)};
             const nb::gil_scoped_release unlocked;
             self.execute(addresses[0], addresses[1], static_cast<Stream>(addresses[2]));
           })
      .def_prop_ro("workspace_bytes", &Plan::workspace_bytes)
      .def("describe", &Plan::describe);
}

}  // namespace stagefft::python
