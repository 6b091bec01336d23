/* Lanefold's C ABI: device-parallel algorithms, compiled from source at run time.
 *
 * Work happens in three stages:
 *   describe   a builder collects types, ops and iterators: structure, never addresses or values;
 *   compile    lf_scan_build and its siblings turn a description into a plan;
 *   compute    lf_plan_compute runs a plan on the memory and values of one call.
 *
 * Versions. A struct whose first member is `size` must have it set to the struct's sizeof. Such a
 * struct only ever grows at its end, has no hidden padding, and takes zero to mean "the default", so
 * programs and libraries of different ages work together. A non-zero member, flag or enumerator that
 * the library does not know gives LF_UNSUPPORTED. The other structs are elements of arrays, and never
 * change. Enumerators keep their values, and more may follow: take any status but LF_OK for a failure.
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
  LF_LINK_FAILED = 5,    /* A symbol is undefined, defined twice, or declared with another signature. */
  LF_OUT_OF_MEMORY = 6,
  LF_DEVICE_FAILED = 7,
  LF_INCOMPATIBLE = 8, /* The plan was built for another architecture. */
  LF_INTERNAL = 9,
  LF_INTERRUPTED = 10 /* The call's `should_stop` asked for it. */
};

/* Why this thread's latest failing call failed. Never NULL; valid until its next failing call.
 *
 * Where a caller may change threads between two calls, as a goroutine does, use lf_builder_error and the
 * structs' `error` members instead. If `error` is set, *error receives NULL on success, and on failure the
 * message (or NULL if there is no memory for it), which the caller releases with lf_free. */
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

/* What the library looks for on this machine. */
enum {
  LF_TOOL_HOST_COMPILER = 1, /* For the host and the simulator. */
  LF_TOOL_NVRTC = 2,
  LF_TOOL_NVJITLINK = 3,   /* For linked code on CUDA. It is chosen to suit NVRTC. */
  LF_TOOL_CUB_HEADERS = 4, /* For merge sorts on CUDA: the include folder of a toolkit or NVIDIA's wheels. */
  LF_TOOL_NVDISASM = 5     /* For LF_INSPECT_SASS. */
};

typedef struct lf_tool_info {
  uint32_t size;    /* Set by the caller. The library fills in the rest. */
  uint32_t version; /* In the form of lf_version, or 0 if it is not known. */
  const char* path; /* Valid until this thread's next lf_tool_query. */
} lf_tool_info;

/* The tool that would be used, else LF_UNAVAILABLE and how to get one. It needs no GPU. */
LF_API lf_status lf_tool_query(uint32_t tool, lf_tool_info* out);

/* ---- The disk cache -----------------------------------------------------------------------------
 * Compiled code is kept on disk, so that a later process need not compile it again. Trouble with the
 * cache never fails a build: it costs a compile. Settings belong to the process; a member that is zero
 * leaves the choice to the environment. */

enum {
  LF_CACHE_DISABLED = 1 /* Neither read nor write the disk. LANEFOLD_CACHE=0 does the same. */
};

typedef struct lf_cache_desc {
  uint32_t size;
  uint32_t flags;
  const char* folder; /* NULL: LANEFOLD_CACHE_DIR, else $XDG_CACHE_HOME/lanefold, else ~/.cache/lanefold. */
  uint64_t max_bytes; /* Past this, the entries used longest ago go. 0: LANEFOLD_CACHE_BYTES, else 1 GiB. */
} lf_cache_desc;

/* Replaces every earlier setting. NULL restores the defaults. */
LF_API lf_status lf_cache_configure(const lf_cache_desc* desc);

typedef struct lf_cache_info {
  uint32_t size; /* Set by the caller. The library fills in the rest. */
  uint32_t flags;
  const char* folder; /* Empty if there is none. Valid until this thread's next lf_cache_query. */
  uint64_t max_bytes;
  uint64_t bytes; /* What the entries in the folder take now. */
  uint64_t entry_count;
} lf_cache_info;

/* The settings in force, and what the cache holds. A folder that cannot be used, such as one that other users
 * can write, gives LF_UNAVAILABLE and the reason. */
LF_API lf_status lf_cache_query(lf_cache_info* out);

/* Removes the cache's entries from its folder, and no other file. Code that this process has already
 * compiled or read stays in its memory. */
LF_API lf_status lf_cache_clear(void);

/* ---- Describe -----------------------------------------------------------------------------------
 * A builder owns the types, code, ops and iterators made from it, and serves one thread at a time.
 * Constructors copy what they are given. One that fails returns NULL, and the builder remembers its
 * first failure for the next build to report (and forget): nest the calls and check once. */

typedef struct lf_builder lf_builder;
typedef struct lf_type lf_type;
typedef struct lf_code lf_code;
typedef struct lf_op lf_op;
typedef struct lf_iter lf_iter;

/* A position in lf_call.args, of the caller's choosing. Uses that agree on its meaning may share one. */
typedef uint32_t lf_slot;

enum {
  LF_TARGET_TINY_TILES = 1,        /* Simulator only: small inputs then span many tiles. */
  LF_TARGET_LINE_INFO = 2,         /* Profilers and sanitizers can name the line of an op. No slower. */
  LF_TARGET_DEBUG = 4,             /* Not optimised, and a debugger can show an op's variables too. */
  LF_TARGET_COUNT_ALLOCATIONS = 8, /* For lf_plan_heap_counts. */
  /* Each call first looks for a bad permutation index, offset or bin edge, and refuses the call at the first.
   * On CUDA that waits for the stream. LANEFOLD_CHECK=1 sets this for every builder. */
  LF_TARGET_CHECKED = 16
};

typedef struct lf_target {
  uint32_t size;
  uint32_t backend;
  /* CUDA only. NULL is the current device. A name needs no GPU to build: "sm_90" gives machine code,
   * "compute_80" gives PTX, which the driver compiles for whichever device runs it. */
  const char* arch;
  const char* prelude; /* Source that precedes every op: includes and shared helpers. Or NULL. */
  /* For the compiler, one argument each: "-Ifolder", "-DNAME=1". Headers are sought in these folders, then
   * in those of LANEFOLD_INCLUDE_PATH (separated by colons), then among the CUDA toolkit's and CCCL's. */
  const char* const* options;
  size_t option_count;
  uint32_t flags;
  uint32_t seed; /* Simulator only: chooses the order in which threads and blocks interleave. */
  char** error;  /* For the call that takes this struct: see lf_last_error. */
} lf_target;

