// What only a whole process shows: its output, and that it ends by itself.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { SIMD_THREADS } from '../../backends/open.js';
import { packageFile } from '../../io/package-file.js';
import { needs } from '../support/needs.js';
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
    import { flyShip } from './backends/honest-flights.js';
    import { openAuto, openBackend } from './backends/open.js';
    import { KERNELS } from './games/race/kernels/registry.js';`;
  return node(prelude + script, env, flags);
}

function command(name, args, env) {
  const main = packageFile('dist', 'cli', 'main.js');
  return promisify(execFile)(process.execPath, [main, name, ...args], {
    env: { ...process.env, ...env },
  });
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

  it('survives a collection just after the GPU is closed', async (context) => {
    needs(context, gpuPresent, 'a WebGPU adapter');
    const script = `
      import { openGpu } from './backends/gpu/gpu.js';
      for (let i = 0; i < 8; i++) {
        const gpu = await openGpu();
        await gpu.close();
        gc();
      }
      console.log('alive');`;
    expect(await node(script, {}, ['--expose-gc'])).toMatchObject({ stdout: 'alive\n' });
  });

  it('refuses gpu in one line where there is no adapter', async (context) => {
    needs(context, canHideGpu, 'Vulkan as the only way to a GPU');
    const script = `await openBackend('gpu', console.log).catch((error) => console.log(String(error)));`;
    expect(await withBackends(script, NO_DRIVER)).toEqual({
      stdout: expect.stringMatching(/^CapabilityError: no WebGPU adapter.*install.*\n$/),
      stderr: '',
    });
  });

  it('gives auto a GPU only once it is worth starting, and only a hardware one', async () => {
    const { stdout } = await withBackends(`
      import { createRequire } from 'node:module';
      const { cache } = createRequire(process.cwd() + '/');
      const loaded = () => Object.keys(cache).some((file) => file.endsWith('dawn.node'));
      const auto = await openAuto(console.log);
      await auto.judge([KERNELS.thrust], Array(10).fill(flyShip(0, 1000)));
      console.log(auto.name, loaded());
      await auto.startAlternatives();
      console.log(loaded());
      await auto.close();`);
    const { auto } = JSON.parse((await command('doctor', ['--json'])).stdout);
    expect(stdout).toBe(`simd false\n${auto.gpu_from_samples !== null}\n`);
  });

  it('moves simd to worker threads for one large call, and still lets the process end', async () => {
    const { stdout } = await withBackends(`
      let workers = 0;
      process.on('worker', () => workers++);
      const simd = await openBackend('simd', console.log);
      const flight = flyShip(0, 10_000);
      const findings = await simd.judge(Object.values(KERNELS), Array(1500).fill(flight));
      console.log(workers, findings.every(([thrust]) => thrust.checksum === findings[0][0].checksum));
      console.log(findings[0][0].checksum === KERNELS.thrust.judge(flight).checksum);
      await simd.close();`);
    expect(stdout).toBe(`${SIMD_THREADS > 1 ? SIMD_THREADS : 0} true\ntrue\n`);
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
