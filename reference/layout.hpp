#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <stagefft/kind.hpp>
#include <stagefft/problem.hpp>

namespace stagefft::reference {

/// In the order listed.
std::vector<std::size_t> transformed_axes(const Problem& problem);
/// The last of them, which a real transform halves.
std::size_t transformed_axis(const Problem& problem);
/// The points in one transform, over all its axes.
std::int64_t transform_length(const Problem& problem);

enum class Domain : std::uint8_t { real, complex };

/// Where the elements of one side of a problem lie. Offsets count elements from the one whose
/// indices are all zero.
class Layout {
 public:
  /// No strides means dense and row-major.
  explicit Layout(std::vector<std::int64_t> shape, std::vector<std::int64_t> strides = {},
                  Domain domain = Domain::complex);
  static Layout input(const Problem& problem, Kind kind = Kind::complex);
  static Layout output(const Problem& problem, Kind kind = Kind::complex);

  /// The same elements, dense and row-major.
  [[nodiscard]] Layout dense() const { return Layout(shape_, {}, domain_); }

  [[nodiscard]] Domain domain() const { return domain_; }
  [[nodiscard]] bool is_real() const { return domain_ == Domain::real; }
  /// The real numbers in an element.
  [[nodiscard]] std::size_t parts() const { return is_real() ? 1 : 2; }
  [[nodiscard]] const std::vector<std::int64_t>& shape() const { return shape_; }
  [[nodiscard]] const std::vector<std::int64_t>& strides() const { return strides_; }
  [[nodiscard]] std::int64_t stride(std::size_t axis) const { return strides_[axis]; }
  /// The product of the sizes.
  [[nodiscard]] std::size_t size() const;
  /// The length of the shortest array that holds every element.
  [[nodiscard]] std::size_t footprint() const;
  /// The index of offset 0 in that array. Only negative strides make it positive.
  [[nodiscard]] std::size_t origin() const;

  /// Calls `visit(offset)` for every element, in row-major order.
  template <class Visit>
  void for_each_offset(Visit visit) const {
    if (size() > 0) walk(0, 0, visit);
  }

  /// Calls `visit(offset)` for the first element of every line along an axis, in row-major order.
  template <class Visit>
  void for_each_line(std::size_t axis, Visit visit) const {
    Layout firsts = *this;
    firsts.shape_[axis] = 1;
    firsts.for_each_offset(visit);
  }

  /// The elements, dense and row-major.
  template <class Element>
  [[nodiscard]] std::vector<Element> gather(const Element* array) const {
    std::vector<Element> dense;
    dense.reserve(size());
    for_each_offset([&](std::int64_t offset) { dense.push_back(array[offset]); });
    return dense;
  }

  /// The reverse of `gather`. Where elements share an offset, the last one stays.
  template <class Element>
  void scatter(const std::vector<Element>& dense, Element* array) const {
    auto next = dense.begin();
    for_each_offset([&](std::int64_t offset) { array[offset] = *next++; });
  }

 private:
  template <class Visit>
  void walk(std::size_t axis, std::int64_t first, Visit& visit) const {
    const bool innermost = axis + 1 == shape_.size();
    for (std::int64_t index = 0; index < shape_[axis]; ++index) {
      const std::int64_t offset = first + (index * strides_[axis]);
      if (innermost) {
        visit(offset);
      } else {
        walk(axis + 1, offset, visit);
      }
    }
  }

  std::vector<std::int64_t> shape_;
  std::vector<std::int64_t> strides_;
  Domain domain_;
};

}  // namespace stagefft::reference
