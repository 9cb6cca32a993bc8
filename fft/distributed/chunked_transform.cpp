#include "fft/distributed/chunked_transform.hpp"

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

/// The exchanges before and after a transform have buffers for up to eight chunks together. With
/// this many chunks, those take at most half as much memory as the rank's part.
constexpr std::int64_t enough_chunks = 16;

/// How many chunks suit a rank's part of this size. A CPU's chunk should stay in its cache, as long
/// as its messages are not short. A GPU's must be large enough to pay for its launches.
std::int64_t chunks_for(std::int64_t bytes, int ranks, bool is_cpu) {
  const std::int64_t least = is_cpu ? 32 << 10 : 1 << 20;
  const std::int64_t best =
      std::max<std::int64_t>(is_cpu ? 1 << 20 : 64 << 20, ranks * (64LL << 10));
  return std::max(std::min(enough_chunks, plans::ceil_divide(bytes, least)), bytes / best);
}

/// The order of the axes in a chunk's buffer. The axes along which it goes to different ranks come
/// first, which makes each message contiguous. The last axis stays last even so, since a
/// transposing store would cost more than packing the messages does.
std::vector<std::size_t> order_for(const Distribution& local, const Distribution& array) {
  std::vector<std::size_t> order = array.order();
  std::stable_partition(order.begin(), order.end() - 1, [&](std::size_t axis) {
    return array.cuts_axis(axis) && !local.cuts_axis(axis);
  });
  return order;
}

}  // namespace

ChunkedTransform::ChunkedTransform(const Setting& setting, const Distribution& source,
                                   plans::LocalTransform local, const Distribution& target,
                                   double scale)
    : setting_(setting),
      local_(std::move(local)),
      types_(plans::signature_of(setting.precision, local_.kind)),
      in_{local_.in.order()},
      out_{local_.out.order()} {
  choose_chunks();
  if (!source.matches(local_.in)) add_exchange(Side::in, source);
  if (!target.matches(local_.out)) add_exchange(Side::out, target);
  if (local_.twiddling != plans::Twiddling::never) make_twiddles();
  for (std::int64_t chunk = 0; chunk < chunks_; ++chunk) plan_chunk(chunk, scale);
}

// Every rank must choose alike, so this looks at rank 0, whose part is the largest. It cuts the
// slowest axis that is not transformed and is long enough.
void ChunkedTransform::choose_chunks() {
  const plans::Sizes sizes = local_.out.box(0).sizes;
  const std::int64_t bytes = local_.out.box(0).count() * plans::complex_bytes(setting_.precision);
  const bool is_alone = local_.out.ranks == 1 && local_.axes.size() > 1;
  const std::int64_t wanted =
      is_alone ? 1 : chunks_for(bytes, local_.out.ranks, setting_.device.is_cpu());
  const auto length_along = [&](std::size_t axis) -> std::int64_t {
    return std::ranges::count(local_.axes, axis) > 0 ? 0 : sizes[axis];
  };
  cut_axis_ = std::ranges::max(local_.out.order(), {}, [&](std::size_t axis) {
    return std::min({length_along(axis), wanted, enough_chunks});
  });
  if (wanted <= 1 || length_along(cut_axis_) <= 1) {
    thickness_ = std::max(local_.in.box(0).sizes[cut_axis_], sizes[cut_axis_]);
    return;
  }
  thickness_ = plans::ceil_divide(sizes[cut_axis_], wanted);
  // Columns go through a plan quickest in whole vectors and cache lines.
  if (cut_axis_ + 1 == sizes.size()) {
    thickness_ = std::min(plans::ceil_divide(thickness_, 16) * 16,
                          std::max(thickness_, sizes[cut_axis_] / enough_chunks));
  }
  chunks_ = plans::ceil_divide(sizes[cut_axis_], thickness_);
}

Box ChunkedTransform::chunk_of(const Distribution& distribution, int rank,
                               std::int64_t chunk) const {
  Box box = distribution.box(rank);
  box.first[cut_axis_] += chunk * thickness_;
  box.sizes[cut_axis_] =
      std::clamp<std::int64_t>(box.sizes[cut_axis_] - (chunk * thickness_), 0, thickness_);
  return box;
}

void ChunkedTransform::add_exchange(Side side, const Distribution& array) {
  const bool is_input = side == Side::in;
  End& end = is_input ? in_ : out_;
  const Distribution& own = is_input ? local_.in : local_.out;
  end.order = order_for(own, array);
  const std::size_t bytes =
      chunk_of(own, setting_.rank, 0).count() * plans::complex_bytes(setting_.precision);
  for (std::int64_t chunk = 0; chunk < std::min<std::int64_t>(chunks_, 2); ++chunk)
    end.buffers.at(chunk) = ScratchBytes::add(scratch_bytes_.device, bytes);

  const Exchange::Views buffers = [&](int rank, std::int64_t chunk) {
    return std::vector{View::dense(chunk_of(own, rank, chunk), end.order)};
  };
  const int tag = is_input ? 0 : 1;  // both exchanges have messages in flight at once
  const Exchange::Views arrays = [&](int rank, std::int64_t) { return array.views(rank); };
  end.exchange.emplace(setting_, own.ranks, chunks_, is_input ? arrays : buffers,
                       is_input ? buffers : arrays, end.order, tag, scratch_bytes_);
}

