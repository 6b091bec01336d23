// Single memory instructions: on a GPU, or else in the simulator.
#pragma once

#include <lanefold/core/bytes.hpp>
#include <lanefold/core/integers.hpp>
#include <lanefold/core/traits.hpp>

#if !defined(__CUDACC__)
#include <lanefold/simt/simulated_machine.hpp>
#endif

namespace lanefold {

// How a GPU should cache a load. Results never depend on it.
enum class load_hint {
  normal,
  streaming,    // Read once: evict it first.
  read_only,    // Nothing writes it while the kernel runs.
  global_only,  // Bypass the multiprocessor's own cache.
};

namespace detail {

inline constexpr int widest_access = 16;

#if defined(__CUDACC__)

template <int Width>
using machine_word = conditional<
    Width == 16, uint4,
    conditional<Width == 8, uint2, conditional<Width == 4, uint32, conditional<Width == 2, uint16, uint8>>>>;

template <int Width, load_hint Hint>
LANEFOLD_DEVICE raw<Width> load_aligned(const uint8* address) {
  const auto* word = reinterpret_cast<const machine_word<Width>*>(address);
  if constexpr (Hint == load_hint::streaming) {
    return to_raw(__ldcs(word));
  } else if constexpr (Hint == load_hint::read_only) {
    return to_raw(__ldg(word));
  } else if constexpr (Hint == load_hint::global_only) {
    return to_raw(__ldcg(word));
  } else {
    const machine_word<Width> loaded = *word;
    return to_raw(loaded);
  }
}

template <int Width>
LANEFOLD_DEVICE void store_aligned(uint8* address, const raw<Width>& bits) {
  *reinterpret_cast<machine_word<Width>*>(address) = from_raw<machine_word<Width>>(bits);
}

// This is PTX because the compiler splits a plain wide store whose address it has only seen tested.
template <int Width>
LANEFOLD_DEVICE void store_global(uint8* address, const raw<Width>& bits) {
  [[maybe_unused]] const uint64 global = __cvta_generic_to_global(address);
  if constexpr (Width == 16) {
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(global), "r"(bits.words[0]), "r"(bits.words[1]), "r"(bits.words[2]), "r"(bits.words[3])
                 : "memory");
  } else if constexpr (Width == 8) {
    asm volatile("st.global.v2.u32 [%0], {%1, %2};"
                 :
                 : "l"(global), "r"(bits.words[0]), "r"(bits.words[1])
                 : "memory");
  } else {
    store_aligned(address, bits);
  }
}

// These move one or two adjacent words. Each is atomic by itself.
template <int Count>
LANEFOLD_DEVICE void atomic_load(const uint64* address, uint64* words) {
  if constexpr (Count == 2) {
    asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];"
                 : "=l"(words[0]), "=l"(words[1])
                 : "l"(address)
                 : "memory");
  } else {
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(words[0]) : "l"(address) : "memory");
  }
}

template <int Count>
LANEFOLD_DEVICE void atomic_store(uint64* address, const uint64* words) {
  if constexpr (Count == 2) {
    asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};"
                 :
                 : "l"(address), "l"(words[0]), "l"(words[1])
                 : "memory");
  } else {
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(address), "l"(words[0]) : "memory");
  }
}

// These give the word as it was.
LANEFOLD_DEVICE uint32 atomic_add(uint32* address, uint32 amount) { return atomicAdd(address, amount); }

LANEFOLD_DEVICE uint64 atomic_add(uint64* address, uint64 amount) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(address), amount);
}

LANEFOLD_DEVICE void atomic_minimum(uint64* address, uint64 word) {
  atomicMin(reinterpret_cast<unsigned long long*>(address), word);
}

LANEFOLD_DEVICE void atomic_maximum(uint64* address, uint64 word) {
  atomicMax(reinterpret_cast<unsigned long long*>(address), word);
}

// These give the word as it was.
LANEFOLD_DEVICE uint64 atomic_exchange_if(uint64* address, uint64 expected, uint64 word) {
  return atomicCAS(reinterpret_cast<unsigned long long*>(address), expected, word);
}

LANEFOLD_DEVICE uint32 atomic_or(uint32* address, uint32 bits) { return atomicOr(address, bits); }

LANEFOLD_DEVICE uint64 atomic_or(uint64* address, uint64 bits) {
  return atomicOr(reinterpret_cast<unsigned long long*>(address), bits);
}

// Copies sixteen bytes, which may not arrive before this thread's next wait_for_copies.
LANEFOLD_DEVICE void copy_async(uint8* shared, const uint8* global) {
#if __CUDA_ARCH__ >= 800
  const auto offset = static_cast<uint32>(__cvta_generic_to_shared(shared));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(offset), "l"(global) : "memory");
#else
  store_aligned(shared, load_aligned<widest_access, load_hint::normal>(global));
#endif
}

LANEFOLD_DEVICE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

