#include "tests/emulator/grid.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <stdexcept>
#include <utility>

#include "plans/text.hpp"
#include "tests/emulator/fiber.hpp"

namespace stagefft::emulator {
namespace {

constexpr unsigned warp_size = 32;

/// Where a thread is in its program, counted in barriers.
struct Clock {
  unsigned thread = 0;
  unsigned barriers = 0;
  unsigned warp_barriers = 0;

  /// Whether the GPU guarantees that this moment comes before the other.
  [[nodiscard]] bool precedes(const Clock& other) const {
    return thread == other.thread || barriers < other.barriers ||
           (thread / warp_size == other.thread / warp_size && warp_barriers < other.warp_barriers);
  }
};

struct Thread {
  Fiber fiber;
  Clock clock;
  bool finished = false;
  /// Lanes of a warp make the same accesses in the same order, so entry i is one instruction.
  std::vector<Touch> shared_touches;
  std::array<std::vector<Touch>, 2> global_touches;
};

/// The latest accesses to one element of shared memory.
struct History {
  std::optional<Clock> store;
  std::optional<Clock> load;
};

class Block final : public Hardware {
 public:
  Block(const Grid& grid, Traffic* traffic)
      : grid_(grid), traffic_(traffic), threads_(grid.threads), memory_(grid.shared_bytes / 8) {}

  void run(unsigned index) {
    index_ = index;
    history_.assign(memory_.size(), {});
    at_warp_barrier_.assign(grid_.threads / warp_size, {});
    for (unsigned number = 0; number < grid_.threads; ++number) {
      Thread& thread = threads_[number];
      thread.clock = {.thread = number};
      thread.finished = false;
      thread.fiber.start([this] {
        grid_.entry(*this, grid_.arguments);
        running_->finished = true;
      });
      ready_.push_back(&thread);
    }
    while (!ready_.empty() && fault_.empty()) {
      running_ = ready_.front();
      ready_.pop_front();
      running_->fiber.resume();
    }
    if (fault_.empty() && !std::ranges::all_of(threads_, &Thread::finished)) fault_ = "deadlock";
    if (!fault_.empty()) throw std::logic_error(text("block ", index, ": ", fault_));
    if (traffic_ != nullptr) count_traffic();
  }

  [[nodiscard]] unsigned block() const override { return index_; }
  [[nodiscard]] unsigned thread() const override { return running_->clock.thread; }

  void barrier() override {
    ++running_->clock.barriers;
    wait(at_barrier_, grid_.threads);
  }

  void warp_barrier() override {
    ++running_->clock.warp_barriers;
    wait(at_warp_barrier_[thread() / warp_size], warp_size);
  }

  void* shared(Access access, unsigned offset, unsigned bytes) override {
    if (offset + bytes > grid_.shared_bytes) stop("access past the end of shared memory");
    History& history = history_[offset / 8];
    const auto races = [&](const std::optional<Clock>& earlier) {
      return earlier && !earlier->precedes(running_->clock);
    };
    if (access == Access::load && !history.store) stop("load of unwritten shared memory");
    if (races(history.store) || (access == Access::store && races(history.load))) {
      stop("race in shared memory");
    }
    (access == Access::store ? history.store : history.load) = running_->clock;
    if (traffic_ != nullptr) running_->shared_touches.push_back({offset, bytes});
    return &memory_[offset / 8];
  }

  void global(Access access, const void* address, unsigned bytes) override {
    const auto number = reinterpret_cast<std::uintptr_t>(address);
    if (number % bytes != 0) stop("misaligned global address");
    if (traffic_ == nullptr) return;
    running_->global_touches.at(static_cast<std::size_t>(access)).push_back({number, bytes});
  }

 private:
  void wait(std::vector<Thread*>& waiting, unsigned expected) {
    waiting.push_back(running_);
    if (waiting.size() == expected) {
      ready_.insert(ready_.begin(), waiting.begin(), waiting.end());
      waiting.clear();
    }
    running_->fiber.pause();
  }

  /// The fiber is never resumed: an exception cannot leave it.
  void stop(const char* fault) {
    fault_ = text("thread ", thread(), ": ", fault);
    running_->fiber.pause();
  }

  void count_traffic() {
    for (auto warp = threads_.begin(); warp != threads_.end(); warp += warp_size) {
      const auto replay = [&](auto touches_of, void (Traffic::*add)(std::span<const Touch>)) {
        std::vector<std::vector<Touch>> instructions;
        for (Thread& lane : std::span(warp, warp_size)) {
          const std::vector<Touch> touches = std::exchange(touches_of(lane), {});
          instructions.resize(std::max(instructions.size(), touches.size()));
          for (std::size_t each = 0; each < touches.size(); ++each) {
            instructions[each].push_back(touches[each]);
          }
        }
        for (const std::vector<Touch>& lanes : instructions) (traffic_->*add)(lanes);
      };
      replay([](Thread& lane) -> auto& { return lane.shared_touches; }, &Traffic::add_shared);
      replay([](Thread& lane) -> auto& { return lane.global_touches[0]; }, &Traffic::add_global);
      replay([](Thread& lane) -> auto& { return lane.global_touches[1]; }, &Traffic::add_global);
    }
  }

  const Grid& grid_;
  Traffic* traffic_;
  unsigned index_ = 0;
  std::vector<Thread> threads_;
  std::vector<std::uint64_t> memory_;
  std::vector<History> history_;
  std::deque<Thread*> ready_;
  std::vector<Thread*> at_barrier_;
  std::vector<std::vector<Thread*>> at_warp_barrier_;
  Thread* running_ = nullptr;
  std::string fault_;
};

}  // namespace

void run(const Grid& grid, Traffic* traffic) {
  Block block(grid, traffic);
  for (const unsigned index : grid.blocks) block.run(index);
}

}  // namespace stagefft::emulator