/* A NULL target is CUDA, on the current device. */
LF_API lf_status lf_builder_create(const lf_target* target, lf_builder** out);
LF_API void lf_builder_destroy(lf_builder* builder); /* NULL is allowed. */

/* Why the latest call that took this builder and failed did so. Never NULL; valid until the next such call.
 */
LF_API const char* lf_builder_error(const lf_builder* builder);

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

enum {
  LF_SUPPORT_EMULATED = 1, /* It works, by way of a wider type. */
  LF_SUPPORT_NATIVE = 2    /* The device has arithmetic instructions for it. */
};

/* How the target's device supports a scalar. LF_F16 is native from sm_53 and LF_BF16 from sm_80; both are
 * emulated on the host and the simulator. Every other scalar is native. A NULL target is the current CUDA
 * device; one that names an architecture needs no GPU. */
LF_API lf_status lf_scalar_support(const lf_target* target, uint32_t scalar, uint32_t* out);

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

enum { LF_TYPE_SCALAR = 1, LF_TYPE_POINTER = 2, LF_TYPE_ARRAY = 3, LF_TYPE_STRUCT = 4, LF_TYPE_ZIP_ITEM = 5 };

typedef struct lf_type_info {
  uint32_t size; /* Set by the caller. The library fills in the rest. */
  uint32_t kind;
  const char* name; /* As messages give it. */
  size_t bytes;
  size_t alignment;
  const lf_type* element; /* Of a pointer or an array. */
  size_t length;          /* Of an array, or the number of fields. */
  uint32_t scalar;
  uint32_t reserved;
} lf_type_info;

/* These take a type from a builder or a plan. What they give lives as long as that does. */
LF_API lf_status lf_type_query(const lf_type* type, lf_type_info* out);
LF_API lf_status lf_type_field(const lf_type* type, size_t index, lf_field* out);

/* Linked code: functions and variables that an op or a kernel declares and that are defined elsewhere.
 * Code follows whatever needs it into every plan, and equal code is linked once. CUDA links all seven
 * kinds through nvJitLink, and inlines source and LTO-IR. The host and the simulator link source, and give
 * LF_UNSUPPORTED for the others.
 *
 * CUDA compares signatures by the number and sizes of their parameters. It misses a mismatch between machine
 * code and either PTX or other machine code, of which nvJitLink only prints a line. On the host and the
 * simulator, signatures are compared if the compiler is GCC. */
enum {
  LF_CODE_SOURCE = 1,  /* .cu, .cpp: compiled on its own, with the target's options but not its prelude. */
  LF_CODE_PTX = 2,     /* .ptx: this and the next four come from nvcc -rdc=true. */
  LF_CODE_CUBIN = 3,   /* .cubin */
  LF_CODE_FATBIN = 4,  /* .fatbin */
  LF_CODE_OBJECT = 5,  /* .o */
  LF_CODE_ARCHIVE = 6, /* .a */
  LF_CODE_LTO_IR = 7   /* .ltoir: from NVRTC or nvcc with -dlto. */
};

enum {
  LF_CODE_COOPERATIVE = 1 /* It synchronises the grid. Only a custom kernel can link it. */
};

/* A plan's code, as loaded on one device or on the host. Valid during a callback only. */
typedef struct lf_module lf_module;

typedef struct lf_code_desc {
  uint32_t size;
  uint32_t flags;
  uint32_t kind; /* With a path, 0 goes by its extension. */
  uint32_t reserved;
  const char* path; /* A file, which is read at once. Give this or `data`, not both. */
  const void* data; /* Text need not end in a NUL. */
  size_t bytes;
  const char* name;           /* For messages and debuggers. NULL: the path, else "linked_code". */
  const lf_code* const* code; /* Other code that this code needs. */
  size_t code_count;
  /* A plan that links code with a callback loads a module of its own. `set_up` runs once for each context,
   * before the plan's first work there: in the build if that is for the current device, the host or the
   * simulator, else in the first compute. It runs after that of the code it needs. Any status but LF_OK
   * fails that call with the same status. `tear_down` runs in lf_plan_destroy, which then waits for the
   * plan's work, once for each set-up that succeeded and in the reverse order. If a graph that captured the
   * plan's work still exists, it runs instead in a later call that loads CUDA code, once the graph has gone,
   * and `user_data` must last until then. Either may be NULL. Neither may use the plan. */
  lf_status (*set_up)(lf_module* module, void* user_data);
  void (*tear_down)(lf_module* module, void* user_data);
  void* user_data;
} lf_code_desc;

/* Code that is empty, truncated or not of its kind gives LF_INVALID. Code for another architecture gives
 * LF_INCOMPATIBLE, at the build. */
LF_API const lf_code* lf_code_create(lf_builder* builder, const lf_code_desc* desc);

/* For callbacks. `name` is a __device__ or __constant__ variable of the global namespace; an unknown one
 * gives LF_INVALID, as do more bytes than it has. Copies begin at its start, and are done on return. */
LF_API lf_status lf_module_write(lf_module* module, const char* name, const void* data, size_t bytes);
LF_API lf_status lf_module_read(lf_module* module, const char* name, void* data, size_t bytes);
LF_API lf_status lf_module_variable(lf_module* module, const char* name, void** address, size_t* bytes);

/* The CUmodule, whose context is current, for libraries that ask for it. NULL on the other back ends. */
LF_API void* lf_module_handle(lf_module* module);

/* Built-in ops: the function objects of <functional>, and a few more. */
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
  LF_IDENTITY = 22,
  LF_LOG_ADD_EXP = 23,    /* log(exp(a) + exp(b)), without overflow. */
  LF_COMPOSE_AFFINE = 24, /* Of structs (a, b) that stand for h -> a * h + b: the left one, then the right. */
  LF_MERGE_MOMENTS = 25   /* Of structs (count, mean, sum of squared deviations). */
};

enum {
  LF_OP_COMMUTATIVE = 1, /* Permits reduce to reorder operands. */
  LF_OP_NO_RESULT = 2    /* `result` is NULL. Such an op is for lf_for_each_build, or a callee. */
};

