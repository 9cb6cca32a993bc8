#pragma once

#include <array>
#include <bit>
#include <deque>
#include <string>
#include <vector>

#include <stagefft/elements.hpp>

#include "tests/emulator/fiber.hpp"
#include "tests/emulator/grid.hpp"
#include "tests/emulator/shared_memory.hpp"

namespace stagefft::emulator {

/// The threads of one cluster, or of one lone block.
class Cluster final : public Hardware {
 public:
  Cluster(const Grid& grid, Traffic* traffic);

  void start(unsigned index);
  /// Runs up to the next barrier or yield. False once every thread has finished.
  bool advance();

  [[nodiscard]] int block() const override;
  [[nodiscard]] int thread() const override { return running_->clock.thread; }
  void barrier() override;
  void warp_barrier() override;
  unsigned broadcast(unsigned value) override;
  void yield() override;
  [[nodiscard]] float from_half(unsigned short bits) const override {
    return static_cast<float>(std::bit_cast<Half>(bits));
  }
  [[nodiscard]] unsigned to_half(float value) const override { return Half(value).bits; }
  [[nodiscard]] unsigned to_bfloat(float value) const override { return BFloat16(value).bits; }
  void* shared(Access access, int offset, int bytes) override;
  void global(Access access, const void* address, int bytes) override;
  void start_counting_bytes() override;
  void release_shared_memory() override;
  void open_to_cluster() override;
  void wait_until_cluster_is_open() override;
  void* shared_in_cluster(int rank, int offset, int bytes) override;
  void wait_for_cluster_stores(int bytes, int earlier) override;

 private:
  struct Block;

  struct Thread {
    Fiber fiber;
    Block* block = nullptr;
    Clock clock;
    /// It has used shared memory since it last released it.
    bool must_release = false;
    /// Lanes of a warp make the same accesses in the same order, so entry i is one instruction.
    std::vector<Touch> shared_touches;
    std::array<std::vector<Touch>, 2> global_touches;
  };
  using Waiting = std::vector<Thread*>;

  struct Block {
    SharedMemory memory;
    Waiting at_barrier;
    std::array<Waiting, 32> at_warp_barrier;
    Waiting at_inbox;
    bool counts_bytes = false;
    /// Over all its trades so far.
    int bytes_expected = 0;
    int bytes_received = 0;
    unsigned broadcast = 0;
  };

  void wait(Waiting& waiting);
  void meet(Waiting& waiting, int expected);
  void wake(Waiting& waiting);
  void stop(const char* fault);
  void* touch(Block& block, Access access, int offset, int bytes, const Clock& clock);
  void count_traffic();

  const Grid& grid_;
  Traffic* traffic_;
  unsigned index_ = 0;
  std::vector<Block> blocks_;
  std::vector<Thread> threads_;
  std::deque<Thread*> ready_;
  Thread* running_ = nullptr;
  std::size_t unfinished_ = 0;
  /// The calls of open_to_cluster by all threads.
  std::size_t openings_ = 0;
  Waiting at_opening_;
  bool turn_is_over_ = false;
  std::string fault_;
};

}  // namespace stagefft::emulator
