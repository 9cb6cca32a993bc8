// Moves a vector's worth of elements that lie a small stride apart, such as one of several
// interleaved channels, by whole vectors and shuffles.

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_SPACING) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_SPACING
#undef STAGEFFT_CPU_SPACING
#else
#define STAGEFFT_CPU_SPACING
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "fft/cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// Elements of `Parts` reals, `Stride` elements apart. A few *windows* cover them, each a vector's
/// worth of memory. None reaches outside the first and the last element.
template <class Tag, int Parts, int Stride>
class Spacing {
 public:
  static constexpr bool has_gaps = Stride != 1 && Stride != -1;
  /// Stores must leave the gaps alone.
  static constexpr bool can_store = !has_gaps || has_masks<Tag>;

  /// `first` is the first element, which with a negative stride is the highest.
  static STAGEFFT_HELPER hn::Vec<Tag> load(const RealOf<Tag>* first) {
    hn::Vec<Tag> value = hn::Zero(Tag{});
    unroll<windows>([&](auto window) HWY_ATTR {
      const hn::Vec<Tag> memory = hn::LoadU(Tag{}, first + start(window));
      value = shuffle<Tag, load_pattern<window>>(value, memory, all_lanes);
    });
    return value;
  }

  static STAGEFFT_HELPER void store(hn::Vec<Tag> value, RealOf<Tag>* first) {
    unroll<windows>([&](auto window) HWY_ATTR {
      const hn::Vec<Tag> memory = shuffle<Tag, store_pattern<window>>(value, value, all_lanes);
      if constexpr (has_gaps) {
        static constexpr std::array<std::uint8_t, 8> bits = mask_bits<window>();
        hn::BlendedStore(memory, hn::LoadMaskBits(Tag{}, bits.data()), Tag{},
                         first + start(window));
      } else {
        hn::StoreU(memory, Tag{}, first + start(window));
      }
    });
  }

 private:
  static constexpr int width = lanes<Tag>;
  static constexpr std::make_index_sequence<width> all_lanes{};
  /// From the first element to the last, in reals.
  static constexpr int reach = (width - Parts) * Stride;
  static constexpr int lowest = std::min(reach, 0);
  static constexpr int end = std::max(reach, 0) + Parts;
  static constexpr std::size_t windows = (end - lowest + width - 1) / width;

  static constexpr int start(int window) {
    return std::min(lowest + (window * width), end - width);
  }
  /// Where a lane's value lies in a window, or `width` if it lies outside.
  static constexpr int place(int window, int lane) {
    const int found = (lane / Parts * Parts * Stride) + (lane % Parts) - start(window);
    return found >= 0 && found < width ? found : width;
  }

  template <int Window>
  static constexpr int load_pattern(int lane) {
    return place(Window, lane) < width ? width + place(Window, lane) : lane;
  }
  /// The lane that belongs at a place in the window, or `width` in a gap.
  template <int Window>
  static constexpr int store_pattern(int wanted) {
    int lane = 0;
    while (lane < width && place(Window, lane) != wanted) ++lane;
    return lane;
  }
  template <int Window>
  static constexpr std::array<std::uint8_t, 8> mask_bits() {
    std::array<std::uint8_t, 8> bits{};
    for (int each = 0; each < width; ++each) {
      if (store_pattern<Window>(each) < width) bits[each / 8] |= 1U << (each % 8);
    }
    return bits;
  }
};

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
