// The workloads that take each item by itself, through CUB and through Thrust. Thrust's other algorithms
// launch CUB's kernels and allocate as well, so only here can it be the faster spelling.
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>
#include <cub/device/device_for.cuh>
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

runners cub_transform_runners() {
  using namespace peer;
  runners all = transforms<with_cub>();
  all["for_each/scatter_i32"] = [](const operands& on) {
    check(cub::DeviceFor::ForEachCopyN(on.x<int32_t>(), narrow_count(on), mark_index{on.out<int32_t>()}));
  };
  return all;
}

runners thrust_runners() {
  using namespace peer;
  runners all = transforms<with_thrust>();
  all["lower_bound/u32"] = [](const operands& on) {
    const auto* sorted = on.y<uint32_t>();
    const auto* queries = on.x<uint32_t>();
    thrust::lower_bound(thrust::cuda::par_nosync, sorted, sorted + sorted_count, queries, queries + on.count,
                        on.out<int32_t>());
  };
  return all;
}

}  // namespace bench
