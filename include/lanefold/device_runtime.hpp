// Temporary memory for ops, custom kernels and linked code: a reference-counted buffer on the device's heap,
// or on the host's for the other back ends.
//
//   const lanefold::heap_buffer<int> row(length);
//   if (!row) return -1;  // The heap is exhausted.
//
// This header stands alone and is C++17, so that code which nvcc builds ahead of time can include it too.
#pragma once

#if defined(LANEFOLD_JIT)
#include <lanefold/core/fault.hpp>
#elif !defined(__CUDACC__)
#include <stdexcept>
#endif

// All the code in a plan shares one of these. The library sets the first word and reads the others.
#if defined(__CUDACC_RTC__) || defined(__CUDACC_RDC__)
inline __device__ unsigned long long lanefold_heap_counts[4];  // CUDA ignores the attribute `weak`.
#elif defined(__CUDACC__)
static __device__ unsigned long long lanefold_heap_counts[4];
#else
// Not inline, which would make it one for the whole process. NOLINTNEXTLINE(misc-definitions-in-headers)
__attribute__((weak, visibility("default"))) unsigned long long lanefold_heap_counts[4];
#endif

#if defined(__CUDACC__)
#define LANEFOLD_HEAP_FUNCTION __device__ inline
#else
#define LANEFOLD_HEAP_FUNCTION inline
#endif

namespace lanefold {
namespace detail::heap {

using size = decltype(sizeof(0));
using counter = unsigned long long;

#if defined(__CUDACC__)

LANEFOLD_HEAP_FUNCTION void* allocate_bytes(size bytes) { return ::malloc(bytes); }
LANEFOLD_HEAP_FUNCTION void free_bytes(void* bytes) { ::free(bytes); }
LANEFOLD_HEAP_FUNCTION counter read(const counter& value) {
  return static_cast<const volatile counter&>(value);
}
LANEFOLD_HEAP_FUNCTION void increment(counter& value) { ::atomicAdd(&value, counter{1}); }

// Whoever reaches zero sees what every other owner wrote.
LANEFOLD_HEAP_FUNCTION bool decrement_to_zero(counter& value) {
  __threadfence();
  if (::atomicAdd(&value, ~counter{0}) != 1) return false;
  __threadfence();
  return true;
}

#else

inline void* allocate_bytes(size bytes) { return __builtin_malloc(bytes); }
inline void free_bytes(void* bytes) { __builtin_free(bytes); }
inline counter read(const counter& value) { return __atomic_load_n(&value, __ATOMIC_RELAXED); }
inline void increment(counter& value) { __atomic_fetch_add(&value, 1, __ATOMIC_RELAXED); }
inline bool decrement_to_zero(counter& value) { return __atomic_sub_fetch(&value, 1, __ATOMIC_ACQ_REL) == 0; }

#endif

// Positions in lanefold_heap_counts.
enum count_word { is_counting, allocations, frees, failures };

LANEFOLD_HEAP_FUNCTION void record(count_word event) {
  if (read(lanefold_heap_counts[is_counting]) != 0) increment(lanefold_heap_counts[event]);
}

// The start of an allocation. Its items follow at the next multiple of their alignment.
template <class Item>
struct block {
  counter owners;
  Item* items;
  size count;
  void (*destructor)(Item* items, size count, void* context);
  void* context;
};

// Beyond any heap, and small enough that sums of sizes cannot overflow.
inline constexpr size largest_request = size{1} << 56;

// Null if the request cannot be served.
template <class Item>
LANEFOLD_HEAP_FUNCTION block<Item>* allocate(size count, size alignment) {
  const bool is_power_of_two = alignment != 0 && (alignment & (alignment - 1)) == 0;
  if (!is_power_of_two || alignment > largest_request || count > largest_request / sizeof(Item))
    return nullptr;
  if (alignment < alignof(Item)) alignment = alignof(Item);

  void* bytes = allocate_bytes(sizeof(block<Item>) + alignment - 1 + count * sizeof(Item));
  if (bytes == nullptr) return nullptr;
  char* after_block = static_cast<char*>(bytes) + sizeof(block<Item>);
  const size padding = (0 - reinterpret_cast<size>(after_block)) & (alignment - 1);
  auto* made = static_cast<block<Item>*>(bytes);
  *made = {1, reinterpret_cast<Item*>(after_block + padding), count, nullptr, nullptr};
  return made;
}

// Reports an index out of range. Where the op must run on to its end, it gets an item that nothing else uses.
template <class Item>
LANEFOLD_HEAP_FUNCTION Item& refuse_index([[maybe_unused]] size index, [[maybe_unused]] size count) {
  [[maybe_unused]] constexpr const char* cause = "an index of a heap_buffer is out of range";
#if defined(LANEFOLD_JIT)
  check_index(static_cast<int64>(index), static_cast<int64>(count));
#elif defined(__CUDACC_RTC__)
  __assertfail(cause, "lanefold", 0, "", 1);
#elif defined(__CUDA_ARCH__)
  __assert_fail(cause, "lanefold", 0, "");
#elif !defined(__CUDACC__)
  throw std::out_of_range(cause);
#endif
  alignas(Item) static unsigned char stand_in[sizeof(Item)];
  return *reinterpret_cast<Item*>(stand_in);
}

}  // namespace detail::heap

// Copies share the items, from any thread, and the last one to go frees them.
template <class Item>
class heap_buffer {
 public:
  using size_type = detail::heap::size;
  using destructor_type = void (*)(Item* items, size_type count, void* context);

