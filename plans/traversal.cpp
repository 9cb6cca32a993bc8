#include "plans/traversal.hpp"

#include <algorithm>

#include "plans/numbering.hpp"
#include "plans/powers.hpp"
#include "plans/tiling.hpp"

namespace stagefft::plans {

namespace {

int last_pass_of(const Dimensions& dimensions) {
  int last = 0;
  for (const Dimension& each : dimensions) last = std::max(last, each.digit.value_or(Digit{}).pass);
  return last;
}

/// Zeroes the other tracks, which would keep axes from merging.
void keep_tracks(Dimensions& dimensions, const std::vector<int>& used) {
  for (Dimension& each : dimensions) {
    Tracks kept;
    for (const int track : used) kept.set(track, each.tracks[track]);
    each.tracks = kept;
  }
}

}  // namespace

int Traversal::stages() const { return ceil_log2(volume(segments)); }

std::vector<int> Traversal::segment_bounds() const {
  std::vector<int> bounds = {0};
  for (const Axis& segment : segments) bounds.push_back(bounds.back() + ceil_log2(segment.size));
  return bounds;
}

Traversal traverse(const Packed& packed, Dimensions dimensions, int pass, Array source,
                   Array target) {
  const int innermost = last_pass_of(dimensions);
  const int last = packed.passes(innermost + 1) - 1;
  Tiling role;
  assign_role(role, packed, pass, innermost + 1);
  Traversal traversal{.convolves = role.convolves,
                      .in = packed.format(source),
                      .out = packed.format(target),
                      .overwrites = source == target,
                      .fold = role.fold};
  if (pass > innermost) dimensions = on_the_way_back(dimensions, last);
  std::vector<int> used = pass == 0 ? packed.in.tracks() : std::vector<int>{};
  if (pass == last) std::ranges::copy(packed.out.tracks(), std::back_inserter(used));
  const std::optional<int> filter_track = traversal.convolves ? packed.filter_track : std::nullopt;
  if (filter_track) {
    used.push_back(*filter_track);
    used.insert(used.end(), packed.filter_bounds.begin(), packed.filter_bounds.end());
  }
  keep_tracks(dimensions, used);

  const auto loop = [&](const Dimension& each) {
    return Axis{each.size, each.stride(source), each.stride(target), 0, each.tracks};
  };
  std::vector<Digit> own;
  Dimensions lines;
  for (const Dimension& each : dimensions) {
    if (each.digit && each.digit->pass == pass) {
      const auto place = std::ranges::lower_bound(own, each.digit->axis, {}, &Digit::axis);
      traversal.segments.insert(traversal.segments.begin() + (place - own.begin()), loop(each));
      own.insert(place, *each.digit);
    } else if (each.summed && pass == last) {
      traversal.terms = loop(each);
    } else if (each.size > 1) {
      lines.push_back(each);
    }
  }
  const bool on_load = traversal.fold == Fold::on_load;
  traversal.earlier_stages = ceil_log2(own.front().frequency_stride);
  traversal.later_stages = on_load ? ceil_log2(own.back().index_stride) : 0;

  const auto as_axis = [&](const Dimension& each) {
    Axis axis = loop(each);
    if (each.digit && on_load && each.digit->axis == own.back().axis) {
      axis.frequency_stride = each.digit->index_stride;
    } else if (each.digit && each.digit->axis == own.front().axis && each.digit->pass < pass) {
      axis.frequency_stride = each.digit->frequency_stride;
    }
    return axis;
  };
  if (role.twins) {
    number_twins(traversal, lines, as_axis, packed, target);
  } else {
    number_lines(traversal, lines, as_axis, filter_track);
  }
  return traversal;
}

}  // namespace stagefft::plans
