#include "fft/distributed/exchange.hpp"

#include <algorithm>

namespace stagefft::distributed {
namespace {

using plans::View;

/// Calls `visit(source, target)` with both views of each box that they have in common.
template <class Visit>
void for_each_overlap(const std::vector<View>& sources, const std::vector<View>& targets,
                      const Visit& visit) {
  for (const View& source : sources) {
    for (const View& target : targets) {
      const View part = source.within(target.box);
      if (part.box.count() > 0) visit(part, target.within(source.box));
    }
  }
}

/// Calls `visit(offset, bytes)` for each piece of a message that MPI can count.
template <class Visit>
void for_each_piece(const RunState& run, std::size_t bytes, const Visit& visit) {
  const auto most = static_cast<std::size_t>(run.communicator.max_message_bytes());
  for (std::size_t done = 0; done < bytes; done += most)
    visit(done, static_cast<int>(std::min(most, bytes - done)));
}

}  // namespace

Exchange::Exchange(const Setting& setting, int ranks, std::int64_t chunks, const Views& sources,
                   const Views& targets, const std::vector<std::size_t>& order, int tag,
                   ScratchBytes& scratch)
    : setting_(setting), tag_(tag), point_bytes_(plans::complex_bytes(setting.precision)) {
  const ScratchBytes before = scratch;
  const int rank = setting.rank;
  for (std::int64_t number = 0; number < chunks; ++number) {
    Chunk& chunk = chunks_.emplace_back();
    ScratchBytes used = before;
    const std::vector<View> own_sources = sources(rank, number);
    const std::vector<View> own_targets = targets(rank, number);
    for_each_overlap(own_sources, own_targets, [&](const View& from, const View& to) {
      chunk.own.push_back(copy_between(from, to));
    });
    // Each rank starts with a different peer, so that they do not all send to one.
    for (int distance = 1; distance < ranks; ++distance) {
      const int receiver = (rank + distance) % ranks;
      for_each_overlap(own_sources, targets(receiver, number), [&](const View& from, const View&) {
        bytes_sent_ +=
            chunk.sends.emplace_back(message_of(receiver, from, order, true, used)).bytes;
      });
      const int sender = (rank + ranks - distance) % ranks;
      for_each_overlap(sources(sender, number), own_targets, [&](const View&, const View& to) {
        chunk.receives.push_back(message_of(sender, to, order, false, used));
      });
    }
    scratch = {std::max(scratch.device, used.device), std::max(scratch.pinned, used.pinned)};
  }
}

Exchange::Copy Exchange::copy_between(const View& from, const View& to) {
  std::vector key{from.box.sizes, from.strides, to.strides};
  for (plans::Sizes& list : key) list.push_back(1);  // an axis of one point, to transform along
  auto found = copies_.find(key);
  if (found == copies_.end()) {
    const detail::UntypedPlan plan(setting_.device,
                                   plans::signature_of(setting_.precision, Kind::complex),
                                   {.shape = key[0], .in_strides = key[1], .out_strides = key[2]},
                                   {Fft{}}, {.threads = setting_.options.threads});
    found = copies_.emplace(key, plan).first;
  }
  return {&found->second, from.offset * point_bytes_, to.offset * point_bytes_};
}

Exchange::Message Exchange::message_of(int peer, const View& view,
                                       const std::vector<std::size_t>& order, bool sends,
                                       ScratchBytes& used) {
  const std::size_t bytes = view.box.count() * point_bytes_;
  Message message{peer,
                  bytes,
                  view.offset * point_bytes_,
                  {},
                  ScratchBytes::add(used.pinned, setting_.through_host ? bytes : 0)};
  View packed = View::dense(view.box, order);
  if (view.lies_like(packed)) return message;
  message.offset = ScratchBytes::add(used.device, bytes);
  packed.offset = static_cast<std::int64_t>(message.offset / point_bytes_);
  message.copy = sends ? copy_between(view, packed) : copy_between(packed, view);
  return message;
}

void Exchange::start(RunState& run, Scratch scratch, std::int64_t chunk, const std::byte* source,
                     std::byte* target) const {
  const auto& [sends, receives, own] = chunks_[chunk];
  const auto on_device = [&](const Message& message, auto* array) {
    return (message.copy.plan != nullptr ? scratch.device : array) + message.offset;
  };
  const auto for_mpi = [&](const Message& message, auto* array) {
    return setting_.through_host ? scratch.pinned + message.pinned_offset
                                 : on_device(message, array);
  };
  run.failure.attempt([&] {
    for (const Message& message : sends) {
      if (const auto [plan, from, to] = message.copy; plan != nullptr)
        plan->execute(source + from, scratch.device + to, run.options);
      if (!setting_.through_host) continue;
      run.backend.queue_copy(scratch.pinned + message.pinned_offset, on_device(message, source),
                             message.bytes, run.options.stream);
    }
  });
  // MPI knows nothing of the stream. The data to send must be ready, and no queued work may still
  // read the memory to receive in.
  run.wait_for_stream();
  for (const Message& message : receives) {
    for_each_piece(run, message.bytes, [&](std::size_t offset, int bytes) {
      run.communicator.receive(tag_, for_mpi(message, target) + offset, bytes, message.peer);
    });
  }
  for (const Message& message : sends) {
    for_each_piece(run, message.bytes, [&](std::size_t offset, int bytes) {
      run.communicator.send(tag_, for_mpi(message, source) + offset, bytes, message.peer);
    });
  }
  for (const Copy& copy : own)
    run.failure.attempt(
        [&] { copy.plan->execute(source + copy.from, target + copy.to, run.options); });
}

void Exchange::finish(RunState& run, Scratch scratch, std::int64_t chunk, std::byte* target) const {
  run.communicator.wait(tag_);
  run.failure.attempt([&] {
    for (const Message& message : chunks_[chunk].receives) {
      const auto [plan, from, to] = message.copy;
      if (setting_.through_host) {
        run.backend.queue_copy((plan != nullptr ? scratch.device : target) + message.offset,
                               scratch.pinned + message.pinned_offset, message.bytes,
                               run.options.stream);
      }
      if (plan != nullptr) plan->execute(scratch.device + from, target + to, run.options);
    }
  });
}

std::size_t Exchange::workspace_bytes() const {
  std::size_t most = 0;
  for (const auto& [key, plan] : copies_) most = std::max(most, plan.workspace_bytes());
  return most;
}

}  // namespace stagefft::distributed
