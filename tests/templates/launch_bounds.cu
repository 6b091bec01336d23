// Only compiled. Of all kernels, a scan of words asks for the most blocks, and so for the fewest registers.
#include <lanefold/scan.hpp>

#if defined(__CUDACC_RDC__)
extern "C" __device__ int hungry(int a, int b);

struct tested_op {
  __device__ int operator()(int a, int b) const { return hungry(a, b); }
};
#else
using tested_op = lanefold::plus;
#endif

void scan_words(int* items, int count) {
  lanefold::inclusive_scan(lanefold::cuda_backend{}, items, items, count, tested_op{});
}
