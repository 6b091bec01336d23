// The jobs for an output whose indices may repeat.
#pragma once

#include <lanefold/algorithms/map/transform/job.hpp>
#include <lanefold/iterators/conditional_output.hpp>
#include <lanefold/operators/function_objects.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// Reports two items that one route of an output takes to the same place.
template <class Out>
struct repeat_check_job {
  Out out;
  int route;
};

template <class Op>
inline constexpr bool is_offer = false;
template <class Test>
inline constexpr bool is_offer<offer_if<Test>> = true;

// A transform whose whole output has one route. Of the items for one place, it leaves the last there.
//
// Only a gather can read what it writes. Without one, a place may be written more than once.
template <bool MayBeInPlace, class Transform>
struct scatter_job {
  static_assert(MayBeInPlace || !has_indices<decltype(Transform::inputs)>);
  static constexpr bool is_pure =
      is_same<decltype(Transform::op), identity> || is_offer<decltype(Transform::op)>;

  Transform transform;
};

// The search for repeats needs more registers than a transform can spare.
template <bool MayBeInPlace, class Transform>
inline constexpr int kernel_phases<scatter_job<MayBeInPlace, Transform>> = 2;

}  // namespace lanefold::detail
