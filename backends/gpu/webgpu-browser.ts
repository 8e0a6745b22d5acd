// `#webgpu` in a page: the browser's own, and the shaders that embed-shaders.js wrote into a module.
import { CapabilityError } from '../backend.js';
import { SHADERS } from './generated/shaders.js';

declare const navigator: { gpu?: GPU };

/** Throws a CapabilityError if there is none. */
export async function requestAdapter(hardwareOnly: boolean): Promise<GPUAdapter> {
  if (!navigator.gpu) throw new CapabilityError('this page has no WebGPU');
  // With no preference, so that a laptop need not wake its second GPU for a few audits.
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new CapabilityError('this browser gives no WebGPU adapter');
  if (adapter.info.isFallbackAdapter && hardwareOnly)
    throw new CapabilityError('the only WebGPU adapter is software');
  return adapter;
}

export function readShaders(names: string[]): Promise<string> {
  return Promise.resolve(names.map((name) => SHADERS[name]).join('\n'));
}

/** A browser does not poll for a result, so there is no busy core to free. */
export function idleWait<T>(pending: Promise<T>): Promise<T> {
  return pending;
}
