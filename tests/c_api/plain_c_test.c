/* Every kind of init and iterator, and a chain of algorithms, from a program in C99: plain_c_test
 * cuda|host|simulator */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lanefold.h>

#if LANEFOLD_TEST_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

enum { COUNT = 30011, EXIT_SKIPPED = 77 };

static uint32_t backend;
static lf_builder* builder;
static const lf_type* i64;
static int64_t values[COUNT];
static int64_t expected[COUNT];

static void require(int condition, const char* what, const char* why) {
  if (condition) return;
  fprintf(stderr, "%s: %s\n", what, why);
  exit(EXIT_FAILURE);
}

static void check(lf_status status, const char* what) { require(status == LF_OK, what, lf_last_error()); }

/* ---- Memory that the back end can reach */

static void copy(void* to, const void* from, size_t bytes) {
#if LANEFOLD_TEST_HAS_CUDA
  if (backend == LF_BACKEND_CUDA) {
    const cudaError_t status = cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
    require(status == cudaSuccess, "cudaMemcpy", cudaGetErrorString(status));
    return;
  }
#endif
  memcpy(to, from, bytes);
}

static int64_t* allocate_pool(size_t count) {
  void* memory = NULL;
#if LANEFOLD_TEST_HAS_CUDA
  if (backend == LF_BACKEND_CUDA) cudaMalloc(&memory, count * sizeof(int64_t));
#endif
  if (backend != LF_BACKEND_CUDA) memory = malloc(count * sizeof(int64_t));
  require(memory != NULL, "allocating", "out of memory");
  return memory;
}

/* A buffer that starts as a copy of `items`. Buffers come from one pool, which lasts as long as the program.
 */
static lf_arg buffer_of(const int64_t* items, size_t count) {
  enum { POOL_ITEMS = 20 * COUNT };
  static int64_t* pool;
  static size_t used;
  if (pool == NULL) pool = allocate_pool(POOL_ITEMS);
  require(used + count <= POOL_ITEMS, "allocating", "the pool is too small");

  const lf_arg buffer = {pool + used, count * sizeof *items};
  copy(pool + used, items, buffer.bytes);
  used += count;
  return buffer;
}

static lf_arg value_of(const int64_t* value) {
  const lf_arg arg = {value, sizeof *value};
  return arg;
}

static void expect(lf_arg buffer, const int64_t* wanted, const char* what) {
  static int64_t found[COUNT];
  copy(found, buffer.data, buffer.bytes);
  require(memcmp(found, wanted, buffer.bytes) == 0, what, "the result differs from the serial loop's");
}

/* ---- Describing and running */

static const lf_iter* buffer_at(lf_slot slot) { return lf_iter_buffer(builder, i64, slot); }

static const lf_op* op_of(const char* entry) {
  const lf_op_desc desc = {.size = sizeof desc, .entry = entry, .result = i64};
  return lf_op_create(builder, &desc);
}

static void run(lf_plan* plan, int64_t count, const lf_arg* args, size_t arg_count) {
  const lf_call call = {.size = sizeof call, .count = count, .args = args, .arg_count = arg_count};
  check(lf_plan_compute(plan, &call), "computing");
  lf_plan_destroy(plan);
}

static void scan_with(uint32_t flags, const lf_iter* init, lf_arg init_arg, int64_t start, const char* what) {
  const lf_scan_desc desc = {.size = sizeof desc,
                             .flags = flags,
                             .in = buffer_at(0),
                             .out = buffer_at(0),
                             .op = lf_op_builtin(builder, LF_PLUS),
                             .init = init,
                             .total = buffer_at(1)};
  const lf_arg args[] = {buffer_of(values, COUNT), buffer_of(values, 1), init_arg};
  lf_plan* plan = NULL;
  check(lf_scan_build(builder, &desc, &plan), what);
  run(plan, COUNT, args, 3);

  int64_t sum = start;
  for (int i = 0; i < COUNT; ++i) {
    expected[i] = flags == LF_SCAN_EXCLUSIVE ? sum : sum + values[i];
    sum += values[i];
  }
  expect(args[0], expected, what);
  expect(args[1], &sum, what);
}

static void reduce_with(const lf_iter* init, lf_arg init_arg, int64_t start, const char* what) {
  const lf_reduce_desc desc = {.size = sizeof desc,
                               .in = buffer_at(0),
                               .out = buffer_at(1),
                               .op = op_of("[](int64_t a, int64_t b) { return a + b; }"),
                               .init = init};
  const lf_arg args[] = {buffer_of(values, COUNT), buffer_of(values, 1), init_arg};
  lf_plan* plan = NULL;
  check(lf_reduce_build(builder, &desc, &plan), what);
  run(plan, COUNT, args, 3);

  int64_t sum = start;
  for (int i = 0; i < COUNT; ++i) sum += values[i];
  expect(args[1], &sum, what);
}

static void test_scan_and_reduce(void) {
  const int64_t seven = 7;
  const lf_arg unused = {NULL, 0};
  const lf_iter* value = lf_iter_constant(builder, i64, 2);
  scan_with(0, NULL, unused, 0, "inclusive scan");
  scan_with(0, value, value_of(&seven), 7, "inclusive scan from a value");
  scan_with(LF_SCAN_EXCLUSIVE, buffer_at(2), buffer_of(&seven, 1), 7, "exclusive scan from a future");
  reduce_with(NULL, unused, 0, "reduce");
  reduce_with(value, value_of(&seven), 7, "reduce from a value");
  reduce_with(buffer_at(2), buffer_of(&seven, 1), 7, "reduce from a future");
}

