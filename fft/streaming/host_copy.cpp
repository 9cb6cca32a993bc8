#include "fft/streaming/host_copy.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "fft/cpu/base/parallel_for.hpp"
#include "plans/base/powers.hpp"

namespace stagefft {

HostCopy::HostCopy(std::vector<plans::Axis> loops, int element_bytes)
    : loops_(std::move(loops)),
      bytes_(plans::volume(loops_) * element_bytes),
      run_bytes_(element_bytes) {
  if (!loops_.empty() && loops_.front().in_stride == 1) {
    run_bytes_ *= loops_.front().size;
    loops_.erase(loops_.begin());
  }
  if (loops_.empty()) loops_.emplace_back();
  for (plans::Axis& loop : loops_) loop.in_stride *= element_bytes;
}

template <class Visit>
void HostCopy::for_each_piece(int threads, const Visit& visit) const {
  constexpr std::int64_t task_bytes = 256 << 10;
  const std::int64_t tasks = plans::ceil_divide(bytes_, task_bytes);
  const auto run_task = [&](std::int64_t task, int /*thread*/) noexcept {
    const std::int64_t end = std::min((task + 1) * task_bytes, bytes_);
    for (std::int64_t at = task * task_bytes; at < end;) {
      std::int64_t run = at / run_bytes_;
      std::int64_t done = at % run_bytes_;
      std::int64_t left_in_row = loops_.front().size - (run % loops_.front().size);
      std::int64_t start = 0;
      for (const plans::Axis& loop : loops_) {
        start += run % loop.size * loop.in_stride;
        run /= loop.size;
      }
      for (; left_in_row > 0 && at < end; --left_in_row, start += loops_.front().in_stride) {
        const std::int64_t bytes = std::min(run_bytes_ - done, end - at);
        visit(start + std::exchange(done, 0), at, bytes);
        at += bytes;
      }
    }
  };
  cpu::parallel_for(tasks, static_cast<int>(std::min<std::int64_t>(threads, tasks)), run_task);
}

void HostCopy::pack(const std::byte* array, std::byte* dense, int threads) const {
  for_each_piece(threads, [&](std::int64_t in_array, std::int64_t in_dense, std::size_t bytes) {
    std::memcpy(dense + in_dense, array + in_array, bytes);
  });
}

void HostCopy::unpack(const std::byte* dense, std::byte* array, int threads) const {
  for_each_piece(threads, [&](std::int64_t in_array, std::int64_t in_dense, std::size_t bytes) {
    std::memcpy(array + in_array, dense + in_dense, bytes);
  });
}

}  // namespace stagefft
