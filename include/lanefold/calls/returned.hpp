// An output whose one item the call waits for, and returns.
#pragma once

#include <lanefold/calls/dispatch.hpp>

namespace lanefold {

template <class T>
struct returned_t {
  using value_type = T;
};

// In place of an output: the call waits, and returns that result as a T. Several make a tuple.
template <class T>
inline constexpr returned_t<T> returned{};

namespace detail {

// Room for the item, where the back end can write it.
template <class Backend, class T>
class returned_item {
 public:
  explicit returned_item(const Backend&) {}
  returned_item(const returned_item&) = delete;
  returned_item& operator=(const returned_item&) = delete;

  [[nodiscard]] T* address() const { return &item_; }
  [[nodiscard]] T read() const { return item_; }

 private:
  mutable T item_ = placeholder<T>();
};

#if defined(__CUDACC__)
template <class T>
class returned_item<cuda_backend, T> {
 public:
  explicit returned_item(const cuda_backend& backend)
      : stream_(stream_to_wait_for(backend, "a call that returns a result")), memory_(stream_, sizeof(T)) {}

  // A call may leave the item unwritten, as a select of nothing does.
  [[nodiscard]] T* address() const {
    stream_.clear(memory_.data(), sizeof(T));
    return static_cast<T*>(memory_.data());
  }

  [[nodiscard]] T read() const {
    raw<sizeof(T)> bits{};
    stream_.read(bits.words, memory_.data(), sizeof(T));
    return from_raw<T>(bits);
  }

 private:
  runtime_stream stream_;
  stream_memory<runtime_stream> memory_;
};
#endif

template <class T>
inline constexpr bool is_returned = false;
template <class T>
inline constexpr bool is_returned<returned_t<T>> = true;

template <class T>
inline constexpr bool is_returned_item = false;
template <class Backend, class T>
inline constexpr bool is_returned_item<returned_item<Backend, T>> = true;

// Nothing, the one item among `arguments`, or a tuple of several.
template <int Place = 0, class Arguments, class... Items>
auto read_returned_items([[maybe_unused]] const Arguments& arguments, const Items&... items) {
  if constexpr (Place < Arguments::size) {
    if constexpr (is_returned_item<plain<field_type<Place, Arguments>>>) {
      return read_returned_items<Place + 1>(arguments, items..., get<Place>(arguments).read());
    } else {
      return read_returned_items<Place + 1>(arguments, items...);
    }
  } else if constexpr (sizeof...(Items) == 1) {
    return (items, ...);
  } else if constexpr (sizeof...(Items) > 1) {
    return tuple<Items...>(items...);
  }
}

}  // namespace detail
}  // namespace lanefold
