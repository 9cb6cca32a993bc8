#include "fft/taps.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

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
    : filter_(transform.filter.value_or(plans::Filter{})), axes_(transform.axes) {
  const auto [begin, end] = filter_.taps.extent;
  bytes_.resize(static_cast<std::size_t>(end - begin));
  backend.copy(bytes_.data(), static_cast<const std::byte*>(filter_.taps.data) + begin,
               bytes_.size(), filter_.stream, Destination::unused);
}

void Taps::respond(std::int64_t channel, double factor, std::complex<double>* response) const {
  const ElementType type = filter_.taps.type;
  std::int64_t first = 0;
  for (const plans::Axis& axis : filter_.channels) {
    first += channel % axis.size * axis.in_stride;
    channel /= axis.size;
  }
  std::fill_n(response, plans::volume(axes_), 0);
  const std::int64_t count = plans::volume(filter_.axes);
  for (std::int64_t tap = 0; tap < count; ++tap) {
    std::int64_t source = first;
    std::int64_t target = 0;
    std::int64_t rest = tap;
    std::int64_t weight = 1;
    for (std::size_t axis = axes_.size(); axis-- > 0; weight *= axes_[axis].size) {
      const std::int64_t index = rest % filter_.axes[axis].size;
      rest /= filter_.axes[axis].size;
      source += index * filter_.axes[axis].in_stride;
      target += ((filter_.correlates ? -index : index) & (axes_[axis].size - 1)) * weight;
    }
    const std::byte* address =
        bytes_.data() + ((source * plans::bytes_of(type)) - filter_.taps.extent.begin);
    const std::complex<double> value(
        read(address, type.scalar),
        type.complex ? read(address + plans::bytes_of(type.scalar), type.scalar) : 0);
    response[target] = factor * (filter_.correlates ? std::conj(value) : value);
  }
}

}  // namespace stagefft
