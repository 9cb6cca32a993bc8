#include "fft/distributed/step.hpp"

#include <algorithm>
#include <complex>
#include <span>
#include <utility>

#include "plans/base/powers.hpp"
#include "plans/base/roots.hpp"

namespace stagefft::distributed {
namespace {

using plans::Distribution;
using plans::Side;
using plans::View;

/// With so many rounds, the slices and the packed messages of a step take less than one array.
constexpr std::int64_t enough_rounds = 16;

/// How many rounds suit a rank's part of this size. A CPU's slice should stay in its cache, as long
/// as its messages are not short. A GPU's must be large enough to pay for its launches.
std::int64_t rounds_for(std::int64_t bytes, int ranks, bool is_cpu) {
  const std::int64_t least = is_cpu ? 32 << 10 : 1 << 20;
  const std::int64_t best =
      std::max<std::int64_t>(is_cpu ? 1 << 20 : 64 << 20, ranks * (64LL << 10));
  return std::max(std::min(enough_rounds, plans::ceil_divide(bytes, least)), bytes / best);
}

/// The order of the axes in a slice. With the axes that only the array cuts as the slowest, each
/// message is contiguous there. But a transposed slice would cost more than packing saves.
std::vector<std::size_t> order_for(const Distribution& stage, const Distribution& array) {
  std::vector<std::size_t> order = array.order();
  std::stable_partition(order.begin(), order.end() - 1, [&](std::size_t axis) {
    return array.cuts_axis(axis) && !stage.cuts_axis(axis);
  });
  return order;
}

}  // namespace

Step::Step(const Setting& setting, const Distribution& source, plans::DistributedStage stage,
           const Distribution& target, double scale)
    : setting_(setting),
      stage_(std::move(stage)),
      types_(plans::signature_of(setting.precision, stage_.kind)),
      in_{stage_.in.order()},
      out_{stage_.out.order()} {
  choose_slices();
  if (!source.matches(stage_.in)) add_exchange(Side::in, source);
  if (!target.matches(stage_.out)) add_exchange(Side::out, target);
  if (stage_.twiddling != plans::Twiddling::never) make_twiddles();
  for (std::int64_t round = 0; round < rounds_; ++round) plan_slice(round, scale);
}

// Rank 0 has the largest part. The slowest axis that is long enough keeps the slices' rows whole.
void Step::choose_slices() {
  const plans::Sizes sizes = stage_.out.box(0).sizes;
  const std::int64_t bytes = stage_.out.box(0).count() * plans::complex_bytes(setting_.precision);
  const bool is_alone = stage_.out.ranks == 1 && stage_.axes.size() > 1;
  const std::int64_t wanted =
      is_alone ? 1 : rounds_for(bytes, stage_.out.ranks, setting_.device.is_cpu());
  const auto slices_along = [&](std::size_t axis) -> std::int64_t {
    return std::ranges::count(stage_.axes, axis) > 0 ? 0 : sizes[axis];
  };
  sliced_axis_ = std::ranges::max(stage_.out.order(), {}, [&](std::size_t axis) {
    return std::min({slices_along(axis), wanted, enough_rounds});
  });
  if (wanted <= 1 || slices_along(sliced_axis_) <= 1) {
    thickness_ = std::max(stage_.in.box(0).sizes[sliced_axis_], sizes[sliced_axis_]);
    return;
  }
  thickness_ = plans::ceil_divide(sizes[sliced_axis_], wanted);
  // Columns go through a plan quickest in whole vectors and cache lines.
  if (sliced_axis_ + 1 == sizes.size()) {
    thickness_ = std::min(plans::ceil_divide(thickness_, 16) * 16,
                          std::max(thickness_, sizes[sliced_axis_] / enough_rounds));
  }
  rounds_ = plans::ceil_divide(sizes[sliced_axis_], thickness_);
}

Box Step::slice_of(const Distribution& distribution, int rank, std::int64_t round) const {
  Box box = distribution.box(rank);
  box.first[sliced_axis_] += round * thickness_;
  box.sizes[sliced_axis_] =
      std::clamp<std::int64_t>(box.sizes[sliced_axis_] - (round * thickness_), 0, thickness_);
  return box;
}

void Step::add_exchange(Side side, const Distribution& array) {
  const bool gathers = side == Side::in;
  End& end = gathers ? in_ : out_;
  const Distribution& own = gathers ? stage_.in : stage_.out;
  end.order = order_for(own, array);
  const std::size_t bytes =
      slice_of(own, setting_.rank, 0).count() * plans::complex_bytes(setting_.precision);
  for (std::int64_t round = 0; round < std::min<std::int64_t>(rounds_, 2); ++round)
    end.slices.at(round) = ScratchBytes::add(scratch_bytes_.device, bytes);

  const Exchange::Views slices = [&](int rank, std::int64_t round) {
    return std::vector{View::dense(slice_of(own, rank, round), end.order)};
  };
  const Exchange::Views arrays = [&](int rank, std::int64_t) { return array.views(rank); };
  end.exchange.emplace(setting_, own.ranks, rounds_, gathers ? arrays : slices,
                       gathers ? slices : arrays, end.order, gathers ? 0 : 1, scratch_bytes_);
}

View Step::view_of(Side side, std::int64_t round) const {
  const End& end = side == Side::in ? in_ : out_;
  const Distribution& own = side == Side::in ? stage_.in : stage_.out;
  const Box slice = slice_of(own, setting_.rank, round);
  return View::dense(end.exchange ? slice : own.box(setting_.rank), end.order).within(slice);
}

void Step::make_twiddles() {
  const std::int64_t rows = stage_.in.shape[0];
  const std::int64_t length = rows * stage_.in.shape[1];
  const plans::RootPowers roots(length, setting_.direction);
  const auto upload = [&]<class Real>(Real) {
    std::vector<std::complex<Real>> values;
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t column = 0; column < thickness_; ++column)
        values.emplace_back(roots.power(row * column));
    }
    for (std::int64_t round = 0; round < rounds_; ++round) {
      const std::int64_t first = slice_of(stage_.in, setting_.rank, round).first[1];
      for (std::int64_t row = 0; row < rows; ++row)
        values.emplace_back(roots.power(row * first % length));
    }
    twiddles_.emplace(setting_.device, std::as_bytes(std::span(values)));
  };
  setting_.precision == Precision::fp32 ? upload(0.0F) : upload(0.0);
}

