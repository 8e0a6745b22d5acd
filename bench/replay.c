// The replay on one CPU thread, one segment after another.
#include "replay.h"

static void replayAll(Load load, int *verdicts) {
  for (int i = 0; i < load.segments; i++) replay(load.words + load.starts[i], verdicts + 2 * i);
}

int main(int argc, char **argv) {
  const Load load = readLoad(argc, argv);
  int *verdicts = malloc(2 * sizeof(int) * load.segments);
  require(verdicts != NULL, "there is no memory for the verdicts");
  measure("c-stepped", replayAll, load, verdicts, 2 * load.segments);
  return 0;
}
