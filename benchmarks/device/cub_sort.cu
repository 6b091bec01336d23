// The sorts through CUB, each from its input to another array.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "device/peer_iterators.cuh"

namespace bench {
namespace peer {

using std::uint64_t;

template <class Key>
void sort_keys(const operands& on) {
  std::size_t bytes = on.peer_scratch_bytes;
  check(cub::DeviceRadixSort::SortKeys(on.peer_scratch, bytes, on.x<Key>(), on.out<Key>(), narrow_count(on)));
}

template <class Key>
void sort_pairs(const operands& on) {
  std::size_t bytes = on.peer_scratch_bytes;
  check(cub::DeviceRadixSort::SortPairs(on.peer_scratch, bytes, on.x<Key>(), on.out<Key>(), on.y<uint32_t>(),
                                        on.second_out<uint32_t>(), narrow_count(on)));
}

// CUB has no arg_sort. It sorts stored indices by the keys, which it must write somewhere too.
void sort_indices(const operands& on) {
  auto* sorted_keys = static_cast<uint64_t*>(on.peer_scratch);
  std::size_t bytes = on.peer_scratch_bytes - on.count * sizeof(uint64_t);
  check(cub::DeviceRadixSort::SortPairs(sorted_keys + on.count, bytes, on.x<uint64_t>(), sorted_keys,
                                        on.y<uint32_t>(), on.out<uint32_t>(), narrow_count(on)));
}

void sort_segments(const operands& on) {
  std::size_t bytes = on.peer_scratch_bytes;
  check(cub::DeviceSegmentedSort::StableSortKeys(on.peer_scratch, bytes, on.x<uint32_t>(), on.out<uint32_t>(),
                                                 on.count, on.segments.count, on.segments.begins,
                                                 on.segments.ends));
}

}  // namespace peer

runners cub_sort_runners() {
  using namespace peer;
  runners all;
  all["radix_sort/u32"] = sort_keys<uint32_t>;
  all["radix_sort/u64"] = sort_keys<uint64_t>;
  all["radix_sort/f32_normal"] = sort_keys<float>;
  all["radix_sort/f64_normal"] = sort_keys<double>;
  all["radix_sort/u32_with_u32"] = sort_pairs<uint32_t>;
  all["radix_sort/u64_with_u32"] = sort_pairs<uint64_t>;
  all["merge_sort/u32"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceMergeSort::StableSortKeysCopy(
        on.peer_scratch, bytes, on.x<uint32_t>(), on.out<uint32_t>(), narrow_count(on), cuda::std::less<>{}));
  };
  // StableSortPairs has no form that copies. This one runs the same kernels.
  all["merge_sort/u64_with_u32"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceMergeSort::SortPairsCopy(on.peer_scratch, bytes, on.x<uint64_t>(), on.y<uint32_t>(),
                                              on.out<uint64_t>(), on.second_out<uint32_t>(), narrow_count(on),
                                              cuda::std::less<>{}));
  };
  all["arg_sort/u64"] = sort_indices;
  all["segmented_sort/short"] = sort_segments;
  all["segmented_sort/long"] = sort_segments;
  all["segmented_sort/rows"] = sort_segments;
  return all;
}

}  // namespace bench
