// A file with one scan, for timing nvcc.
#include <lanefold/scan.hpp>

void scan(const int* in, int* out, int count) {
  lanefold::inclusive_scan(lanefold::cuda_backend{}, in, out, count);
}
