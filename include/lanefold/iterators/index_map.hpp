// Where the items of an array of several dimensions lie. Indices count its items in C order, and positions
// count items of the memory beneath.
#pragma once

#include <lanefold/core/divisor.hpp>
#include <lanefold/core/integers.hpp>
#include <lanefold/core/partial.hpp>

namespace lanefold::detail {

LANEFOLD_HOST_DEVICE int64 magnitude(int64 stride) { return stride < 0 ? -stride : stride; }

struct dimension {
  int64 extent;
  int64 stride;
  divisor by_extent;
};

struct layout_bounds {
  int64 size;     // How many items there are.
  int64 first;    // The position of item 0.
  int64 lowest;   // No item lies below this position,
  int64 highest;  // nor above this one.
};

// An item's position, and how far it is from the end of each dimension.
template <int Rank>
struct layout_cursor {
  // Longer distances are cut to this, which no walk reaches, so that they fit one register.
  static constexpr int far = 1 << 30;

  int64 position;
  int steps_left[Rank];

  // How many items from this one on lie along the innermost dimension.
  [[nodiscard]] LANEFOLD_HOST_DEVICE int run() const { return steps_left[Rank - 1]; }

  static LANEFOLD_HOST_DEVICE int capped(int64 steps) { return static_cast<int>(smaller(steps, int64{far})); }
};

// layout_setup.hpp makes one. Dimensions that merging has freed come first, with an extent of one.
template <int Rank>
struct index_map {
  using cursor = layout_cursor<Rank>;

  layout_bounds bounds;
  dimension dimensions[Rank];

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 inner_extent() const { return dimensions[Rank - 1].extent; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 inner_stride() const { return dimensions[Rank - 1].stride; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE cursor locate(int64 index) const {
    if constexpr (Rank == 1) {
      return {bounds.first + index * inner_stride(), {cursor::far}};
    } else {
      const int64 row = dimensions[Rank - 1].by_extent.quotient_of(index);
      return locate(row, index - row * inner_extent());
    }
  }

  // The distance between the positions of `count` packets, whose indices are a positive `step` apart. It
  // exists if they lie along one dimension, and each within a row.
  [[nodiscard]] LANEFOLD_HOST_DEVICE partial<int64> stride_between(const cursor& first, int64 step, int count,
                                                                   int packet_length) const {
    if ((count - 1) * step + packet_length <= first.run()) return {step * inner_stride(), true};
    if (first.run() < packet_length) return {};
    LANEFOLD_UNROLL
    for (int axis = Rank - 1; axis > 0; --axis) {
      const int64 outer = dimensions[axis].by_extent.quotient_of(step);
      if (outer * dimensions[axis].extent != step) return {};
      if ((count - 1) * outer < first.steps_left[axis - 1])
        return {outer * dimensions[axis - 1].stride, true};
      step = outer;
    }
    return {};
  }

  // Rows are numbered in C order, through all dimensions but the innermost.
  [[nodiscard]] LANEFOLD_HOST_DEVICE cursor locate(int64 row, int64 column) const {
    cursor found{bounds.first + column * inner_stride(), {cursor::far}};
    found.steps_left[Rank - 1] = cursor::capped(inner_extent() - column);
    LANEFOLD_UNROLL
    for (int axis = Rank - 2; axis > 0; --axis) {
      const dimension& along = dimensions[axis];
      const int64 outer = along.by_extent.quotient_of(row);
      const int64 coordinate = row - outer * along.extent;
      found.position += coordinate * along.stride;
      found.steps_left[axis] = cursor::capped(along.extent - coordinate);
      row = outer;
    }
    found.position += row * dimensions[0].stride;
    return found;
  }

  // Moves on to the next item as an odometer does, with no division and no branch.
  LANEFOLD_HOST_DEVICE void step(cursor& at) const {
    int64 distance = inner_stride();
    int64 distance_if_carried = distance;
    bool carries = true;
    LANEFOLD_UNROLL
    for (int axis = Rank - 1; axis > 0; --axis) {
      const dimension& along = dimensions[axis];
      distance_if_carried += dimensions[axis - 1].stride - along.extent * along.stride;
      at.steps_left[axis] -= carries ? 1 : 0;
      carries = at.steps_left[axis] == 0;
      at.steps_left[axis] = carries ? cursor::capped(along.extent) : at.steps_left[axis];
      distance = carries ? distance_if_carried : distance;
    }
    at.position += distance;
  }

  // The same items, with one dimension moved to the end. Registers cannot be indexed at run time, so it gets
  // there by trading places with one neighbour after another.
  [[nodiscard]] LANEFOLD_HOST_DEVICE index_map with_innermost(int moved) const {
    index_map turned = *this;
    LANEFOLD_UNROLL
    for (int axis = 0; axis + 1 < Rank; ++axis) {
      if (axis < moved) continue;
      const dimension outer = turned.dimensions[axis];
      turned.dimensions[axis] = turned.dimensions[axis + 1];
      turned.dimensions[axis + 1] = outer;
    }
    return turned;
  }
};

}  // namespace lanefold::detail
