/* What the programs that write_program.py makes have in common, in C, C++ and CUDA. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_number(const char* page, int line, double found, double stated) {
  if (found == stated) return;
  fprintf(stderr, "%s:%d: the page says %.17g, but the code gives %.17g\n", page, line, stated, found);
  exit(EXIT_FAILURE);
}

static inline void check_text(const char* page, int line, const char* found, const char* stated) {
  if (strcmp(found, stated) == 0) return;
  fprintf(stderr, "%s:%d: the page says \"%s\", but the code gives \"%s\"\n", page, line, stated, found);
  exit(EXIT_FAILURE);
}

/* Only a program that nvcc compiles needs one. */
static inline void skip_without_gpu(void) {
#if defined(__CUDACC__)
  const int exit_skipped = 77;
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaSuccess) return;
  printf("Skipped: no GPU: %s\n", cudaGetErrorString(status));
  exit(exit_skipped);
#endif
}