/* An op that other source calls as name(arguments...). If it has state, the caller passes that first. */
typedef struct lf_callee {
  const char* name;
  const lf_op* op;
} lf_callee;

typedef struct lf_op_desc {
  uint32_t size;
  uint32_t flags;
  const char* entry;     /* A C++ callable: the name of a function, `functor{}`, or a lambda. */
  const char* source;    /* What `entry` needs defined, or NULL. `__device__` is optional. */
  const lf_type* result; /* What the callable returns is converted to it. */
  const lf_type* state;  /* If set, the op is called as entry(state, arguments...). */
  lf_slot state_slot;
  uint32_t reserved;
  const lf_code* const* code; /* Defines what `source` only declares. */
  size_t code_count;
  const lf_callee* callees;
  size_t callee_count;
  const char* name; /* The file that messages and debuggers name for `source`. NULL: "op_1_source", ... */
} lf_op_desc;

LF_API const lf_op* lf_op_builtin(lf_builder* builder, uint32_t kind);
LF_API const lf_op* lf_op_create(lf_builder* builder, const lf_op_desc* desc);

/* A new op that is `overload` where `target` applies, and `op` elsewhere; nest calls to give several.
 * `target` is "host" (which the simulator takes too), "cuda", or "sm_90" for that architecture and later.
 * The most specific wins: the highest "sm_" that applies, then "cuda", then the generic body. The others
 * are not compiled, nor is their code linked. Both ops come from lf_op_create and agree in result, state,
 * state slot and flags. `overload` has no overloads of its own, and `op` none for this target. */
LF_API const lf_op* lf_op_overload(lf_builder* builder, const lf_op* op, const char* target,
                                   const lf_op* overload);

/* Iterators. Each has a length, known at the call, which the call's count is checked against. */

/* Memory: input and output. Its length is the slot's bytes over the item's size. */
LF_API const lf_iter* lf_iter_buffer(lf_builder* builder, const lf_type* item, lf_slot memory);

/* value, value, ...: input, unbounded. */
LF_API const lf_iter* lf_iter_constant(lf_builder* builder, const lf_type* item, lf_slot value);

/* start, start + 1, ...: input, unbounded. */
LF_API const lf_iter* lf_iter_counting(lf_builder* builder, const lf_type* item, lf_slot start);

/* op(0), op(1), ... for an op over an int64_t index: an input defined by source, unbounded. */
LF_API const lf_iter* lf_iter_generate(lf_builder* builder, const lf_op* op);

/* Each int64_t below a length once, in an order that a seed decides: input, of that length. The slot holds
 * two int64_t: the length and the seed. */
LF_API const lf_iter* lf_iter_shuffle(lf_builder* builder, lf_slot numbers);

/* Drops what is written: output, unbounded. */
LF_API const lf_iter* lf_iter_discard(lf_builder* builder, const lf_type* item);

/* The first items of `base`. The slot holds how many, as an int64_t. */
LF_API const lf_iter* lf_iter_take(lf_builder* builder, const lf_iter* base, lf_slot length);

/* From the last item of `base`, which must be bounded, to its first. */
LF_API const lf_iter* lf_iter_reverse(lf_builder* builder, const lf_iter* base);

/* base[0], base[stride], ... The slot holds the stride, a positive int64_t that counts items. */
LF_API const lf_iter* lf_iter_strided(lf_builder* builder, const lf_iter* base, lf_slot stride);

enum {
  /* An outer dimension has the shortest stride. A transform that has the layout as an operand then turns
   * tiles of it in shared memory. Results never depend on this hint. */
  LF_LAYOUT_TRANSPOSED = 1
};

/* The items of an array of `rank` dimensions in a buffer iterator, in C order. The slot holds 1 + 2 * rank
 * int64_t: the position in the buffer of the first item, the extents, and then the strides. Positions and
 * strides count items, and a stride may be zero or negative. Every item must lie within the buffer. */
LF_API const lf_iter* lf_iter_layout(lf_builder* builder, const lf_iter* buffer, uint32_t rank,
                                     uint32_t flags, lf_slot layout);

/* Reads op(base[i]): input. */
LF_API const lf_iter* lf_iter_transform(lf_builder* builder, const lf_iter* base, const lf_op* op);

/* Writes op(x) to base[i]: output. */
LF_API const lf_iter* lf_iter_transform_output(lf_builder* builder, const lf_iter* base, const lf_op* op);

/* Writes op(x, operands[i]) to base[i]: output, as long as the shorter of the two. The op is no built-in. */
LF_API const lf_iter* lf_iter_combine_output(lf_builder* builder, const lf_iter* base,
                                             const lf_iter* operands, const lf_op* op);

/* Numbers that have moved within each run of `period` items: base[i - distance], or zero where that lies in
 * another run. Input, as long as the whole runs of `base`. The slot holds two int64_t: the distance, which
 * may be negative, and the period. */
LF_API const lf_iter* lf_iter_shifted(lf_builder* builder, const lf_iter* base, lf_slot shift);

/* values[indices[i]]: a gather as input, a scatter as output, as long as `indices`. The indices are
 * data, which kernels check against the length of `values`; see LF_CALL_WAIT. Where an output's
 * repeat, a transform keeps the last item. In a zip, or for another algorithm, that is bad data. */
LF_API const lf_iter* lf_iter_permutation(lf_builder* builder, const lf_iter* values, const lf_iter* indices);

/* The same indices, with the promise that none repeats. An output then needs no search for repeats. */
LF_API const lf_iter* lf_iter_distinct(lf_builder* builder, const lf_iter* indices);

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
 * gives a future value that earlier work may still be computing, and NULL gives none.
 *
 * `future_count` may be NULL. Otherwise it is an iterator over integers, whose first item is read when the
 * work runs and is the number of items, cut to the range from zero to the call's count.
 *
 * Where the data decides how many results there are, their output may have any length. Results that do not
 * fit are counted, but not written. Counts and indices are int64_t, and must fit the type that stores them.
 */

typedef struct lf_plan lf_plan;

/* Bindings need only lf_build, which takes any algorithm's members by name. The algorithm NAME has the
 * members of the struct that lf_NAME_build takes. Each flag is a member too, such as "exclusive". The
 * segments are "offsets" and "segment_count"; "begins", "ends" and "segment_count"; or "length". The first
 * and the last may have a "width". */
