// A DistributedPlan without MPI's types, so that the library itself is built without MPI. Include
// <stagefft/mpi.hpp> instead.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <stagefft/device.hpp>
#include <stagefft/distribution.hpp>
#include <stagefft/operations.hpp>
#include <stagefft/pointer.hpp>

namespace stagefft::detail {

/// The calls to MPI that a plan makes, on a communicator of its own.
class Communicator {
 public:
  /// A plan's messages have this many tags.
  static constexpr int tags = 2;

  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  [[nodiscard]] virtual bool is_cuda_aware() const = 0;
  /// Longer ones are cut up, since MPI counts in an int.
  [[nodiscard]] virtual int max_message_bytes() const { return 1 << 30; }

  /// The least of every rank's value.
  virtual int least(int value) = 0;
  /// Returns the root's text.
  virtual std::string broadcast(std::string text, int root) = 0;

  // These two start a message. Messages between two ranks keep their order.
  virtual void send(int tag, const void* data, int bytes, int peer) = 0;
  virtual void receive(int tag, void* data, int bytes, int peer) = 0;
  /// For all the messages with that tag.
  virtual void wait(int tag) = 0;
};

/// The constructor and `execute` are collective.
class UntypedDistributedPlan {
 public:
  UntypedDistributedPlan(std::unique_ptr<Communicator> communicator, const Device& device,
                         const Signature& signature, const Problem& problem,
                         const DistributedOptions& options);
  UntypedDistributedPlan(UntypedDistributedPlan&&) noexcept;
  UntypedDistributedPlan& operator=(UntypedDistributedPlan&&) noexcept;
  ~UntypedDistributedPlan();

  [[nodiscard]] const Box& in_box() const;
  [[nodiscard]] const Box& out_box() const;
  void execute(const UntypedPointer& in, const UntypedPointer& out, Stream stream);
  [[nodiscard]] std::size_t workspace_bytes() const;
  [[nodiscard]] std::string describe() const;

 private:
  struct State;
  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace stagefft::detail
