// Calls over Thrust's iterators, compiled to PTX and never run. Each has an operator of its own, whose name
// packets_test.cpp finds in the kernel's.
#include <thrust/device_vector.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <lanefold/interop/thrust.hpp>
#include <lanefold/lanefold.hpp>

namespace lanefold::test {

struct raw_pointers {};
struct device_pointers {};
struct vector_iterators {};
struct reversed {};
struct zipped {};
struct transformed {};
struct beside_generators {};
struct not_lowered {};
struct nested_scan {};
struct nested_reduce {};

template <class Name>
struct named_identity {
  template <class Item>
  __host__ __device__ Item operator()(const Item& item) const {
    return item;
  }
};

template <class Name>
struct named_sum {
  __host__ __device__ int operator()(int left, int right) const { return left + right; }
};

struct pair_product {
  __host__ __device__ int operator()(const thrust::tuple<int, int>& pair) const {
    return thrust::get<0>(pair) * thrust::get<1>(pair);
  }
};

template <class Name, class In, class Out>
void copy(In in, Out out) {
  transform(cuda_backend{}, in, out, 1, named_identity<Name>{});
}

void make_calls(int* raw, thrust::device_ptr<int> pointer, thrust::device_vector<int>::iterator iterator,
                thrust::cuda::pointer<int> system_pointer) {
  const auto pairs = thrust::make_zip_iterator(pointer, iterator);
  const auto numbered = thrust::make_zip_iterator(pointer, thrust::make_counting_iterator(0));

  copy<raw_pointers>(raw, raw);
  copy<device_pointers>(pointer, system_pointer);
  copy<vector_iterators>(iterator, iterator);
  copy<reversed>(thrust::make_reverse_iterator(pointer), thrust::make_reverse_iterator(iterator));
  copy<zipped>(pairs, pairs);
  copy<transformed>(thrust::make_transform_iterator(pairs, pair_product{}), pointer);
  copy<beside_generators>(numbered, thrust::make_zip_iterator(pointer, thrust::make_discard_iterator()));
  copy<not_lowered>(pointer, thrust::make_transform_output_iterator(pointer, identity{}));

  const auto products = thrust::make_reverse_iterator(thrust::make_transform_iterator(pairs, pair_product{}));
  inclusive_scan(cuda_backend{}, products, thrust::make_reverse_iterator(iterator), 1,
                 named_sum<nested_scan>{});
  reduce(cuda_backend{}, products, pointer, 1, named_sum<nested_reduce>{});
}

}  // namespace lanefold::test