enum {
  LF_MEMBER_INPUT = 1,  /* `iter` */
  LF_MEMBER_INPUTS = 2, /* `iter`. Give the name once for each, in order. */
  LF_MEMBER_OUTPUT = 3, /* `iter` */
  LF_MEMBER_OP = 4,     /* `op` */
  LF_MEMBER_TYPE = 5,   /* `type` */
  LF_MEMBER_SLOT = 6,   /* `slot` */
  LF_MEMBER_FLAG = 7    /* It is on if it is given. */
};

/* What its kind does not use is zero. One whose handle is NULL counts as not given, and has its default. */
typedef struct lf_member {
  const char* name;
  const lf_iter* iter;
  const lf_op* op;
  const lf_type* type;
  lf_slot slot;
  uint32_t reserved;
} lf_member;

/* The members may come in any order. A name that this version does not know gives LF_UNSUPPORTED. */
LF_API lf_status lf_build(lf_builder* builder, const char* algorithm, const lf_member* members,
                          size_t member_count, lf_plan** out);

/* The accumulator that a scan with these members would choose, with no compile. Only "in" and "op" are
 * needed. It fails as a constructor does. */
LF_API const lf_type* lf_type_accumulator(lf_builder* builder, const lf_member* members, size_t member_count);

typedef struct lf_algorithm_info {
  uint32_t size; /* Set by the caller. The library fills in the rest. */
  uint32_t member_count;
  const char* name;
} lf_algorithm_info;

/* How the work uses an input or an output, which decides what may share its memory. */
enum {
  LF_USE_READ_IN_ORDER = 1,    /* An output that is written in order may replace it. */
  LF_USE_READ_TWICE = 2,       /* Only the output that is `like` it may replace it. */
  LF_USE_READ_FIRST = 3,       /* Before anything is written, so it may lie anywhere. */
  LF_USE_LOOKED_UP = 4,        /* At any time, so nothing may overwrite it. */
  LF_USE_WRITTEN_IN_ORDER = 5, /* Never over an item that is still to be read. */
  LF_USE_WRITTEN_APART = 6
};

typedef struct lf_member_info {
  uint32_t size; /* Set by the caller. The library fills in the rest. */
  uint32_t kind;
  const char* name;
  const char* subject;   /* What messages call it: "the input of keys". */
  const char* like;      /* The input whose items an output takes, or NULL. */
  uint32_t use;          /* 0 unless it is an input or an output. */
  uint32_t item_count;   /* Of one that has as many in every call, such as an init. Else 0. */
  uint32_t is_required;  /* 0 or 1, as is the next. */
  uint32_t holds_counts; /* An output of counts or indices. */
} lf_member_info;

/* The algorithms are numbered in the order of their names. The texts live as long as the process. */
LF_API size_t lf_algorithm_count(void);
LF_API lf_status lf_algorithm_query(size_t index, lf_algorithm_info* out);
LF_API lf_status lf_member_query(const char* algorithm, size_t index, lf_member_info* out);

enum {
  LF_SCAN_EXCLUSIVE = 1,
  LF_SCAN_REVERSE = 2 /* From the last item to the first. It takes no future count. */
};

typedef struct lf_scan_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out;
  const lf_op* op;
  const lf_iter* init;        /* An exclusive scan needs one. */
  const lf_iter* total;       /* If set, receives the fold of init and every item. */
  const lf_type* accumulator; /* NULL chooses by the accumulator rule. */
  const lf_iter* future_count;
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
  const lf_iter* future_count;
} lf_reduce_desc;

LF_API lf_status lf_reduce_build(lf_builder* builder, const lf_reduce_desc* desc, lf_plan** out);

typedef struct lf_transform_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* const* in; /* One for each argument of op. */
  size_t in_count;
  const lf_iter* out;
  const lf_op* op;
  const lf_iter* future_count;
} lf_transform_desc;

LF_API lf_status lf_transform_build(lf_builder* builder, const lf_transform_desc* desc, lf_plan** out);

/* out[0] = in[0], and then out[i] = op(in[i], in[i - 1]). */
typedef struct lf_adjacent_difference_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out;
  const lf_op* op; /* NULL is LF_MINUS. */
  const lf_iter* future_count;
} lf_adjacent_difference_desc;

LF_API lf_status lf_adjacent_difference_build(lf_builder* builder, const lf_adjacent_difference_desc* desc,
                                              lf_plan** out);

/* Row r of `out` is row indices[r] of `values`. A call's count is that of the output's items. */
typedef struct lf_gather_rows_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* values;
  const lf_iter* indices;
  const lf_iter* out;
  lf_slot value_count; /* An int64_t, which counts the items of all rows. */
  lf_slot width;       /* An int64_t: the items of one row. */
} lf_gather_rows_desc;

LF_API lf_status lf_gather_rows_build(lf_builder* builder, const lf_gather_rows_desc* desc, lf_plan** out);

/* Calls `op` once with a copy of each item, in any order, for its effects. */
typedef struct lf_for_each_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_op* op;
  const lf_iter* future_count;
} lf_for_each_desc;

LF_API lf_status lf_for_each_build(lf_builder* builder, const lf_for_each_desc* desc, lf_plan** out);

/* A transform and a for_each in which each `team_size` consecutive items go to the threads of one team, so
 * that `op` can call warp and block collectives. Not on the host. */
typedef struct lf_team_transform_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* const* in;
  size_t in_count;
  const lf_iter* out;
  const lf_op* op;
  lf_slot team_size; /* An int64_t: a multiple of 32 up to 256, which divides the call's count. */
  uint32_t reserved;
} lf_team_transform_desc;

LF_API lf_status lf_team_transform_build(lf_builder* builder, const lf_team_transform_desc* desc,
                                         lf_plan** out);

typedef struct lf_team_for_each_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_op* op;
  lf_slot team_size;
  uint32_t reserved;
} lf_team_for_each_desc;

LF_API lf_status lf_team_for_each_build(lf_builder* builder, const lf_team_for_each_desc* desc,
                                        lf_plan** out);

