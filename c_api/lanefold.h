/* Lanefold's C ABI: scan, reduce and transform over iterators, compiled from source at run time.
 *
 * Work happens in three stages:
 *   describe   a builder collects types, ops and iterators: structure, never addresses or values;
 *   compile    lf_scan_build and its siblings turn a description into a plan;
 *   compute    lf_plan_compute runs a plan on the memory and values of one call.
 *
 * Versions. A struct whose first member is `size` must have it set to the struct's sizeof. Such a
 * struct only ever grows at its end, has no hidden padding, and takes zero to mean "the default", so
 * programs and libraries of different ages work together. A non-zero member, flag or enumerator that
 * the library does not know gives LF_UNSUPPORTED.
 *
 * The library never prints, exits or throws, and a call that it refuses has written nothing. */
#ifndef LANEFOLD_H
#define LANEFOLD_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define LF_API __attribute__((visibility("default")))
#else
#define LF_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The library -------------------------------------------------------------------------------- */

/* major * 10000 + minor * 100 + patch */
LF_API uint32_t lf_version(void);

typedef int32_t lf_status;
enum {
  LF_OK = 0,
  LF_INVALID = 1,        /* An argument is wrong. */
  LF_UNSUPPORTED = 2,    /* Past a stated limit, or unknown to this version. */
  LF_UNAVAILABLE = 3,    /* No GPU, driver, NVRTC or host compiler. */
  LF_COMPILE_FAILED = 4, /* The message holds the compiler's log. */
  LF_LINK_FAILED = 5,
  LF_OUT_OF_MEMORY = 6,
  LF_DEVICE_FAILED = 7,
  LF_INCOMPATIBLE = 8, /* The plan was built for another architecture. */
  LF_INTERNAL = 9
};

/* Why this thread's latest failing call failed. Never NULL; valid until its next failing call. */
LF_API const char* lf_last_error(void);

/* How many times this process has run a compiler. A build served from the cache does not count. */
LF_API uint64_t lf_compile_count(void);

/* The back end decides where buffers must live, so the caller always chooses it. */
enum {
  LF_BACKEND_CUDA = 0,
  LF_BACKEND_HOST = 1,     /* CPU threads. */
  LF_BACKEND_SIMULATOR = 2 /* The GPU kernels on CPU fibers, over host memory. */
};

/* LF_OK if plans can be built and run on the back end here, else LF_UNAVAILABLE and what is missing. */
LF_API lf_status lf_backend_check(uint32_t backend);

/* ---- Describe -----------------------------------------------------------------------------------
 * A builder owns the types, ops and iterators made from it, and serves one thread at a time.
 * Constructors copy what they are given. One that fails returns NULL, and the builder remembers its
 * first failure for the next build to report (and forget): nest the calls and check once. */

typedef struct lf_builder lf_builder;
typedef struct lf_type lf_type;
typedef struct lf_op lf_op;
typedef struct lf_iter lf_iter;

/* A position in lf_call.args, of the caller's choosing. Uses that agree on its meaning may share one. */
typedef uint32_t lf_slot;

enum {
  LF_TARGET_TINY_TILES = 1 /* Simulator only: small inputs then span many tiles. */
};

typedef struct lf_target {
  uint32_t size;
  uint32_t backend;
  /* CUDA only. NULL is the current device. A name needs no GPU to build: "sm_90" gives machine code,
   * "compute_80" gives PTX, which the driver compiles for whichever device runs it. */
  const char* arch;
  const char* prelude;        /* Source that precedes every op: includes and shared helpers. Or NULL. */
  const char* const* options; /* For the compiler, one argument each: "-Ifolder", "-DNAME=1". */
  size_t option_count;
  uint32_t flags;
  uint32_t seed; /* Simulator only: chooses the order in which threads and blocks interleave. */
} lf_target;

/* A NULL target is CUDA, on the current device. */
LF_API lf_status lf_builder_create(const lf_target* target, lf_builder** out);
LF_API void lf_builder_destroy(lf_builder* builder); /* NULL is allowed. */

/* Types. Op source knows the integers as int8_t ... uint64_t, with no include. */
enum {
  LF_BOOL = 1,
  LF_I8 = 2,
  LF_I16 = 3,
  LF_I32 = 4,
  LF_I64 = 5,
  LF_U8 = 6,
  LF_U16 = 7,
  LF_U32 = 8,
  LF_U64 = 9,
  LF_F16 = 10,  /* lanefold::float16 */
  LF_BF16 = 11, /* lanefold::bfloat16 */
  LF_F32 = 12,
  LF_F64 = 13,
  LF_C64 = 14, /* lanefold::complex<float> */
  LF_C128 = 15 /* lanefold::complex<double> */
};

