// The reduce workloads through CUB.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "device/peer_iterators.cuh"

namespace bench {
namespace peer {

// An output that stores only the item at one index.
struct keep_one {
  struct reference {
    affine* target;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator): a proxy
    __host__ __device__ void operator=(affine item) const {
      if (target != nullptr) *target = item;
    }
  };

  using iterator_category = std::random_access_iterator_tag;
  using value_type = affine;
  using difference_type = std::ptrdiff_t;
  using pointer = void;

  affine* out;
  difference_type kept;

  __host__ __device__ reference operator[](difference_type index) const {
    return {index == kept ? out : nullptr};
  }
  __host__ __device__ reference operator*() const { return (*this)[0]; }
  __host__ __device__ keep_one operator+(difference_type steps) const { return {out, kept - steps}; }
};

template <class T, class In, class Count, class Op = cuda::std::plus<>>
void reduce(const operands& on, In in, Count count, Op op = {}) {
  std::size_t bytes = on.peer_scratch_bytes;
  check(cub::DeviceReduce::Reduce(on.peer_scratch, bytes, in, on.out<T>(), count, op, T{}));
}

template <class T, class Op = cuda::std::plus<>>
runner reduce_array(Op op = {}, int shift = 0) {
  return [=](const operands& on) { reduce<T>(on, on.x<T>() + shift, narrow_count(on), op); };
}

}  // namespace peer

runners cub_reduce_runners() {
  using namespace peer;
  runners all;
  all["reduce/i8"] = reduce_array<int8_t>();
  all["reduce/f32"] = reduce_array<float>();
  all["reduce/f64"] = reduce_array<double>();
  all["reduce/struct_12_bytes"] = reduce_array<vector<3>>(add_vectors{});
  all["reduce/struct_16_bytes"] = reduce_array<vector<4>>(add_vectors{});
  all["reduce/struct_32_bytes"] = reduce_array<vector<8>>(add_vectors{});
  all["reduce/i32_misaligned"] = reduce_array<int32_t>(cuda::std::plus<>{}, 1);
  all["reduce/i8_misaligned"] = reduce_array<int8_t>(cuda::std::plus<>{}, 1);
  all["reduce/i32"] = [](const operands& on) {
    if (needs_wide_count(on)) return reduce<int32_t>(on, on.x<int32_t>(), on.count);
    reduce<int32_t>(on, on.x<int32_t>(), narrow_count(on));
  };
  all["reduce/zip_dot_f32"] = [](const operands& on) {
    reduce<float>(on, thrust::make_transform_iterator(zipped(on), multiply_pair{}), narrow_count(on));
  };
  all["reduce/transform_f32_to_moments"] = [](const operands& on) {
    reduce<moments>(on, thrust::make_transform_iterator(on.x<float>(), moments_of{}), narrow_count(on),
                    add_moments{});
  };
  all["reduce/reverse_i32"] = [](const operands& on) {
    reduce<int32_t>(on, reversed<int32_t>(on), narrow_count(on));
  };
  all["reduce/transform_u8_to_i32"] = [](const operands& on) {
    reduce<int32_t>(on, large_flags(on), narrow_count(on));
  };
  all["reduce/transform_f16_to_f32"] = [](const operands& on) {
    reduce<float>(on, thrust::make_transform_iterator(on.x<__half>(), square_half{}), narrow_count(on));
  };
  // CUB's reduce reorders operands, so its way to this result is a scan that stores only its last item.
  all["reduce/ordered_affine"] = [](const operands& on) {
    const keep_one last_only{on.out<affine>(), on.count - 1};
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceScan::InclusiveScan(on.peer_scratch, bytes, on.x<affine>(), last_only, compose{},
                                         narrow_count(on)));
  };
  return all;
}

}  // namespace bench
