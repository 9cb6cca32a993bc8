#include "tests/support/pipelines/typed_array.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

namespace stagefft::test {
namespace {

using reference::size_of;

/// In bytes.
constexpr std::int64_t guard_bytes = 32768;

/// For each Scalar, repeated to fill eight bytes.
constexpr std::array<std::uint64_t, 10> poisons = {
    0x8181818181818181, 0x8001800180018001, 0x7d557d557d557d55, 0x7fa57fa57fa57fa5,
    0x7fa555557fa55555, 0x7ff5555555555555, 0x8888888888888888, 0xfefefefefefefefe,
    0xfffefffefffefffe, 0x8000000180000001};

std::vector<View> listed(View view, const std::optional<View>& also) {
  std::vector<View> views{std::move(view)};
  if (also) views.push_back(*also);
  return views;
}

Snapshot poisoned(const std::vector<View>& views, std::int64_t misalignment) {
  std::int64_t below = 0;
  std::int64_t above = 0;
  for (const auto& [type, layout] : views) {
    const auto origin = static_cast<std::int64_t>(layout.origin());
    below = std::max(below, origin * size_of(type));
    above =
        std::max(above, (static_cast<std::int64_t>(layout.footprint()) - origin) * size_of(type));
  }
  const auto guarded = [](std::int64_t bytes) { return guard_bytes + ((bytes + 255) / 256 * 256); };
  const ElementType type = views.front().type;
  Snapshot made{std::vector<std::byte>(static_cast<std::size_t>(guarded(below) + guarded(above))),
                guarded(below) + (misalignment * size_of(type))};
  const std::uint64_t poison = poisons.at(static_cast<std::size_t>(type.scalar));
  for (std::size_t at = 0; at < made.bytes.size(); at += sizeof(poison)) {
    reference::store(poison, &made.bytes[at]);
  }
  return made;
}

/// A hash, so that elements that share an address agree.
double noise_at(Scalar scalar, std::uint64_t seed, std::int64_t place) {
  std::uint64_t word = (seed << 40) + static_cast<std::uint64_t>(place) + 1;
  for (int round = 0; round < 3; ++round) word = (word ^ (word >> 31)) * 0x9e3779b97f4a7c15;
  if (!reference::is_integer(scalar))
    return static_cast<double>(static_cast<std::int64_t>(word)) * 0x1p-63;
  const auto [least, most] = reference::limits_of(scalar);
  return least + std::floor(static_cast<double>(word >> 32) * 0x1p-32 * (most + 1 - least));
}

}  // namespace

TypedArray::TypedArray(const Device& device, View view, std::int64_t misalignment,
                       const std::optional<View>& also)
    : views_(listed(std::move(view), also)),
      initial_(poisoned(views_, misalignment)),
      buffer_(device, initial_.bytes) {}

void TypedArray::fill(const Contents& contents, std::uint64_t seed) {
  const Scalar scalar = view().type.scalar;
  const std::int64_t size = size_of(view().type);
  std::byte* const origin = initial_.bytes.data() + initial_.origin;
  std::int64_t position = 0;
  view().layout.for_each_offset([&](std::int64_t offset) {
    const std::complex<double> value = contents
                                           ? contents(position++)
                                           : std::complex(noise_at(scalar, seed, 2 * offset),
                                                          noise_at(scalar, seed, (2 * offset) + 1));
    reference::encode(view().type, value, origin + (offset * size));
  });
  restore();
}

void TypedArray::fill(const std::function<void(std::byte*)>& write) {
  write(initial_.bytes.data() + initial_.origin);
  restore();
}

std::optional<std::int64_t> TypedArray::first_change(const Snapshot& now) const {
  if (std::memcmp(now.bytes.data(), initial_.bytes.data(), now.bytes.size()) == 0) return {};
  return std::ranges::mismatch(now.bytes, initial_.bytes).in1 - now.bytes.begin() - now.origin;
}

std::optional<std::int64_t> TypedArray::first_stray_write(Snapshot now) const {
  for (const View& each : views_) {
    const std::int64_t size = size_of(each.type);
    each.layout.for_each_offset([&](std::int64_t offset) {
      const std::int64_t at = now.origin + (offset * size);
      std::copy_n(initial_.bytes.begin() + at, size, now.bytes.begin() + at);
    });
  }
  return first_change(now);
}

}  // namespace stagefft::test
