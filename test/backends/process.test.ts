// What only a whole process shows: its output, and that it ends by itself.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { timeKernel } from '../../backends/bench.js';
import { openJs } from '../../backends/js.js';
import { packageFile } from '../../backends/package-file.js';
import { KERNELS } from '../../kernels/registry.js';
import { needs } from '../support/needs.js';
import { reference, segments } from './batches.js';
import { hasGpu } from './has-gpu.js';

const gpuPresent = await hasGpu();
const NO_DRIVER = { VK_ICD_FILENAMES: '/nonexistent.json', VK_DRIVER_FILES: '/nonexistent.json' };
const canHideGpu = process.platform === 'linux';

function node(script, env = {}, flags = []) {
  return promisify(execFile)(process.execPath, [...flags, '--input-type=module', '-e', script], {
    cwd: packageFile('dist'),
    env: { ...process.env, ...env },
  });
}

function withBackends(script, env, flags) {
  const prelude = `
    import { flyShip } from './backends/fleet.js';
    import { AUTO_GPU_SAMPLES, openBackend } from './backends/open.js';
    import { KERNELS } from './kernels/registry.js';`;
  return node(prelude + script, env, flags);
}

function command(name, args, env) {
  const script = `
    import { ${name}Command } from './cli/${name}.js';
    await ${name}Command().parseAsync(${JSON.stringify(args)}, { from: 'user' });`;
  return node(script, env);
}

describe('openBackend', () => {
  it('lets the process end after the GPU is opened and closed several times', async (context) => {
    needs(context, gpuPresent, 'a WebGPU adapter');
    const script = `
      globalThis.kept = [];
      for (let i = 0; i < 3; i++) {
        const gpu = await openBackend('gpu', console.log);
        const call = gpu.judge([KERNELS.replay], [flyShip(i, 100)]);
        await gpu.close();
        await gpu.close();
        console.log(gpu.name, (await call)[0][0].firstBad);
        if (i === 1) kept.push(gpu);
        gc();
      }`;
    const { stdout } = await withBackends(script, {}, ['--expose-gc']);
    expect(stdout).toBe('gpu -1\n'.repeat(3));
  });

  it('refuses gpu in one line where there is no adapter', async (context) => {
    needs(context, canHideGpu, 'Vulkan as the only way to a GPU');
    const script = `await openBackend('gpu', console.log).catch((error) => console.log(String(error)));`;
    expect(await withBackends(script, NO_DRIVER)).toEqual({
      stdout: expect.stringMatching(/^CapabilityError: no WebGPU adapter.*install.*\n$/),
      stderr: '',
    });
  });

  it('gives auto a GPU only for a large call, and only a hardware one', async () => {
    const { stdout } = await withBackends(`
      import { createRequire } from 'node:module';
      const { cache } = createRequire(process.cwd() + '/');
      const auto = await openBackend('auto', console.log);
      for (const ships of [1, AUTO_GPU_SAMPLES / 1000]) {
        await auto.judge([KERNELS.thrust], Array(ships).fill(flyShip(0, 1000)));
        console.log(auto.name, Object.keys(cache).some((file) => file.endsWith('dawn.node')));
      }
      await auto.close();`);
    const { auto } = JSON.parse((await command('doctor', ['--json'])).stdout);
    const large = auto.gpu_from_samples === null ? 'simd false' : 'simd+gpu true';
    expect(stdout).toBe(`simd false\n${large}\n`);
  });

  it('gives auto js, and refuses simd, where WebAssembly cannot run', async () => {
    const script = `
      console.log((await openBackend('auto', () => console.log('warned'))).name);
      await openBackend('simd', console.log).catch((error) => console.log(error.name));`;
    const { stdout } = await withBackends(script, {}, ['--jitless']);
    expect(stdout).toBe('warned\njs\nCapabilityError\n');
  });
});

describe('doctor', () => {
  it('says what works, and what to install for the rest', async (context) => {
    needs(context, canHideGpu, 'Vulkan as the only way to a GPU');
    const { stdout, stderr } = await command('doctor', [], { ...NO_DRIVER, CI: '1' });
    expect(stdout).toMatch(
      /^js +works.*\nsimd +works.*\ngpu +unavailable.*install.*\nauto +picks simd/,
    );
    expect(stderr).toBe('');
  });
});

describe('bench', () => {
  it('prints one JSON document, with every kernel on every backend', async () => {
    const { stdout } = await command('bench', ['--samples', '2001', '--json']);
    const { format, results, physics } = JSON.parse(stdout);
    const positive = expect.toSatisfy((value) => value > 0);
    const timing = { threads: 1, samples: 2001, median_ms: positive, cpu_ms: positive };
    expect(format).toBe(1);
    expect(results).toMatchObject(
      ['js', 'simd', ...(gpuPresent ? ['gpu'] : [])].flatMap((backend) =>
        Object.keys(KERNELS).map((kernel) => ({ kernel, backend, ...timing })),
      ),
    );
    expect(physics.steps_per_s).toEqual(positive);
  });

  it('draws a table, and names a backend that is missing', async (context) => {
    needs(context, canHideGpu, 'Vulkan as the only way to a GPU');
    const { stdout } = await command('bench', ['--samples', '1'], { ...NO_DRIVER, CI: '1' });
    expect(stdout).toMatch(/replay.* ms.* ms.*unavailable[^]*× js speed[^]*gpu is unavailable: no/);
    expect(stdout).not.toContain('\x1b');
  });

  it.each(['0', '-5', '1.5', 'many', '', '20000001'])('refuses --samples "%s"', async (samples) => {
    await expect(command('bench', ['--samples', samples])).rejects.toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('from 1 to 20000000'),
    });
  });

  it('gives no figure for a backend that disagrees', async () => {
    const batches = segments(1);
    const others = reference([KERNELS.reach], batches);
    await expect(timeKernel(openJs(), KERNELS.thrust, batches, others)).rejects.toThrow(
      'disagrees',
    );
  });
});
