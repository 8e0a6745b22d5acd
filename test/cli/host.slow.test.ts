// Real processes and sockets, on loopback. Only what holds at any speed is asserted.
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { multiaddr } from '@multiformats/multiaddr';
import { expect, it, onTestFinished } from 'vitest';
import { JsonStream } from '../../net/libp2p/control-channel.js';
import { participantsOf } from '../../sim/participants/participants.js';
import { hostMatch } from '../../sim/hosting/host.js';
import { readAddress } from '../../sim/hosting/invitation.js';
import { joinMatch } from '../../sim/hosting/join.js';
import { PROTOCOL } from '../../sim/hosting/messages.js';
import { createMachineNode, stopMachineNode } from '../../sim/hosting/node.js';
import { asProcess } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { scenarioOf } from '../support/matches.js';

const small = {
  peers: 6,
  duration: 2,
  game: { epoch: '250 ms' },
  referees: { sample_rate: 1, backend: 'js' },
  cheaters: [{ cheat: 'teleport', start: 0.3, every: 0.25 }],
};
const libp2p = { transport: 'libp2p', latency: 0 };

/** Stands before the host, so that a test can cut the way to it. */
async function cable(address) {
  const [, port] = /tcp\/(\d+)/.exec(address);
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(Number(port), '127.0.0.1');
    for (const socket of [near, far]) sockets.push(socket.on('error', () => undefined));
    near.pipe(far).pipe(near);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const cut = () => sockets.splice(0).forEach((socket) => socket.destroy());
  const remove = () => (server.close(), cut());
  onTestFinished(remove);
  return { address: address.replace(/tcp\/\d+/, `tcp/${server.address().port}`), cut, remove };
}

async function host(scenario, options = {}) {
  const address = Promise.withResolvers();
  const run = hostMatch(scenarioOf({ ...small, network: libp2p, ...scenario }), {
    ip: '127.0.0.1',
    port: 0,
    machines: 2,
    patienceMs: 60_000,
    onNews() {},
    onAddresses: ([first]) => address.resolve(first),
    ...options,
  });
  return { address: await address.promise, run };
}

it('plays one match on two machines, after refusing those that may not join', async () => {
  const table = scratchFile('regions.csv', ',a,b\na,1,5\nb,5,1\n');
  const keys = {
    ...small,
    network: { latency: table, sectors: 'on' },
    expect: ['detection_rate == 1'],
  };
  const file = scratchFile('hosted.yaml', JSON.stringify(keys));
  const out = join(dirname(file), 'hosted');
  const [printed, vacated] = [Promise.withResolvers(), Promise.withResolvers()];
  const hosting = asProcess(['host', file, '--json', '--out', out], {
    onStderr(text) {
      if (text.includes('/ip4/')) printed.resolve(/\/ip4\/\S+/.exec(text)[0]);
      if (text.includes('Lost machine')) vacated.resolve();
    },
  });
  const address = await printed.promise;
  expect(address).toMatch(/^\/ip4\/127\.0\.0\.1\//);

  expect(await asProcess(['join', readAddress(address).host])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^address: it has no invitation; [^\n]*\n$/),
  });
  const refusal = (problem) => ({ name: 'InputError', message: expect.stringMatching(problem) });
  await expect(joinMatch(`${address}0`)).rejects.toMatchObject(
    refusal(/not the host's invitation/),
  );
  await expect(joinMatch(address, { peers: 7 })).rejects.toMatchObject(refusal(/only 6 peers/));
  // The file is there, at the very path that the host knows it by.
  await expect(joinMatch(address)).rejects.toMatchObject(refusal(/needs "regions.csv".*--allow/));
  await vacated.promise;

  const [other, ending] = await Promise.all([
    asProcess(['join', address, '--allow', table]),
    joinMatch(address, { allow: [table] }),
  ]);
  const { code, stdout } = await hosting;
  expect([code, other.code, ending]).toEqual([0, 0, 'played']);
  const result = JSON.parse(stdout);
  expect(JSON.parse(readFileSync(join(out, 'result.json'), 'utf8'))).toEqual(result);
  expect(result.metrics).toMatchObject({ cheaters: 1, false_convictions: 0, verdict_agreement: 1 });
  expect(result.metrics).toMatchObject({ podium_agreement: 1, stolen_places: 0 });
  expect(result.podium.map(({ peer }) => result.peers[peer].role)).toEqual(Array(3).fill('honest'));
  const verified = await asProcess(['verify', join(out, 'podium.json'), '--json']);
  expect(JSON.parse(verified.stdout)).toMatchObject({ valid: true, podium: result.podium });
  expect(result.machines.map(({ peers }) => peers.join())).toEqual(['0,1,2', '3,4,5']);
  for (const machine of result.machines) expect(machine.clock_uncertainty_s).toBeGreaterThan(0);
  // The seed, which the host knows, hands out the parts but does not make the keys.
  const { roster } = await participantsOf(result.scenario);
  expect(result.peers.map(({ role }) => role === 'cheater')).toEqual(
    roster.map((a) => !!a.cheating),
  );
  for (const { id } of roster) expect(stdout).not.toContain(id);
});

