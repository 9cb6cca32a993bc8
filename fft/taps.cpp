#include "fft/taps.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "plans/base/powers.hpp"

namespace stagefft {
namespace {

double read(const std::byte* address, Scalar scalar) {
  double wide = 0;
  plans::with_type(scalar, [&]<class Type>(Type value) {
    std::memcpy(&value, address, sizeof(value));
    wide = static_cast<std::conditional_t<std::is_class_v<Type>, float, double>>(value);
  });
  return wide;
}

}  // namespace

Taps::Taps(const Backend& backend, const plans::Transform& transform)
    : filter_(transform.filter.value_or(plans::Filter{})),
      axes_(transform.axes),
      phases_(filter_.phases.begin(), filter_.phases.end()) {
  // Linux would grant more memory than there is, and then end the process when that is used.
  constexpr double bytes_per_point = 3 * sizeof(std::complex<double>);
  const double memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  if (bytes_per_point * static_cast<double>(plans::volume(axes_)) > memory) throw std::bad_alloc();

  const auto [begin, end] = filter_.taps.extent;
  if (begin == end) return;
  bytes_.resize(static_cast<std::size_t>(end - begin));
  backend.copy(bytes_.data(), static_cast<const std::byte*>(filter_.taps.data) + begin,
               bytes_.size(), filter_.stream, Destination::unused);
}

void Taps::respond(std::int64_t channel, double factor, std::complex<double>* response) const {
  std::int64_t first = 0;
  for (const plans::Axis& axis : filter_.channels) {
    first += channel % axis.size * axis.in_stride;
    channel /= axis.size;
  }
  std::fill_n(response, plans::volume(axes_), 0);
  place(0, first, factor, 0, response);
}

void Taps::place(std::size_t axis, std::int64_t source, std::complex<double> factor,
                 std::int64_t target, std::complex<double>* response) const {
  if (axis == axes_.size()) {
    response[target] = phases_.empty() ? factor.real() * tap(source) : factor;
    return;
  }
  const plans::Lags& lags = filter_.lags[axis];
  const std::int64_t length = axes_[axis].size;
  for (std::int64_t each = 0; each < filter_.axes[axis].size; ++each) {
    const std::int64_t lag = filter_.correlates ? -each : each;
    const std::complex<double> product = phases_.empty() ? factor : factor * phases_[axis].at(each);
    for (std::int64_t index =
             lags.lowest + plans::modulo(lag - lags.offset - lags.lowest, lags.period);
         index <= lags.highest; index += lags.period) {
      place(axis + 1, source + (each * filter_.axes[axis].in_stride), product,
            (target * length) + (index < 0 ? index + length : index), response);
    }
  }
}

std::complex<double> Taps::tap(std::int64_t offset) const {
  const ElementType type = filter_.taps.type;
  const std::byte* address =
      bytes_.data() + ((offset * plans::bytes_of(type)) - filter_.taps.extent.begin);
  const auto [real, imag] = plans::parts_of({static_cast<std::uint8_t>(*address)});
  std::complex<double> value(real, imag);
  if (type.scalar != Scalar::int4) {
    value = {read(address, type.scalar),
             type.complex ? read(address + plans::bytes_of(type.scalar), type.scalar) : 0};
  }
  return filter_.correlates ? std::conj(value) : value;
}

}  // namespace stagefft
