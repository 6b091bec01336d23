/* A program as it was built for release 0.1, with that release's declarations in place of lanefold.h.
 * Every later library must run it as it stands, so never edit it. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The declarations of release 0.1 */

enum { LF_OK = 0, LF_INVALID = 1, LF_COMPILE_FAILED = 4 };
enum { LF_BACKEND_HOST = 1, LF_I32 = 4, LF_I64 = 5, LF_SCAN_EXCLUSIVE = 1, LF_CACHE_DISABLED = 1 };

typedef struct lf_builder lf_builder;
typedef struct lf_type lf_type;
typedef struct lf_op lf_op;
typedef struct lf_iter lf_iter;
typedef struct lf_plan lf_plan;

typedef struct {
  uint32_t size, flags;
  const char* folder;
  uint64_t max_bytes;
} lf_cache_desc;

typedef struct {
  uint32_t size, flags;
  const char* folder;
  uint64_t max_bytes, bytes, entry_count;
} lf_cache_info;

typedef struct {
  uint32_t size, backend;
  const char *arch, *prelude;
  const char* const* options;
  size_t option_count;
  uint32_t flags, seed;
} lf_target;

typedef struct {
  const char* name;
  const lf_type* type;
  size_t offset;
} lf_field;

typedef struct {
  uint32_t size, flags;
  const char *entry, *source;
  const lf_type *result, *state;
  uint32_t state_slot, reserved;
  const void* code;
  size_t code_count;
  const void* callees;
  size_t callee_count;
  const char* name;
} lf_op_desc;

typedef struct {
  uint32_t size, flags;
  const lf_iter *in, *out;
  const lf_op* op;
  const lf_iter *init, *total;
  const lf_type* accumulator;
  const lf_iter* future_count;
} lf_scan_desc;

typedef struct {
  const void* data;
  size_t bytes;
} lf_arg;

typedef struct {
  uint32_t size, flags;
  int64_t count;
  const lf_arg* args;
  size_t arg_count;
  void *stream, *scratch;
  size_t scratch_bytes;
  const void* launch;
} lf_call;

uint32_t lf_version(void);
const char* lf_last_error(void);
int32_t lf_cache_configure(const lf_cache_desc* desc);
int32_t lf_cache_query(lf_cache_info* out);
int32_t lf_builder_create(const lf_target* target, lf_builder** out);
void lf_builder_destroy(lf_builder* builder);
const lf_type* lf_type_scalar(lf_builder* builder, uint32_t scalar);
const lf_type* lf_type_struct(lf_builder* builder, const char* name, size_t bytes, size_t alignment,
                              const lf_field* fields, size_t field_count);
const lf_op* lf_op_create(lf_builder* builder, const lf_op_desc* desc);
const lf_iter* lf_iter_buffer(lf_builder* builder, const lf_type* item, uint32_t memory);
const lf_iter* lf_iter_constant(lf_builder* builder, const lf_type* item, uint32_t value);
const lf_iter* lf_iter_transform(lf_builder* builder, const lf_iter* base, const lf_op* op);
int32_t lf_scan_build(lf_builder* builder, const lf_scan_desc* desc, lf_plan** out);
int32_t lf_plan_save(const lf_plan* plan, const void* desc, void** data, size_t* bytes);
int32_t lf_plan_load(const void* data, size_t bytes, const void* desc, lf_plan** out);
int32_t lf_plan_compute(const lf_plan* plan, const lf_call* call);
void lf_plan_destroy(lf_plan* plan);
void lf_free(void* data);

/* ---- The program */

enum { BOXES, PRICE, INIT, SUMS, TOTAL, SLOT_COUNT };

typedef struct {
  int32_t width, height;
} box;

static void require(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "Not as in release 0.1: %s. The last error: %s\n", what, lf_last_error());
  exit(EXIT_FAILURE);
}

