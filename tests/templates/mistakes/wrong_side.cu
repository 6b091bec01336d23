// Each call must give an error: nvcc would otherwise compile it to a kernel that does nothing, or a crash.
#include <lanefold/lanefold.hpp>

namespace lf = lanefold;

struct host_number {
  int value;
  host_number operator+(host_number other) const { return {value + other.value}; }
};

struct device_sum {
  __device__ int operator()(int a, int b) const { return a + b; }
};

struct device_negation {
  __device__ int operator()(int a) const { return -a; }
};

int add(int a, int b) { return a + b; }

void mistakes(host_number* numbers, int* items) {
#if defined(HOST_OPERATOR)
  lf::transform(lf::cuda_backend{}, numbers, numbers, numbers, 3, lf::plus{});
#elif defined(FUNCTION_POINTER)
  lf::reduce(lf::cuda_backend{}, items, items, 3, add);
#elif defined(DEVICE_LAMBDA)
  lf::reduce(lf::host_backend{}, items, items, 3, [] __device__(int a, int b) { return a + b; });
#elif defined(DEVICE_FUNCTOR)
  lf::reduce(lf::host_backend{}, items, items, 3, device_sum{});
#elif defined(DEVICE_FUNCTOR_IN_ITERATOR)
  lf::inclusive_scan(lf::host_backend{}, lf::transform_iterator(items, device_negation{}), items, 3);
#endif
}
