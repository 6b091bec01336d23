// Code that nvcc builds ahead of time, and that takes part in owning a buffer.
#include <lanefold/device_runtime.hpp>

extern "C" __device__ void* make_range(int length) {
  lanefold::heap_buffer<int> range(length);
  int next = 0;
  for (int& item : range) item = ++next;
  return range.release();
}
