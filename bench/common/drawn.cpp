#include "bench/common/drawn.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string>
#include <string_view>

#include "plans/base/factors.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"

namespace stagefft::bench {
namespace {

constexpr std::array named_kinds = {std::pair("c2c", Kind::complex),
                                    std::pair("r2c", Kind::real_to_complex),
                                    std::pair("c2r", Kind::complex_to_real)};

/// The standard fixes an engine's output, but not a distribution's, so this uses none.
class Drawer {
 public:
  Drawer(std::uint64_t seed, int count) : engine_(seed), count_(count) {}

  /// One shape from each of `count` equal parts of the range. Its sides differ by up to a factor of
  /// 2, and if `smooth` they have no prime factor above 13. Otherwise they do have one.
  std::vector<Shape> shapes(const Shape& least, const Shape& most, bool smooth = true) {
    std::vector<Shape> drawn;
    while (std::ssize(drawn) < count_) {
      const double share = (static_cast<double>(drawn.size()) + uniform()) / count_;
      Shape shape;
      for (std::size_t axis = 0; axis < least.size(); ++axis) {
        const auto low = static_cast<double>(least[axis]);
        const double aspect = least.size() > 1 ? std::exp2(uniform() - 0.5) : 1;
        const double aim = aspect * low * std::pow(static_cast<double>(most[axis]) / low, share);
        shape.push_back(nearest(aim, least[axis], most[axis], smooth));
      }
      const auto suits = [&](const Shape& other) { return other != shape; };
      if (!plans::is_power_of_two(product(shape)) &&
          (std::ranges::all_of(drawn, suits) || uniform() < 0.01)) {
        drawn.push_back(shape);
      }
    }
    return drawn;
  }

  /// Images and volumes in turn, of 2^15 to 2^25 points. Their sides are powers of two from 16 up,
  /// and not all equal.
  std::vector<Shape> boxes() {
    std::vector<Shape> drawn;
    while (std::ssize(drawn) < count_) {
      Shape shape(2 + (drawn.size() % 2));
      const int choices = shape.size() == 2 ? 10 : 6;
      for (std::int64_t& side : shape) side = plans::two_to(between(4, 3 + choices));
      const int bits = plans::ceil_log2(product(shape));
      if (bits >= 15 && bits <= 25 && std::ranges::min(shape) < std::ranges::max(shape) &&
          std::ranges::count(drawn, shape) == 0) {
        drawn.push_back(shape);
      }
    }
    return drawn;
  }

  /// Both ends are possible.
  int between(int least, int most) {
    return least + static_cast<int>((most + 1 - least) * uniform());
  }

 private:
  /// In [0, 1).
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

  static std::int64_t nearest(double aim, std::int64_t least, std::int64_t most, bool smooth) {
    const std::int64_t start = std::clamp<std::int64_t>(std::llround(aim), least, most);
    for (std::int64_t distance = 0;; ++distance) {
      for (const std::int64_t length : {start + distance, start - distance}) {
        if (length < least || length > most) continue;
        if ((plans::largest_prime_factor(length) <= 13) == smooth) return length;
      }
    }
  }

