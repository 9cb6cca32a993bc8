// For real data, a convolution takes the packed spectrum Z to A·Z + B·conj Z[-k]. Splitting the
// taps h and the data into even and odd samples along the halved axis shows that A and B are the
// spectra of
//
//   a[m] = h[2m] + i·(h[2m+1] - h[2m-1]) / 2,      b[m] = i·(h[2m+1] + h[2m-1]) / 2.

#include "fft/gpu/filter.hpp"

#include <complex>
#include <numeric>

#include <stagefft/plan.hpp>

#include "fft/taps.hpp"
#include "plans/dimensions.hpp"

namespace stagefft::gpu {
namespace {

using Wide = std::complex<double>;

/// From rows of `length` taps to all of a, and then all of b.
void split_real(const Wide* taps, std::int64_t count, std::int64_t length, Wide* halves) {
  for (std::int64_t even = 0; even < count; even += 2) {
    const double after = taps[even + 1].real();
    const double before = taps[even - 1 + (even % length == 0 ? length : 0)].real();
    halves[even / 2] = {taps[even].real(), (after - before) / 2};
    halves[(count + even) / 2] = {0, (after + before) / 2};
  }
}

/// One loop for each digit, from a row-major spectrum (`in_stride`) to the order of the passes.
std::vector<plans::Axis> scrambling(const plans::Packed& packed, const plans::Recipe& recipe) {
  std::vector<plans::Axis> loops;
  for (const plans::Dimension& each : split_into_digits(packed, plans::pass_stages(recipe))) {
    if (!each.digit) continue;
    const std::int64_t below =
        plans::volume({packed.axes.begin() + each.digit->axis + 1, packed.axes.end()});
    loops.push_back(
        {each.size, below * each.digit->frequency_stride, below * each.digit->index_stride});
  }
  return loops;
}

template <class Real>
void scramble(std::span<const plans::Axis> loops, const Wide* from, std::complex<Real>* to) {
  if (loops.empty()) {
    *to = std::complex<Real>(*from);
    return;
  }
  const plans::Axis& outer = loops.back();
  for (std::int64_t index = 0; index < outer.size; ++index) {
    scramble(loops.first(loops.size() - 1), from + (index * outer.in_stride),
             to + (index * outer.out_stride));
  }
}

template <class Real>
Buffer<std::byte> prepare(const Device& device, const plans::Schedule& schedule) {
  const plans::Transform& transform = schedule.transform;
  const plans::Packed packed = plans::pack(transform);
  const std::int64_t points = plans::volume(packed.axes);
  const std::int64_t planes = packed.fold == plans::Fold::none ? 1 : 2;
  Problem problem{.shape = {planes}};
  for (const plans::Axis& axis : packed.axes) {
    problem.axes.push_back(static_cast<int>(problem.shape.size()));
    problem.shape.push_back(axis.size);
  }

  Buffer<std::byte> filter(device, filter_bytes(transform));
  const Device host = Device::cpu();
  const Plan<Wide> forward(host, problem);
  const Taps taps(device.backend(), transform);
  const std::vector<plans::Axis> loops = scrambling(packed, schedule.recipe);
  Buffer<Wide> response(host, static_cast<std::size_t>(planes * points));
  Buffer<Wide> other(host, response.size());
  Buffer<std::complex<Real>> spectra(host, filter.size() / sizeof(std::complex<Real>));
  for (std::int64_t channel = 0; channel < taps.channels(); ++channel) {
    taps.respond(channel, 1 / static_cast<double>(points), response.data());
    if (planes == 2) {
      split_real(response.data(), 2 * points, transform.axes.back().size, other.data());
      std::swap(response, other);
    }
    forward.execute(response.data(), other.data());
    for (std::int64_t plane = 0; plane < planes; ++plane) {
      scramble(loops, other.data() + (plane * points),
               spectra.data() + (((channel * planes) + plane) * points));
    }
  }
  device.backend().copy(filter.data(), spectra.data(), filter.size(),
                        transform.filter.value_or(plans::Filter{}).stream, Destination::unused);
  return filter;
}

}  // namespace

std::size_t filter_bytes(const plans::Transform& transform) {
  const std::int64_t channels = plans::volume(transform.filter.value_or(plans::Filter{}).channels);
  return static_cast<std::size_t>(channels * plans::volume(transform.axes) *
                                  plans::complex_bytes(transform.precision));
}

Buffer<std::byte> prepare_filter(const Device& device, const plans::Schedule& schedule) {
  return schedule.transform.precision == Precision::fp32 ? prepare<float>(device, schedule)
                                                         : prepare<double>(device, schedule);
}

}  // namespace stagefft::gpu
