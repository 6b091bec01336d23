// The transform workloads through CUB and through Thrust. Thrust's scan and reduce launch CUB's kernels
// and allocate as well, so only its transform can be the faster spelling.
#include <thrust/execution_policy.h>
#include <thrust/transform.h>
#include <cub/device/device_transform.cuh>

#include "device/peer_iterators.cuh"

namespace bench {
namespace peer {

struct with_cub {
  template <class In, class Out, class Op>
  static void unary(const operands& on, In in, Out out, Op op) {
    check(cub::DeviceTransform::Transform(in, out, on.count, op));
  }

  static void binary(const operands& on) {
    const auto inputs = cuda::std::make_tuple(on.x<float>(), on.y<float>());
    check(cub::DeviceTransform::Transform(inputs, on.out<float>(), narrow_count(on), add{}));
  }
};

struct with_thrust {
  template <class In, class Out, class Op>
  static void unary(const operands& on, In in, Out out, Op op) {
    thrust::transform(thrust::cuda::par_nosync, in, in + on.count, out, op);
  }

  static void binary(const operands& on) {
    const auto* x = on.x<float>();
    thrust::transform(thrust::cuda::par_nosync, x, x + on.count, on.y<float>(), on.out<float>(), add{});
  }
};

template <class Library, class T, class Op = increment>
void transform_array(const operands& on) {
  Library::unary(on, on.x<T>(), on.out<T>(), Op{});
}

template <class Library, class T>
void transform_reversed(const operands& on) {
  Library::unary(on, reversed<T>(on), on.out<T>(), increment{});
}

template <class Library>
runners transforms() {
  runners all;
  all["transform/i8"] = transform_array<Library, int8_t>;
  all["transform/f32"] = transform_array<Library, float>;
  all["transform/struct_32_bytes"] = transform_array<Library, vector<8>, double_vector>;
  all["transform/binary_f32"] = Library::binary;
  all["transform/reverse_i32"] = transform_reversed<Library, uint32_t>;
  all["transform/reverse_i8"] = transform_reversed<Library, int8_t>;
  all["transform/zip_f32"] = [](const operands& on) {
    Library::unary(on, zipped(on), on.out<float>(), multiply_pair{});
  };
  all["transform/permutation_i32"] = [](const operands& on) {
    Library::unary(on, gathered(on), on.out<int32_t>(), same{});
  };
  return all;
}

}  // namespace peer

runners cub_transform_runners() { return peer::transforms<peer::with_cub>(); }
runners thrust_runners() { return peer::transforms<peer::with_thrust>(); }

}  // namespace bench
