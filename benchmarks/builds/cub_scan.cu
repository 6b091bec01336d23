// A file with one scan, for timing nvcc.
#include <cub/device/device_scan.cuh>

cudaError_t scan(void* scratch, size_t& scratch_bytes, const int* in, int* out, int count) {
  return cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, in, out, count);
}
