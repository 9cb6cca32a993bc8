#include "fft/cpu/fused/port_work.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "fft/cpu/fused/pieces.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {

PortWork::PortWork(const plans::Transform& transform, plans::Side side, const Partition& partition,
                   const ChunkLayout& layout)
    : transform_(transform),
      side_(side),
      port_(transform.port(side)),
      walker_(PatchWalker::of_port(transform, side, partition, layout)),
      point_type_{plans::scalar_of(transform.precision), !transform.is_real(side)},
      buffer_type_{point_type_.scalar, point_type_.complex && !port_.second_part},
      sum_type_{Scalar::fp64, port_.type.complex},
      outer_count_(port_.second_part
                       ? std::ranges::count_if(port_.work, &plans::Pointwise::per_part)
                       : std::ssize(port_.work)) {
  for (const plans::Pointwise& work : port_.work) {
    if (work.affine_index_count > 0) origin_.add_to_index(work.affine_index, work.origin);
  }
  for (const plans::Boundary& boundary : port_.boundaries) {
    origin_.advance(boundary.step, boundary.origin);
    origin_.add_to_index(boundary.affine_index, boundary.origin);
  }
}

template <class Visit>
void PortWork::walk(const Execution& execution, Chunk chunk, int threads,
                    const Visit& visit) const {
  chunk.start.advance(origin_);
  const int offsets = std::min<int>(execution.index_offsets.count(), max_affine_indices);
  for (int number = 0; number < offsets; ++number)
    chunk.start.add_to_index(number, execution.index_offsets[number]);

  const std::size_t count = port_.work.size();
  std::array<const void*, 2 * max_operations> arrays;  // lowering adds a few to the user's
  for (std::size_t each = 0; each < count; ++each)
    arrays.at(each) = execution.data_of(port_.work[each].operand);
  const auto some = [&](std::size_t first, std::size_t size) {
    return Work{point_type_.scalar, std::span(port_.work).subspan(first, size),
                std::span(arrays).subspan(first, size)};
  };
  const bool loads = side_ == plans::Side::in;
  const Work outer = some(loads ? 0 : count - outer_count_, outer_count_);
  const Work inner = some(loads ? outer_count_ : 0, count - outer_count_);
  walker_.walk(chunk, threads, [&](const Patches& points) { visit(points, outer, inner); });
}

template <class Visit>
void PortWork::for_each_array_piece(const Patches& points, const Visit& visit) const {
  if (!port_.second_part) {
    for_each_piece(port_.boundaries, points, visit);
    return;
  }
  const auto in_parts = [](Offsets offsets) {
    offsets.buffer *= 2;
    offsets.sum *= 2;
    return offsets;
  };
  Offsets first = in_parts(points.first);
  const Offsets along = in_parts(points.along);
  const Offsets down = in_parts(points.down);
  for_each_piece(port_.boundaries, {points.size, first, along, down}, visit);
  first.advance(*port_.second_part);
  ++first.buffer;
  ++first.sum;
  for_each_piece(port_.boundaries, {points.size, first, along, down}, visit);
}

void PortWork::work_in_buffer(const Work& work, const Patches& points, void* buffer) const {
  if (work.operations.empty()) return;
  const Patch<void> values = points.of(buffer, point_type_, &Offsets::buffer);
  transfer(work, points, values.read_only(), values, Write::store);
}

void PortWork::gather(const Execution& execution, const Chunk& chunk, void* buffer,
                      int threads) const {
  const std::optional<plans::Axis>& terms = transform_.input_terms;
  walk(execution, chunk, threads, [&](const Patches& points, const Work& outer, const Work& inner) {
    const auto load = [&](const Patches& piece) {
      transfer(outer, piece, piece.of(execution.in, port_.type, &Offsets::in),
               piece.of(buffer, buffer_type_, &Offsets::buffer), terms ? Write::add : Write::store);
    };
    for_each_array_piece(points, load);
    for (std::int64_t term = 1; terms && term < terms->size; ++term) {
      Offsets later = points.first;
      later.advance(*terms, term);
      for_each_array_piece({points.size, later, points.along, points.down}, load);
    }
    work_in_buffer(inner, points, buffer);
  });
}

void PortWork::scatter(const Execution& execution, const Chunk& chunk, void* buffer, double* sums,
                       int threads) const {
  const bool adds = transform_.summed.has_value();
  walk(execution, chunk, threads, [&](const Patches& points, const Work& outer, const Work& inner) {
    work_in_buffer(inner, points, buffer);
    for_each_array_piece(points, [&](const Patches& piece) {
      transfer(outer, piece, piece.of<const void>(buffer, buffer_type_, &Offsets::buffer),
               adds ? piece.of<void>(sums, sum_type_, &Offsets::sum)
                    : piece.of(execution.out, port_.type, &Offsets::out),
               adds ? Write::add : Write::store);
    });
  });
}

void PortWork::store_sums(const Execution& execution, const Chunk& results, double* sums,
                          std::int64_t slices, std::int64_t pitch, int threads) const {
  walk(execution, results, threads, [&](const Patches& points, const Work&, const Work&) {
    for_each_array_piece(points, [&](const Patches& piece) {
      const auto slice = [&](std::int64_t number) {
        return piece.of<void>(sums + (number * pitch), sum_type_, &Offsets::sum);
      };
      for (std::int64_t later = 1; later < slices; ++later)
        add_patch(piece.size, slice(later).read_only(), slice(0));
      copy_patch(piece.size, slice(0).read_only(),
                 piece.of(execution.out, port_.type, &Offsets::out));
    });
  });
}

std::int64_t PortWork::sums_per_result() const {
  std::int64_t count = port_.type.complex || port_.second_part ? 2 : 1;
  for (const plans::Span& span : port_.spans) count *= span.count;
  return count;
}

std::string PortWork::describe() const {
  std::string list = port_.boundaries.empty() ? "" : "boundaries, ";
  for (const plans::Pointwise& work : port_.work) {
    list += text(plans::action_names.at(static_cast<std::size_t>(work.action)), ", ");
  }
  return list;
}

}  // namespace stagefft::cpu
