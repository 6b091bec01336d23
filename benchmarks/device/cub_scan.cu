// The scan workloads through CUB.
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

#include "device/peer_iterators.cuh"

namespace bench {
namespace peer {

struct compose_pairs {
  __device__ float_pair operator()(float_pair first, float_pair second) const {
    const affine composed = compose{}({thrust::get<0>(first), thrust::get<1>(first)},
                                      {thrust::get<0>(second), thrust::get<1>(second)});
    return {composed.scale, composed.shift};
  }
};

struct widen {
  __host__ __device__ float operator()(__half x) const { return __half2float(x); }
};

template <class In, class Out, class Count, class Op = cuda::std::plus<>>
void scan(const operands& on, In in, Out out, Count count, Op op = {}) {
  std::size_t bytes = on.peer_scratch_bytes;
  check(cub::DeviceScan::InclusiveScan(on.peer_scratch, bytes, in, out, op, count));
}

template <class T, class Op = cuda::std::plus<>>
runner scan_array(Op op = {}, int shift = 0) {
  return [=](const operands& on) { scan(on, on.x<T>() + shift, on.out<T>(), narrow_count(on), op); };
}

}  // namespace peer

runners cub_scan_runners() {
  using namespace peer;
  runners all;
  all["scan/i8"] = scan_array<int8_t>();
  all["scan/i16"] = scan_array<int16_t>();
  all["scan/i64"] = scan_array<int64_t>();
  all["scan/f32"] = scan_array<float>();
  all["scan/f64"] = scan_array<double>();
  all["scan/i32_user_op"] = scan_array<uint32_t>(add{});
  all["scan/i32_misaligned"] = scan_array<int32_t>(cuda::std::plus<>{}, 1);
  all["scan/affine_8_bytes"] = scan_array<affine>(compose{});
  all["scan/struct_12_bytes"] = scan_array<vector<3>>(add_vectors{});
  all["scan/struct_32_bytes"] = scan_array<vector<8>>(add_vectors{});
  all["scan/log_add_exp"] = scan_array<float>(log_add_exp{});
  all["scan/i32"] = [](const operands& on) {
    if (needs_wide_count(on)) return scan(on, on.x<int32_t>(), on.out<int32_t>(), on.count);
    scan(on, on.x<int32_t>(), on.out<int32_t>(), narrow_count(on));
  };
  // Widened, because a sum in 16 bits would be another and a useless result.
  all["scan/f16"] = [](const operands& on) {
    scan(on, thrust::make_transform_iterator(on.x<__half>(), widen{}), on.out<__half>(), narrow_count(on));
  };
  all["scan/zip_affine"] = [](const operands& on) {
    const auto out = thrust::make_zip_iterator(on.out<float>(), on.second_out<float>());
    scan(on, zipped(on), out, narrow_count(on), compose_pairs{});
  };
  all["scan/reverse_i32"] = [](const operands& on) {
    scan(on, reversed<int32_t>(on), thrust::make_reverse_iterator(on.out<int32_t>() + on.count),
         narrow_count(on));
  };
  all["scan/permutation_i32"] = [](const operands& on) {
    scan(on, gathered(on), on.out<int32_t>(), narrow_count(on));
  };
  all["scan/transform_u8_to_i32"] = [](const operands& on) {
    std::size_t bytes = on.peer_scratch_bytes;
    check(cub::DeviceScan::ExclusiveSum(on.peer_scratch, bytes, large_flags(on), on.out<int32_t>(),
                                        narrow_count(on)));
  };
  // CUB takes no count from the device, so it is told.
  all["future_count/scan_i32"] = [](const operands& on) {
    scan(on, on.x<int32_t>(), on.out<int32_t>(), static_cast<int>(on.short_count()));
  };
  return all;
}

std::string cub_version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
         std::to_string(CUB_SUBMINOR_VERSION);
}

}  // namespace bench
