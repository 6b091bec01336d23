// The workloads' iterators in Thrust's terms.
#pragma once

#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

#include <climits>

#include "device/contenders.hpp"
#include "device/cuda_status.hpp"
#include "device/functors.cuh"

namespace bench::peer {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint32_t, std::uint8_t;
using float_pair = thrust::tuple<float, float>;

struct multiply_pair {
  __host__ __device__ float operator()(float_pair pair) const {
    return thrust::get<0>(pair) * thrust::get<1>(pair);
  }
};

struct same {
  __host__ __device__ int32_t operator()(int32_t x) const { return x; }
};

template <class T>
auto reversed(const operands& on) {
  return thrust::make_reverse_iterator(on.x<T>() + on.count);
}

inline auto zipped(const operands& on) { return thrust::make_zip_iterator(on.x<float>(), on.y<float>()); }

inline auto gathered(const operands& on) {
  return thrust::make_permutation_iterator(on.x<int32_t>(), on.y<int32_t>());
}

inline auto large_flags(const operands& on) {
  return thrust::make_transform_iterator(on.x<uint8_t>(), is_large{});
}

// CUB's kernels are quickest with a 32-bit count, so it gets one wherever that suffices.
inline int narrow_count(const operands& on) { return static_cast<int>(on.count); }
inline bool needs_wide_count(const operands& on) { return on.count > INT_MAX; }

}  // namespace bench::peer
