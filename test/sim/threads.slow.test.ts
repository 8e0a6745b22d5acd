import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { runScenario } from '../../dist/index.js';
import { Backlog, MOST_UNREAD } from '../../dist/sim/threads/notes.js';
import { threadsThatFit } from '../../sim/play/footprint.js';
import { leastLatencyMs, threadsFor } from '../../sim/threads/count.js';
import { scratchFile } from '../support/files.js';
import { bundled, scenarioOf } from '../support/matches.js';

const HOSTILE = {
  peers: 20,
  duration: 8,
  churn: { joins: '40/min', stay: 20, abrupt: '50%' },
  referees: { sample_rate: 0.5, check_time: '5 ms' },
  cheaters: [
    { count: 2, cheat: 'drift', start: 1.3 },
    { cheat: 'equivocate' },
    { cheat: 'flood', rate: 50 },
  ],
  corrupt_referees: [{ count: 3, lie: 'acquit' }, { lie: 'frame' }],
  network: {
    jitter: '20 ms',
    loss: '3%',
    loss_burst: 3,
    duplicates: '2%',
    reordering: '2%',
    update_rate: 5,
    bandwidth: { up: '400 kbit/s', down: '600 kbit/s' },
    links: [{ count: 3, bandwidth: { up: '100 kbit/s' }, latency: '15 ms' }],
    faults: [
      { fault: 'crash', count: 2, start: 2, duration: 2 },
      { fault: 'partition', count: 3, start: 3, duration: 2 },
      { fault: 'stall', start: 1, duration: 2 },
      { fault: 'clock-skew', start: 1, offset: 0.7 },
    ],
  },
};

const on = (scenario, threads, options = {}) =>
  runScenario(
    { ...scenario, network: { ...scenario.network, threads } },
    { events: true, ...options },
  );

/** All of a run but what says how it was played. */
const outcomeOf = ({ result, ...rest }) => ({
  ...rest,
  ...result,
  timing: undefined,
  scenario: undefined,
});

describe('threads change no result, event or proof', () => {
  it.each([
    ['with faults, churn and links', scenarioOf(HOSTILE), [2, 16]],
    [
      'with sectors too',
      scenarioOf({ ...HOSTILE, network: { ...HOSTILE.network, sectors: 'on' } }),
      [3],
    ],
    [
      'by gossip',
      scenarioOf({ ...HOSTILE, network: { ...HOSTILE.network, spread: 'relayed' } }),
      [3],
    ],
    [
      'beside every baseline',
      bundled('architectures', {
        peers: 8,
        duration: 5,
        baselines: ['central', 'trusted-referee', 'authoritative', 'everyone', 'lockstep'],
        'server.proxies': 2,
      }),
      [3],
    ],
    ['where cheaters share a key', bundled('phantom', { duration: 10 }), [2]],
    ['in a game from a module', bundled('hopper', { duration: 8 }), [2]],
    ['on tracks', bundled('tracks'), [2]],
    ['with a plug-in', bundled('speed-zone'), [2]],
  ])('%s', async (_, scenario, counts) => {
    const alone = await on(scenario, 1);
    expect(alone.events.length).toBeGreaterThan(20);
    for (const threads of counts) {
      const split = await on(scenario, threads);
      expect(split.result.timing.threads).toBe(threads);
      expect(outcomeOf(split)).toEqual(outcomeOf(alone));
    }
  });
});

describe('a match that cannot be split says so:', () => {
  const small = (rest = {}) => scenarioOf({ peers: 4, duration: 2, ...rest });

  it('with no latency', async () => {
    const { result } = await on(small({ network: { latency: 0 } }), 2);
    expect([result.timing.threads, result.warnings]).toEqual([
      1,
      ['one thread plays, since a latency of 0 needs it'],
    ]);
  });

  it('with a closure of the user’s', async () => {
    const scenario = small({ cheaters: [{ cheat: 'drift', strategy: 'mine' }] });
    const { result } = await on(scenario, 2, { strategies: { mine: () => undefined } });
    expect([result.timing.threads, result.warnings]).toEqual([
      1,
      [expect.stringContaining('custom cheats, lies and strategies need it')],
    ]);
  });

  it('where a server steps one world', async () => {
    const { result } = await on(
      small({ physics: { collisions: true }, baselines: ['authoritative'] }),
      2,
    );
    expect(result.warnings).toEqual([expect.stringContaining('since it shares one world')]);
  });
});

