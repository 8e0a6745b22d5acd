import { expect, it, onTestFinished } from 'vitest';
import { InputError } from '../../io/input-error.js';
import { runSeeds } from '../../lab/sweep/seeds.js';
import { fromJson, toJson } from '../../net/libp2p/json.js';
import { Traffic } from '../../net/traffic.js';
import { scenarioFromHost, withHashes } from '../../sim/hosting/files.js';
import { participantsOf } from '../../sim/participants/participants.js';
import { runScenario } from '../../sim/play/run.js';
import { allowedFiles } from '../../sim/scenario/allowed.js';
import { resultOf } from '../../sim/score/result.js';
import { ChainSender } from '../../sim/shards/chains.js';
import { Coordinator } from '../../sim/shards/coordinator.js';
import { ShardHandle } from '../../sim/shards/handle.js';
import { shardMessage } from '../../sim/shards/messages.js';
import { ReportMerger } from '../../sim/shards/report-merger.js';
import { Shard } from '../../sim/shards/shard.js';
import { scrutineer } from '../support/cli.js';
import { scratchFile } from '../support/files.js';
import { runInTime } from '../support/in-time.js';
import { bundled, convicted, indicesOf, run, scenarioOf, stage } from '../support/matches.js';
import { table } from '../support/table.js';

it.each(['direct', 'relayed'])(
  'plays over two processes what the virtual network plays, %s',
  async (spread) => {
    const scenario = {
      peers: 6,
      duration: 3,
      physics: { bounds: [60, 60, 60] },
      network: { latency: '25 ms', processes: 2, spread },
      referees: { backend: 'js' },
      cheaters: [{ cheat: 'drift', start: 0.1 }],
      baselines: spread === 'direct' ? ['central'] : [],
    };
    const [virtual, real] = [await run(scenario), await runInTime(scenario)];
    expect(real).toMatchObject({ spread, timing: { processes: 2 }, proofs: [expect.anything()] });
    const outcome = ({ peers, podium }) => ({
      ids: peers.map(({ id }) => id),
      convicted: convicted({ peers }),
      podium,
    });
    expect(outcome(real)).toEqual(outcome(virtual));
    for (const name of scenario.baselines)
      expect(outcome(real.baselines[name])).toEqual(outcome(virtual.baselines[name]));
    // The file is made only of chains that pass a second replay.
    expect(real.podiumFile.podium).toEqual(virtual.podium);
    expect(real.podium[2].score).toBeGreaterThan(0);
    expect(real.metrics).toMatchObject({ podium_agreement: 1, stolen_places: 0 });
    const ratio = real.metrics.bytes_per_peer_per_s / virtual.metrics.bytes_per_peer_per_s;
    expect(ratio).toBeGreaterThan(0.9);
    expect(ratio).toBeLessThan(1.25);
  },
);

it('hears of each return to clear in every process', async () => {
  const { events, metrics, timing } = await runInTime({
    peers: 4,
    duration: 5,
    game: { epoch: 0.5 },
    network: { processes: 2, faults: [{ fault: 'stall', count: 1, start: 0.2, duration: 1.5 }] },
  });
  expect(timing.processes).toBe(2);
  const pairs = (wanted) =>
    events
      .flatMap(({ peer, about, standing }) => (standing === wanted ? `${peer} ${about}` : []))
      .sort();
  expect(new Set(pairs('suspected').map((pair) => pair[0]))).toEqual(new Set('0123'));
  expect(pairs('clear')).toEqual(pairs('suspected'));
  expect(metrics.honest_suspected_share).toBeGreaterThan(0);
});