it('refuses another version, and can be stopped while it waits', async () => {
  const stop = new AbortController();
  const { address, run } = await host({}, { signal: stop.signal });
  const { host: door, invitation } = readAddress(address);
  const node = await createMachineNode([]);
  const connection = await node.dial(multiaddr(door));
  const channel = new JsonStream(await connection.newStream(PROTOCOL), connection);
  channel.write({ invitation, build: '9.0.0+abc', novelty: true });
  expect((await channel.read()).refusal).toMatch(/host runs version \S+ .* joiner 9\.0\.0\+abc/);
  await stopMachineNode(node);
  stop.abort();
  expect(await run).toBeUndefined();
});

it('takes back a machine that was cut off, and counts a lost one as crashed', async () => {
  let atStart;
  const onProgress = (_, share) => share > 0.1 && atStart?.();
  const { address, run } = await host({ cheaters: [] }, { machines: 3, onProgress });
  const way = await cable(address);
  const leave = new AbortController();
  atStart = () => (way.cut(), leave.abort(), (atStart = undefined));
  const endings = await Promise.all([
    joinMatch(way.address, { peers: 3 }),
    joinMatch(address, { peers: 2 }),
    joinMatch(address, { peers: 1, signal: leave.signal }),
  ]);
  expect(endings).toEqual(['played', 'played', 'left']);
  const { result } = await run;
  const [lost, steady, cutOff] = result.machines.toSorted(
    (a, b) => a.peers.length - b.peers.length,
  );
  expect([lost.lost, steady.lost, cutOff.lost]).toEqual([true, false, false]);
  expect(cutOff.cut_off_s).toBeGreaterThan(0);
  expect(result.peers.map(({ faults }) => faults.join())).toEqual(
    result.peers.map((_, peer) => (lost.peers.includes(peer) ? 'crash' : '')),
  );
  expect(result.metrics).toMatchObject({ false_convictions: 0, verdict_agreement: 1 });
  // No report was lost in the cut: five peers signed eight segments each, and the sixth some.
  expect(result.counts.audited_share[1]).toBeGreaterThanOrEqual(40);
  expect(result.warnings.join()).toMatch(/was lost during the match \(its user stopped it\)/);
});

it('gives up a silent machine, and on Ctrl-C keeps what the others played', async () => {
  const stop = new AbortController();
  const { address, run } = await host(
    { duration: '1 h' },
    {
      patienceMs: 1000,
      signal: stop.signal,
      onProgress: (_, share) => share > 0 && way.remove(),
      onNews: (news) => news.includes('silent') && stop.abort(),
    },
  );
  const way = await cable(address);
  const endings = await Promise.allSettled([joinMatch(address), joinMatch(way.address)]);
  expect(endings).toMatchObject([
    { value: 'stopped' },
    { reason: { message: expect.stringMatching(/silent for 1 s/) } },
  ]);
  const { result } = await run;
  expect(result).toMatchObject({ interrupted: true, metrics: { false_convictions: 0 } });
  expect(result.peers.filter(({ faults }) => faults.includes('crash'))).toHaveLength(3);
  expect(result.counts.audited_share[1]).toBeGreaterThan(0);
});

it("plays a game's module on machines that allow it, and on none whose build differs", async () => {
  const gameIn = (folder, factor) => {
    const own = mkdtempSync(join(scratch, folder));
    copyFileSync('examples/games/kart.mjs', join(own, 'kart.mjs'));
    writeFileSync(join(own, 'grip.mjs'), `export default ${factor};`);
    const code = `import kart from './kart.mjs';
      import grip from './grip.mjs';
      export default { ...kart, position: (state) => [grip * state.x, 0, 0] };`;
    writeFileSync(join(own, 'game.mjs'), code);
    return join(own, 'game.mjs');
  };
  const [hosts, same, other] = [gameIn('host', 1), gameIn('same', 1), gameIn('other', 2)];
  const scenario = {
    game: { module: hosts, epoch: 0.25 },
    cheaters: [{ cheat: 'nitro', start: 0.3 }],
  };
  const first = await host(scenario);
  await expect(joinMatch(first.address)).rejects.toThrow(/needs "game.mjs".*--allow/);
  await Promise.all([hosts, same].map((file) => joinMatch(first.address, { allow: [file] })));
  expect((await first.run).result.metrics).toMatchObject({
    detection_rate: 1,
    false_convictions: 0,
  });

  const second = await host(scenario, { machines: 1 });
  await expect(joinMatch(second.address, { allow: [other] })).rejects.toThrow(
    /imports is not the host's/,
  );
  await joinMatch(second.address, { allow: [same] });
  await second.run;

  // A package is not hashed, so only the trial run tells its two versions apart.
  const packaged = [1, 2].map((factor) => {
    const folder = join(dirname(gameIn('packaged', 1)), 'node_modules', 'grip');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'index.js'), `module.exports = ${factor};`);
    writeFileSync(join(folder, '..', '..', 'grip.mjs'), "export { default } from 'grip';");
    return join(folder, '..', '..', 'game.mjs');
  });
  const third = await host({ ...scenario, game: { module: packaged[0] } });
  const joining = packaged.map((file) => joinMatch(third.address, { allow: [file] }));
  const [run] = await Promise.allSettled([third.run, ...joining]);
  expect(run.reason.message).toMatch(/another charter; .* the game must differ/);
});