  std::mt19937_64 engine_;
  int count_;
};

}  // namespace

std::vector<Family> drawn_families(Precision precision, std::uint64_t seed, int count) {
  using enum Kind;
  Drawer drawer(seed, count);
  std::vector<Family> families;
  const auto add = [&](const std::string& name, Kind kind, const std::vector<Shape>& shapes) {
    families.push_back({"drawn_" + name, precision, kind, shapes});
  };
  add("short_rows", complex, drawer.shapes({10}, {8192}));
  add("r2c_rows", real_to_complex, drawer.shapes({100}, {1000000}));
  add("c2r_rows", complex_to_real, drawer.shapes({100}, {1000000}));
  add("long_rows", complex, drawer.shapes({10000}, {10000000}));
  add("large_primes", complex, drawer.shapes({17}, {1000000}, false));
  for (const auto& [name, kind] : named_kinds) {
    // Images and volumes take turns.
    std::vector<Shape> shapes = drawer.shapes({96, 96}, {3000, 4000});
    const std::vector<Shape> volumes = drawer.shapes({48, 48, 48}, {384, 384, 384});
    for (int each = 1; each < count; each += 2) shapes[each] = volumes[each];
    add(name + std::string("_nd"), kind, shapes);
  }
  return families;
}

std::vector<Family> drawn_boxes(Precision precision, std::uint64_t seed) {
  Drawer drawer(seed + static_cast<std::uint64_t>(precision), 7);
  std::vector<Family> families;
  families.reserve(named_kinds.size());
  for (const auto& [name, kind] : named_kinds) {
    families.push_back({"drawn_" + std::string(name) + "_boxes", precision, kind, drawer.boxes()});
  }
  return families;
}

std::vector<Family> drawn_layouts(std::uint64_t seed) {
  constexpr int count = 10;
  Drawer drawer(~seed, count);
  const auto power = [&](int least, int most) {
    return plans::two_to(drawer.between(least, most));
  };
  std::vector<Family> families;
  const auto add = [&](const std::string& layout, const Shape& shape, std::int64_t columns) {
    const auto& [name, kind] = named_kinds.at(drawer.between(0, 2));
    const auto precision = drawer.between(0, 2) == 0 ? Precision::fp64 : Precision::fp32;
    families.push_back({text(layout, "_", name, "_", plans::name(precision), "/columns:", columns),
                        precision,
                        kind,
                        {shape},
                        Batch::first,
                        gibibyte,
                        columns});
  };
  for (const Shape& box : drawer.boxes()) add("box", box, 1);
  for (int each = 0; each < count; ++each) {
    const std::int64_t length = power(8, 16);
    add("middle_axis", {length}, std::int64_t{4} * drawer.between(4, 250));
    const std::int64_t other = power(8, 16);
    add("odd_width", {other}, (2 * drawer.between(2, 500)) + 1);
    const Shape image = {power(6, 9), power(6, 9)};
    add("channels_last", image, std::array{2, 3, 4, 8, 16, 24, 64}.at(drawer.between(0, 6)));
  }
  return families;
}

std::vector<Shape> drawn_mixture(std::uint64_t seed, const Shape& least, const Shape& most,
                                 int count) {
  std::vector<Shape> shapes = Drawer(seed, count).shapes(least, most);
  for (int each = 1; each < count; each += 3) {
    for (std::int64_t& side : shapes[each])
      side = plans::two_to(static_cast<int>(std::lround(std::log2(side))));
  }
  return shapes;
}

std::vector<Family> drawn_everyday(Precision precision, std::uint64_t seed) {
  std::vector<Family> families;
  const auto add = [&](const std::string& name, Kind kind, const std::vector<Shape>& shapes,
                       Batch batch = Batch::first, std::int64_t channels = 1) {
    families.push_back({"drawn_" + name, precision, kind, shapes, batch, mebibyte / 4, channels});
  };
  for (const auto& [name, kind] : named_kinds) {
    add(text("batched_", name, "_rows"), kind, drawn_mixture(seed++, {16}, {16384}, 12));
    add(text("batched_", name, "_images"), kind, drawn_mixture(seed++, {16, 16}, {512, 512}, 6));
    add(text("lone_", name, "_short"), kind, drawn_mixture(seed++, {10}, {255}, 12), Batch::none);
    add(text("lone_", name, "_long"), kind, drawn_mixture(seed++, {256}, {16384}, 9), Batch::none);
    for (const int channels : {2, 3, 6}) {
      add(text("channels_", name, "_rows_", channels), kind,
          drawn_mixture(seed++, {64}, {16384}, 3), Batch::first, channels);
    }
    add(text("channels_", name, "_images_3"), kind, drawn_mixture(seed++, {32, 32}, {400, 400}, 3),
        Batch::first, 3);
  }
  return families;
}

std::vector<Family> drawn_small_problems(std::uint64_t seed) {
  constexpr int count = 10;
  Drawer drawer(seed, count);
  std::vector<Family> families;
  for (const auto& [least, most] : {std::pair<Shape, Shape>{{64}, {1 << 20}},
                                    {{32, 32}, {2048, 2048}},
                                    {{16, 16, 16}, {192, 192, 192}}}) {
    for (const Shape& shape : drawn_mixture(seed++, least, most, count)) {
      const auto& [name, kind] = named_kinds.at(drawer.between(0, 2));
      const int fewest_bits =
          std::max(16, plans::floor_log2(product(shape) * point_bytes(Precision::fp32, kind)));
      const int bits = drawer.between(fewest_bits, 26);
      families.push_back({text("small_", name, "_", plans::two_to(bits - 9), "KiB"),
                          Precision::fp32,
                          kind,
                          {shape},
                          Batch::first,
                          plans::two_to(bits + 1)});
    }
  }
  return families;
}

std::vector<Shape> drawn_lengths(std::uint64_t seed, const std::vector<LengthRange>& ranges) {
  std::vector<Shape> shapes;
  for (const auto& [least, most, unit, count] : ranges) {
    for (const Shape& units : Drawer(seed++, count).shapes({least / unit}, {most / unit}))
      shapes.push_back({units.front() * unit});
  }
  return shapes;
}

std::uint64_t take_seed(int& argc, char** argv) {
  constexpr std::string_view option = "--seed=";
  char** const end = argv + argc;
  char** const found =
      std::find_if(argv + 1, end, [&](std::string_view word) { return word.starts_with(option); });
  if (found == end) return published_seed;
  const std::uint64_t seed = std::stoull(*found + option.size());
  std::rotate(found, found + 1, end);
  --argc;
  return seed;
}

}  // namespace stagefft::bench
