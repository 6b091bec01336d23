// The select, partition and unique workloads through CUB.
#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>

#include "device/peer_iterators.cuh"

namespace bench {
namespace peer {

template <class T>
void select_even(const operands& on) {
  std::size_t bytes = on.peer_scratch_bytes;
  check(cub::DeviceSelect::If(on.peer_scratch, bytes, on.x<T>(), on.out<T>(), on.out_counts, on.count,
                              is_even{}));
}

}  // namespace peer

runners cub_selection_runners() {
  using namespace peer;
  runners all;
  all["select/half_of_i32"] = select_even<int32_t>;
  all["select/half_of_u8"] = select_even<uint8_t>;
  all["partition/i32"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DevicePartition::If(on.peer_scratch, bytes, on.x<int32_t>(), on.out<int32_t>(), on.out_counts,
                                   narrow_count(on), is_even{}));
  };
  // Its manual says that the third part is reversed, but its kernel keeps the order.
  all["three_way_partition/i32"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DevicePartition::If(on.peer_scratch, bytes, on.x<int32_t>(), on.out<int32_t>(),
                                   on.second_out<int32_t>(), on.third_out<int32_t>(), on.out_counts,
                                   narrow_count(on), is_even{}, is_negative{}));
  };
  all["unique/i32"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceSelect::Unique(on.peer_scratch, bytes, on.segments.keys, on.out<int32_t>(),
                                    on.out_counts, on.count));
  };
  all["unique_by_key/i32"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceSelect::UniqueByKey(on.peer_scratch, bytes, on.segments.keys, on.x<int32_t>(),
                                         on.out<int32_t>(), on.second_out<int32_t>(), on.out_counts,
                                         narrow_count(on)));
  };
  return all;
}

}  // namespace bench
