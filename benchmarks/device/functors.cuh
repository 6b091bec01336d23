// The items and functors of the workloads, for Lanefold's templates and for the peers.
#pragma once

#include <cuda_fp16.h>

#include <cmath>
#include <cstdint>

namespace bench {

struct alignas(8) affine {
  float scale;
  float shift;
};

template <int Length>
struct vector {
  float parts[Length];
};

struct add {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

struct compose {
  __host__ __device__ affine operator()(affine first, affine second) const {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  }
};

struct add_vectors {
  template <int Length>
  __host__ __device__ vector<Length> operator()(vector<Length> a, vector<Length> b) const {
    for (int part = 0; part < Length; ++part) a.parts[part] += b.parts[part];
    return a;
  }
};

struct double_vector {
  __host__ __device__ vector<8> operator()(vector<8> a) const { return add_vectors{}(a, a); }
};

struct log_add_exp {
  __host__ __device__ float operator()(float a, float b) const {
    return fmaxf(a, b) + log1pf(expf(-fabsf(a - b)));
  }
};

// An accumulator that is four times as wide as the input.
struct moments {
  double sum;
  double sum_of_squares;
};

struct moments_of {
  __host__ __device__ moments operator()(float x) const { return {x, x * x}; }
};

struct add_moments {
  __host__ __device__ moments operator()(moments a, moments b) const {
    return {a.sum + b.sum, a.sum_of_squares + b.sum_of_squares};
  }
};

struct is_large {
  __host__ __device__ int operator()(std::uint8_t x) const { return x > 100 ? 1 : 0; }
};

struct square_half {
  __host__ __device__ float operator()(__half x) const { return __half2float(x) * __half2float(x); }
};

struct increment {
  template <class T>
  __host__ __device__ T operator()(T x) const {
    return static_cast<T>(x + 1);
  }
};

struct is_even {
  template <class T>
  __host__ __device__ bool operator()(T x) const {
    return (x & 1) == 0;
  }
};

struct is_negative {
  __host__ __device__ bool operator()(std::int32_t x) const { return x < 0; }
};

// Its effect is the same however often the benchmark repeats it.
struct mark_index {
  std::int32_t* marks;

  __host__ __device__ void operator()(std::int32_t index) const { marks[index] = index; }
};

}  // namespace bench
