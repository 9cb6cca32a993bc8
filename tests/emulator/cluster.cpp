#include "tests/emulator/cluster.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "plans/base/text.hpp"

namespace stagefft::emulator {

namespace {

Hardware* running_cluster = nullptr;

}  // namespace

Cluster::Cluster(const Grid& grid, Traffic* traffic)
    : grid_(grid),
      traffic_(traffic),
      blocks_(static_cast<std::size_t>(grid.shape.blocks_per_cluster)),
      threads_(blocks_.size() * static_cast<std::size_t>(grid.shape.threads)) {}

void Cluster::start(unsigned index) {
  index_ = index;
  unfinished_ = threads_.size();
  openings_ = 0;
  auto thread = threads_.begin();
  for (Block& block : blocks_) {
    block.memory.reset(grid_.shape.shared_bytes);
    block.counts_bytes = false;
    block.bytes_received = block.bytes_expected = 0;
    for (int number = 0; number < grid_.shape.threads; ++number, ++thread) {
      thread->block = &block;
      thread->clock = {.thread = number};
      thread->must_release = false;
      thread->fiber.start([this] {
        grid_.entry(&running_cluster, grid_.parameters);
        --unfinished_;
      });
      ready_.push_back(&*thread);
    }
  }
}

bool Cluster::advance() {
  running_cluster = this;
  for (turn_is_over_ = false; !ready_.empty() && !turn_is_over_;) {
    running_ = ready_.front();
    ready_.pop_front();
    running_->fiber.resume();
  }
  if (fault_.empty() && ready_.empty() && unfinished_ > 0) fault_ = "deadlock";
  if (!fault_.empty()) throw std::logic_error(text("cluster ", index_, ": ", fault_));
  if (unfinished_ == 0 && traffic_ != nullptr) count_traffic();
  return unfinished_ > 0;
}

int Cluster::block() const {
  return static_cast<int>(index_ * blocks_.size()) +
         static_cast<int>(running_->block - blocks_.data());
}

void Cluster::barrier() {
  ++running_->clock.barriers;
  turn_is_over_ = std::ssize(running_->block->at_barrier) + 1 == grid_.shape.threads;
  meet(running_->block->at_barrier, grid_.shape.threads);
}

void Cluster::warp_barrier() {
  ++running_->clock.warp_barriers;
  meet(running_->block->at_warp_barrier.at(static_cast<std::size_t>(thread() / warp_size)),
       warp_size);
}

unsigned Cluster::broadcast(unsigned value) {
  if (thread() == 0) running_->block->broadcast = value;
  barrier();
  return running_->block->broadcast;
}

void Cluster::yield() {
  turn_is_over_ = true;
  ready_.push_back(running_);
  running_->fiber.pause();
}

void* Cluster::shared(Access access, int offset, int bytes) {
  running_->must_release = true;
  return touch(*running_->block, access, offset, bytes, running_->clock);
}

void Cluster::global(Access access, const void* address, int bytes) {
  const Touch touch{reinterpret_cast<std::uintptr_t>(address), static_cast<unsigned>(bytes)};
  if (touch.address % touch.bytes != 0) stop("misaligned global address");
  if (traffic_ != nullptr) {
    running_->global_touches.at(static_cast<std::size_t>(access)).push_back(touch);
  }
}

void Cluster::start_counting_bytes() {
  if (running_->clock.opened > 0) stop("the count of bytes starts after a trade has");
  running_->block->counts_bytes = true;
}

void Cluster::release_shared_memory() { running_->must_release = false; }

void Cluster::open_to_cluster() {
  Clock& clock = running_->clock;
  if (!running_->block->counts_bytes) stop("a block opens before it counts bytes");
  if (running_->must_release) stop("a thread opens without releasing shared memory");
  if (clock.opened++ != clock.received) stop("a thread opens twice for one trade");
  if (++openings_ % threads_.size() == 0) wake(at_opening_);
}

void Cluster::wait_until_cluster_is_open() {
  Clock& clock = running_->clock;
  if (openings_ < threads_.size() * static_cast<std::size_t>(clock.cluster_opened + 1)) {
    wait(at_opening_);
  }
  ++clock.cluster_opened;
}

void* Cluster::shared_in_cluster(int rank, int offset, int bytes) {
  if (running_->clock.cluster_opened != running_->clock.received + 1) {
    stop("store to a cluster that may not be open");
  }
  Block& target = blocks_.at(static_cast<std::size_t>(rank));
  target.bytes_received += bytes;
  if (target.bytes_received == target.bytes_expected) wake(target.at_inbox);
  Clock clock = running_->clock;
  clock.in_flight = true;
  return touch(target, Access::store, offset, bytes, clock);
}

void Cluster::wait_for_cluster_stores(int bytes, int earlier) {
  if (earlier != running_->clock.received) stop("a thread waits for the wrong trade");
  Block& own = *running_->block;
  own.bytes_expected = bytes * (earlier + 1);  // every trade moves the whole tile
  if (own.bytes_received < own.bytes_expected) wait(own.at_inbox);
  if (own.bytes_received > own.bytes_expected) stop("a block is sent more than it expects");
  ++running_->clock.received;
}

void Cluster::wait(Waiting& waiting) {
  waiting.push_back(running_);
  running_->fiber.pause();
}

void Cluster::meet(Waiting& waiting, int expected) {
  waiting.push_back(running_);
  if (std::ssize(waiting) == expected) wake(waiting);
  running_->fiber.pause();
}

void Cluster::wake(Waiting& waiting) {
  ready_.insert(ready_.begin(), waiting.begin(), waiting.end());
  waiting.clear();
}

/// The fiber is never resumed: an exception cannot leave it.
void Cluster::stop(const char* fault) {
  fault_ = text("thread ", thread(), ": ", fault);
  turn_is_over_ = true;
  running_->fiber.pause();
}

void* Cluster::touch(Block& block, Access access, int offset, int bytes, const Clock& clock) {
  if (const char* fault = block.memory.record(access, offset, bytes, clock)) stop(fault);
  if (traffic_ != nullptr) {
    running_->shared_touches.push_back(
        {static_cast<std::uintptr_t>(offset), static_cast<unsigned>(bytes)});
  }
  return block.memory.address(offset);
}

void Cluster::count_traffic() {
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

}  // namespace stagefft::emulator