enum {
  LF_SEGMENTS_OFFSETS = 1, /* `count` segments, each from offsets[s] up to offsets[s + 1]. */
  LF_SEGMENTS_RANGES = 2,  /* `count` segments, each from offsets[s] up to ends[s], in any order. */
  LF_SEGMENTS_FIXED = 3,   /* Every `length` items. The last may be shorter. */
  LF_SEGMENTS_COLUMNS = 4, /* The columns of row-major matrices of `length` rows and `width` columns. */
  LF_SEGMENTS_ROWS = 5 /* As LF_SEGMENTS_OFFSETS, over rows of `width` items. Each column is folded apart. */
};

/* Members that the kind does not use are zero. Each slot holds an int64_t. */
typedef struct lf_segments {
  uint32_t size;
  uint32_t kind;
  const lf_iter* offsets;
  const lf_iter* ends;
  lf_slot count;
  lf_slot length;
  lf_slot width;
  uint32_t reserved;
} lf_segments;

/* Each segment starts from init. The call's count is that of the items, and a reduce gives one result for
 * each segment. A scan takes the LF_SCAN_ flags. */
typedef struct lf_segmented_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_segments* segments;
  const lf_iter* out;
  const lf_op* op;
  const lf_iter* init;
  const lf_type* accumulator;
  const lf_iter* inits; /* In place of `init`, one for each segment. */
  const lf_iter* total; /* If set, a scan writes the fold of each segment to it. */
} lf_segmented_desc;

LF_API lf_status lf_segmented_scan_build(lf_builder* builder, const lf_segmented_desc* desc, lf_plan** out);
LF_API lf_status lf_segmented_reduce_build(lf_builder* builder, const lf_segmented_desc* desc, lf_plan** out);

/* The segments are the runs of equal keys. It takes the LF_SCAN_ flags. */
typedef struct lf_scan_by_key_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* keys;
  const lf_iter* in;
  const lf_iter* out;
  const lf_op* op;
  const lf_iter* init;
  const lf_type* accumulator;
  const lf_op* equal; /* NULL is LF_EQUAL_TO. */
  const lf_iter* future_count;
} lf_scan_by_key_desc;

LF_API lf_status lf_scan_by_key_build(lf_builder* builder, const lf_scan_by_key_desc* desc, lf_plan** out);

/* For each run, its first key and its fold. `out_count` receives the number of runs. */
typedef struct lf_reduce_by_key_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* keys;
  const lf_iter* in;
  const lf_iter* out_keys;
  const lf_iter* out;
  const lf_iter* out_count;
  const lf_op* op;
  const lf_iter* init;
  const lf_type* accumulator;
  const lf_op* equal; /* NULL is LF_EQUAL_TO. */
  const lf_iter* future_count;
} lf_reduce_by_key_desc;

LF_API lf_status lf_reduce_by_key_build(lf_builder* builder, const lf_reduce_by_key_desc* desc,
                                        lf_plan** out);

/* For each run of equal items, its first item and its length. */
typedef struct lf_run_length_encode_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out;
  const lf_iter* out_lengths;
  const lf_iter* out_count;
  const lf_op* equal; /* NULL is LF_EQUAL_TO. */
  const lf_iter* future_count;
} lf_run_length_encode_desc;

LF_API lf_status lf_run_length_encode_build(lf_builder* builder, const lf_run_length_encode_desc* desc,
                                            lf_plan** out);

/* Copies, in order, the items whose flag is set or for which the predicate holds: give one of the two. */
typedef struct lf_select_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* item_flags;
  const lf_iter* out;
  const lf_iter* out_count;
  const lf_op* predicate;
  const lf_iter* future_count;
} lf_select_desc;

LF_API lf_status lf_select_build(lf_builder* builder, const lf_select_desc* desc, lf_plan** out);

/* As a select, and the other items go to `out_rest`. */
typedef struct lf_partition_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* item_flags;
  const lf_iter* out;
  const lf_iter* out_rest;
  const lf_iter* out_count;
  const lf_op* predicate;
  const lf_iter* future_count;
} lf_partition_desc;

LF_API lf_status lf_partition_build(lf_builder* builder, const lf_partition_desc* desc, lf_plan** out);

/* An item goes to the output of the first predicate that holds, or else to `out_rest`. */
typedef struct lf_three_way_partition_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out_first;
  const lf_iter* out_second;
  const lf_iter* out_rest;
  const lf_iter* out_counts; /* Receives the sizes of the first two parts. */
  const lf_op* is_first;
  const lf_op* is_second;
  const lf_iter* future_count;
} lf_three_way_partition_desc;

LF_API lf_status lf_three_way_partition_build(lf_builder* builder, const lf_three_way_partition_desc* desc,
                                              lf_plan** out);

/* Copies the first item of each run of equal items. */
typedef struct lf_unique_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out;
  const lf_iter* out_count;
  const lf_op* equal; /* NULL is LF_EQUAL_TO. */
  const lf_iter* future_count;
} lf_unique_desc;

LF_API lf_status lf_unique_build(lf_builder* builder, const lf_unique_desc* desc, lf_plan** out);

/* Copies the first key and the first item of each run of equal keys. */
typedef struct lf_unique_by_key_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* keys;
  const lf_iter* in;
  const lf_iter* out_keys;
  const lf_iter* out;
  const lf_iter* out_count;
  const lf_op* equal; /* NULL is LF_EQUAL_TO. */
  const lf_iter* future_count;
} lf_unique_by_key_desc;

LF_API lf_status lf_unique_by_key_build(lf_builder* builder, const lf_unique_by_key_desc* desc,
                                        lf_plan** out);

enum { LF_HISTOGRAM_INCLUDE_UPPER = 1 /* The last bin holds its upper edge too, as in NumPy. */ };

/* out[b] = how many samples fall in bin b. Give `edges`, or else `level` for even bins. */
typedef struct lf_histogram_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* edges; /* One more than there are bins. */
  const lf_iter* out;
  const lf_type* level; /* Of the values in the slots `lower` and `upper`. */
  lf_slot bin_count;    /* An int64_t. */
  lf_slot lower;
  lf_slot upper;
  uint32_t reserved;
  const lf_iter* future_count;
} lf_histogram_desc;

LF_API lf_status lf_histogram_build(lf_builder* builder, const lf_histogram_desc* desc, lf_plan** out);

