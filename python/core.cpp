// The extension module stagefft._core: the C++ classes, on addresses and names of types. The Python
// files beside it turn arrays into those, and _core.pyi describes each name.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <map>

#include <stagefft/stagefft.hpp>

#include "plans/base/text.hpp"
#include "plans/problem/operands.hpp"
#include "plans/problem/shapes.hpp"
#include "python/arguments.hpp"

namespace stagefft::python {
namespace {

/// From one of the classes in _operations.py, whose array has been replaced by an Operand.
Operation operation_of(nb::handle given, Stream stream) {
  const auto name = field<std::string>(given.type(), "__name__");
  const auto array = [&] { return nb::cast<Operand>(given.attr("array")); };
  const auto flag = [&](const char* which) {
    return static_cast<bool>(nb::bool_(given.attr(which)));
  };
  const auto small = [&](const char* which) { return field<int>(given, which); };
  const auto number = [&](const char* which) { return field<std::int64_t>(given, which); };
  const auto sizes = [&](const char* which) { return field<Sizes>(given, which); };
  const std::map<std::string, std::function<Operation()>> makers = {
      {"Frames",
       [&] {
         return Frames{small("axis"), number("hop"), number("length"), number("first"),
                       flag("reflect") ? Edges::reflect : Edges::zeros};
       }},
      {"Multiply", [&] { return Multiply{array(), flag("conjugated")}; }},
      {"Add", [&] { return Add{array()}; }},
      {"Function", [&] { return Function{field<std::string>(given, "source")}; }},
      {"Conjugate", [] { return Conjugate{}; }},
      {"RealPart", [] { return RealPart{}; }},
      {"Magnitude", [] { return Magnitude{}; }},
      {"Power", [] { return Power{}; }},
      {"Log", [&] { return Log{field<double>(given, "floor"), field<double>(given, "factor")}; }},
      {"Sum", [&] { return Sum{small("axis")}; }},
      {"Pad", [&] { return Pad{sizes("lengths"), sizes("first")}; }},
      {"Shift", [] { return Shift{}; }},
      {"Fft", [&] { return Fft{flag("full_spectrum")}; }},
      {"Dct", [&] { return Dct{small("type")}; }},
      {"Dst", [&] { return Dst{small("type")}; }},
      {"Convolve", [&] { return Convolve{array(), stream}; }},
      {"Correlate", [&] { return Correlate{array(), stream}; }},
      {"Filter", [&] { return Filter{array(), flag("full_spectrum")}; }},
      {"Crop", [&] { return Crop{sizes("lengths"), sizes("first")}; }},
      {"OverlapAdd", [&] {
         return OverlapAdd{small("axis"), number("hop"), number("length"), number("first")};
       }}};
  const auto found = makers.find(name);
  if (found == makers.end()) throw nb::type_error(text(name, " is no operation").c_str());
  return found->second();
}

/// The arguments of a plan, from a Job of _jobs.py.
struct Job {
  explicit Job(nb::handle given)
      : signature{type_of(field<std::string>(given, "in_type")),
                  type_of(field<std::string>(given, "out_type")),
                  field<std::size_t>(given, "parameter_bytes")},
        problem{field<Sizes>(given, "shape"),
                field<std::vector<int>>(given, "axes"),
                field<Sizes>(given, "in_strides"),
                field<Sizes>(given, "out_strides"),
                field<bool>(given, "inverse") ? Direction::inverse : Direction::forward,
                field<double>(given, "scale")} {
    auto* const stream = static_cast<Stream>(address_of(given.attr("stream")));
    for (const nb::handle each : given.attr("operations"))
      operations.push_back(operation_of(each, stream));
  }

  detail::Signature signature;
  Problem problem;
  std::vector<Operation> operations;
};

class AnyPlan {
 public:
  AnyPlan(const Device& device, Job job, const PlanOptions& options,
          std::optional<std::int64_t> chunk_bytes)
      : job_(std::move(job)),
        plan_(device, job_.signature, job_.problem, job_.operations, options, chunk_bytes),
        host_bytes_(device.is_cpu() ? plan_.workspace_bytes() : 0) {}

  [[nodiscard]] const detail::UntypedPlan& plan() const { return plan_; }

  /// On the CPU this allocates the workspace, so that the plan never keeps one.
  void execute(nb::handle in, nb::handle out, nb::handle stream, nb::handle workspace,
               const nb::tuple& arrays, const nb::bytes& parameters) const {
    const auto own =
        host_bytes_ > 0 ? std::make_unique_for_overwrite<std::byte[]>(host_bytes_) : nullptr;
    auto* const memory = own ? own.get() : static_cast<std::byte*>(address_of(workspace));
    ExecuteOptions options{static_cast<Stream>(address_of(stream)),
                           {memory, plan_.workspace_bytes()}};
    for (const nb::handle each : arrays) {
      const auto position = nb::cast<std::size_t>(each[0]);
      const Operand* operand = plans::operand_of(job_.operations.at(position));
      options.arrays.emplace_back(position, operand != nullptr ? operand->type : ElementType{},
                                  address_of(each[1]));
    }
    if (parameters.size() != job_.signature.parameter_bytes) {
      fail("parameters has ", parameters.size(), " bytes; parameter_bytes is ",
           job_.signature.parameter_bytes);
    }
    const void* const source = address_of(in);
    const void* const target = address_of(out);
    const void* const bytes = parameters.data();
    const nb::gil_scoped_release unlocked;
    plan_.execute(source, target, options, bytes);
  }