it("sends each page of the podium's chains once, and gives every note its chains back", async () => {
  const scenario = { peers: 4, duration: 7, game: { epoch: 0.2 } };
  const notes = (await stage(scenario)).notes.filter(({ what }) => what === 'podium');
  const participants = await participantsOf(scenarioOf(scenario));
  const handle = new ShardHandle([0, 1, 2, 3]);
  const observed = [];
  const observe = (_, note) => observed.push(note);
  const merger = new ReportMerger(participants, 'peers', [handle], { observe });
  // As between two machines.
  const deliver = (message) => handle.receive(shardMessage.parse(fromJson(toJson(message))));
  let pages = 0;
  const sender = new ChainSender(
    (chain, page) => (pages++, deliver({ type: 'page', chain, page })),
  );
  const packed = notes.map((note) => [note.node, sender.pack(note), note.atMs]);
  deliver(reportOf({ notes: packed, quiet: true, backend: 'js' }));
  merger.close(false, () => undefined);

  const plain = (note) => toJson(note).toString();
  expect(observed.map(plain)).toEqual(notes.map(plain));
  expect(notes.at(-1).chains.map(({ length }) => length)).toEqual([2, 2, 2]);
  const placed = new Set(notes.flatMap(({ places }) => places.map(({ peer }) => peer)));
  expect(pages).toBe(2 * placed.size);
});

it("keeps to one process where the user's own code plays", async () => {
  const scenario = scenarioOf({
    peers: 3,
    duration: 0.2,
    game: { epoch: 0.2 },
    network: { transport: 'libp2p', processes: 2 },
    cheaters: [{ cheat: 'custom', strategy: 'plain' }],
  });
  const { result } = await runScenario(scenario, { strategies: { plain: () => undefined } });
  expect(result.timing.processes).toBe(1);
  expect(result.warnings).toContainEqual(expect.stringMatching(/^one process plays.*strategies/));
});

function reportOf(fields) {
  const load = { worstLagMs: 0, busyShare: 0 };
  return {
    type: 'report',
    notes: [],
    misbehaviours: [],
    logs: [],
    traffic: new Traffic(5),
    packets: {},
    elapsedMs: 5000,
    load,
    ...fields,
  };
}

/** Two shards of two peers each, of which the first has any server. */
async function reporterOf(architecture) {
  const participants = await participantsOf(
    scenarioOf({ peers: 4, duration: 4, baselines: ['central'] }),
  );
  const handles = [new ShardHandle([0, 1]), new ShardHandle([2, 3])];
  const merger = new ReportMerger(
    participants,
    architecture,
    handles,
    {},
    architecture === 'peers' ? undefined : handles[0],
  );
  const close = () => {
    const warnings = [];
    const played = merger.close(false, (warning) => warnings.push(warning));
    return { ...resultOf(played).result, disturbed: played.disturbed, warnings };
  };
  return { handles, close };
}

it('counts no audit of a segment that a lost machine never reported', async () => {
  const { handles, close } = await reporterOf('peers');
  const vote = { firstBadTick: 0, checksum: 0 };
  const notes = [0, 1, 2].map((epoch) => [2, { what: 'voted', mover: 0, epoch, vote }, 4000]);
  const [{ header }] = (await table({ duration: 4 })).fly(0, 1);
  const signed = { what: 'signed', epoch: 0, header: header.payload, samples: 40 };
  handles[0].receive(reportOf({ notes: [[0, signed, 1000]], elapsedMs: 1500 }));
  handles[1].receive(reportOf({ notes }));
  handles[0].lose('it was silent');
  expect(close().counts.audited_share).toEqual([1, 1]);
});

it('lets no server look fast for having been lost with its machine', async () => {
  const { handles, close } = await reporterOf('central');
  handles[1].receive(reportOf({ notes: [[2, { what: 'holds', mover: 3, epoch: 0 }, 1100]] }));
  handles[0].lose('it was silent');
  const { metrics, warnings } = close();
  expect(metrics.update_delay_p50_s).toBeGreaterThan(4);
  expect(warnings).toEqual([expect.stringContaining('central baseline lost its server too')]);
});

it('warns when peers of two machines could not reach each other', async () => {
  const { handles, close } = await reporterOf('peers');
  handles[0].receive(reportOf({ load: { worstLagMs: 0, busyShare: 0, silences: 1 } }));
  expect(close()).toMatchObject({
    disturbed: true,
    warnings: [expect.stringContaining('no answer from another machine')],
  });
});