void Step::plan_slice(std::int64_t round, double scale) {
  const View in = view_of(Side::in, round);
  const View out = view_of(Side::out, round);
  const plans::Sizes& shape = (stage_.kind == Kind::complex_to_real ? out : in).box.sizes;
  if (in.box.count() == 0 || plans_.contains(in.box.sizes[sliced_axis_])) return;
  std::vector<Operation> operations{Fft{}};
  if (twiddles_) {
    const Multiply across{{types_.in, twiddles_->data(), shape, {thickness_, 1}}};
    const Multiply down{Operand::placeholder(types_.in, {shape[0], 1})};
    // `down` is at position 1 either way.
    operations = stage_.twiddling == plans::Twiddling::before
                     ? std::vector<Operation>{across, down, Fft{}}
                     : std::vector<Operation>{Fft{}, down, across};
  }
  PlanOptions options = setting_.options;
  if (twiddles_) options.effort = Effort::estimate;  // measuring would need `down`
  plans_.try_emplace(
      in.box.sizes[sliced_axis_], setting_.device, types_,
      Problem{shape, stage_.axes, in.strides, out.strides, setting_.direction, scale}, operations,
      options);
}

void Step::transform(const Run& run, std::int64_t round, const std::byte* in,
                     std::byte* out) const {
  const View from = view_of(Side::in, round);
  if (from.box.count() == 0) return;
  ExecuteOptions options = run.options;
  if (twiddles_) {
    const std::int64_t column = stage_.in.shape[0] * plans::bytes_of(types_.in);
    options.arrays = {{1, types_.in, twiddles_->data() + ((thickness_ + round) * column)}};
  }
  plans_.at(from.box.sizes[sliced_axis_])
      .execute(in + (from.offset * plans::bytes_of(types_.in)),
               out + (view_of(Side::out, round).offset * plans::bytes_of(types_.out)), options);
}

void Step::execute(Run& run, Scratch scratch, const std::byte* source, std::byte* target) const {
  const auto slice = [&](const End& end, std::int64_t round) {
    return scratch.device + end.slices.at(round % 2);
  };
  const std::optional<Exchange>& gather = in_.exchange;
  const std::optional<Exchange>& scatter = out_.exchange;
  if (gather) gather->start(run, scratch, 0, source, slice(in_, 0));
  for (std::int64_t round = 0; round < rounds_; ++round) {
    if (gather) gather->finish(run, scratch, round, slice(in_, round));
    if (gather && round + 1 < rounds_)
      gather->start(run, scratch, round + 1, source, slice(in_, round + 1));
    run.failure.attempt([&] {
      transform(run, round, gather ? slice(in_, round) : source,
                scatter ? slice(out_, round) : target);
    });
    if (scatter && round > 0) scatter->finish(run, scratch, round - 1, target);
    if (scatter) scatter->start(run, scratch, round, slice(out_, round), target);
  }
  if (scatter) scatter->finish(run, scratch, rounds_ - 1, target);
}

std::size_t Step::workspace_bytes() const {
  std::size_t most = 0;
  for (const auto& [thickness, plan] : plans_) most = std::max(most, plan.workspace_bytes());
  for (const End* end : {&in_, &out_}) {
    if (end->exchange) most = std::max(most, end->exchange->workspace_bytes());
  }
  return most;
}

std::string Step::describe() const {
  const auto exchange = [](const char* name, const End& end) {
    return end.exchange ? text(name, " (sends ", end.exchange->bytes_sent(), " bytes), ") : "";
  };
  return text(exchange("gather", in_), "transform ", braced(stage_.out.box(setting_.rank).sizes),
              " along ", braced(stage_.axes), twiddles_ ? " with twiddles, " : ", ",
              exchange("scatter", out_), "in ", rounds_, rounds_ == 1 ? " round\n" : " rounds\n");
}

}  // namespace stagefft::distributed
