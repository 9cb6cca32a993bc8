#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>

#include <stagefft/communicator.hpp>
#include <stagefft/plan.hpp>

#include "fft/backend.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"

namespace stagefft::distributed {

/// Keeps the first failure of a rank's own work. The rank still sends and receives all its
/// messages, so that no other waits for ever.
class Failure {
 public:
  /// Does nothing after a failure.
  template <class Work>
  void attempt(const Work& work) {
    if (cause_.empty()) always_attempt(work);
  }

  template <class Work>
  void always_attempt(const Work& work) {
    std::string cause;
    try {
      work();
    } catch (const Error& error) {
      cause = cause_of(error);
    } catch (const std::bad_alloc&) {
      cause = "out of memory on the host";
    } catch (const std::exception& error) {
      cause = text("unexpected failure: ", error.what());
    }
    if (cause_.empty()) cause_ = cause;
  }

  /// Collective. If any rank has failed, all throw the failure of the lowest.
  void share(detail::Communicator& communicator) const {
    const int ranks = communicator.size();
    const int lowest = communicator.least(cause_.empty() ? ranks : communicator.rank());
    if (lowest < ranks) fail("rank ", lowest, ": ", communicator.broadcast(cause_, lowest));
  }

 private:
  std::string cause_;
};

/// What all the local transforms of one execution share.
struct RunState {
  const Backend& backend;
  detail::Communicator& communicator;
  /// For the local plans.
  ExecuteOptions options;
  Failure failure{};

  /// Even after a failure, since queued work may still use the arrays.
  void wait_for_stream() {
    failure.always_attempt([&] { backend.wait_for(options.stream); });
  }
};

/// Bytes of the two kinds of scratch memory, which serve as sizes or as offsets.
struct ScratchBytes {
  std::size_t device = 0;
  std::size_t pinned = 0;

  /// Makes room in one of the two, and returns its offset.
  static std::size_t add(std::size_t& total, std::size_t bytes) {
    constexpr std::int64_t alignment = 256;
    const std::size_t offset = total;
    total += static_cast<std::size_t>(
        plans::ceil_divide(static_cast<std::int64_t>(bytes), alignment) * alignment);
    return offset;
  }
};

struct Scratch {
  std::byte* device;
  std::byte* pinned;
};

/// What all the local transforms of one plan share.
struct Setting {
  Device device;
  int rank;
  Precision precision;
  Direction direction;
  PlanOptions options;
  /// Whether messages go through pinned memory, because MPI cannot reach the device's.
  bool through_host;
};

}  // namespace stagefft::distributed
