#pragma once

#include <cstddef>

#include <stagefft/plan.hpp>

namespace stagefft {

/// Lends out workspaces in stream order, as cudaMallocAsync does.
class Pool {
 public:
  virtual ~Pool() = default;
  /// Throws Error when memory runs out.
  [[nodiscard]] virtual void* acquire(std::size_t bytes, Stream stream) const = 0;
  virtual void release(void* memory, Stream stream) const = 0;
};

/// The workspace of one execution: the user's, or else one from the pool. `pool` may be null if
/// `bytes` is zero.
class Loan {
 public:
  Loan(const Pool* pool, std::size_t bytes, const ExecuteOptions& options)
      : lender_(bytes > 0 && options.workspace.empty() ? pool : nullptr),
        stream_(options.stream),
        memory_(lender_ != nullptr ? lender_->acquire(bytes, stream_) : options.workspace.data()) {}
  ~Loan() {
    if (lender_ != nullptr) lender_->release(memory_, stream_);
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(memory_); }

 private:
  const Pool* lender_;
  Stream stream_;
  void* memory_;
};

}  // namespace stagefft
