// Highway compiles this file once for each instruction set, and picks among them at run time.

#include "fft/cpu/simd/kernel.hpp"

#include "fft/cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fft/cpu/simd/kernel.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "fft/cpu/simd/fix_up-inl.hpp"
#include "fft/cpu/simd/load_store-inl.hpp"
#include "fft/cpu/simd/short_pass-inl.hpp"
#include "fft/cpu/simd/steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {
namespace {

/// Multiplies point k of every line by w^(k·twiddle_index).
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_LOOP void twiddle_columns(const plans::RootPowers& roots, std::int64_t points,
                                   const Panel<Real>& panel, Tile<Tag> tile) {
  for (std::int64_t point = 1; point < points; ++point) {
    const auto root =
        ComplexVec<Tag>::broadcast(std::complex<Real>(roots.power(point * panel.twiddle_index)));
    for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
      (tile.load(point, strip) * root).store(tile.at(point, strip));
    }
  }
}

/// FourStep's intermediate has room for whole strips.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_HELPER std::pair<Access, Access> accesses_for(const Pass<Real>& pass,
                                                       const Panel<Real>& panel) {
  return {access_for<Tag>(panel.source, panel.width, pass.points),
          access_for<Tag>(panel.target, pass.twiddles ? lanes<Tag> : panel.width, pass.results())};
}

/// The code for any pass with a tile. In full, a pass loads the tile, runs the steps in it and
/// stores it. Where it can, the first step loads from the source itself, and the last stores to the
/// target.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_in_tile(const Pass<Real>& pass, const Panel<Real>& panel,
                               Real* memory) noexcept {
  const Tile<Tag> tile(memory, panel.strips);
  const auto [in, out] = accesses_for<Tag>(pass, panel);
  const bool fix_up_first = pass.real && pass.direction == Direction::inverse;
  const bool fix_up_last = pass.real && pass.direction == Direction::forward;
  const bool steps_load = in == Access::across && !fix_up_first && !pass.steps.empty() &&
                          can_touch_memory<Tag>(pass.steps.front().radix);
  const bool steps_store = out == Access::across && !fix_up_last && !pass.twiddles &&
                           !pass.column_roots && pass.steps.size() > 1 &&
                           can_touch_memory<Tag>(pass.steps.back().radix);

  if (!steps_load) load_tile(pass, panel, tile, in);
  if (fix_up_first) fix_up_tile(pass, panel, tile);
  if (!pass.steps.empty()) run_steps<Tag>(pass, panel, memory, steps_load, steps_store);
  if (fix_up_last) fix_up_tile(pass, panel, tile);
  if (pass.column_roots) twiddle_columns(*pass.column_roots, pass.points, panel, tile);
  if (!steps_store) store_tile(pass, panel, tile, out);
}

template <class Tag, class Real = RealOf<Tag>>
PassCode<Real> code_for(const Pass<Real>& pass, const Panel<Real>& panel) noexcept {
  const auto [in, out] = accesses_for<Tag>(pass, panel);
  if (pass.is_line_fix_up()) {
    const bool contiguous = in == Access::across && out == Access::across && lanes<Tag> > 1;
    return contiguous ? fix_up_line<Tag, true> : fix_up_line<Tag, false>;
  }
  const PassCode<Real> in_registers = code_in_registers<Tag>(pass, panel.width, in, out);
  return in_registers != nullptr ? in_registers : run_in_tile<Tag>;
}

/// Adds the kernel for this vector, and those for each half of it down to 128 bits.
template <class Tag>
void add_kernels(std::vector<Kernel<RealOf<Tag>>>& kernels) {
  static_assert(sizeof(hn::Vec<Tag>) <= cache_line_bytes);
  kernels.push_back({hwy::TargetName(HWY_TARGET), lanes<Tag>, has_masks<Tag>, code_for<Tag>});
  if constexpr (sizeof(hn::Vec<Tag>) > 16) add_kernels<hn::Half<Tag>>(kernels);
}

KernelLists kernel_lists() {
  KernelLists lists;
  add_kernels<hn::ScalableTag<float>>(std::get<0>(lists));
  add_kernels<hn::ScalableTag<double>>(std::get<1>(lists));
  return lists;
}

}  // namespace
}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stagefft::cpu {

HWY_EXPORT(kernel_lists);

KernelLists best_kernel_lists() { return HWY_DYNAMIC_DISPATCH(kernel_lists)(); }

}  // namespace stagefft::cpu
#endif
