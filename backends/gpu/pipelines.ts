import { readFile } from 'node:fs/promises';
import { contact } from '../../kernels/contact.js';
import type { Kernel } from '../../kernels/kernel.js';
import { BUILT_IN } from '../../kernels/registry.js';
import { packageFile } from '../package-file.js';
import { reasonOf } from '../reason.js';
import { checked } from './checked.js';
import { COMPUTE_STAGE } from './flags.js';

/** WGSL has no imports, so a shader is these files and its kernels' own, joined. */
const SHARED = ['main', 'piece', 'fixed', 'ship', 'limits', 'step', 'sphere', 'legal'];
/** Not for plug-ins, whose own names could collide with theirs. */
const BUILT_IN_ONLY = ['pushed', 'gap'];

export async function readShaders(names: string[]): Promise<string> {
  const files = names.map((name) => readFile(packageFile('shaders', `${name}.wgsl`), 'utf8'));
  return (await Promise.all(files)).join('\n');
}

/** One pipeline for `contact`, one for the other built-in kernels, and one for each plug-in's shader. */
export class Pipelines {
  /** Binding 0 is the chunk, and binding 1 its reports. */
  readonly bindings: GPUBindGroupLayout;
  private readonly codes = new Map(BUILT_IN.map((kernel, code) => [kernel, code]));
  private readonly compiled = new Map<Kernel, Promise<GPUComputePipeline>>();
  private builtIn?: Promise<GPUComputePipeline>;

  constructor(
    private readonly device: GPUDevice,
    private readonly lanes: number,
  ) {
    this.bindings = device.createBindGroupLayout({
      entries: [
        { binding: 0, visibility: COMPUTE_STAGE, buffer: { type: 'read-only-storage' } },
        { binding: 1, visibility: COMPUTE_STAGE, buffer: { type: 'storage' } },
      ],
    });
  }

  runs(kernel: Kernel): boolean {
    return BUILT_IN.includes(kernel) || kernel.wgsl !== undefined;
  }

  codeOf(kernel: Kernel): number {
    if (!this.codes.has(kernel)) this.codes.set(kernel, this.codes.size);
    return this.codes.get(kernel)!;
  }

  /** The pipelines that between them run `kernels`. Each is compiled when it is first needed. */
  async for(kernels: readonly Kernel[]): Promise<Set<GPUComputePipeline>> {
    for (const kernel of kernels) {
      if (!this.compiled.has(kernel)) this.compiled.set(kernel, this.compileFor(kernel));
    }
    return new Set(await Promise.all(kernels.map((kernel) => this.compiled.get(kernel)!)));
  }

  private async compileFor(kernel: Kernel): Promise<GPUComputePipeline> {
    const code = this.codeOf(kernel);
    if (kernel === contact)
      return this.compile('', ['plug-in', 'contact', 'touch', ...BUILT_IN_ONLY], code, code);
    if (BUILT_IN.includes(kernel)) {
      const files = ['built-in', 'thrust', 'reach', 'replay', ...BUILT_IN_ONLY];
      return (this.builtIn ??= this.compile('', files, 0, this.codeOf(contact) - 1));
    }
    return this.compile(kernel.wgsl!, ['plug-in'], code, code).catch((error: unknown) => {
      throw new Error(`the shader of ${kernel.name} does not compile: ${reasonOf(error)}`);
    });
  }

  /** `own` goes first, so that the line numbers in an error are those of its file. */
  private async compile(
    own: string,
    files: string[],
    firstCode: number,
    lastCode: number,
  ): Promise<GPUComputePipeline> {
    const { device } = this;
    const code = `${own}\n${await readShaders([...files, ...SHARED])}`;
    const constants = { LANES: this.lanes, FIRST_CODE: firstCode, LAST_CODE: lastCode };
    return checked(device, () =>
      device.createComputePipeline({
        layout: device.createPipelineLayout({ bindGroupLayouts: [this.bindings] }),
        compute: { module: device.createShaderModule({ code }), constants },
      }),
    );
  }
}
