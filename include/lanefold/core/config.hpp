// Qualifiers and fixed-width integers for code that nvcc, NVRTC and plain C++ compilers all read.
//
// Whatever a kernel can reach includes no standard, libcu++ or CUB header: each one multiplies the time
// of a run-time build. Generated source defines LANEFOLD_JIT, which drops the few parts that need one.
//
// Of these macros only three are for users: LANEFOLD_VERSION, LANEFOLD_HOST_DEVICE as the mark of a function
// that every back end calls, and LANEFOLD_DEVICE as that of one which calls collectives.
#pragma once

// A missing file is the one error that ends a compilation, before hundreds of others can bury the cause.
#if __cplusplus <= 201703L
#include "lanefold: the headers need C++20, so compile with -std=c++20"
#endif

// It is major * 10000 + minor * 100 + patch.
#define LANEFOLD_VERSION 200

#if defined(__CUDACC__)
#define LANEFOLD_HOST_DEVICE __host__ __device__ __forceinline__
#define LANEFOLD_HOST_DEVICE_DECLARATION __host__ __device__
#define LANEFOLD_DEVICE __device__ __forceinline__
#define LANEFOLD_DEVICE_OUT_OF_LINE __device__ __attribute__((noinline))
#else
#define LANEFOLD_HOST_DEVICE inline
#define LANEFOLD_HOST_DEVICE_DECLARATION
#define LANEFOLD_DEVICE inline
#define LANEFOLD_DEVICE_OUT_OF_LINE
#endif

#if defined(__CUDA_ARCH__)
#define LANEFOLD_UNROLL _Pragma("unroll")
#define LANEFOLD_KEEP_ROLLED _Pragma("unroll 1")
#else
#define LANEFOLD_UNROLL
#define LANEFOLD_KEEP_ROLLED
#endif

// Precedes a host-and-device template that calls a user's function, which may exist on one side only.
// It silences real mistakes too, so kernels reach a user's function through device-only code instead.
#if defined(__NVCC__)
#define LANEFOLD_CALLS_USER_CODE _Pragma("nv_exec_check_disable")
#else
#define LANEFOLD_CALLS_USER_CODE
#endif

namespace lanefold::detail {

// The same types as <cstdint>'s on every supported (LP64) platform.
using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned;
using uint64 = unsigned long;

static_assert(sizeof(int64) == 8 && sizeof(void*) == 8, "lanefold needs an LP64 platform");

}  // namespace lanefold::detail
