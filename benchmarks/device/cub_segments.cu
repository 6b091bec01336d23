// The workloads over segments and runs of keys through CUB. Its scan by key stands in for a segmented scan.
#include <thrust/iterator/counting_iterator.h>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "device/peer_iterators.cuh"

namespace bench {
namespace peer {

struct row_of_item {
  uint32_t length;

  __host__ __device__ uint32_t operator()(uint32_t item) const { return item / length; }
};

// Where an item of the transposed matrix lies in the matrix itself.
struct untransposed {
  int rows;
  int columns;

  __host__ __device__ int operator()(int item) const { return item % rows * columns + item / rows; }
};

template <class T>
auto column_by_column(T* matrix, const segment_operands& columns) {
  const untransposed place{static_cast<int>(columns.length), static_cast<int>(columns.count)};
  const auto places = thrust::make_transform_iterator(thrust::make_counting_iterator(0), place);
  return thrust::make_permutation_iterator(matrix, places);
}

template <class In>
void sum_segments(const operands& on, In in) {
  std::size_t bytes = on.peer_scratch_bytes;
  check(cub::DeviceSegmentedReduce::Sum(on.peer_scratch, bytes, in, on.out<int32_t>(), on.segments.count,
                                        on.segments.begins, on.segments.ends));
}

template <class Keys, class In, class Out>
void scan_by_key(const operands& on, Keys keys, In in, Out out) {
  std::size_t bytes = on.peer_scratch_bytes;
  check(cub::DeviceScan::InclusiveSumByKey(on.peer_scratch, bytes, keys, in, out, narrow_count(on)));
}

void scan_by_stored_keys(const operands& on) {
  scan_by_key(on, on.segments.keys, on.x<int32_t>(), on.out<int32_t>());
}

// The keys of rows need no memory.
void scan_rows(const operands& on) {
  const row_of_item row{static_cast<uint32_t>(on.segments.length)};
  const auto keys = thrust::make_transform_iterator(thrust::make_counting_iterator(uint32_t{0}), row);
  scan_by_key(on, keys, on.x<int32_t>(), on.out<int32_t>());
}

}  // namespace peer

runners cub_segment_runners() {
  using namespace peer;
  runners all;
  for (const segmented_case& each : segmented_cases()) {
    if (each.shape.form == segment_form::columns) continue;
    all[each.reduce_name()] = [](const operands& on) { sum_segments(on, on.x<int32_t>()); };
    all[each.scan_name()] = each.shape.form == segment_form::rows ? scan_rows : scan_by_stored_keys;
  }
  all["scan_by_key/i32"] = scan_by_stored_keys;
  all["reduce_by_key/i32"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceReduce::ReduceByKey(on.peer_scratch, bytes, on.segments.keys, on.out<int32_t>(),
                                         on.x<int32_t>(), on.second_out<int32_t>(), on.out_counts,
                                         cuda::std::plus<>{}, narrow_count(on)));
  };
  all["run_length_encode/i32"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceRunLengthEncode::Encode(on.peer_scratch, bytes, on.segments.keys, on.out<int32_t>(),
                                             on.second_out<int32_t>(), on.out_counts, narrow_count(on)));
  };
  return all;
}

// CUB has nothing for columns. Going down one after another gives the result, but wastes most of each access.
runners reference_runners() {
  using namespace peer;
  runners all;
  for (const segmented_case& each : segmented_cases()) {
    if (each.shape.form != segment_form::columns) continue;
    all[each.reduce_name()] = [](const operands& on) {
      sum_segments(on, column_by_column(on.x<int32_t>(), on.segments));
    };
    all[each.scan_name()] = [](const operands& on) {
      scan_by_key(on, on.segments.keys, column_by_column(on.x<int32_t>(), on.segments),
                  column_by_column(on.out<int32_t>(), on.segments));
    };
  }
  return all;
}

}  // namespace bench
