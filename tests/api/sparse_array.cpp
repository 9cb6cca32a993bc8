#include "tests/api/sparse_array.hpp"

#include <sys/mman.h>

#include <new>
#include <utility>

#include "fft/backend.hpp"
#include "reference/layout.hpp"

#if STAGEFFT_CUDA
#include "tests/api/cuda_call.hpp"
#endif

namespace stagefft::test {
namespace {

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

}  // namespace

template <class Real>
SparseArray<Real>::SparseArray(Target target, Device device, std::size_t size)
    : device_(std::move(device)),
      memory_(std::static_pointer_cast<std::complex<Real>>(
          allocate_zeros(target, size * sizeof(std::complex<Real>)))) {}

template <class Real>
void SparseArray<Real>::write(std::int64_t offset, std::span<const std::complex<Real>> values) {
  device_.backend().copy(data() + offset, values.data(), values.size_bytes(), nullptr);
}

template <class Real>
void SparseArray<Real>::read(std::int64_t offset, std::size_t count, Values<Real>& values) const {
  values.resize(values.size() + count);
  const auto piece = std::span(values).last(count);
  device_.backend().copy(piece.data(), memory_.get() + offset, piece.size_bytes(), nullptr);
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
Values<Real> solve_rows(Target target, const Device& device, const Problem& problem,
                        Placement placement, const std::vector<std::int64_t>& rows,
                        const Values<Real>& input) {
  const auto in_layout = reference::Layout::input(problem);
  const auto out_layout = reference::Layout::output(problem);
  const auto width = static_cast<std::size_t>(problem.shape[1]);
  SparseArray<Real> in(target, device, in_layout.footprint());
  SparseArray<Real> out = placement == Placement::in_place
                              ? in
                              : SparseArray<Real>(target, device, out_layout.footprint());

  for (std::size_t index = 0; index < rows.size(); ++index) {
    in.write(rows[index] * in_layout.stride(0), std::span(input).subspan(index * width, width));
  }
  const Plan<std::complex<Real>> plan(device, problem);
  plan.execute(in.data(), out.data());
  Values<Real> output;
  for (const std::int64_t row : rows) out.read(row * out_layout.stride(0), width, output);
  return output;
}

template class SparseArray<float>;
template class SparseArray<double>;
template Values<float> solve_rows(Target, const Device&, const Problem&, Placement,
                                  const std::vector<std::int64_t>&, const Values<float>&);
template Values<double> solve_rows(Target, const Device&, const Problem&, Placement,
                                   const std::vector<std::int64_t>&, const Values<double>&);

}  // namespace stagefft::test
