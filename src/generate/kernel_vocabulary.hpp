// What a custom kernel can use besides an op's vocabulary, and the simulator's share of CUDA. Only generated
// source includes this file.
#pragma once

#include <lanefold/iterators/access.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

// A zip gives proxies, where a kernel expects the item that was described.
template <class Item, class Iterator>
struct converting_input {
  Iterator items;

  LANEFOLD_DEVICE Item operator[](int64 index) const { return convert<Item>(access::read(items, index)); }
};

template <class Iterator>
struct converting_output {
  struct reference {
    Iterator items;
    int64 index;

    template <class Value>
    LANEFOLD_DEVICE void operator=(const Value& value) const {
      access::write(items, index, value);
    }
  };

  Iterator items;

  LANEFOLD_DEVICE reference operator[](int64 index) const { return {items, index}; }
};

template <class Item, class Iterator>
LANEFOLD_DEVICE auto as_kernel_input(Iterator items) {
  if constexpr (is_same<plain<decltype(items[0])>, Item>) {
    return items;
  } else {
    return converting_input<Item, Iterator>{items};
  }
}

template <class Item, class Iterator>
LANEFOLD_DEVICE auto as_kernel_output(Iterator items) {
  if constexpr (is_same<decltype(items[0]), Item&>) {
    return items;
  } else {
    return converting_output<Iterator>{items};
  }
}

}  // namespace lanefold::detail

#if defined(__CUDACC_RTC__)

namespace lanefold {

template <class T>
LANEFOLD_DEVICE T* dynamic_shared() {
  static_assert(alignof(T) <= 256, "lanefold: dynamic shared memory is aligned to 256 bytes");
  extern __shared__ __align__(256) unsigned char lanefold_dynamic_shared[];
  return reinterpret_cast<T*>(lanefold_dynamic_shared);
}

}  // namespace lanefold

#else

struct dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

inline thread_local dim3 gridDim;
inline thread_local dim3 blockDim;
inline constexpr int warpSize = lanefold::detail::warp_lanes;

namespace lanefold {

template <class T>
T* dynamic_shared() {
  static_assert(alignof(T) <= 256, "lanefold: dynamic shared memory is aligned to 256 bytes");
  return reinterpret_cast<T*>(detail::shared_memory());
}

namespace detail {

inline void set_launch_shape(const unsigned* grid, const unsigned* block) {
  gridDim = {grid[0], grid[1], grid[2]};
  blockDim = {block[0], block[1], block[2]};
}

inline dim3 position_in(const dim3& shape, unsigned index) {
  return {index % shape.x, index / shape.x % shape.y, index / shape.x / shape.y};
}

}  // namespace detail
}  // namespace lanefold

// Simulated threads take turns on one real thread, so these two cannot be variables.
#define threadIdx (::lanefold::detail::position_in(::blockDim, ::lanefold::detail::thread_index()))
#define blockIdx (::lanefold::detail::position_in(::gridDim, ::lanefold::detail::block_index()))

// The blocks of a custom kernel run one at a time, so one copy serves them all.
#define __shared__ static thread_local
#define __align__(bytes) __attribute__((aligned(bytes)))

inline void __syncthreads() { lanefold::detail::sync_block(); }
inline void __syncwarp(unsigned = ~0U) { lanefold::detail::sync_warp(); }
inline unsigned __ballot_sync(unsigned, bool vote) { return lanefold::detail::ballot(vote); }

template <class T>
T __shfl_sync(unsigned, T value, int source_lane) {
  return lanefold::detail::shuffle(value, source_lane);
}

// No other simulated thread can run between the read and the write.
template <class T, class Addend>
T atomicAdd(T* address, Addend addend) {
  const T before = *address;
  *address = before + static_cast<T>(addend);
  return before;
}

#endif