 private:
  Job job_;
  detail::UntypedPlan plan_;
  std::size_t host_bytes_;
};

/// A copy of an array of the host's, with the same strides, in the device's memory.
Operand upload(const Device& device, Operand operand) {
  if (std::ranges::count(operand.shape, 0) > 0) return operand;
  const plans::Extent extent =
      plans::user_array("", operand, plans::strided("strides", operand.shape, operand.strides))
          .extent;
  const auto* const first = static_cast<const std::int8_t*>(operand.data);
  const Buffer<std::int8_t> bytes(device, std::span(first + extent.begin, first + extent.end));
  operand.data = bytes.data() - extent.begin;
  operand.memory = Operand(bytes).memory;
  return operand;
}

/// Holds an array that came through DLPack.
struct Imported {
  nb::ndarray<nb::ro> array;

  [[nodiscard]] nb::tuple describe() const {
    const auto list = [&](const std::int64_t* first) { return Sizes(first, first + array.ndim()); };
    return nb::make_tuple(std::bit_cast<std::uintptr_t>(array.data()), list(array.shape_ptr()),
                          list(array.stride_ptr()), array.dtype().code,
                          array.dtype().bits * array.dtype().lanes);
  }
};

nb::tuple allocate(const Device& device, int ordinal, const std::vector<std::size_t>& shape,
                   std::uint8_t code, std::uint8_t bits) {
  std::size_t bytes = bits / 8;
  for (const std::size_t size : shape) bytes *= size;
  auto buffer = std::make_unique<Buffer<std::byte>>(device, bytes);
  void* const data = buffer->data();
  const nb::capsule owner(
      buffer.release(), [](void* held) noexcept { delete static_cast<Buffer<std::byte>*>(held); });
  return nb::make_tuple(
      nb::ndarray<nb::array_api>(data, shape.size(), shape.data(), owner, nullptr, {code, bits, 1},
                                 device.is_cpu() ? nb::device::cpu::value : nb::device::cuda::value,
                                 std::max(ordinal, 0)),
      std::bit_cast<std::uintptr_t>(data));
}

void add_plans(nb::module_& module) {
  nb::class_<Operand>(module, "Operand")
      .def("__init__",
           [](Operand* self, const std::string& type, const Sizes& shape, const Sizes& strides,
              nb::handle address) {
             new (self) Operand(type_of(type), address_of(address), shape, strides);
           })
      .def_static("placeholder",
                  [](const std::string& type, const Sizes& shape, const Sizes& strides) {
                    return Operand::placeholder(type_of(type), shape, strides);
                  })
      .def_static("upload", &upload);

  nb::class_<Tuning>(module, "Tuning",
                     "The winners of effort='measure', each for one GPU model and one problem.")
      .def(nb::init<>(), "Start empty.")
      .def(nb::init<const std::filesystem::path&>(), nb::arg("path"),
           "Read a file that `save` wrote.")
      .def("save", &Tuning::save, nb::arg("path"), Unlocked(),
           "Add the entries to a file, which keeps its others.")
      .def("__len__", &Tuning::size);

  nb::class_<AnyPlan>(module, "Plan")
      .def(
          "__init__",
          [](AnyPlan* self, const Device& device, nb::handle given, int threads, bool measure,
             Tuning* tuning, int max_pass_stages, int max_high_stages,
             std::optional<std::int64_t> chunk_bytes) {
            Job job(given);
            const nb::gil_scoped_release unlocked;
            new (self) AnyPlan(device, std::move(job),
                               {max_pass_stages, max_high_stages,
                                measure ? Effort::measure : Effort::estimate, tuning, threads},
                               chunk_bytes);
          },
          nb::arg("device"), nb::arg("job"), nb::arg("threads"), nb::arg("measure") = false,
          nb::arg("tuning").none() = nb::none(), nb::arg("max_pass_stages") = max_stages,
          nb::arg("max_high_stages") = max_stages, nb::arg("chunk_bytes") = nb::none())
      .def("execute", &AnyPlan::execute)
      .def_prop_ro("workspace_bytes",
                   [](const AnyPlan& self) { return self.plan().workspace_bytes(); })
      .def("describe", [](const AnyPlan& self) { return self.plan().describe(); });

  module.def("shapes", [](nb::handle given) {
    const Job job(given);
    const plans::Shapes shapes(job.problem, plans::parse_operations(job.operations, job.signature));
    return std::pair(shapes.in, shapes.out);
  });
}

}  // namespace
}  // namespace stagefft::python

NB_MODULE(_core, module) {
  using namespace stagefft;
  using namespace stagefft::python;
  nb::set_leak_warnings(false);  // other packages may still hold a plan when Python ends
  // SciPy raises the first for bad arguments, and PyTorch the second.
  const nb::exception<Error> error(
      module, "Error",
      nb::make_tuple(nb::handle(PyExc_ValueError), nb::handle(PyExc_RuntimeError)));
  error.attr("__doc__") = "A refusal or a failure of the library. The message names the cause.";

  nb::class_<Device>(module, "Device")
      .def_static("cpu", &Device::cpu)
      .def_static("cuda", &Device::cuda, Unlocked())
      .def("synchronize", &Device::synchronize, Unlocked());
  add_plans(module);
  add_distributed_plan(module);
  nb::class_<Imported>(module, "Imported")
      .def(nb::init<nb::ndarray<nb::ro>>())
      .def("describe", &Imported::describe);
  module.def("allocate", &allocate);
  module.def("address",
             [](nb::handle array) { return std::bit_cast<std::uintptr_t>(address_of(array)); });
  module.def("next_fast_length", &next_fast_length);
  module.attr("default_chunk_bytes") = default_chunk_bytes;
  module.attr("max_threads") = max_threads;
  module.attr("max_stages") = max_stages;
}