/* out[i] = where among the sorted items in[i] could go: before any that equal it, or after them. */
typedef struct lf_search_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* sorted;
  const lf_iter* in;
  const lf_iter* out;
  const lf_op* less;    /* NULL is LF_LESS. */
  lf_slot sorted_count; /* An int64_t. */
  uint32_t reserved;
  const lf_iter* future_count;
} lf_search_desc;

LF_API lf_status lf_lower_bound_build(lf_builder* builder, const lf_search_desc* desc, lf_plan** out);
LF_API lf_status lf_upper_bound_build(lf_builder* builder, const lf_search_desc* desc, lf_plan** out);

/* The sorted items and the queries each make `row_count` rows of one length. A query is sought in its own
 * row, and out[i] counts from the start of that row. */
typedef struct lf_row_search_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* sorted;
  const lf_iter* in;
  const lf_iter* out;
  const lf_op* less;    /* NULL is LF_LESS. */
  lf_slot sorted_count; /* An int64_t, which counts the items of all rows. */
  lf_slot row_count;    /* An int64_t. */
} lf_row_search_desc;

LF_API lf_status lf_lower_bound_by_row_build(lf_builder* builder, const lf_row_search_desc* desc,
                                             lf_plan** out);
LF_API lf_status lf_upper_bound_by_row_build(lf_builder* builder, const lf_row_search_desc* desc,
                                             lf_plan** out);

/* The smallest or largest item, and the index of the first such. NaN beats every number. */
typedef struct lf_extremum_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out;
  const lf_iter* out_index;
  const lf_iter* future_count;
  const lf_op* less;           /* NULL is LF_LESS. */
  const lf_segments* segments; /* If set, each has results, and its index counts from its begin. */
} lf_extremum_desc;

LF_API lf_status lf_arg_min_build(lf_builder* builder, const lf_extremum_desc* desc, lf_plan** out);
LF_API lf_status lf_arg_max_build(lf_builder* builder, const lf_extremum_desc* desc, lf_plan** out);

/* The index of the first item for which the predicate holds, or else the count. It stops early. */
typedef struct lf_find_if_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out_index;
  const lf_iter* out_found; /* If set, it gets whether there is such an item. */
  const lf_op* predicate;   /* NULL tests the item itself. */
  const lf_iter* future_count;
} lf_find_if_desc;

LF_API lf_status lf_find_if_build(lf_builder* builder, const lf_find_if_desc* desc, lf_plan** out);

/* Whether no item goes before its predecessor, in the order of the sorts. It stops early. */
typedef struct lf_is_sorted_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out;
  const lf_iter* out_index; /* If set, it gets the index of the first item that does, or else the count. */
  const lf_op* less;        /* NULL is LF_LESS. */
  const lf_iter* future_count;
} lf_is_sorted_desc;

LF_API lf_status lf_is_sorted_build(lf_builder* builder, const lf_is_sorted_desc* desc, lf_plan** out);

/* The sorts are stable. With `keys` and `out_keys`, each item moves with its key; with neither, the items are
 * their own keys. Zeros are equal, NaN is above every number, and complex numbers have NumPy's order. On CUDA
 * a sort that merges compiles a part of CUB, so its build needs those headers and takes longer. */
typedef struct lf_merge_sort_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* keys;
  const lf_iter* in;
  const lf_segments* segments; /* If set, each is sorted by itself. They have no width. */
  const lf_iter* out_keys;
  const lf_iter* out;
  const lf_op* less;           /* NULL is LF_LESS. */
  const lf_iter* future_count; /* It does not go with segments. */
} lf_merge_sort_desc;

LF_API lf_status lf_merge_sort_build(lf_builder* builder, const lf_merge_sort_desc* desc, lf_plan** out);

enum {
  LF_SORT_DESCENDING = 1,     /* Ties still keep their order. */
  LF_SORT_BIT_RANGE = 2,      /* In a radix sort, only the bits from `begin_bit` up to `end_bit` count. */
  LF_SORT_OVERWRITE_INPUT = 4 /* Inputs that are buffers may be spoilt, in place of scratch. */
};

/* It picks the method, and takes LF_SORT_DESCENDING and LF_SORT_OVERWRITE_INPUT. The members are those of a
 * merge sort. */
typedef struct lf_sort_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* keys;
  const lf_iter* in;
  const lf_segments* segments;
  const lf_iter* out_keys;
  const lf_iter* out;
  const lf_op* less;
  const lf_iter* future_count;
} lf_sort_desc;

LF_API lf_status lf_sort_build(lf_builder* builder, const lf_sort_desc* desc, lf_plan** out);

/* The keys are real numbers, or a zip of those whose item has at most 32 bytes. */
typedef struct lf_radix_sort_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* keys;
  const lf_iter* in;
  const lf_iter* out_keys;
  const lf_iter* out;
  lf_slot begin_bit; /* Each holds an int64_t. */
  lf_slot end_bit;
  const lf_iter* future_count;
} lf_radix_sort_desc;

LF_API lf_status lf_radix_sort_build(lf_builder* builder, const lf_radix_sort_desc* desc, lf_plan** out);

/* out[i] = the index of the item that a sort would put at i. It takes LF_SORT_DESCENDING. */
typedef struct lf_arg_sort_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  const lf_iter* out;
  const lf_op* less; /* NULL is LF_LESS. */
  const lf_iter* future_count;
} lf_arg_sort_desc;

LF_API lf_status lf_arg_sort_build(lf_builder* builder, const lf_arg_sort_desc* desc, lf_plan** out);

enum { LF_TOP_K_SMALLEST = 1 };

/* The k largest or smallest items in the order of the sorts, the best first, and their indices. The lower
 * index wins a tie. Either output may be a discard iterator. */
typedef struct lf_top_k_desc {
  uint32_t size;
  uint32_t flags;
  const lf_iter* in;
  /* If set, by offsets or of a fixed length, each gets k results, whose indices count from its begin. Each
   * must have at least k items. */
  const lf_segments* segments;
  const lf_iter* out;
  const lf_iter* out_indices;
  const lf_op* less; /* NULL is LF_LESS. */
  lf_slot k;         /* An int64_t. */
  uint32_t reserved;
} lf_top_k_desc;

LF_API lf_status lf_top_k_build(lf_builder* builder, const lf_top_k_desc* desc, lf_plan** out);

