// The package as `npm pack` makes it, in an empty project that has only what it declares.
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { beforeAll, expect, it } from 'vitest';
import { scratch } from '../support/files.js';
import { startView } from '../support/viewing.js';
import { execute } from './execute.js';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const project = join(scratch, 'project');
const installed = join(project, 'node_modules', 'scrutineer');

async function succeed(program, args, cwd = project) {
  const { code, stdout, stderr } = await execute(program, args, cwd);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

const node = (...args) => succeed(process.execPath, args);
const scrutineer = async (...args) =>
  JSON.parse(await node(join(installed, manifest.bin.scrutineer), ...args, '--json'));

/** From a copy with no scripts: some versions of npm run `prepare` whatever they are told, which would build again. */
async function pack() {
  const copy = join(scratch, 'copy');
  for (const name of readdirSync('.'))
    if (!/^(node_modules|test|results|\.(?!gitignore$).*)$/.test(name))
      cpSync(name, join(copy, name), { recursive: true });
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  const args = ['pack', '--offline', '--silent', '--no-update-notifier'];
  return join(copy, (await succeed('npm', args, copy)).trim());
}

beforeAll(async () => {
  mkdirSync(installed, { recursive: true });
  await succeed('tar', ['-xzf', await pack(), '--strip-components=1', '-C', installed]);
  // A TypeScript project on Node has Node's types, and one example asks for Rapier.
  const own = ['@types/node', '@dimforge/rapier3d-deterministic-compat'];
  for (const name of [...Object.keys(manifest.dependencies), ...own]) {
    const link = join(project, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(resolve('node_modules', name), link, 'junction');
  }
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
});

it('plays a bundled scenario by name, on libp2p and with the WebAssembly kernels', async () => {
  const set = {
    peers: 3,
    duration: '1s',
    'game.epoch': '250ms',
    'network.transport': 'libp2p',
    referees: '{ sample_rate: 1, backend: simd }',
    cheaters: '[{ cheat: teleport, start: 0.1 }]',
    corrupt_referees: '[]',
    baselines: '[]',
    expect: '[]',
  };
  const flags = Object.entries(set).flatMap(([key, value]) => ['--set', `${key}=${value}`]);
  expect(await scrutineer('run', 'demo', ...flags)).toMatchObject({
    backend: 'simd',
    metrics: { cheaters: 1, detection_rate: 1, false_convictions: 0 },
  });
});

it('replays a recording, with every file that its pages name', async () => {
  const scenario = { peers: 3, duration: 1, network: { transport: 'virtual' } };
  writeFileSync(join(project, 'three.json'), JSON.stringify(scenario));
  await scrutineer('run', 'three.json', '--record', '--out', 'three');
  const { url } = await startView(
    [join(project, 'three')],
    join(installed, manifest.bin.scrutineer),
  );
  expect((await (await fetch(`${url}api/state`)).json()).peers).toHaveLength(3);
  for (const page of ['', 'pilot']) {
    const html = await (await fetch(url + page)).text();
    const files = Array.from(html.matchAll(/(?:src|href)="\/([\w.]+)"/g), ([, file]) => file);
    expect(files).toContain(`${page || 'index'}.js`);
    for (const file of files) expect((await fetch(url + file)).status, file).toBe(200);
  }
});

it.each([undefined, 'esm'])('bundles scrutineer/peer for a page, in format %s', async (format) => {
  const contents = "import * as peer from 'scrutineer/peer'; globalThis.peer = peer;";
  const stdin = { contents, resolveDir: project };
  const built = await build({ stdin, format, bundle: true, minify: true, write: false });
  expect(built.warnings).toEqual([]);
  // The parts of libp2p that it imports are counted too.
  expect(gzipSync(built.outputFiles[0].contents).length).toBeLessThan(600_000);
});

it('gives Node scrutineer/peer, all of which is in scrutineer too', async () => {
  const program = `const [peer, all] = [await import('scrutineer/peer'), await import('scrutineer')];
    console.log(Object.keys(peer).filter((name) => peer[name] === all[name]).join(' '));`;
  expect(await node('--input-type=module', '-e', program)).toBe(
    'InputError attach indexedDbStore loadKernel ready verifyPodium verifyProof\n',
  );
});

it('checks a movement file', async () => {
  const file = join(installed, 'scenarios', 'data', 'figure-eight.txt');
  const { tracks } = await scrutineer('check', file, '--max-accel', '30');
  expect(tracks).toMatchObject([{ id: 'figure-eight', verdict: 'clean' }]);
});

it('follows the tutorial from an empty folder to a convicted cheater and a sweep', async () => {
  const tutorial = readFileSync(join(installed, 'docs', 'your-game.md'), 'utf8');
  const blocks = (language) =>
    Array.from(
      tutorial.matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 'gs')),
      ([, text]) => text,
    );
  const lines = blocks('sh').flatMap((text) => text.trim().split('\n'));
  const folder = join(project, 'tutorial');
  mkdirSync(folder);
  symlinkSync(join(project, 'node_modules'), join(folder, 'node_modules'), 'junction');
  const bin = `"${process.execPath}" "${join(installed, manifest.bin.scrutineer)}"`;
  const printed = [];
  // The package is installed already.
  for (const line of lines.filter((one) => /^(npx|node) /.test(one))) {
    const command = line.replace('npx scrutineer', bin).replace(/^node/, `"${process.execPath}"`);
    printed.push(await succeed('sh', ['-c', command], folder));
  }
  expect(printed).toHaveLength(7);
  expect(printed.join('')).toMatch(/cheat: nitro.*convicted[^]*\.json: valid[^]*pass 2/);
  expect(readdirSync(join(folder, 'rates'))).toContain('report.html');
  // What it quotes is what was written, and what the example plays.
  const code = ['tutorial/kart.mjs', 'node_modules/scrutineer/examples/attach-game.js']
    .map((file) => readFileSync(join(project, file), 'utf8'))
    .join('');
  const squeezed = (text) => text.replace(/\s+|,\s*(?=[)}\]])/g, '').replace(/[,;]$/, '');
  for (const quoted of blocks('js')) expect(squeezed(code)).toContain(squeezed(quoted));
});

