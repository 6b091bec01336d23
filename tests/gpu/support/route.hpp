// The same jobs by either route to the GPU, templates or the C ABI, so that each test is written once.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <lanefold/core/config.hpp>

namespace lanefold::test {

// Joining intervals is associative, and leaves a mark if operands are swapped, repeated or left out.
struct interval {
  std::uint32_t begin;
  std::uint32_t end;

  friend LANEFOLD_HOST_DEVICE bool operator==(interval a, interval b) {
    return a.begin == b.begin && a.end == b.end;
  }
};

// One byte of a count, which changes if the count loses its high half.
struct count_digest {
  LANEFOLD_HOST_DEVICE std::uint8_t operator()(std::int64_t count) const {
    return static_cast<std::uint8_t>(count ^ (count >> 32));
  }
};

struct call {
  cudaStream_t stream;
  std::span<std::byte> scratch{};  // By default the library provides it.
};

class route {
 public:
  route() = default;
  route(const route&) = delete;
  route& operator=(const route&) = delete;
  virtual ~route() = default;

  // ---- Everyday jobs. Through the C ABI each is one plan, which all threads share.

  virtual void running_sum(const std::uint32_t* in, std::uint32_t* out, std::int64_t count,
                           call how) const = 0;
  virtual void sum(const std::uint32_t* in, std::uint32_t* out, std::int64_t count, call how) const = 0;
  virtual void add_one(const std::uint32_t* in, std::uint32_t* out, std::int64_t count, call how) const = 0;

  // An inclusive scan, done as an exclusive one: the first item is its future init, the last its total.
  virtual void running_join(const interval* in, interval* out, std::int64_t count, call how) const = 0;
  virtual void join(const interval* in, interval* out, std::int64_t count, call how) const = 0;

  // Enough for any of them.
  [[nodiscard]] virtual std::size_t scratch_bytes(std::int64_t count) const = 0;

  // The architecture whose code paths they take: 80 for compute_80.
  [[nodiscard]] virtual int architecture() const = 0;

  // ---- Jobs that need little memory for very many items

  virtual void running_sum_in_place(std::uint8_t* items, std::int64_t count, call how) const = 0;
  virtual void add_one_backwards(std::uint8_t* items, std::int64_t count, call how) const = 0;
  virtual void sum_indices(std::uint64_t* out, std::int64_t count, call how) const = 0;

  // Both scan a constant 1. The first keeps only the total; the second, each result's count_digest too.
  virtual void count_up(std::int64_t* total, std::int64_t count, call how) const = 0;
  virtual void count_up(std::uint8_t* digests, std::int64_t* total, std::int64_t count, call how) const = 0;
};

// What this program's kernels are compiled for instead of the card, such as 80. Zero if it is the card.
int forced_architecture();

std::unique_ptr<route> make_template_route();
std::unique_ptr<route> make_c_abi_route();

}  // namespace lanefold::test
