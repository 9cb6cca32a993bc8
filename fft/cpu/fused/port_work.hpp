// Moves runs between the user's arrays and a chunk's buffer, with a port's work on the way.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "fft/backend.hpp"
#include "fft/cpu/fused/pieces.hpp"
#include "fft/cpu/fused/run_buffer.hpp"
#include "plans/base/text.hpp"

namespace stagefft::cpu {

/// Applies operations to a run of values, which starts at `at` and moves by `along`.
template <class Real>
void apply_work(const Execution& execution, std::span<const plans::Pointwise> list,
                const Offsets& at, const Offsets& along, RunBuffer<Real>& values) {
  using enum plans::Action;
  for (const plans::Pointwise& work : list) {
    const std::int64_t first = at.affine_indices[work.affine_index];
    const std::int64_t step = along.affine_indices[work.affine_index];
    if (work.real || work.action == real_part) values.take_real_parts();
    if (work.action == conjugate) values.conjugate();
    if (work.action == magnitude) values.take_magnitude();
    if (work.action == power) values.take_power();
    if (work.action == log) values.take_log(work.log);
    if (work.action == half_spectrum) values.adjust(work.half, first, step);
    if (work.action == alternate) values.alternate(first, step);
    if (!work.has_array()) continue;
    RunBuffer<Real> operand({execution.data_of(work.operand), work.operand.type, first, step},
                            values.size());
    if (work.conjugated) operand.conjugate();
    work.action == add ? values.add(operand) : values.multiply(operand);
  }
}

/// One side of a transform, for runs that move by one stride. The transform must outlive it.
template <class Real>
class PortWork {
 public:
  PortWork(const plans::Transform& transform, plans::Side side, const Offsets& along)
      : port_(transform.port(side)),
        buffer_type_{plans::scalar_of(transform.precision), !transform.is_real(side)},
        along_(along),
        outer_(port_.work) {
    for (const plans::Pointwise& work : port_.work) {
      if (work.affine_index_count > 0) origin_.affine_indices[work.affine_index] += work.origin;
    }
    for (const plans::Boundary& boundary : port_.boundaries) {
      origin_.advance(boundary.step, boundary.origin);
      origin_.affine_indices[boundary.affine_index] += boundary.origin;
    }
    if (!port_.second_part) return;
    const auto count =
        static_cast<std::size_t>(std::ranges::count_if(port_.work, &plans::Pointwise::per_part));
    const bool loads = side == plans::Side::in;
    inner_ = loads ? outer_.subspan(count) : outer_.first(outer_.size() - count);
    outer_ = loads ? outer_.first(count) : outer_.last(count);
  }

  /// Of the first element of the first transform.
  [[nodiscard]] Offsets origin(const Execution& execution) const {
    Offsets origin = origin_;
    for (int number = 0;
         number < std::min<int>(execution.index_offsets.count(), max_affine_indices); ++number) {
      origin.affine_indices[number] += execution.index_offsets[number];
    }
    return origin;
  }

  /// Adds up a run's terms in the buffer. Unless there is only one and the port has no boundaries,
  /// the buffer must hold zeros.
  void gather(const Execution& execution, const plans::Axis& terms, const Offsets& at,
              std::int64_t length, Real* buffer) const {
    const auto load = [&](const Offsets& piece, const Offsets& along, std::int64_t count) {
      RunBuffer<Real> values({execution.in, port_.type, piece.in, along.in}, count);
      apply_work(execution, outer_, piece, along, values);
      const Run<void> target{buffer, element_of(buffer_type_), piece.buffer, along.buffer};
      terms.size > 1 ? values.add_to(target) : values.store(target);
    };
    for_each_element_run(at, length, load);
    for (std::int64_t term = 1; term < terms.size; ++term) {
      Offsets later = at;
      later.advance(terms, term);
      for_each_element_run(later, length, load);
    }
    work_in_buffer(execution, at, length, buffer);
  }

  /// Calls `visit(values, start, stride)` for each piece of a run, after all the port's work.
  template <class Visit>
  void scatter(const Execution& execution, Real* buffer, const Offsets& at, std::int64_t length,
               const Visit& visit) const {
    work_in_buffer(execution, at, length, buffer);
    for_each_element_run(
        at, length, [&](const Offsets& piece, const Offsets& along, std::int64_t count) {
          RunBuffer<Real> values({buffer, element_of(buffer_type_), piece.buffer, along.buffer},
                                 count);
          apply_work(execution, outer_, piece, along, values);
          visit(values, piece, along);
        });
  }

  /// As `for_each_piece`, for the elements of the user's array. If those are the parts of points,
  /// the offsets into the buffer and the sums count parts too.
  template <class Visit>
  void for_each_element_run(const Offsets& at, std::int64_t length, const Visit& visit) const {
    if (!port_.second_part) {
      for_each_piece(port_.boundaries, at, along_, length, visit);
      return;
    }
    const auto in_parts = [](Offsets offsets) {
      offsets.buffer *= 2;
      offsets.sum *= 2;
      return offsets;
    };
    Offsets part = in_parts(at);
    for_each_piece(port_.boundaries, part, in_parts(along_), length, visit);
    part.advance(*port_.second_part);
    ++part.buffer;
    ++part.sum;
    for_each_piece(port_.boundaries, part, in_parts(along_), length, visit);
  }

  [[nodiscard]] std::string describe() const {
    std::string list = port_.boundaries.empty() ? "" : "boundaries, ";
    for (const plans::Pointwise& work : port_.work) {
      list += text(plans::action_names.at(static_cast<std::size_t>(work.action)), ", ");
    }
    return list;
  }

 private:
  [[nodiscard]] ElementType element_of(ElementType point) const {
    return {point.scalar, point.complex && !port_.second_part};
  }

  void work_in_buffer(const Execution& execution, const Offsets& at, std::int64_t length,
                      Real* buffer) const {
    if (inner_.empty()) return;
    RunBuffer<Real> values({buffer, buffer_type_, at.buffer, along_.buffer}, length);
    apply_work(execution, inner_, at, along_, values);
    values.store({buffer, buffer_type_, at.buffer, along_.buffer});
  }

  const plans::Port& port_;
  ElementType buffer_type_;
  Offsets along_;
  Offsets origin_{};
  /// The work on the elements of the user's array and, if those are parts, on the whole points.
  std::span<const plans::Pointwise> outer_;
  std::span<const plans::Pointwise> inner_;
};

}  // namespace stagefft::cpu
