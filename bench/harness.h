// What every C and CUDA baseline shares: its clock, and its output. Each line of that is one JSON
// document, which bench/native.ts reads.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

enum { WARM_UPS = 2, REPEATS = 15 };

static void require(int holds, const char *problem) {
  if (holds) return;
  fprintf(stderr, "%s\n", problem);
  exit(1);
}

#ifdef __CUDACC__
static void succeed(cudaError_t error) { require(error == cudaSuccess, cudaGetErrorString(error)); }
#endif

static double nowMs(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

// `check` must write all `count` verdicts, which are spoiled before each call. The program that
// includes this has defined Load.
static void measure(const char *name, void (*check)(Load, int *), Load load, int *verdicts, int count) {
  printf("{\"name\":\"%s\",\"calls\":[", name);
  for (int call = 0; call < WARM_UPS + REPEATS; call++) {
    for (int i = 0; i < count; i++) verdicts[i] = 1;
    const double cpuMs = nowMs(CLOCK_PROCESS_CPUTIME_ID), wallMs = nowMs(CLOCK_MONOTONIC);
    check(load, verdicts);
    const double tookMs = nowMs(CLOCK_MONOTONIC) - wallMs;
    printf("%s{\"wallMs\":%f,\"cpuMs\":%f}", call ? "," : "", tookMs, nowMs(CLOCK_PROCESS_CPUTIME_ID) - cpuMs);
  }
  printf("],\"warmUps\":%d,\"verdicts\":[", WARM_UPS);
  for (int i = 0; i < count; i++) printf("%s%d", i ? "," : "", verdicts[i]);
  printf("]}\n");
}