// Prefetches into the L2 cache. The address and the size are multiples of sixteen.
LANEFOLD_DEVICE void prefetch_aligned([[maybe_unused]] uint64 address, [[maybe_unused]] int bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(address), "r"(bytes) : "memory");
#endif
}

// The word that starts `bits` into `low` and goes on in `high`.
LANEFOLD_DEVICE uint32 funnel_shift(uint32 low, uint32 high, int bits) {
  return __funnelshift_r(low, high, bits);
}

// This is PTX because the compiler would take two instructions for it.
LANEFOLD_DEVICE void add_if(bool condition, uint32& sum, uint32 amount) {
  asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, %2; }"
      : "+r"(sum)
      : "r"(condition ? 1 : 0), "r"(amount));
}

// The same address in global memory, which the compiler can no longer take apart.
template <class T>
LANEFOLD_DEVICE T* computed_once(T* address) {
  uint64 global = __cvta_generic_to_global(address);
  asm("" : "+l"(global));
  return static_cast<T*>(__cvta_global_to_generic(global));
}

// Likewise in shared memory, whose start would else be worked out again in every branch.
LANEFOLD_DEVICE uint8* shared_once(uint8* address) {
  auto offset = static_cast<uint32>(__cvta_generic_to_shared(address));
  asm("" : "+r"(offset));
  return static_cast<uint8*>(__cvta_shared_to_generic(offset));
}

// The bits of a float's magnitude, with its sign. Every NaN gives the highest integer. This takes three
// instructions, which are PTX so that no option makes them flush subnormals.
LANEFOLD_DEVICE int32 signed_magnitude(float value) {
  uint32 magnitude;
  uint32 if_negative;
  asm("{ .reg .f32 x; abs.f32 x, %2; add.rn.f32 %0, x, 0f00000000;"
      "  neg.f32 x, %2; max.f32 %1, x, 0f00000000; }"
      : "=r"(magnitude), "=r"(if_negative)
      : "f"(value));
  return static_cast<int32>(magnitude - 2 * if_negative);
}

#else

inline void check_alignment(const void* address, int alignment) {
  if (address_of(address) % alignment != 0) current_machine->report_misaligned(address, alignment);
}

template <int Width, load_hint>
raw<Width> load_aligned(const uint8* address) {
  check_alignment(address, Width);
  raw<Width> bits{};
  detail::copy_bytes(bits.words, address, Width);
  return bits;
}

template <int Width>
void store_aligned(uint8* address, const raw<Width>& bits) {
  check_alignment(address, Width);
  detail::copy_bytes(address, bits.words, Width);
}

template <int Width>
void store_global(uint8* address, const raw<Width>& bits) {
  store_aligned(address, bits);
}

template <int Count>
void atomic_load(const uint64* address, uint64* words) {
  for (int word = 0; word < Count; ++word) words[word] = current_machine->atomic_load(address + word);
}

template <int Count>
void atomic_store(uint64* address, const uint64* words) {
  for (int word = 0; word < Count; ++word) current_machine->atomic_store(address + word, words[word]);
}

// Simulated threads take turns, and none spins on these atomics, so plain accesses will do.
template <class Word>
Word atomic_add(Word* address, Word amount) {
  check_alignment(address, sizeof(Word));
  Word before = 0;
  detail::copy_bytes(&before, address, sizeof(Word));
  const Word sum = before + amount;
  detail::copy_bytes(address, &sum, sizeof(Word));
  return before;
}

inline void atomic_minimum(uint64* address, uint64 word) { *address = smaller(*address, word); }
inline void atomic_maximum(uint64* address, uint64 word) { *address = larger(*address, word); }

inline uint64 atomic_exchange_if(uint64* address, uint64 expected, uint64 word) {
  const uint64 before = current_machine->atomic_load(address);
  if (before == expected) *address = word;
  return before;
}

template <class Word>
Word atomic_or(Word* address, uint64 bits) {
  const Word before = *address;
  *address = before | static_cast<Word>(bits);
  return before;
}

inline void copy_async(uint8* shared, const uint8* global) { current_machine->copy_async(shared, global); }
inline void wait_for_copies() { current_machine->wait_for_copies(); }

inline void prefetch_aligned(uint64 address, int bytes) {
  const auto* first = detail::bit_cast<const uint8*>(address);
  check_alignment(first, widest_access);
  check_alignment(first + bytes, widest_access);
}

inline uint32 funnel_shift(uint32 low, uint32 high, int bits) {
  return static_cast<uint32>((uint64{high} << 32 | low) >> bits);
}

inline void add_if(bool condition, uint32& sum, uint32 amount) { sum += condition ? amount : 0; }

template <class T>
T* computed_once(T* address) {
  return address;
}

inline uint8* shared_once(uint8* address) { return address; }

inline int32 signed_magnitude(float value) {
  const auto bits = detail::bit_cast<int32>(value);
  const int32 magnitude = bits & 0x7fff'ffff;
  if (magnitude > 0x7f80'0000) return 0x7fff'ffff;
  return bits < 0 ? -magnitude : magnitude;
}

#endif

}  // namespace detail
}  // namespace lanefold