static void test_transform_over_every_iterator(void) {
  enum { DATA, LENGTH, STRIDE, START, FACTOR, OUT, SLOT_COUNT, HALF = COUNT / 2 };
  const int64_t length = HALF, stride = 2, start = 100, factor = 3;

  const lf_iter* data = lf_iter_cache_modified(builder, buffer_at(DATA), LF_LOAD_STREAMING);
  const lf_iter* indices = lf_iter_generate(builder, lf_op_builtin(builder, LF_IDENTITY));
  const lf_iter* backwards = lf_iter_reverse(builder, lf_iter_take(builder, indices, LENGTH));
  const lf_iter* pair[] = {lf_iter_strided(builder, data, STRIDE), lf_iter_counting(builder, i64, START)};
  const lf_iter* inputs[] = {lf_iter_transform(builder, lf_iter_zip(builder, NULL, pair, 2),
                                               op_of("[](auto p) { return p.value_0 - p.value_1; }")),
                             lf_iter_permutation(builder, data, backwards),
                             lf_iter_constant(builder, i64, FACTOR)};

  const lf_field fields[] = {{"kept", i64, 0}, {"dropped", i64, 8}};
  const lf_op_desc mix = {.size = sizeof mix,
                          .entry = "mix",
                          .source = "both mix(int64_t a, int64_t b, int64_t c) { return {a + b * c, 0}; }",
                          .result = lf_type_struct(builder, "both", 16, 8, fields, 2)};
  const lf_iter* scattered = lf_iter_permutation(builder, buffer_at(OUT), backwards);
  const lf_iter* outputs[] = {lf_iter_transform_output(builder, scattered, lf_op_builtin(builder, LF_NEGATE)),
                              lf_iter_discard(builder, i64)};

  const lf_transform_desc desc = {.size = sizeof desc,
                                  .in = inputs,
                                  .in_count = 3,
                                  .out = lf_iter_zip(builder, NULL, outputs, 2),
                                  .op = lf_op_create(builder, &mix)};
  const lf_arg args[] = {
      [DATA] = buffer_of(values, COUNT), [LENGTH] = value_of(&length), [STRIDE] = value_of(&stride),
      [START] = value_of(&start),        [FACTOR] = value_of(&factor), [OUT] = buffer_of(values, HALF)};
  lf_plan* plan = NULL;
  check(lf_transform_build(builder, &desc, &plan), "transform");
  run(plan, HALF, args, SLOT_COUNT);

  for (int i = 0; i < HALF; ++i) {
    expected[HALF - 1 - i] = -(values[stride * i] - (start + i) + values[HALF - 1 - i] * factor);
  }
  expect(args[OUT], expected, "transform");
}

/* The positive values are selected, and then counted in bins, with no look at how many there are. */
static void test_select_into_histogram(void) {
  enum { DATA, KEPT_COUNT, BIN_COUNT, LOWER, UPPER, OUT, SLOT_COUNT };
  const int64_t bin_count = 10, lower = -500, upper = 500;
  const lf_arg args[] = {[DATA] = buffer_of(values, COUNT),  [KEPT_COUNT] = buffer_of(values, 1),
                         [BIN_COUNT] = value_of(&bin_count), [LOWER] = value_of(&lower),
                         [UPPER] = value_of(&upper),         [OUT] = buffer_of(values, 10)};
  const lf_select_desc select = {.size = sizeof select,
                                 .in = buffer_at(DATA),
                                 .out = buffer_at(DATA),
                                 .out_count = buffer_at(KEPT_COUNT),
                                 .predicate = op_of("[](int64_t x) { return x > 0; }")};
  const lf_histogram_desc histogram = {.size = sizeof histogram,
                                       .in = buffer_at(DATA),
                                       .out = buffer_at(OUT),
                                       .level = i64,
                                       .bin_count = BIN_COUNT,
                                       .lower = LOWER,
                                       .upper = UPPER,
                                       .future_count = buffer_at(KEPT_COUNT)};
  lf_plan* plan = NULL;
  check(lf_select_build(builder, &select, &plan), "select");
  run(plan, COUNT, args, SLOT_COUNT);
  check(lf_histogram_build(builder, &histogram, &plan), "histogram");
  run(plan, COUNT, args, SLOT_COUNT);

  memset(expected, 0, sizeof expected);
  for (int i = 0; i < COUNT; ++i) {
    if (values[i] > 0 && values[i] < upper) ++expected[(values[i] - lower) / 100];
  }
  expect(args[OUT], expected, "histogram");
}

static uint32_t backend_named(const char* name) {
  if (strcmp(name, "cuda") == 0) return LF_BACKEND_CUDA;
  if (strcmp(name, "host") == 0) return LF_BACKEND_HOST;
  require(strcmp(name, "simulator") == 0, name, "there is no such back end");
  return LF_BACKEND_SIMULATOR;
}

int main(int argc, char** argv) {
  require(argc == 2, "usage", "plain_c_test cuda|host|simulator");
  backend = backend_named(argv[1]);
  if (backend == LF_BACKEND_CUDA && (!LANEFOLD_TEST_HAS_CUDA || lf_backend_check(backend) != LF_OK)) {
    printf("Skipped: %s\n", LANEFOLD_TEST_HAS_CUDA ? lf_last_error() : "built without the CUDA toolkit");
    return EXIT_SKIPPED;
  }

  const lf_target target = {.size = sizeof target, .backend = backend};
  check(lf_builder_create(&target, &builder), "creating a builder");
  i64 = lf_type_scalar(builder, LF_I64);
  for (int i = 0; i < COUNT; ++i) values[i] = i * 7919 % 1000 - 400;

  test_scan_and_reduce();
  test_transform_over_every_iterator();
  test_select_into_histogram();
  lf_builder_destroy(builder);
  return EXIT_SUCCESS;
}