/* A library whose struct has grown must fill in no more than this one's size. */
static void check_cache_settings(void) {
  const lf_cache_desc settings = {.size = sizeof settings, .flags = LF_CACHE_DISABLED, .max_bytes = 12345};
  require(lf_cache_configure(&settings) == LF_OK, "configuring the cache");

  struct {
    lf_cache_info info;
    uint64_t neighbour;
  } memory = {{.size = sizeof memory.info}, UINT64_MAX};
  require(lf_cache_query(&memory.info) == LF_OK, "querying the cache");
  require(memory.info.flags == LF_CACHE_DISABLED && memory.info.max_bytes == 12345, "the cache's settings");
  require(memory.neighbour == UINT64_MAX, "the memory after a struct");
}

/* The running cost of boxes that are priced by area. */
static int32_t build_costs(const char* add, lf_plan** plan) {
  const lf_target target = {.size = sizeof target, .backend = LF_BACKEND_HOST};
  lf_builder* builder = NULL;
  require(lf_builder_create(&target, &builder) == LF_OK, "creating a builder");

  const lf_type* i32 = lf_type_scalar(builder, LF_I32);
  const lf_type* i64 = lf_type_scalar(builder, LF_I64);
  const lf_field fields[] = {{"width", i32, offsetof(box, width)}, {"height", i32, offsetof(box, height)}};
  const lf_iter* boxes = lf_iter_buffer(builder, lf_type_struct(builder, "box", 8, 4, fields, 2), BOXES);
  const lf_op_desc cost = {
      .size = sizeof cost,
      .entry = "cost",
      .source =
          "__device__ int64_t cost(int64_t price, box item) { return price * item.width * item.height; }",
      .result = i64,
      .state = i64,
      .state_slot = PRICE};
  const lf_op_desc sum = {.size = sizeof sum, .entry = add, .result = i64};
  const lf_scan_desc scan = {.size = sizeof scan,
                             .flags = LF_SCAN_EXCLUSIVE,
                             .in = lf_iter_transform(builder, boxes, lf_op_create(builder, &cost)),
                             .out = lf_iter_buffer(builder, i64, SUMS),
                             .op = lf_op_create(builder, &sum),
                             .init = lf_iter_constant(builder, i64, INIT),
                             .total = lf_iter_buffer(builder, i64, TOTAL)};
  const int32_t status = lf_scan_build(builder, &scan, plan);
  lf_builder_destroy(builder);
  return status;
}

static void check_costs(const lf_plan* plan) {
  const box boxes[] = {{1, 2}, {3, 4}, {5, 6}};
  const int64_t price = 10, init = 7, expected[] = {7, 27, 147};
  int64_t sums[3] = {0}, total = 0;
  const lf_arg args[] = {[BOXES] = {boxes, sizeof boxes},
                         [PRICE] = {&price, sizeof price},
                         [INIT] = {&init, sizeof init},
                         [SUMS] = {sums, sizeof sums},
                         [TOTAL] = {&total, sizeof total}};
  lf_call call = {.size = sizeof call, .count = 3, .args = args, .arg_count = SLOT_COUNT};
  require(lf_plan_compute(plan, &call) == LF_OK, "computing");
  require(memcmp(sums, expected, sizeof sums) == 0 && total == 447, "the results");

  call.count = 4;
  require(lf_plan_compute(plan, &call) == LF_INVALID, "the status for too large a count");
}

static lf_plan* saved_and_loaded(const lf_plan* plan) {
  void* data = NULL;
  size_t bytes = 0;
  lf_plan* loaded = NULL;
  require(lf_plan_save(plan, NULL, &data, &bytes) == LF_OK, "saving");
  require(lf_plan_load(data, bytes, NULL, &loaded) == LF_OK, "loading");
  lf_free(data);
  return loaded;
}

int main(void) {
  require(lf_version() >= 100, "the version");
  check_cache_settings();

  lf_plan* plan = NULL;
  require(build_costs("undeclared", &plan) == LF_COMPILE_FAILED, "the status for bad source");
  require(build_costs("[](int64_t a, int64_t b) { return a + b; }", &plan) == LF_OK, "building");
  check_costs(plan);

  lf_plan* loaded = saved_and_loaded(plan);
  lf_plan_destroy(plan);
  check_costs(loaded);
  lf_plan_destroy(loaded);
  return EXIT_SUCCESS;
}
