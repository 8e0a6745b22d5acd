import { readFile } from 'node:fs/promises';
import type { KernelName } from '../../kernels/kernel.js';
import { KERNEL_NAMES } from '../../kernels/registry.js';
import { slotOf, SLOTS } from '../layout.js';
import { packageFile } from '../package-file.js';
import { checked } from './checked.js';

/** WGSL has no imports, so a kernel's shader is these files and its own, joined. */
const SHARED = ['main', 'piece', 'fixed', 'ship', 'limits', 'step', 'sphere', 'legal'];
const COMPUTE_STAGE = 0x4;

export interface Pipelines {
  /** Binding 0 is the chunk, and binding 1 its reports. */
  bindings: GPUBindGroupLayout;
  byKernel: Record<KernelName, GPUComputePipeline>;
}

async function readShaders(names: string[]): Promise<string> {
  const files = names.map((name) => readFile(packageFile('shaders', `${name}.wgsl`), 'utf8'));
  return (await Promise.all(files)).join('\n');
}

export async function compilePipelines(device: GPUDevice): Promise<Pipelines> {
  const sources = await Promise.all(KERNEL_NAMES.map((name) => readShaders([name, ...SHARED])));
  return checked(device, () => {
    const bindings = device.createBindGroupLayout({
      entries: [
        { binding: 0, visibility: COMPUTE_STAGE, buffer: { type: 'read-only-storage' } },
        { binding: 1, visibility: COMPUTE_STAGE, buffer: { type: 'storage' } },
      ],
    });
    const layout = device.createPipelineLayout({ bindGroupLayouts: [bindings] });
    const pipelines = KERNEL_NAMES.map((name, i) => {
      const module = device.createShaderModule({ label: name, code: sources[i] });
      const constants = { SLOT: slotOf({ name }), SLOTS };
      return [name, device.createComputePipeline({ layout, compute: { module, constants } })];
    });
    return { bindings, byKernel: Object.fromEntries(pipelines) as Pipelines['byKernel'] };
  });
}
