import { expect, it } from 'vitest';
import { castOf } from '../../sim/cast.js';
import { allowedFiles, scenarioFromHost, withHashes } from '../../sim/hosting/files.js';
import { resultOf } from '../../sim/result.js';
import { Desk } from '../../sim/shards/desk.js';
import { Ledger } from '../../sim/shards/ledger.js';
import { Shard } from '../../sim/shards/shard.js';
import { scratchFile } from '../support/files.js';
import { bundled, convicted, indicesOf, run, scenarioOf } from '../support/matches.js';

it('plays over two processes, on a slowed clock, what the virtual network plays', async () => {
  const play = (network) =>
    run({
      peers: 6,
      duration: 0.6,
      game: { epoch: '200 ms' },
      network: { latency: '25 ms', ...network },
      referees: { backend: 'js' },
      cheaters: [{ cheat: 'drift', start: 0.1 }],
      baselines: ['central'],
    });
  const real = await play({ transport: 'libp2p', processes: 2, time_scale: 0.8 });
  const virtual = await play({});
  expect(real.timing.processes).toBe(2);
  expect(real.peers.map(({ id }) => id)).toEqual(virtual.peers.map(({ id }) => id));
  expect(convicted(real)).toEqual(convicted(virtual));
  expect(convicted(real.baselines.central)).toEqual(convicted(virtual));
  expect(real.proofs).toHaveLength(1);
  // A machine that is late says so, and then its peers fetch what is still on its way.
  const ratio = real.metrics.bytes_per_peer_per_s / virtual.metrics.bytes_per_peer_per_s;
  expect(ratio).toBeGreaterThan(0.9);
  if (real.timing.clock_lag_s < 0.02) expect(ratio).toBeLessThan(1.25);
});

it("takes no conviction for a false one when the cheater's confession was lost with its machine", async () => {
  const cast = await castOf(scenarioOf({ peers: 4, cheaters: [{ cheat: 'teleport' }] }));
  const cheater = cast.actors.findIndex(({ cheating }) => cheating);
  const [innocent, ...judges] = [0, 1, 2, 3].filter((peer) => peer !== cheater);
  const desks = [judges, [cheater, innocent]].map((peers) => new Desk(peers));
  const ledger = new Ledger(cast, 'peers', desks, {});
  const notes = judges.flatMap((judge) =>
    [cheater, innocent].map((peer) => [judge, { what: 'convicted', peer }, 5000]),
  );
  const load = { worstLagMs: 0, busyShare: 0 };
  const rest = { deeds: [], logs: [], bytes: [0, 0, 0, 0], packets: {}, elapsedMs: 5000, load };
  desks[0].hear({ type: 'report', notes, ...rest });
  desks[1].lost = true;
  const warnings = [];
  const { result } = resultOf(ledger.close(false, (warning) => warnings.push(warning)));
  expect(indicesOf(result.peers, (peer) => peer.falsely_convicted)).toEqual([innocent]);
  expect(result.metrics.cheaters).toBe(0);
  expect(warnings).toEqual([expect.stringMatching(`^peer ${cheater} was convicted`)]);
});

it('reads time_scale in either place, and says which way it goes', () => {
  expect(scenarioOf({ time_scale: '25%' })).toEqual(scenarioOf({ network: { time_scale: 0.25 } }));
  expect(() => scenarioOf({ time_scale: 5 })).toThrow(/to play 5 times slower, write 0.2$/);
  expect(() => scenarioOf({ network: { processes: 'many' } })).toThrow(/give one, or auto/);
});

it('shows no link until it holds every commitment, its own among them', async () => {
  const scenario = scenarioOf({ peers: 3 });
  const enrol = async (peers) => {
    let answer;
    const shard = new Shard({ scenario, ip: '127.0.0.1', secrets: 'fresh' }, (word) =>
      answer(word),
    );
    const ask = (order) => new Promise((resolve) => ((answer = resolve), shard.take(order)));
    return { ask, ...(await ask({ type: 'apply', peers })) };
  };
  const { applications: others, ask: again } = await enrol([1, 2]);
  const reveal = async (roster) => {
    const { ask, applications } = await enrol([0]);
    return ask({ type: 'reveal', applications: roster(applications[0]) });
  };
  expect((await reveal((own) => [own, ...others])).links).toHaveLength(1);
  expect(await again({ type: 'apply', peers: [] })).toMatchObject({
    problem: 'the lobby is held only once',
  });
  expect(await reveal((own) => [own, others[0]])).toMatchObject({ type: 'failure' });
  expect(await reveal((own) => [...others, own])).toMatchObject({ type: 'failure' });
});

it("lets a host's scenario use no file but those that the joiner's user named", () => {
  const scenario = bundled('speed-zone');
  const { module } = scenario.referees.kernels.find((entry) => entry.module);
  const offered = withHashes(scenario);
  expect(JSON.stringify(offered)).not.toContain(module);
  expect(scenarioFromHost(offered, allowedFiles([module]))).toEqual(scenario);
  for (const sent of [offered, scenario, { referees: { kernels: [module] } }])
    expect(() => scenarioFromHost(sent, new Map())).toThrow(/needs "speed-zone.js".*code is run/);
  expect(() => scenarioFromHost(bundled('tracks'), new Map())).toThrow(
    /figure-eight.*four-regions/,
  );

  const [[hash, table]] = allowedFiles([scratchFile('table.csv', 'process.exit()')]);
  const posing = { referees: { kernels: [`${hash}/table.js`] } };
  expect(() => scenarioFromHost(posing, new Map([[hash, table]]))).toThrow(/run as a plug-in/);
});