typedef struct lf_field {
  const char* name;
  const lf_type* type;
  size_t offset;
} lf_field;

LF_API const lf_type* lf_type_scalar(lf_builder* builder, uint32_t scalar);

/* For tables that an op reaches through its state. */
LF_API const lf_type* lf_type_pointer(lf_builder* builder, const lf_type* pointee);

LF_API const lf_type* lf_type_array(lf_builder* builder, const lf_type* element, size_t length);

/* Defines the struct `name` for op source, with exactly this layout: padded, packed or over-aligned.
 * Fields come in the order of their offsets and do not overlap. */
LF_API const lf_type* lf_type_struct(lf_builder* builder, const char* name, size_t bytes, size_t alignment,
                                     const lf_field* fields, size_t field_count);

/* Built-in ops: the function objects of <functional>, and three more. */
enum {
  LF_PLUS = 1,
  LF_MULTIPLIES = 2,
  LF_MINIMUM = 3,
  LF_MAXIMUM = 4,
  LF_MINUS = 5,
  LF_DIVIDES = 6,
  LF_MODULUS = 7,
  LF_NEGATE = 8,
  LF_EQUAL_TO = 9,
  LF_NOT_EQUAL_TO = 10,
  LF_GREATER = 11,
  LF_LESS = 12,
  LF_GREATER_EQUAL = 13,
  LF_LESS_EQUAL = 14,
  LF_LOGICAL_AND = 15,
  LF_LOGICAL_OR = 16,
  LF_LOGICAL_NOT = 17,
  LF_BIT_AND = 18,
  LF_BIT_OR = 19,
  LF_BIT_XOR = 20,
  LF_BIT_NOT = 21,
  LF_IDENTITY = 22
};

enum {
  LF_OP_COMMUTATIVE = 1 /* Permits reduce to reorder operands. */
};

typedef struct lf_op_desc {
  uint32_t size;
  uint32_t flags;
  const char* entry;     /* A C++ callable: the name of a function, `functor{}`, or a lambda. */
  const char* source;    /* What `entry` needs defined, or NULL. `__device__` is optional. */
  const lf_type* result; /* Required. What the callable returns is converted to it. */
  const lf_type* state;  /* If set, the op is called as entry(state, arguments...). */
  lf_slot state_slot;
  uint32_t reserved;
} lf_op_desc;

LF_API const lf_op* lf_op_builtin(lf_builder* builder, uint32_t kind);
LF_API const lf_op* lf_op_create(lf_builder* builder, const lf_op_desc* desc);

/* Iterators. Each has a length, known at the call, which the call's count is checked against. */

/* Memory: input and output. Its length is the slot's bytes over the item's size. */
LF_API const lf_iter* lf_iter_buffer(lf_builder* builder, const lf_type* item, lf_slot memory);

/* value, value, ...: input, unbounded. */
LF_API const lf_iter* lf_iter_constant(lf_builder* builder, const lf_type* item, lf_slot value);

/* start, start + 1, ...: input, unbounded. */
LF_API const lf_iter* lf_iter_counting(lf_builder* builder, const lf_type* item, lf_slot start);

/* op(0), op(1), ... for an op over an int64_t index: an input defined by source, unbounded. */
LF_API const lf_iter* lf_iter_generate(lf_builder* builder, const lf_op* op);

/* Drops what is written: output, unbounded. */
LF_API const lf_iter* lf_iter_discard(lf_builder* builder, const lf_type* item);

/* The first items of `base`. The slot holds how many, as an int64_t. */
LF_API const lf_iter* lf_iter_take(lf_builder* builder, const lf_iter* base, lf_slot length);

/* From the last item of `base`, which must be bounded, to its first. */
LF_API const lf_iter* lf_iter_reverse(lf_builder* builder, const lf_iter* base);

/* base[0], base[stride], ... The slot holds the stride, a positive int64_t that counts items. */
LF_API const lf_iter* lf_iter_strided(lf_builder* builder, const lf_iter* base, lf_slot stride);

/* Reads op(base[i]): input. */
LF_API const lf_iter* lf_iter_transform(lf_builder* builder, const lf_iter* base, const lf_op* op);

