// Transforms of arrays that are shared out among the ranks of an MPI communicator. Every call to
// MPI is in this header, so it uses whichever MPI the program does.
#pragma once

#include <dlfcn.h>
#include <mpi.h>
#if __has_include(<mpi-ext.h>) && defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <stagefft/communicator.hpp>
#include <stagefft/stagefft.hpp>

namespace stagefft {
namespace detail {

/// Open MPI 4 claims to be CUDA-aware even if its setting `opal_cuda_support` is off, as
/// conda-forge's is by default. It would then read a GPU's address on the host.
inline bool mpi_has_cuda_switched_off() {
  const auto* const setting = static_cast<const bool*>(dlsym(RTLD_DEFAULT, "opal_cuda_support"));
  return setting != nullptr && !*setting;
}

/// It works on a duplicate, so its messages never meet the program's.
class MpiCommunicator : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm given) {
    if (ask(MPI_Initialized) == 0 || ask(MPI_Finalized) != 0)
      throw Error("stagefft: a DistributedPlan must be made between MPI_Init and MPI_Finalize");
    if (given == MPI_COMM_NULL || ask(MPI_Comm_test_inter, given) != 0)
      throw Error("stagefft: the communicator must be an intracommunicator, and not MPI_COMM_NULL");
    check(MPI_Comm_dup(given, &communicator_));
  }
  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;
  ~MpiCommunicator() override {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Comm_free(&communicator_);
  }

  [[nodiscard]] int rank() const override { return ask(MPI_Comm_rank, communicator_); }
  [[nodiscard]] int size() const override { return ask(MPI_Comm_size, communicator_); }
  [[nodiscard]] bool is_cuda_aware() const override {
    // An older MPICH may end the program when it is asked.
#if (defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT) || \
    (defined(MPIX_GPU_SUPPORT_CUDA) && MPICH_NUMVERSION >= 40000000)
    return MPIX_Query_cuda_support() != 0 && !mpi_has_cuda_switched_off();
#else
    return false;
#endif
  }

  int least(int value) override {
    check(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, communicator_));
    return value;
  }
  std::string broadcast(std::string text, int root) override {
    auto length = static_cast<int>(text.size());
    check(MPI_Bcast(&length, 1, MPI_INT, root, communicator_));
    text.resize(static_cast<std::size_t>(length));
    check(MPI_Bcast(text.data(), length, MPI_CHAR, root, communicator_));
    return text;
  }

  void send(int tag, const void* data, int bytes, int peer) override {
    check(
        MPI_Isend(data, bytes, MPI_BYTE, peer, tag, communicator_, &requests(tag).emplace_back()));
  }
  void receive(int tag, void* data, int bytes, int peer) override {
    check(
        MPI_Irecv(data, bytes, MPI_BYTE, peer, tag, communicator_, &requests(tag).emplace_back()));
  }
  void wait(int tag) override {
    std::vector<MPI_Request>& all = requests(tag);
    check(MPI_Waitall(static_cast<int>(all.size()), all.data(), MPI_STATUSES_IGNORE));
    all.clear();
  }

 private:
  static void check(int status) {
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> words{};
    int length = 0;
    MPI_Error_string(status, words.data(), &length);
    throw Error(std::string("stagefft: MPI failed: ") + words.data());
  }
  /// For the calls that answer through their last argument.
  template <class Call, class... Arguments>
  static int ask(Call call, Arguments... arguments) {
    int answer = 0;
    check(call(arguments..., &answer));
    return answer;
  }
  std::vector<MPI_Request>& requests(int tag) {
    return requests_.at(static_cast<std::size_t>(tag));
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::array<std::vector<MPI_Request>, tags> requests_;
};

}  // namespace detail

/// One transform over two or more axes, or of one long complex row, whose array is shared out among
/// the ranks. In and Out are as for a Plan.
///
/// The constructor, `execute` and the destructor are collective. If one rank fails, every rank
/// throws the same Error. A plan can be moved but not copied, and runs one execution at a time.
template <class In, class Out = In>
class DistributedPlan {
  static_assert(detail::Transforms<In, Out, float> || detail::Transforms<In, Out, double>,
                "use DistributedPlan<C>, <R, C> or <C, R>, with R float or double and C its "
                "std::complex");

 public:
  /// `problem` describes the whole array, and has no strides. Every rank must pass the same one.
  DistributedPlan(MPI_Comm communicator, const Device& device, const Problem& problem,
                  const DistributedOptions& options = {})
      : plan_(std::make_unique<detail::MpiCommunicator>(communicator), device,
              {element_type<In>, element_type<Out>}, problem, options) {}

  /// This rank's parts of the input and of the output.
  [[nodiscard]] const Box& in_box() const { return plan_.in_box(); }
  [[nodiscard]] const Box& out_box() const { return plan_.out_box(); }

  /// The arrays hold those parts, in the device's memory. One that is empty may be null. A complex
  /// plan may have `in == out`. It follows earlier work on the stream, and is complete on return.
  void execute(const Pointer<const In>& in, const Pointer<Out>& out, Stream stream = nullptr) {
    plan_.execute(in.untyped(), out.untyped(), stream);
  }

  /// The device's memory that this rank's plan holds.
  [[nodiscard]] std::size_t workspace_bytes() const { return plan_.workspace_bytes(); }
  /// This rank's transforms and exchanges, for people to read.
  [[nodiscard]] std::string describe() const { return plan_.describe(); }

 private:
  detail::UntypedDistributedPlan plan_;
};

}  // namespace stagefft