/* A custom kernel. Every thread of a launch calls entry(count, parameters...), with the call's count as an
 * int64_t. Take iterators and ops as `auto`; a buffer arrives as a plain pointer. Source may use all of
 * CUDA, and lanefold::dynamic_shared<T>() points to the launch's shared bytes.
 *
 * The simulator runs kernels that keep to threadIdx, blockIdx, blockDim, gridDim, __shared__, __align__,
 * dynamic_shared, __syncthreads, __syncwarp, __shfl_sync, __ballot_sync and atomicAdd, in blocks of whole
 * warps and at most 256 threads. It gives LF_UNSUPPORTED for a cooperative kernel, as the host does for any.
 */
enum {
  LF_PARAMETER_INPUT = 1,  /* `iter`, read as it[i]. */
  LF_PARAMETER_OUTPUT = 2, /* `iter`, written as it[i] = x. A buffer can be read too. */
  LF_PARAMETER_VALUE = 3,  /* Of `type`, from `slot`. */
  LF_PARAMETER_OP = 4      /* `op`, as a function object that holds its state. */
};

enum {
  LF_PARAMETER_ANY_LENGTH = 1 /* The iterator may be shorter than the call's count. */
};

/* Members that the kind does not use are zero. */
typedef struct lf_parameter {
  uint32_t kind;
  uint32_t flags;
  const lf_iter* iter;
  const lf_op* op;
  const lf_type* type;
  lf_slot slot;
  uint32_t reserved;
} lf_parameter;

enum {
  LF_KERNEL_COOPERATIVE = 1 /* It synchronises the grid. Linking cooperative code implies this. */
};

typedef struct lf_kernel_desc {
  uint32_t size;
  uint32_t flags;
  const char* entry; /* A callable, as for an op: a device function, not a __global__ one. */
  const char* source;
  const lf_parameter* parameters;
  size_t parameter_count;
  const lf_code* const* code;
  size_t code_count;
  const lf_callee* callees;
  size_t callee_count;
  const char* name; /* As for an op. NULL: "kernel_source". */
} lf_kernel_desc;

LF_API lf_status lf_kernel_build(lf_builder* builder, const lf_kernel_desc* desc, lf_plan** out);

/* Safe while the plan's work is still queued. NULL is allowed. */
LF_API void lf_plan_destroy(lf_plan* plan);

/* ---- Save and load ------------------------------------------------------------------------------
 * A saved plan holds a format version, a checksum, the description with its linked code, and compiled code
 * for each architecture. It is code: load only what you would run. */

typedef struct lf_save_desc {
  uint32_t size;
  uint32_t flags;
  /* CUDA only: architectures to hold besides the plan's own, named as in lf_target. They need no GPU. */
  const char* const* archs;
  size_t arch_count;
  char** error; /* See lf_last_error. */
} lf_save_desc;

/* `desc` may be NULL. Release *data with lf_free. A plan whose linked code has callbacks gives
 * LF_UNSUPPORTED, since they belong to this process. */
LF_API lf_status lf_plan_save(const lf_plan* plan, const lf_save_desc* desc, void** data, size_t* bytes);

LF_API void lf_free(void* data); /* NULL is allowed. */

typedef struct lf_load_desc {
  uint32_t size;
  uint32_t flags;
  const char* arch; /* CUDA only: what to load for, which then needs no GPU. NULL is the current device. */
  char** error;     /* See lf_last_error. */
} lf_load_desc;

/* `desc` may be NULL, and `data` is not needed afterwards. Loading takes the saved code that best suits the
 * device, and needs no compiler. If none suits, or this release has other kernels, it builds the plan again
 * from its description, and gives LF_INCOMPATIBLE if there is no compiler for that. Data that is damaged or
 * is no saved plan gives LF_INVALID, and a format from a later release LF_UNSUPPORTED. */
LF_API lf_status lf_plan_load(const void* data, size_t bytes, const lf_load_desc* desc, lf_plan** out);

/* ---- Inspect ------------------------------------------------------------------------------------ */

/* The back end that a plan was built for. That of a loaded plan says where its buffers must live. */
LF_API lf_status lf_plan_backend(const lf_plan* plan, uint32_t* out);

/* 1 if a header or other file that the build read has changed since, so that a new build may differ; else 0,
 * as for a loaded plan. It is quick enough for a program that keeps plans to ask before each use. */
LF_API lf_status lf_plan_is_stale(const lf_plan* plan, uint32_t* out);

enum { LF_SLOT_VALUE = 1, LF_SLOT_BUFFER = 2, LF_SLOT_READ_ONLY_BUFFER = 3 };

typedef struct lf_slot_info {
  uint32_t size;       /* Set by the caller. The library fills in the rest. */
  uint32_t kind;       /* 0, with no name and no item, if the plan does not use the slot. */
  const char* name;    /* The first member that uses it, such as "in". Empty in a custom kernel. */
  const lf_type* item; /* Of the value, or of the buffer's items. It lives as long as the plan. */
} lf_slot_info;

/* How many args a call needs, which is one more than the highest slot. */
LF_API lf_status lf_plan_slot_count(const lf_plan* plan, size_t* out);
LF_API lf_status lf_plan_slot(const lf_plan* plan, lf_slot slot, lf_slot_info* out);

/* The type in which a scan or reduce accumulates, which lives as long as the plan. NULL for other plans. */
LF_API lf_status lf_plan_accumulator(const lf_plan* plan, const lf_type** out);

/* Gives 1 if the plan's code checks for bad data, so that a call may fail after it has written something. */
LF_API lf_status lf_plan_checks_data(const lf_plan* plan, uint32_t* out);

/* A call's args are untyped. This gives LF_OK if the slot takes that `kind` of arg with items of type `item`,
 * which `builder` made, and else LF_INVALID and what it takes. Types agree if they have one size and the same
 * numbers at the same offsets, whatever their names. LF_U8 stands for the raw bytes of any struct or array,
 * and a 64-bit integer for a pointer. A slot that the plan does not use takes anything. */
LF_API lf_status lf_plan_check_slot(const lf_plan* plan, lf_slot slot, uint32_t kind, lf_builder* builder,
                                    const lf_type* item);

