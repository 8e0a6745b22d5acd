import { CapabilityError } from '../../backends/backend.js';
import { probeAdapter } from '../../backends/gpu/probe.js';

let answer: Promise<boolean> | undefined;

/** Whether there is a WebGPU adapter, in hardware or software. */
export function hasGpu(): Promise<boolean> {
  return (answer ??= probeAdapter().then(
    () => true,
    (error) => (error instanceof CapabilityError ? false : Promise.reject(error)),
  ));
}
