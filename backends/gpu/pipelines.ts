import { readShaders } from '#webgpu';
import type { Program } from '../../games/device.js';
import type { Kernel } from '../../games/race/kernels/kernel.js';
import { BUILT_IN } from '../../games/race/kernels/registry.js';
import type { Chunk } from '../chunk.js';
import { reasonOf } from '../../io/reason.js';
import { checked } from './checked.js';
import { COMPUTE_STAGE } from './flags.js';

/** WGSL has no imports, so a shader is these files and its kernels' own, joined. */
const SHARED = ['piece', 'fixed', 'ship', 'limits', 'step', 'sphere', 'legal'];
/** Plug-ins do not get these files, whose names could collide with a plug-in's own. */
const BUILT_IN_FILES = ['main', 'built-in', 'thrust', 'reach', 'replay', 'pushed', 'gap'];
const WITH_SCENES = [...BUILT_IN_FILES, 'scene', 'contact', 'neighbours', 'touch'];
const WITHOUT_SCENES = [...BUILT_IN_FILES, 'no-scene'];
const STEPPED = ['stepped', 'records', 'bits', 'neighbours', 'touch', ...SHARED];
/** A game gets none of the race's names. */
const GAME = ['game', 'records'];

/** The files of the built-in kernels, a plug-in, or a game's own. */
type ShaderSource = string[] | Kernel | Program;

/** The built-in kernels share a pipeline, and each plug-in that has a shader has its own. */
export class Pipelines {
  /** Binding 0 is the chunk, and binding 1 its reports. */
  readonly bindings: GPUBindGroupLayout;
  private readonly codes = new Map(BUILT_IN.map((kernel, code) => [kernel, code]));
  private readonly compiled = new Map<ShaderSource, Promise<GPUComputePipeline>>();

  constructor(
    private readonly device: GPUDevice,
    readonly lanes: number,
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

  /** The pipelines that between them judge a chunk. Each is compiled when it is first needed. */
  async for({ kernels, pieces }: Chunk): Promise<Set<GPUComputePipeline>> {
    const builtIn = pieces.some(({ batch }) => batch.limits.scene) ? WITH_SCENES : WITHOUT_SCENES;
    const pipelines = kernels.map((kernel) =>
      this.of(BUILT_IN.includes(kernel) ? builtIn : kernel),
    );
    return new Set(await Promise.all(pipelines));
  }

  /** The pipeline that replays stepped segments. */
  stepped(program?: Program): Promise<GPUComputePipeline> {
    return this.of(program ?? STEPPED);
  }

  private of(source: ShaderSource): Promise<GPUComputePipeline> {
    if (!this.compiled.has(source)) this.compiled.set(source, this.compileFor(source));
    return this.compiled.get(source)!;
  }

  private async compileFor(source: ShaderSource): Promise<GPUComputePipeline> {
    if (source === STEPPED) return this.compile('', source);
    if (Array.isArray(source))
      return this.compile('', [...source, ...SHARED], {
        FIRST_CODE: 0,
        LAST_CODE: BUILT_IN.length - 1,
      });
    const code = 'judge' in source ? this.codeOf(source) : undefined;
    const compiling =
      code === undefined
        ? this.compile(source.wgsl!, GAME)
        : this.compile(source.wgsl!, ['main', 'plug-in', ...SHARED], {
            FIRST_CODE: code,
            LAST_CODE: code,
          });
    return compiling.catch((error: unknown) => {
      throw new Error(`the shader of ${source.name} does not compile: ${reasonOf(error)}`);
    });
  }

  /** `own` goes first, so that the line numbers in an error are those of its file. */
  private async compile(
    own: string,
    files: string[],
    codes: Record<string, number> = {},
  ): Promise<GPUComputePipeline> {
    const { device } = this;
    const code = `${own}\n${await readShaders(files)}`;
    const constants = { LANES: this.lanes, ...codes };
    return checked(device, () =>
      device.createComputePipeline({
        layout: device.createPipelineLayout({ bindGroupLayouts: [this.bindings] }),
        compute: { module: device.createShaderModule({ code }), constants },
      }),
    );
  }
}