enum {
  LF_INSPECT_SOURCE = 1, /* The generated C++. */
  LF_INSPECT_PTX = 2,    /* CUDA plans only. Before linking, so linked functions are still calls. */
  LF_INSPECT_LOG = 3,    /* The compiler's warnings. */
  /* After link-time optimisation; the same as LF_INSPECT_PTX if nothing is linked. LF_UNSUPPORTED unless all
   * linked code is source or LTO-IR. */
  LF_INSPECT_LINKED_PTX = 4,
  /* Machine code, so not for a "compute_" architecture. LF_UNAVAILABLE without nvdisasm, which is sought at
   * LANEFOLD_NVDISASM (and then nowhere else), in PATH and in the toolkit. */
  LF_INSPECT_SASS = 5
};

/* *text is NUL-terminated and lives as long as the plan. What the plan does not have gives LF_INVALID. */
LF_API lf_status lf_plan_inspect(const lf_plan* plan, uint32_t what, const char** text);

typedef struct lf_resources {
  uint32_t size;         /* Set by the caller. The library fills in the rest. */
  uint32_t registers;    /* For each thread. */
  uint32_t shared_bytes; /* Static, for each block. A launch adds its own. */
  uint32_t local_bytes;  /* The stack of each thread. */
  uint32_t spill_store_bytes;
  uint32_t spill_load_bytes;
} lf_resources;

/* What the kernel uses. It needs no GPU, but a plan with no CUDA machine code gives LF_INVALID. */
LF_API lf_status lf_plan_resources(const lf_plan* plan, lf_resources* out);

/* The device runtime is the header <lanefold/device_runtime.hpp>: reference-counted temporary memory for
 * ops, kernels and linked code, on every back end. A plan holds it only if some of its code includes it.
 * The header defines one weak variable, `unsigned long long lanefold_heap_counts[4]`. Under
 * LF_TARGET_COUNT_ALLOCATIONS a plan loads a module of its own, as for callbacks, and sets the first word
 * to 1; while that is set, the header counts allocations, frees and failures in the other three. */
typedef struct lf_heap_counts {
  uint32_t size; /* Set by the caller. The library fills in the rest. */
  uint32_t reserved;
  uint64_t allocations; /* Those that succeeded. */
  uint64_t frees;
  uint64_t failures; /* Those that the heap could not serve. */
} lf_heap_counts;

/* Waits for `stream`, and gives the counts of all the plan's work on its device: zeros if the plan does not
 * use the device runtime. A plan built without LF_TARGET_COUNT_ALLOCATIONS gives LF_INVALID. */
LF_API lf_status lf_plan_heap_counts(const lf_plan* plan, void* stream, lf_heap_counts* out);

/* ---- Compute ------------------------------------------------------------------------------------
 * The same functions serve every algorithm, from any number of threads at once. Under a profiler, each
 * compute is an NVTX range of the domain "lanefold", named after its algorithm, such as "scan". */

/* For a buffer's slot, the memory itself. For any other, host bytes of exactly the value's size, which
 * are copied before the call returns. */
typedef struct lf_arg {
  const void* data;
  size_t bytes;
} lf_arg;

/* The shape of a custom kernel's launch, as x, y and z. In y and z, 0 means 1. A grid with 0 in x runs
 * nothing. A shape that the device cannot run gives LF_INVALID; for a cooperative grid too large to be
 * resident, the message has the number of blocks that fit. */
typedef struct lf_launch {
  uint32_t size;
  uint32_t shared_bytes; /* Dynamic shared memory, for each block. */
  uint32_t grid[3];
  uint32_t block[3];
} lf_launch;

/* Kernels check indices, offsets, edges and conversions as they go. A bad one fails a device-side assertion,
 * and with it the stream and the context, unless the call waits for the verdict. */
enum {
  /* If the plan has anything to check and no graph is being captured, wait for the stream, and give
   * LF_INVALID for bad data. The GPU stays usable. Calls on the other back ends always do this. */
  LF_CALL_WAIT = 1,
  /* The caller has made sure that no layout overlaps wrongly, with itself or with other memory. The
   * library's own test is quick, and refuses some layouts that interleave without meeting. */
  LF_CALL_LAYOUTS_CHECKED = 2
};

/* The calling thread takes a call's scratch from it, and gives that back before the call returns. Both
 * functions work in the order of the call's stream, which they are given on CUDA. `allocate` may give any
 * alignment, or NULL for LF_OUT_OF_MEMORY. */
typedef struct lf_allocator {
  uint32_t size;
  uint32_t flags;
  void* (*allocate)(void* context, size_t bytes, void* stream);
  void (*deallocate)(void* context, void* memory, size_t bytes, void* stream);
  void* context;
} lf_allocator;

typedef struct lf_call {
  uint32_t size;
  uint32_t flags;
  int64_t count;
  const lf_arg* args;
  size_t arg_count;
  void* stream;  /* A CUstream or cudaStream_t. NULL is the legacy default stream. */
  void* scratch; /* Of any alignment and contents. If NULL, the library provides it. */
  size_t scratch_bytes;
  const lf_launch* launch; /* Required for a custom kernel, and NULL for any other plan. */
  /* Host and simulator only, or NULL. The calling thread asks it between blocks of items, so it must be
   * quick. If it gives non-zero the call ends with LF_INTERRUPTED, and may have written any part of its
   * outputs. */
  int (*should_stop)(void* user_data);
  void* user_data;
  char** error;                  /* See lf_last_error. */
  const lf_allocator* allocator; /* It serves where `scratch` is NULL. NULL: the library's own. */
} lf_call;

/* The scratch that suffices for call->count items or fewer. Of the call's args, only those are read that
 * hold a number of segments, bins or sorted items, a length, a width or a bit. */
LF_API lf_status lf_plan_scratch_bytes(const lf_plan* plan, const lf_call* call, size_t* out);

/* How many blocks of a custom CUDA kernel can be resident at once, which is the largest cooperative grid.
 * Only the call's stream, and its launch's block and shared bytes, are read. */
LF_API lf_status lf_plan_resident_blocks(const lf_plan* plan, const lf_call* call, uint32_t* out);

/* On CUDA this enqueues the work and returns. On the other back ends it returns when the work is done. */
LF_API lf_status lf_plan_compute(const lf_plan* plan, const lf_call* call);

#ifdef __cplusplus
}
#endif

#endif /* LANEFOLD_H */