it('has types under which its examples are sound, and a misuse is not', async () => {
  cpSync(join(installed, 'examples'), join(project, 'examples'), { recursive: true });
  // With skipLibCheck, which Yamux needs, a type that failed to resolve would be `any`, unnoticed.
  writeFileSync(
    join(project, 'misuse.ts'),
    `import { loadScenario, runScenario, type AttachOptions, type Lie } from 'scrutineer';
    import { attach, type RaceOptions } from 'scrutineer/peer';
    const { result } = await runScenario(loadScenario('demo'));
    const race = await attach({} as RaceOptions);
    // @ts-expect-error
    race.state.score = race.backend.name;
    // @ts-expect-error
    result.metrics.detection;
    // @ts-expect-error
    result.scenario.game.tick_rate = 'fast';
    // @ts-expect-error
    export const node: AttachOptions['node'] = {};
    // @ts-expect-error
    export const lie: Lie = () => 'guilty';`,
  );
  const compilerOptions = {
    module: 'NodeNext',
    strict: true,
    checkJs: true,
    skipLibCheck: true,
    noEmit: true,
    lib: ['ES2023'],
  };
  // The page has its own settings, and needs WebRTC, which the package does not install.
  const config = {
    compilerOptions,
    include: ['examples', 'tutorial', 'misuse.ts'],
    exclude: ['examples/hopper-web'],
  };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify(config));
  const checked = await node(resolve('node_modules/typescript/bin/tsc'), '--listFiles');
  for (const file of ['examples/attach.js', 'examples/attach-game.js', 'tutorial/kart.mjs'])
    expect(checked).toContain(file);
});