it.each(['start', 'introduce'])(
  'gives up a process that falls silent after %s, and has the others shun its peers',
  async (last) => {
    const participants = await participantsOf(scenarioOf({ peers: 4 }));
    const shunned = [];
    const handleOf = (peers, stalls) => {
      let stalled = false;
      const handle = new ShardHandle(peers, (order) => {
        if (stalled) return;
        handle.receive({ type: order.type, addresses: [] });
        stalled = stalls && order.type === last;
        if (order.type === 'forget') shunned.push(order.nodes);
        if (order.type !== 'start' || stalled) return;
        const reporting = setInterval(
          () => handle.receive(reportOf({ backend: 'js', quiet: true })),
          1,
        );
        onTestFinished(() => clearInterval(reporting));
      });
      return handle;
    };
    const warnings = [];
    const timing = {
      leadMs: 0,
      patienceMs: 100,
      setupPatienceMs: 100,
      lastReportMs: 100,
      survivesLoss: true,
    };
    const handles = [handleOf([0, 1], false), handleOf([2, 3], true)];
    const coordinator = new Coordinator(handles, timing, (warning) => warnings.push(warning));
    expect(await coordinator.play(participants, 'peers', {})).toMatchObject({ interrupted: false });
    expect(shunned).toEqual([[2, 3]]);
    expect(warnings).toEqual([expect.stringMatching(/lost during the match \(it made no report/)]);
  },
);

it('keeps the seeds that had finished when a later one loses a process', async () => {
  const play = () =>
    Promise.reject(new InputError({ source: 'network.processes' }, 'a process was lost'));
  const openRunner = () => ({ slots: 1, play, close: async () => {} });
  const { result } = await runSeeds(scenarioOf({ peers: 4, duration: 1 }), { runs: 3, openRunner });
  expect(result).toMatchObject({
    runs: 1,
    interrupted: true,
    warnings: [expect.stringMatching(/left out.*a process was lost/)],
  });
});

it('keeps what was played when one of its processes dies', async () => {
  const die = `const send = process.send?.bind(process);
    if (send) process.send = (word) => (word.type === 'start' ? process.exit(9) : send(word));`;
  const env = { NODE_OPTIONS: `--require ${scratchFile('die.cjs', die)}` };
  const args = ['run', 'demo', '--set', 'peers=10', '--set', 'network.processes=2', '--json'];
  const { code, stdout } = await scrutineer(args, { env });
  expect(code).toBe(2);
  expect(JSON.parse(stdout)).toMatchObject({
    interrupted: true,
    warnings: expect.arrayContaining([expect.stringMatching(/exit code 9.*the run ends there/)]),
  });
});

it("takes no conviction for a false one when the cheater's confession was lost with its machine", async () => {
  const participants = await participantsOf(
    scenarioOf({ peers: 4, cheaters: [{ cheat: 'teleport' }] }),
  );
  const cheater = participants.roster.findIndex(({ cheating }) => cheating);
  const [innocent, ...judges] = [0, 1, 2, 3].filter((peer) => peer !== cheater);
  const handles = [judges, [cheater, innocent]].map((peers) => new ShardHandle(peers));
  const merger = new ReportMerger(participants, 'peers', handles, {});
  const notes = judges.flatMap((judge) =>
    [cheater, innocent].map((peer) => [judge, { what: 'convicted', peer }, 5000]),
  );
  handles[0].receive(reportOf({ notes }));
  handles[1].lose('it was silent');
  const warnings = [];
  const { result } = resultOf(merger.close(false, (warning) => warnings.push(warning)));
  expect(indicesOf(result.peers, (peer) => peer.falsely_convicted)).toEqual([innocent]);
  expect(result.metrics).toMatchObject({ cheaters: 0, suspicion_rate: null });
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
    const ask = (order) => new Promise((resolve) => ((answer = resolve), shard.submit(order)));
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

  const [[hash, file]] = allowedFiles([scratchFile('table.csv', 'process.exit()')]);
  const posing = { referees: { kernels: [`${hash}/table.js`] } };
  expect(() => scenarioFromHost(posing, new Map([[hash, file]]))).toThrow(/run as a plug-in/);
});
