import { reasonOf } from '../../io/reason.js';

const FILTERS: GPUErrorFilter[] = ['validation', 'internal', 'out-of-memory'];

/**
 * Runs `work`, and rejects if the device refused any of it. WebGPU itself would carry on with blank
 * buffers, and Dawn would print the error on stdout. `work` must be synchronous, because all calls
 * share one stack of error scopes.
 */
export async function checked<T>(device: GPUDevice, work: () => T, filters = FILTERS): Promise<T> {
  for (const filter of filters) device.pushErrorScope(filter);
  const result = new Promise<T>((resolve) => resolve(work()));
  const errors = Promise.all(filters.map(() => device.popErrorScope()));
  // Prefer the device's error, which is the cause, to any error that followed from it.
  await Promise.allSettled([result, errors]);
  const error = (await errors).find(Boolean);
  if (error) throw new Error(reasonOf(error.message));
  return result;
}
