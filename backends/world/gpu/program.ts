// The world's shaders on a device. All the worlds that are open at one time share one.
import { checked } from '../../gpu/checked.js';
import { openDevice, type OpenedDevice } from '../../gpu/device.js';
import { COMPUTE_STAGE } from '../../gpu/flags.js';
import { readShaders } from '../../gpu/webgpu-node.js';

const FILES = ['world/state', 'world/grid', 'world/all-pairs', 'world/resolve', 'touch', 'fixed'];
/** In the order of their bindings. */
// prettier-ignore
export const BUFFERS = [
  'space', 'progress', 'bodies', 'pairs', 'tallies', 'pushes', 'crowds', 'grid', 'entries',
] as const;
export const LANES = 128;

/** The entry points that list a tick's pairs, or take over the host's list. */
export type DetectPass = 'search' | 'tryAll' | 'countCrowds';
export type Pass = DetectPass | 'fileAll' | 'resolve' | 'fly';

let shared: Promise<Program> | undefined;
let users = 0;

export class Program {
  readonly device: GPUDevice;
  readonly software: boolean;
  readonly bindings: GPUBindGroupLayout;
  /** The self-test of each detection pass that has been asked for. */
  readonly trials = new Map<DetectPass, Promise<void>>();
  private readonly pipelines = new Map<Pass, GPUComputePipeline>();
  private loss?: string;

  private constructor(
    { adapter, device }: OpenedDevice,
    private readonly module: GPUShaderModule,
  ) {
    this.device = device;
    this.software = adapter.info.isFallbackAdapter;
    this.bindings = this.device.createBindGroupLayout({
      entries: BUFFERS.map((name, binding) => ({
        binding,
        visibility: COMPUTE_STAGE,
        buffer: { type: name === 'space' ? 'uniform' : 'storage' },
      })),
    });
    void this.device.lost.then(({ message }) => (this.loss = message));
  }

  /** Call `release` once for each call of this. */
  static async acquire(): Promise<Program> {
    users++;
    try {
      return await (shared ??= Program.open());
    } catch (error) {
      if (--users === 0) shared = undefined;
      throw error;
    }
  }

  private static async open(): Promise<Program> {
    const code = await readShaders(FILES);
    const opened = await openDevice();
    const { device } = opened;
    try {
      return new Program(opened, await checked(device, () => device.createShaderModule({ code })));
    } catch (error) {
      device.destroy();
      throw error;
    }
  }

  /** Compiled when it is first needed. */
  pipeline(entryPoint: Pass): GPUComputePipeline {
    const { device, module, pipelines } = this;
    if (!pipelines.has(entryPoint)) {
      const layout = device.createPipelineLayout({ bindGroupLayouts: [this.bindings] });
      const compute = { module, entryPoint, constants: { LANES } };
      pipelines.set(entryPoint, device.createComputePipeline({ layout, compute }));
    }
    return pipelines.get(entryPoint)!;
  }

  /** Rejects if the device refuses any of `work`, or is lost. */
  async checked<T>(work: () => T): Promise<T> {
    try {
      return await checked(this.device, work);
    } catch (error) {
      if (this.loss === undefined) throw error;
      throw new Error(`the device was lost: ${this.loss}`, { cause: error });
    }
  }

  async release(): Promise<void> {
    if (--users > 0) return;
    shared = undefined;
    this.device.destroy();
    await this.device.lost;
  }
}
