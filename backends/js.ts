import type { Backend } from './backend.js';

export function openJs(): Backend {
  return {
    name: 'js',
    device: 'one CPU thread',
    judge: (kernels, batches) =>
      Promise.resolve(batches.map((batch) => kernels.map((kernel) => kernel.judge(batch)))),
    close: () => Promise.resolve(),
  };
}
