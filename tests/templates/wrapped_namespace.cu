// Must compile where CUB and Thrust are wrapped in the namespace `wrapped`.
#include <lanefold/interop/thrust.hpp>
#include <lanefold/sort.hpp>

void sort_twice(wrapped::thrust::device_ptr<int> items) {
  lanefold::radix_sort(lanefold::cuda_backend{}, items, items, 3);
  lanefold::merge_sort(lanefold::cuda_backend{}, items, items, 3);
}
