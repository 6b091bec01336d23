/* Turns the lengths of a sparse matrix's rows into its CSR offsets, in one call: the exclusive scan writes
 * where each row starts, and its total is where the last one ends. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <lanefold.h>

enum { LENGTHS, STARTS, ZERO, END, SLOT_COUNT };

static void require(lf_status status) {
  if (status == LF_OK) return;
  fprintf(stderr, "%s\n", lf_last_error());
  exit(EXIT_FAILURE);
}

/* The offsets' type joins the accumulator, so 32-bit lengths are summed in 64 bits. */
static lf_plan* build_plan(void) {
  const lf_target target = {.size = sizeof target, .backend = LF_BACKEND_HOST};
  lf_builder* builder = NULL;
  require(lf_builder_create(&target, &builder));

  const lf_type* length = lf_type_scalar(builder, LF_I32);
  const lf_type* offset = lf_type_scalar(builder, LF_I64);
  const lf_scan_desc scan = {.size = sizeof scan,
                             .flags = LF_SCAN_EXCLUSIVE,
                             .in = lf_iter_buffer(builder, length, LENGTHS),
                             .out = lf_iter_buffer(builder, offset, STARTS),
                             .op = lf_op_builtin(builder, LF_PLUS),
                             .init = lf_iter_constant(builder, offset, ZERO),
                             .total = lf_iter_buffer(builder, offset, END)};
  lf_plan* plan = NULL;
  require(lf_scan_build(builder, &scan, &plan));
  lf_builder_destroy(builder);
  return plan;
}

/* `offsets` has room for rows + 1 items. */
static void find_offsets(const lf_plan* plan, const int32_t* lengths, int64_t rows, int64_t* offsets) {
  const int64_t zero = 0;
  const lf_arg args[SLOT_COUNT] = {[LENGTHS] = {lengths, rows * sizeof *lengths},
                                   [STARTS] = {offsets, rows * sizeof *offsets},
                                   [ZERO] = {&zero, sizeof zero},
                                   [END] = {offsets + rows, sizeof *offsets}};
  const lf_call call = {.size = sizeof call, .count = rows, .args = args, .arg_count = SLOT_COUNT};
  require(lf_plan_compute(plan, &call));
}

int main(void) {
  enum { ROWS = 1000000, LONGEST_ROW = 10000 };
  static int32_t lengths[ROWS];
  static int64_t offsets[ROWS + 1];
  for (int row = 0; row < ROWS; ++row) lengths[row] = rand() % (LONGEST_ROW + 1);

  lf_plan* plan = build_plan();
  find_offsets(plan, lengths, ROWS, offsets);
  lf_plan_destroy(plan);

  int64_t expected = 0;
  for (int row = 0; row <= ROWS; ++row) {
    if (offsets[row] != expected) {
      fprintf(stderr, "Offset %d differs from a serial loop's.\n", row);
      return EXIT_FAILURE;
    }
    if (row < ROWS) expected += lengths[row];
  }
  printf("%d rows hold %lld entries.\n", ROWS, (long long)offsets[ROWS]);
  return EXIT_SUCCESS;
}
