// Built into every kind of linked code. The factor is odd enough to be found in PTX.
extern "C" __device__ int scramble(int x) { return 7919 * x + 3; }