View ChunkedTransform::view_of(Side side, std::int64_t chunk) const {
  const End& end = side == Side::in ? in_ : out_;
  const Distribution& own = side == Side::in ? local_.in : local_.out;
  const Box part = chunk_of(own, setting_.rank, chunk);
  return View::dense(end.exchange ? part : own.box(setting_.rank), end.order).within(part);
}

void ChunkedTransform::make_twiddles() {
  const std::int64_t rows = local_.in.shape[0];
  const std::int64_t length = rows * local_.in.shape[1];
  const plans::RootPowers roots(length, setting_.direction);
  const auto upload = [&]<class Real>(Real) {
    std::vector<std::complex<Real>> values;
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t column = 0; column < thickness_; ++column)
        values.emplace_back(roots.power(row * column));
    }
    for (std::int64_t chunk = 0; chunk < chunks_; ++chunk) {
      const std::int64_t first = chunk_of(local_.in, setting_.rank, chunk).first[1];
      for (std::int64_t row = 0; row < rows; ++row)
        values.emplace_back(roots.power(row * first % length));
    }
    twiddles_.emplace(setting_.device, std::as_bytes(std::span(values)));
  };
  setting_.precision == Precision::fp32 ? upload(0.0F) : upload(0.0);
}

void ChunkedTransform::plan_chunk(std::int64_t chunk, double scale) {
  const View in = view_of(Side::in, chunk);
  const View out = view_of(Side::out, chunk);
  const plans::Sizes& shape = (local_.kind == Kind::complex_to_real ? out : in).box.sizes;
  if (in.box.count() == 0 || plans_.contains(in.box.sizes[cut_axis_])) return;
  std::vector<Operation> operations{Fft{}};
  if (twiddles_) {
    const Multiply across{{types_.in, twiddles_->data(), shape, {thickness_, 1}}};
    const Multiply down{Operand::placeholder(types_.in, {shape[0], 1})};
    // `down` is at position 1 either way.
    operations = local_.twiddling == plans::Twiddling::before
                     ? std::vector<Operation>{across, down, Fft{}}
                     : std::vector<Operation>{Fft{}, down, across};
  }
  PlanOptions options = setting_.options;
  if (twiddles_) options.effort = Effort::estimate;  // measuring would need `down`
  plans_.try_emplace(
      in.box.sizes[cut_axis_], setting_.device, types_,
      Problem{shape, local_.axes, in.strides, out.strides, setting_.direction, scale}, operations,
      options);
}

void ChunkedTransform::transform(const RunState& run, std::int64_t chunk, const std::byte* in,
                                 std::byte* out) const {
  const View from = view_of(Side::in, chunk);
  if (from.box.count() == 0) return;
  ExecuteOptions options = run.options;
  if (twiddles_) {
    const std::int64_t column = local_.in.shape[0] * plans::bytes_of(types_.in);
    options.arrays = {{1, types_.in, twiddles_->data() + ((thickness_ + chunk) * column)}};
  }
  plans_.at(from.box.sizes[cut_axis_])
      .execute(in + (from.offset * plans::bytes_of(types_.in)),
               out + (view_of(Side::out, chunk).offset * plans::bytes_of(types_.out)), options);
}

void ChunkedTransform::execute(RunState& run, Scratch scratch, const std::byte* source,
                               std::byte* target) const {
  const auto buffer = [&](const End& end, std::int64_t chunk) {
    return scratch.device + end.buffers.at(chunk % 2);
  };
  const std::optional<Exchange>& before = in_.exchange;
  const std::optional<Exchange>& after = out_.exchange;
  if (before) before->start(run, scratch, 0, source, buffer(in_, 0));
  for (std::int64_t chunk = 0; chunk < chunks_; ++chunk) {
    if (before) before->finish(run, scratch, chunk, buffer(in_, chunk));
    if (before && chunk + 1 < chunks_)
      before->start(run, scratch, chunk + 1, source, buffer(in_, chunk + 1));
    run.failure.attempt([&] {
      transform(run, chunk, before ? buffer(in_, chunk) : source,
                after ? buffer(out_, chunk) : target);
    });
    if (after && chunk > 0) after->finish(run, scratch, chunk - 1, target);
    if (after) after->start(run, scratch, chunk, buffer(out_, chunk), target);
  }
  if (after) after->finish(run, scratch, chunks_ - 1, target);
}

std::size_t ChunkedTransform::workspace_bytes() const {
  std::size_t most = 0;
  for (const auto& [thickness, plan] : plans_) most = std::max(most, plan.workspace_bytes());
  for (const End* end : {&in_, &out_}) {
    if (end->exchange) most = std::max(most, end->exchange->workspace_bytes());
  }
  return most;
}

std::string ChunkedTransform::describe() const {
  const auto exchange = [](const End& end) {
    return end.exchange ? text("exchange (sends ", end.exchange->bytes_sent(), " bytes), ") : "";
  };
  return text(exchange(in_), "transform ", braced(local_.out.box(setting_.rank).sizes), " along ",
              braced(local_.axes), twiddles_ ? " with twiddles, " : ", ", exchange(out_), "in ",
              counted(chunks_, "chunk"), "\n");
}

}  // namespace stagefft::distributed