it('stops when it is told to, with what was played', async () => {
  const stop = new AbortController();
  const onProgress = (_, share) => share > 0 && stop.abort();
  const { result } = await on(scenarioOf({ duration: '10 h', game: { epoch: 2 } }), 2, {
    signal: stop.signal,
    onProgress,
  });
  expect(result).toMatchObject({ interrupted: true, metrics: { false_convictions: 0 } });
  expect(result.packets.sent).toBeGreaterThan(0);
});

it.each([
  ['throws', "throw new Error('not here')", /not here/],
  ['exits', 'process.exit(7)', /exit code 7/],
])('fails, and does not hang, if a game %s in one thread', async (how, deed, words) => {
  const hopper = new URL('../../dist/games/hopper/hopper.js', import.meta.url);
  const module = scratchFile(
    `${how}.mjs`,
    `import { workerData } from 'node:worker_threads';
    export { default } from '${hopper}';
    if (workerData?.thread === 1) ${deed};`,
  );
  await expect(on(scenarioOf({ peers: 4, duration: 2, game: { module } }), 2)).rejects.toThrow(
    words,
  );
});

it('gives its threads what Node was told to preload, in a script that was evaluated too', async () => {
  const dist = new URL('../../dist/', import.meta.url);
  const module = scratchFile(
    'preloaded.mjs',
    `export { default } from '${dist}games/hopper/hopper.js'; if (!globalThis.preloaded) throw new Error();`,
  );
  const keys = {
    peers: 4,
    duration: 1,
    game: { module },
    network: { transport: 'virtual', latency: 0.04, threads: 2 },
  };
  const script = `import { loadScenario, runScenario } from '${dist}index.js';
    console.log(String((await runScenario(loadScenario(${JSON.stringify(keys)}))).result.timing.threads))`;
  const flags = [
    '--import',
    'data:text/javascript,globalThis.preloaded=1',
    '--input-type=module',
    '-e',
    script,
  ];
  expect((await promisify(execFile)(process.execPath, flags)).stdout).toBe('2\n');
});

it('holds a thread back while the scorer is behind', async () => {
  const backlog = Backlog.for(2);
  const notes = new URL('../../dist/sim/threads/notes.js', import.meta.url);
  const worker = new Worker(
    `import('${notes}').then(({ Backlog }) => {
      for (const backlog = new Backlog(require('node:worker_threads').workerData); ; ) backlog.add(1);
    })`,
    { eval: true, workerData: backlog.unread },
  );
  onTestFinished(() => worker.terminate());
  for (let reads = 0; reads < 3; reads++) {
    await vi.waitUntil(() => backlog.unread[1] >= MOST_UNREAD, { timeout: 200_000 });
    expect([...backlog.unread]).toEqual([0, MOST_UNREAD]);
    backlog.read(1);
  }
});

it('counts each batch of notes, from its thread to the scorer', async () => {
  const counts = [];
  const { read } = Backlog.prototype;
  vi.spyOn(Backlog.prototype, 'read').mockImplementation(function (thread) {
    counts.push(this.unread[thread]);
    read.call(this, thread);
  });
  await on(scenarioOf({ peers: 4, duration: 20 }), 2);
  expect(counts.length).toBeGreaterThan(2 * MOST_UNREAD);
  expect(counts.filter((count) => count < 1 || count > MOST_UNREAD)).toEqual([]);
});

it('takes no more threads than the memory holds', () => {
  const fittingIn = (gibibytes) => {
    vi.spyOn(process, 'constrainedMemory').mockReturnValue(gibibytes * 2 ** 30);
    return threadsThatFit(bundled('armada'), 16);
  };
  // On two threads armada takes 2.1 GB, and on sixteen 8.8.
  expect([fittingIn(1), fittingIn(2.2)]).toEqual([1, 2]);
  expect(fittingIn(9)).toBeLessThan(16);
});

it('takes the least latency of any link or region as its window', () => {
  const links = [
    { count: 1, latency: '15 ms' },
    { count: 1, loss: 0.1 },
  ];
  expect(leastLatencyMs(scenarioOf({ network: { links } }))).toBe(15);
  expect(leastLatencyMs(bundled('architectures'))).toBe(2);
});

it('by default splits a large match, and leaves a small one whole', () => {
  const armada = bundled('armada');
  expect([1, 2, 16, 64].map((cores) => threadsFor(armada, cores))).toEqual([1, 2, 12, 18]);
  for (const name of ['committee', 'rogues', 'architectures'])
    expect(threadsFor(bundled(name), 16)).toBe(1);
  expect(threadsFor(bundled('armada', { 'network.latency': 0 }), 16)).toBe(1);
});
