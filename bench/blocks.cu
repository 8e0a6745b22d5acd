// Myrseth's check in CUDA: a block for each client, and a thread for each three samples. A whole
// load goes in one copy and one launch, which is the fastest that this design can be.
#include "positions.h"

enum { THREADS = 512 };

static Position *devicePositions;
static int *deviceVerdicts;

__global__ void judge(const Position *positions, int samples, float gravity, float limit, int *verdicts) {
  const Position *flight = positions + (size_t)blockIdx.x * samples;
  int bad = 0;
  for (int i = 2 + threadIdx.x; i < samples; i += THREADS) bad |= exceeds(flight + i, 1, gravity, limit);
  bad = __syncthreads_or(bad);
  if (threadIdx.x == 0) verdicts[blockIdx.x] = bad;
}

static void upload(Load load, int *) {
  succeed(cudaMemcpy(devicePositions, load.positions, bytesOf(load), cudaMemcpyHostToDevice));
}

static void check(Load load, int *verdicts) {
  upload(load, verdicts);
  judge<<<load.clients, THREADS>>>(devicePositions, load.samples, load.gravity, load.limit, deviceVerdicts);
  succeed(cudaGetLastError());
  succeed(cudaMemcpy(verdicts, deviceVerdicts, sizeof(int) * load.clients, cudaMemcpyDeviceToHost));
}

int main(int argc, char **argv) {
  const Load pageable = readLoad(argc, argv);
  Load pinned = pageable;
  int *verdicts;
  succeed(cudaMalloc(&devicePositions, bytesOf(pageable)));
  succeed(cudaMalloc(&deviceVerdicts, sizeof(int) * pageable.clients));
  succeed(cudaMallocHost(&verdicts, sizeof(int) * pageable.clients));
  succeed(cudaMallocHost(&pinned.positions, bytesOf(pinned)));
  memcpy(pinned.positions, pageable.positions, bytesOf(pinned));

  measure("cuda-pageable", check, pageable, verdicts, pageable.clients);
  measure("cuda-pinned", check, pinned, verdicts, pinned.clients);
  measure("bus", upload, pinned, verdicts, pinned.clients);
  return 0;
}
