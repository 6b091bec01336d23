// What a custom kernel can use besides an op's vocabulary. Only generated source includes this file.
#pragma once

#include <lanefold/iterators/access.hpp>

#include <generate/thread_vocabulary.hpp>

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

namespace lanefold {

template <class T>
LANEFOLD_DEVICE T* dynamic_shared() {
  static_assert(alignof(T) <= 256, "lanefold: dynamic shared memory is aligned to 256 bytes");
#if defined(__CUDACC_RTC__)
  extern __shared__ __align__(256) unsigned char lanefold_dynamic_shared[];
  return reinterpret_cast<T*>(lanefold_dynamic_shared);
#else
  return reinterpret_cast<T*>(detail::shared_memory());
#endif
}

}  // namespace lanefold