/* Writes op(x) to base[i]: output. */
LF_API const lf_iter* lf_iter_transform_output(lf_builder* builder, const lf_iter* base, const lf_op* op);

/* values[indices[i]]: a gather as input, a scatter as output, as long as `indices`. The indices are
 * data, so keeping them within `values` is the caller's job. */
LF_API const lf_iter* lf_iter_permutation(lf_builder* builder, const lf_iter* values, const lf_iter* indices);

/* Items of the struct `record`, one field for each part, as long as the shortest part. If `record` is
 * NULL the fields are value_0, value_1, ... and have the parts' types. */
LF_API const lf_iter* lf_iter_zip(lf_builder* builder, const lf_type* record, const lf_iter* const* parts,
                                  size_t part_count);

enum {
  LF_LOAD_NORMAL = 0,
  LF_LOAD_STREAMING = 1,  /* Read once: evict first. */
  LF_LOAD_READ_ONLY = 2,  /* Nothing writes it while the work runs. */
  LF_LOAD_GLOBAL_ONLY = 3 /* Cache in L2, not in L1. */
};

/* Reads a buffer iterator with a hint for the GPU's caches: input. */
LF_API const lf_iter* lf_iter_cache_modified(lf_builder* builder, const lf_iter* buffer, uint32_t hint);

/* ---- Compile ------------------------------------------------------------------------------------
 * A plan never changes and outlives its builder. Equal descriptions share one compile. On failure
 * *out is NULL.
 *
 * `init` is an iterator whose first item is read when the work runs: a constant gives a value, a buffer
 * gives a future value that earlier work may still be computing, and NULL gives none. */

typedef struct lf_plan lf_plan;

enum { LF_SCAN_EXCLUSIVE = 1 };

typedef struct lf_scan_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out;
  const lf_op* op;
  const lf_iter* init;        /* An exclusive scan needs one. */
  const lf_iter* total;       /* If set, receives the fold of init and every item. */
  const lf_type* accumulator; /* NULL chooses by the accumulator rule. */
} lf_scan_desc;

LF_API lf_status lf_scan_build(lf_builder* builder, const lf_scan_desc* desc, lf_plan** out);

typedef struct lf_reduce_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out; /* Receives one item. */
  const lf_op* op;
  const lf_iter* init;
  const lf_type* accumulator;
} lf_reduce_desc;

LF_API lf_status lf_reduce_build(lf_builder* builder, const lf_reduce_desc* desc, lf_plan** out);

typedef struct lf_transform_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* const* in; /* One for each argument of op. */
  size_t in_count;
  const lf_iter* out;
  const lf_op* op;
} lf_transform_desc;

LF_API lf_status lf_transform_build(lf_builder* builder, const lf_transform_desc* desc, lf_plan** out);

/* Safe while the plan's work is still queued. NULL is allowed. */
LF_API void lf_plan_destroy(lf_plan* plan);

enum {
  LF_INSPECT_SOURCE = 1, /* The generated C++. */
  LF_INSPECT_PTX = 2,    /* CUDA plans only. */
  LF_INSPECT_LOG = 3     /* The compiler's warnings. */
};

/* *text is NUL-terminated and lives as long as the plan. */
LF_API lf_status lf_plan_inspect(const lf_plan* plan, uint32_t what, const char** text);

/* ---- Compute ------------------------------------------------------------------------------------
 * The same two functions serve every algorithm, from any number of threads at once. */

/* For a buffer's slot, the memory itself. For any other, host bytes of exactly the value's size, which
 * are copied before the call returns. */
typedef struct lf_arg {
  const void* data;
  size_t bytes;
} lf_arg;

typedef struct lf_call {
  uint32_t size;
  uint32_t flags;
  int64_t count;
  const lf_arg* args;
  size_t arg_count;
  void* stream;  /* A CUstream or cudaStream_t. NULL is the legacy default stream. */
  void* scratch; /* Of any alignment and contents. If NULL, the library provides it. */
  size_t scratch_bytes;
} lf_call;

/* The scratch that suffices for call->count items or fewer. The call's args are not read. */
LF_API lf_status lf_plan_scratch_bytes(const lf_plan* plan, const lf_call* call, size_t* out);

/* On CUDA this enqueues the work and returns. On the other back ends it returns when the work is done. */
LF_API lf_status lf_plan_compute(const lf_plan* plan, const lf_call* call);

#ifdef __cplusplus
}
#endif

#endif /* LANEFOLD_H */
