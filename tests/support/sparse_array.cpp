#include "tests/support/sparse_array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

#include "fft/backend.hpp"

#if STAGEFFT_CUDA
#include "tests/cuda/cuda_call.hpp"
#endif

namespace stagefft::test {
namespace {

using reference::Layout;

std::shared_ptr<void> allocate_zeros([[maybe_unused]] Target target, std::size_t bytes) {
#if STAGEFFT_CUDA
  if (target == Target::cuda) {
    void* memory = nullptr;
    cuda_call(cudaMalloc(&memory, bytes));
    std::shared_ptr<void> owner(memory, cudaFree);
    cuda_call(cudaMemset(memory, 0, bytes));
    cuda_call(cudaDeviceSynchronize());
    return owner;
  }
#endif
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_NOHUGEPAGE);  // or each element touched could cost 2 MiB
  return {memory, [bytes](void* mapping) { munmap(mapping, bytes); }};
}

Layout row_of(const Layout& layout) {
  return Layout({layout.shape().begin() + 1, layout.shape().end()},
                {layout.strides().begin() + 1, layout.strides().end()}, layout.domain());
}

}  // namespace

template <class Real>
SparseArray<Real>::SparseArray(Target target, Device device, std::size_t size)
    : device_(std::move(device)),
      memory_(std::static_pointer_cast<std::complex<Real>>(
          allocate_zeros(target, size * sizeof(std::complex<Real>)))) {}

template <class Real>
void SparseArray<Real>::write(std::int64_t offset, std::span<const std::complex<Real>> values) {
  write(offset, Layout({std::ssize(values)}), {values.begin(), values.end()});
}

template <class Real>
void SparseArray<Real>::read(std::int64_t offset, std::size_t count, Values<Real>& values) const {
  read(offset, Layout({static_cast<std::int64_t>(count)}), values);
}

template <class Real>
void SparseArray<Real>::write(std::int64_t offset, const Layout& piece,
                              const Values<Real>& values) {
  const std::vector<Real> parts = as_parts(piece, values);
  device_.backend().copy(address(offset, piece), parts.data(), parts.size() * sizeof(Real), nullptr,
                         Destination::in_use);
}

template <class Real>
void SparseArray<Real>::read(std::int64_t offset, const Layout& piece, Values<Real>& values) const {
  std::vector<Real> parts(span_in_parts(piece));
  device_.backend().copy(parts.data(), address(offset, piece), parts.size() * sizeof(Real), nullptr,
                         Destination::in_use);
  const Values<Real> more = read_parts(piece, parts.data());
  values.insert(values.end(), more.begin(), more.end());
}

template <class Real>
Real* SparseArray<Real>::address(std::int64_t offset, const Layout& piece) const {
  return reinterpret_cast<Real*>(memory_.get()) +
         (offset * static_cast<std::int64_t>(piece.parts()));
}

bool has_room([[maybe_unused]] Target target, [[maybe_unused]] std::size_t bytes) {
#if STAGEFFT_CUDA
  if (target == Target::cuda) {
    constexpr std::size_t headroom = std::size_t{1} << 30;
    std::size_t free = 0;
    std::size_t total = 0;
    cuda_call(cudaMemGetInfo(&free, &total));
    return bytes + headroom <= free;
  }
#endif
  return true;
}

template <class Real>
Values<Real> solve_rows(Target target, const Device& device, const Problem& problem, Kind kind,
                        Placement placement, const std::vector<std::int64_t>& rows,
                        const Values<Real>& input) {
  const Problem own = arranged(problem, kind, placement);
  const Layout in_layout = Layout::input(own, kind);
  const Layout out_layout = Layout::output(own, kind);
  const bool in_place = placement == Placement::in_place;
  SparseArray<Real> in(target, device,
                       std::max(size_for(in_layout), in_place ? size_for(out_layout) : 0));
  SparseArray<Real> out = in_place ? in : SparseArray<Real>(target, device, size_for(out_layout));

  const Layout in_row = row_of(in_layout);
  auto next = input.begin();
  for (const std::int64_t row : rows) {
    if (row >= in_layout.shape()[0]) continue;
    const auto first = std::exchange(next, next + static_cast<std::ptrdiff_t>(in_row.size()));
    in.write(row * in_layout.stride(0), in_row, {first, next});
  }
  const Solver<Real> solver = pooled<Real>(device, own, kind);
  solver(in.data(), out.data());
  Values<Real> output;
  for (const std::int64_t row : rows) {
    if (row >= out_layout.shape()[0]) continue;
    out.read(row * out_layout.stride(0), row_of(out_layout), output);
  }
  return output;
}

template class SparseArray<float>;
template class SparseArray<double>;
template Values<float> solve_rows(Target, const Device&, const Problem&, Kind, Placement,
                                  const std::vector<std::int64_t>&, const Values<float>&);
template Values<double> solve_rows(Target, const Device&, const Problem&, Kind, Placement,
                                   const std::vector<std::int64_t>&, const Values<double>&);

}  // namespace stagefft::test
