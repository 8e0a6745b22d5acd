// The input and the rule of loop.c and blocks.cu, which run as
//
//   program FILE FLIGHTS CLIENTS SAMPLES GRAVITY LIMIT
//
// FILE holds FLIGHTS flights of SAMPLES positions each, which are dealt out to the CLIENTS in turn.
// GRAVITY (along z) and LIMIT are in metres a tick². A verdict is not zero for a client that cheats.
typedef struct {
  float x, y, z;
} Position;

typedef struct {
  Position *positions;
  int clients, samples;
  float gravity, limit;
} Load;

#include "harness.h"

// The acceleration from three samples, less gravity, against what the engine can give.
ANYWHERE static inline int exceeds(const Position *last, int stride, float gravity, float limit) {
  const float weight = (float)(stride * stride);
  const Position *middle = last - stride, *first = middle - stride;
  const float x = (last->x - middle->x) - (middle->x - first->x);
  const float y = (last->y - middle->y) - (middle->y - first->y);
  const float z = (last->z - middle->z) - (middle->z - first->z) - gravity * weight;
  return x * x + y * y + z * z > (limit * weight) * (limit * weight);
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