  heap_buffer() = default;

  // Room for `count` items, which are neither constructed nor destroyed. `destructor` runs once, just before
  // the memory is freed. If the heap is exhausted, or `alignment` is no power of two, the buffer is null.
  LANEFOLD_HEAP_FUNCTION explicit heap_buffer(size_type count, size_type alignment = alignof(Item),
                                              destructor_type destructor = nullptr, void* context = nullptr)
      : block_(detail::heap::allocate<Item>(count, alignment)) {
    detail::heap::record(block_ != nullptr ? detail::heap::allocations : detail::heap::failures);
    if (block_ == nullptr) return;
    block_->destructor = destructor;
    block_->context = context;
  }

  LANEFOLD_HEAP_FUNCTION heap_buffer(const heap_buffer& other) noexcept : block_(other.block_) {
    if (block_ != nullptr) detail::heap::increment(block_->owners);
  }

  LANEFOLD_HEAP_FUNCTION heap_buffer(heap_buffer&& other) noexcept : block_(other.take_block()) {}

  LANEFOLD_HEAP_FUNCTION heap_buffer& operator=(heap_buffer other) noexcept {
    reset();
    block_ = other.take_block();
    return *this;
  }

  LANEFOLD_HEAP_FUNCTION ~heap_buffer() { reset(); }

  // Lets go of the items, and leaves this buffer null.
  LANEFOLD_HEAP_FUNCTION void reset() noexcept {
    block* owned = take_block();
    if (owned == nullptr || !detail::heap::decrement_to_zero(owned->owners)) return;
    if (owned->destructor != nullptr) owned->destructor(owned->items, owned->count, owned->context);
    detail::heap::free_bytes(owned);
    detail::heap::record(detail::heap::frees);
  }

  // Turns this owner into a plain pointer, which can cross a C interface or lie in shared memory.
  [[nodiscard]] LANEFOLD_HEAP_FUNCTION void* release() noexcept { return take_block(); }

  // Takes back what `release` gave, once. The Item must be the same.
  [[nodiscard]] LANEFOLD_HEAP_FUNCTION static heap_buffer adopt(void* released) noexcept {
    heap_buffer owner;
    owner.block_ = static_cast<block*>(released);
    return owner;
  }

  LANEFOLD_HEAP_FUNCTION explicit operator bool() const noexcept { return block_ != nullptr; }

  // A null buffer has no items, so a loop over it touches nothing.
  LANEFOLD_HEAP_FUNCTION Item* data() const noexcept { return block_ != nullptr ? block_->items : nullptr; }
  LANEFOLD_HEAP_FUNCTION size_type size() const noexcept { return block_ != nullptr ? block_->count : 0; }
  LANEFOLD_HEAP_FUNCTION Item* begin() const noexcept { return data(); }
  LANEFOLD_HEAP_FUNCTION Item* end() const noexcept { return data() + size(); }
  LANEFOLD_HEAP_FUNCTION Item& operator[](size_type index) const {
    return index < size() ? block_->items[index] : detail::heap::refuse_index<Item>(index, size());
  }

  LANEFOLD_HEAP_FUNCTION size_type use_count() const noexcept {
    return block_ != nullptr ? detail::heap::read(block_->owners) : 0;
  }

 private:
  using block = detail::heap::block<Item>;

  LANEFOLD_HEAP_FUNCTION block* take_block() noexcept {
    block* taken = block_;
    block_ = nullptr;
    return taken;
  }

  block* block_ = nullptr;
};

}  // namespace lanefold

#undef LANEFOLD_HEAP_FUNCTION
