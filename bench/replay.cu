// The replay in CUDA: a thread for each segment. A whole load goes in one copy and one launch.
#include "replay.h"

enum { THREADS = 128 };

static int32_t *deviceLoad;
static int *deviceVerdicts;

__global__ void replayAll(const int32_t *starts, int segments, int *verdicts) {
  const int i = blockIdx.x * THREADS + threadIdx.x;
  if (i < segments) replay(starts + segments + starts[i], verdicts + 2 * i);
}

static size_t verdictBytes(Load load) { return 2 * sizeof(int) * load.segments; }

static void check(Load load, int *verdicts) {
  succeed(cudaMemcpy(deviceLoad, load.starts, bytesOf(load), cudaMemcpyHostToDevice));
  replayAll<<<(load.segments + THREADS - 1) / THREADS, THREADS>>>(deviceLoad, load.segments, deviceVerdicts);
  succeed(cudaGetLastError());
  succeed(cudaMemcpy(verdicts, deviceVerdicts, verdictBytes(load), cudaMemcpyDeviceToHost));
}

int main(int argc, char **argv) {
  const Load pageable = readLoad(argc, argv);
  Load pinned = pageable;
  int *verdicts = (int *)malloc(verdictBytes(pageable)), *pinnedVerdicts;
  require(verdicts != NULL, "there is no memory for the verdicts");
  succeed(cudaMalloc(&deviceLoad, bytesOf(pageable) + sizeof(int32_t) * SPARE_WORDS));
  succeed(cudaMalloc(&deviceVerdicts, verdictBytes(pageable)));
  succeed(cudaMallocHost(&pinnedVerdicts, verdictBytes(pageable)));
  succeed(cudaMallocHost(&pinned.starts, bytesOf(pinned)));
  memcpy(pinned.starts, pageable.starts, bytesOf(pinned));

  measure("cuda-stepped-pageable", check, pageable, verdicts, 2 * pageable.segments);
  measure("cuda-stepped-pinned", check, pinned, pinnedVerdicts, 2 * pinned.segments);
  return 0;
}
