// The spectra are computed on the host, in fp64.
//
// For real data, a convolution takes the spectrum Z of the paired samples to A[k]·Z[k] + B[k]·conj
// Z[-k]. Splitting the taps h and the data into even and odd samples along the halved axis shows
// that A and B are the spectra of
//
//   a[m] = h[2m] + i·(h[2m+1] - h[2m-1]) / 2,      b[m] = i·(h[2m+1] + h[2m-1]) / 2.

#include "fft/gpu/filter.hpp"

#include <complex>
#include <numeric>

#include <stagefft/plan.hpp>

#include "fft/taps.hpp"
#include "plans/passes/digits.hpp"

namespace stagefft::gpu {
namespace {

using Wide = std::complex<double>;

/// Takes `count` taps h in rows of `length`, and writes all of a and then all of b.
void split_real(const Wide* taps, std::int64_t count, std::int64_t length, Wide* halves) {
  for (std::int64_t even = 0; even < count; even += 2) {
    const double after = taps[even + 1].real();
    const double before = taps[even - 1 + (even % length == 0 ? length : 0)].real();
    halves[even / 2] = {taps[even].real(), (after - before) / 2};
    halves[(count + even) / 2] = {0, (after + before) / 2};
  }
}

/// The loops that put a spectrum into the passes' order, one for each digit. `in_stride` is the
/// digit's stride in a row-major spectrum, and `out_stride` is that after the forward passes.
std::vector<plans::Axis> reordering(const plans::GpuProblem& problem, const plans::Recipe& recipe) {
  std::vector<plans::Axis> loops;
  for (const plans::Digit& digit : split_into_digits(problem, plans::pass_lengths(recipe))) {
    if (!digit.is_transformed()) continue;
    const std::int64_t below =
        plans::volume({problem.axes.begin() + digit.axis + 1, problem.axes.end()});
    loops.push_back({digit.size, below * digit.frequency_weight, below * digit.input_weight});
  }
  return loops;
}

template <class Real>
void reorder(std::span<const plans::Axis> loops, const Wide* from, std::complex<Real>* to) {
  if (loops.empty()) {
    *to = std::complex<Real>(*from);
    return;
  }
  const plans::Axis& outer = loops.back();
  for (std::int64_t index = 0; index < outer.size; ++index) {
    reorder(loops.first(loops.size() - 1), from + (index * outer.in_stride),
            to + (index * outer.out_stride));
  }
}

template <class Real>
Buffer<std::byte> prepare(const Device& device, const plans::Schedule& schedule) {
  const plans::Transform& transform = schedule.transform();
  const std::int64_t points = plans::volume(schedule.problem.axes);
  // A complex filter has one spectrum for each channel. A real one has two, A and B.
  const std::int64_t planes = schedule.problem.fix_up == plans::FixUp::none ? 1 : 2;
  Problem problem{.shape = {planes}};
  for (const plans::Axis& axis : schedule.problem.axes) {
    problem.axes.push_back(static_cast<int>(problem.shape.size()));
    problem.shape.push_back(axis.size);
  }

  Buffer<std::byte> filter(device, filter_bytes(transform));
  const Device host = Device::cpu();
  const Plan<Wide> forward(host, problem);
  const Taps taps(device.backend(), transform);
  const std::vector<plans::Axis> loops = reordering(schedule.problem, schedule.recipe);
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
      reorder(loops, other.data() + (plane * points),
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
  return schedule.transform().precision == Precision::fp32 ? prepare<float>(device, schedule)
                                                           : prepare<double>(device, schedule);
}

}  // namespace stagefft::gpu
