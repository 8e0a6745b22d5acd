// Myrseth's check on one CPU thread: floats, one position after another, a verdict for each client.
// There is no square root and no early exit, so the compiler can use vectors.
#include "positions.h"

static inline int cheats(const Position *flight, int stride, Load load) {
  int bad = 0;
  for (int i = 2 * stride; i < load.samples; i++) bad |= exceeds(flight + i, stride, load.gravity, load.limit);
  return bad;
}

static void checkOneStride(Load load, int *verdicts) {
  for (int client = 0; client < load.clients; client++) {
    verdicts[client] = cheats(load.positions + (size_t)client * load.samples, 1, load);
  }
}

// The strides of `thrust`, though still with no walls, peaks or checksum.
static void checkThreeStrides(Load load, int *verdicts) {
  for (int client = 0; client < load.clients; client++) {
    const Position *flight = load.positions + (size_t)client * load.samples;
    verdicts[client] = cheats(flight, 1, load) | cheats(flight, 4, load) | cheats(flight, 16, load);
  }
}

int main(int argc, char **argv) {
  const Load load = readLoad(argc, argv);
  int *verdicts = malloc(sizeof(int) * load.clients);
  require(verdicts != NULL, "there is no memory for the verdicts");
  measure("c", checkOneStride, load, verdicts, load.clients);
  measure("c-three-strides", checkThreeStrides, load, verdicts, load.clients);
  return 0;
}
