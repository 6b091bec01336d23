#include "gpu/support/patterns.hpp"

#include <algorithm>

namespace lanefold::test {
namespace {

constexpr int block_threads = 256;

unsigned blocks_for(std::int64_t count) {
  constexpr std::int64_t enough_to_fill_a_card = 4096;
  return static_cast<unsigned>(std::min(count / block_threads + 1, enough_to_fill_a_card));
}

__device__ std::int64_t first_index() { return std::int64_t{blockIdx.x} * block_threads + threadIdx.x; }
__device__ std::int64_t index_stride() { return std::int64_t{gridDim.x} * block_threads; }

// Where the walk stands after so many steps. It starts at zero.
__device__ std::uint32_t height(std::uint32_t seed, std::int64_t steps) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  std::uint64_t bits = static_cast<std::uint64_t>(steps) * golden_ratio * (2 * std::uint64_t{seed} + 1);
  bits ^= bits >> 29;
  return static_cast<std::uint32_t>(bits * golden_ratio >> 32);
}

// Sums wrap, so the low byte of each pattern is a pattern of the same kind.
__device__ std::uint32_t item_at(pattern<numbers> contents, std::int64_t offset) {
  const std::int64_t index = contents.first + offset;
  if (contents.kind == numbers::count_digests) return count_digest{}(index + 1);
  const std::uint32_t reached = height(contents.seed, index + 1);
  if (contents.kind == numbers::heights) return reached;
  const std::uint32_t step = reached - height(contents.seed, index);
  return contents.kind == numbers::steps ? step : step + 1;
}

__device__ interval item_at(pattern<intervals> contents, std::int64_t offset) {
  const auto begin = static_cast<std::uint32_t>(contents.seed + contents.first + offset);
  return {contents.kind == intervals::units ? begin : contents.seed, begin + 1};
}

template <class Item, class Kind>
__global__ void write_items(Item* items, std::int64_t count, pattern<Kind> contents) {
  for (std::int64_t index = first_index(); index < count; index += index_stride()) {
    items[index] = static_cast<Item>(item_at(contents, index));
  }
}

template <class Item, class Kind>
__global__ void compare_items(const Item* items, std::int64_t count, pattern<Kind> contents,
                              checker::tally* tally) {
  unsigned long long right = 0;
  unsigned long long wrong = 0;
  for (std::int64_t index = first_index(); index < count; index += index_stride()) {
    if (items[index] == static_cast<Item>(item_at(contents, index))) {
      ++right;
    } else if (wrong++ == 0 && atomicCAS(&tally->its_count, 0, count) == 0) {
      tally->a_wrong_index = index;
    }
  }
  if (right > 0) atomicAdd(&tally->right, right);
  if (wrong > 0) atomicAdd(&tally->wrong, wrong);
}

}  // namespace

template <class Item, class Kind>
void fill(Item* items, std::int64_t count, pattern<Kind> contents, cudaStream_t stream) {
  write_items<<<blocks_for(count), block_threads, 0, stream>>>(items, count, contents);
  must(cudaGetLastError());
}

checker::checker() : tally_(allocate_on_device<tally>(1)) {
  must(cudaMemsetAsync(tally_.get(), 0, sizeof(tally), cudaStreamPerThread));
  must(cudaStreamSynchronize(cudaStreamPerThread));
}

template <class Item, class Kind>
void checker::expect(const Item* items, std::int64_t count, pattern<Kind> contents, cudaStream_t stream) {
  compare_items<<<blocks_for(count), block_threads, 0, stream>>>(items, count, contents, tally_.get());
  must(cudaGetLastError());
  expected_items_ += count;
}

testing::AssertionResult checker::all_matched(cudaStream_t stream) const {
  const tally found = read_item(tally_.get(), stream);
  if (found.wrong > 0) {
    return testing::AssertionFailure()
           << found.wrong << " of " << expected_items_ << " items are wrong, such as item "
           << found.a_wrong_index << " of " << found.its_count;
  }
  if (found.right == 0 || found.right != expected_items_) {
    return testing::AssertionFailure() << found.right << " of " << expected_items_ << " items were checked";
  }
  return testing::AssertionSuccess();
}

template void fill(std::uint8_t*, std::int64_t, pattern<numbers>, cudaStream_t);
template void fill(std::uint32_t*, std::int64_t, pattern<numbers>, cudaStream_t);
template void fill(interval*, std::int64_t, pattern<intervals>, cudaStream_t);
template void checker::expect(const std::uint8_t*, std::int64_t, pattern<numbers>, cudaStream_t);
template void checker::expect(const std::uint32_t*, std::int64_t, pattern<numbers>, cudaStream_t);
template void checker::expect(const interval*, std::int64_t, pattern<intervals>, cudaStream_t);

}  // namespace lanefold::test
