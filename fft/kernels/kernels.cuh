// The two entry points. NVRTC compiles this header, any functions of the user's, and the name of
// one instantiation, which fft/gpu/kernel.cpp writes.
//
// To learn the kernels, read tile.cuh for the terms, and then pass.cuh.
#pragma once

#include "fft/kernels/join.cuh"
#include "fft/kernels/pass.cuh"

namespace stagefft::kernels {

/// A launch of one pass. Each block or cluster runs one tile.
template <int ResidentBlocks, class Pass>
STAGEFFT_KERNEL(Pass::threads, ResidentBlocks)
single(STAGEFFT_ARGUMENTS(typename Pass::Arguments) arguments) {
  Pass pass(arguments, static_cast<unsigned>(block::index()) / Pass::blocks);
  if (!Pass::loads_early || arguments.is_first_chunk != 0) block::wait_for_earlier_kernels();
  block::allow_next_kernel();
  do {
    pass.load();
    pass.transform();
  } while (pass.next_term());
  if constexpr (Pass::loads_early) block::wait_for_earlier_kernels();
  pass.store();
}

/// Runs the ticket's tile if that belongs to pass `number`, and says whether it did.
template <class Pass, int Count>
STAGEFFT_INLINE bool run_tile(const Ticket<Count>& ticket, int number,
                              const typename Pass::Arguments& arguments) {
  const bool first = number == 0;
  const bool last = number == Count - 1;
  if (!last && ticket.pass() != number) return false;
  // If the groups' tiles run straight on, one number says where this one is, and saves a register.
  Pass pass(arguments, Pass::has_whole_tiles ? ticket.tile_among_all() : ticket.tile(),
            Pass::has_whole_tiles ? 0 : ticket.group());
  if (!first) ticket.wait_for(number - 1);
  pass.load(first ? 0 : ticket.buffer_offset());
  const bool was_free = first && ticket.buffer_is_free();
  pass.transform();
  if (first) ticket.wait_for_free_buffer(was_free);
  pass.discard_input(ticket.buffer_offset());
  if (last) ticket.report_read();
  pass.store(last ? 0 : ticket.buffer_offset());
  if (!last) ticket.report(number);
  return true;
}

/// A launch of two or three passes; see join.cuh. Each block runs one tile of one of them.
template <int ResidentBlocks, class... Passes>
STAGEFFT_KERNEL(FirstOf<Passes...>::threads, ResidentBlocks)
joined(STAGEFFT_ARGUMENTS(JoinArguments) join,
       STAGEFFT_ARGUMENTS(typename Passes::Arguments)... arguments) {
  static_assert(((Passes::threads == FirstOf<Passes...>::threads && Passes::blocks == 1) && ...));
  block::wait_for_earlier_kernels();
  block::allow_next_kernel();
  const Ticket<sizeof...(Passes)> ticket(join);
  if (ticket.idles()) return;
  int number = 0;
  static_cast<void>((run_tile<Passes>(ticket, number++, arguments) || ...));
}

}  // namespace stagefft::kernels
