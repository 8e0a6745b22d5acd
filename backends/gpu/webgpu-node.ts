// `#webgpu` in Node: Dawn, and the package's shader files.
import { readFile } from 'node:fs/promises';
import { packageFile } from '../../io/package-file.js';
import { CapabilityError } from '../backend.js';
import { findAdapter } from './adapter.js';
import { probeAdapter } from './probe.js';

export { idleWait } from './idle-wait.js';

/** Throws a CapabilityError if there is none. */
export async function requestAdapter(hardwareOnly: boolean): Promise<GPUAdapter> {
  const { software } = await probeAdapter();
  if (software && hardwareOnly) throw new CapabilityError('the only WebGPU adapter is software');
  return findAdapter();
}

export async function readShaders(names: string[]): Promise<string> {
  const files = names.map((name) => readFile(packageFile('shaders', `${name}.wgsl`), 'utf8'));
  return (await Promise.all(files)).join('\n');
}
