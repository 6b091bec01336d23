// Compiled once for each value of FORCED_ARCHITECTURE.
#include <algorithm>
#include <type_traits>

#include <lanefold/lanefold.hpp>

#include "gpu/support/cuda_handles.hpp"
#include "gpu/support/route.hpp"

namespace lanefold {

// Older code should also run in the launch shapes that its own cards get.
struct older_card_backend : cuda_backend {
  using cuda_backend::cuda_backend;
};

template <>
struct detail::kernel_backend<older_card_backend> : kernel_backend<cuda_backend> {
  static tuning device_tuning(const cuda_backend&) { return tuning_for(FORCED_ARCHITECTURE); }
};

}  // namespace lanefold

namespace lanefold::test {
namespace {

using backend = std::conditional_t<FORCED_ARCHITECTURE == 0, cuda_backend, older_card_backend>;

struct plus_one {
  __host__ __device__ std::uint32_t operator()(std::uint32_t item) const { return item + 1; }
};

struct joined {
  __host__ __device__ interval operator()(interval left, interval right) const {
    return left.end == right.begin ? interval{left.begin, right.end} : interval{~0U, ~0U};
  }
};

__global__ void compiled_like_the_others() {}

scratch scratch_of(call how) { return {how.scratch.data(), how.scratch.size()}; }

class template_route final : public route {
 public:
  void running_sum(const std::uint32_t* in, std::uint32_t* out, std::int64_t count, call how) const override {
    inclusive_scan(backend(how.stream), in, out, count, plus{}, no_init, scratch_of(how));
  }

  void sum(const std::uint32_t* in, std::uint32_t* out, std::int64_t count, call how) const override {
    reduce(backend(how.stream), in, out, count, plus{}, no_init, scratch_of(how));
  }

  void add_one(const std::uint32_t* in, std::uint32_t* out, std::int64_t count, call how) const override {
    transform(backend(how.stream), in, out, count, plus_one{});
  }

  void running_join(const interval* in, interval* out, std::int64_t count, call how) const override {
    const std::int64_t rest = count - 1;
    exclusive_scan(backend(how.stream), in + 1, out, rest, joined{}, future(in), total(out + rest),
                   scratch_of(how));
  }

  void join(const interval* in, interval* out, std::int64_t count, call how) const override {
    reduce(backend(how.stream), in, out, count, joined{}, no_init, scratch_of(how));
  }

  [[nodiscard]] std::size_t scratch_bytes(std::int64_t count) const override {
    std::uint32_t* const words = nullptr;
    interval* const intervals = nullptr;
    return lanefold::scratch_bytes(backend{}, [&](auto query) {
      lanefold::inclusive_scan(query, words, words, count);
      lanefold::reduce(query, words, words, count);
      lanefold::inclusive_scan(query, intervals, intervals, count, joined{});
      lanefold::reduce(query, intervals, intervals, count, joined{});
    });
  }

  [[nodiscard]] int architecture() const override {
    cudaFuncAttributes attributes{};
    must(cudaFuncGetAttributes(&attributes, compiled_like_the_others));
    return attributes.ptxVersion;
  }

  void running_sum_in_place(std::uint8_t* items, std::int64_t count, call how) const override {
    inclusive_scan(backend(how.stream), items, items, count);
  }

  void add_one_backwards(std::uint8_t* items, std::int64_t count, call how) const override {
    const reverse_iterator backwards(items + count);
    transform(backend(how.stream), backwards, backwards, count, plus_one{});
  }

  void sum_indices(std::uint64_t* out, std::int64_t count, call how) const override {
    reduce(backend(how.stream), counting_iterator<std::uint64_t>(0), out, count);
  }

  void count_up(std::int64_t* last, std::int64_t count, call how) const override {
    count_up_into(discard_iterator{}, last, count, how);
  }

  void count_up(std::uint8_t* digests, std::int64_t* last, std::int64_t count, call how) const override {
    count_up_into(transform_output_iterator(digests, count_digest{}), last, count, how);
  }

 private:
  template <class Out>
  static void count_up_into(Out out, std::int64_t* last, std::int64_t count, call how) {
    const constant_iterator<std::int64_t> ones(1);
    inclusive_scan(backend(how.stream), ones, out, count, plus{}, no_init, total(last));
  }
};

}  // namespace

int forced_architecture() { return FORCED_ARCHITECTURE; }

std::unique_ptr<route> make_template_route() { return std::make_unique<template_route>(); }

}  // namespace lanefold::test
