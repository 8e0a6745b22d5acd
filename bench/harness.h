// What the C and CUDA baselines share: their input, their rule and their clock. bench/native.ts runs
// them as
//
//   program FILE FLIGHTS CLIENTS SAMPLES GRAVITY LIMIT
//
// FILE holds FLIGHTS flights of SAMPLES positions each, which are dealt out to the CLIENTS in turn.
// GRAVITY (along z) and LIMIT are in metres a tick². Each line of output is one JSON document.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

enum { WARM_UPS = 2, REPEATS = 15 };

typedef struct {
  float x, y, z;
} Position;

typedef struct {
  Position *positions;
  int clients, samples;
  float gravity, limit;
} Load;

// The acceleration from three samples, less gravity, against what the engine can give.
ANYWHERE static inline int exceeds(const Position *last, int stride, float gravity, float limit) {
  const float weight = (float)(stride * stride);
  const Position *middle = last - stride, *first = middle - stride;
  const float x = (last->x - middle->x) - (middle->x - first->x);
  const float y = (last->y - middle->y) - (middle->y - first->y);
  const float z = (last->z - middle->z) - (middle->z - first->z) - gravity * weight;
  return x * x + y * y + z * z > (limit * weight) * (limit * weight);
}

static void require(int holds, const char *problem) {
  if (holds) return;
  fprintf(stderr, "%s\n", problem);
  exit(1);
}

static size_t bytesOf(Load load) { return sizeof(Position) * load.clients * load.samples; }

static Load readLoad(int argc, char **argv) {
  require(argc == 7, "six arguments are needed");
  const int flights = atoi(argv[2]);
  Load load = {NULL, atoi(argv[3]), atoi(argv[4]), (float)atof(argv[5]), (float)atof(argv[6])};
  FILE *file = fopen(argv[1], "rb");
  load.positions = (Position *)malloc(bytesOf(load));
  require(file && load.positions, "the flights cannot be loaded");
  for (int client = 0; client < load.clients; client++) {
    if (client % flights == 0) rewind(file);
    Position *flight = load.positions + (size_t)client * load.samples;
    require(fread(flight, sizeof(Position), load.samples, file) == (size_t)load.samples, "a flight is cut short");
  }
  fclose(file);
  return load;
}

static double nowMs(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

// `check` leaves a non-zero verdict for each client that cheats.
static void measure(const char *name, void (*check)(Load, int *), Load load, int *verdicts) {
  printf("{\"name\":\"%s\",\"calls\":[", name);
  for (int call = 0; call < WARM_UPS + REPEATS; call++) {
    for (int client = 0; client < load.clients; client++) verdicts[client] = 1;
    const double cpuMs = nowMs(CLOCK_PROCESS_CPUTIME_ID), wallMs = nowMs(CLOCK_MONOTONIC);
    check(load, verdicts);
    const double tookMs = nowMs(CLOCK_MONOTONIC) - wallMs;
    printf("%s{\"wallMs\":%f,\"cpuMs\":%f}", call ? "," : "", tookMs, nowMs(CLOCK_PROCESS_CPUTIME_ID) - cpuMs);
  }
  printf("],\"warmUps\":%d,\"verdicts\":[", WARM_UPS);
  for (int client = 0; client < load.clients; client++) printf("%s%d", client ? "," : "", verdicts[client] != 0);
  printf("]}\n");
}
