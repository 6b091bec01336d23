// An operator that takes more registers than a tuned kernel would leave it.
extern "C" __device__ int hungry(int a, int b) {
  constexpr int count = 80;
  int values[count];
#pragma unroll
  for (int i = 0; i < count; ++i) values[i] = a * i + b;
#pragma unroll 1
  for (int round = 0; round < b; ++round) {
#pragma unroll
    for (int i = 0; i < count; ++i) values[i] *= values[(i + 7) % count];
  }
  return values[0];
}
