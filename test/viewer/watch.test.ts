import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import WebSocket from 'ws';
import { runScenario } from '../../dist/index.js';
import { shipAt } from '../../games/race/physics/ship.js';
import { PilotSeats, SILENCE_MS } from '../../viewer/live/pilot-seats.js';
import { FrameBuffer, Snapshot } from '../../viewer/live/frame-buffer.js';
import { writeReplay } from '../../dist/viewer/replay/writer.js';
import { ReplaySource } from '../../dist/viewer/replay/source.js';
import { scrutineer } from '../support/cli.js';
import { scratch } from '../support/files.js';
import { scenarioOf } from '../support/matches.js';
import { ENDLESS, watch } from './live.js';

const SHORT = { ...ENDLESS, duration: 0.6 };

describe.concurrent('a watched match', () => {
  it.for([0, 2])('comes to the same result, with %i ships for people', async (humans, context) => {
    const scenario = {
      ...SHORT,
      humans,
      physics: { collisions: true, bounds: [50, 50, 50], asteroids: [{ count: 2, radius: 2 }] },
      ships: { radius: 8 },
      network: { latency: '10 ms', jitter: '5 ms' },
      cheaters: [{ cheat: 'teleport', start: 0.1, distance: 5 }],
    };
    const record = join(scratch, `same-${humans}`);
    const unwatched = await runScenario(scenarioOf(scenario), {
      record,
      replayWriter: writeReplay,
    });
    const { url, run, get } = await watch(context, scenario);
    const deaf = new WebSocket(`${url}api/stream`).on('open', () => deaf.pause());
    context.onTestFinished(() => deaf.terminate());
    const { result } = await run;
    expect({ ...result, timing: null }).toEqual({ ...unwatched.result, timing: null });
    expect(result.metrics.contacts).toBeGreaterThan(0);
    expect(result.timing.wall_s).toBeGreaterThan(scenario.duration);

    const replay = new ReplaySource(record);
    const count = replay.newestTick + 1;
    const frames = await (await fetch(`${url}api/frames?count=${count}`)).arrayBuffer();
    expect(new Float32Array(frames)).toEqual(replay.frames(0, count, 1));
    expect(await get('verdicts')).toEqual(replay.verdicts());
    expect(result.podium).toHaveLength(3);
    expect(await get('podium')).toEqual(result.podium);
    expect((await get('state')).peers.filter(({ ejected }) => ejected)).toHaveLength(1);
  });

  it('explains a majority’s verdicts as its replay does', async (context) => {
    const scenario = {
      ...SHORT,
      referees: { tally: 'majority', seats: 3 },
      cheaters: [{ cheat: 'teleport', start: 0.1, distance: 5 }],
      corrupt_referees: [{ count: 3, lie: 'frame', start: 0.2 }],
    };
    const record = join(scratch, 'majority');
    const { run, get } = await watch(context, scenario, { record, replayWriter: writeReplay });
    await run;
    const replay = new ReplaySource(record);
    const told = replay.verdicts().map(({ peer }) => replay.explain(peer));
    expect(told.filter(({ segment }) => segment?.lawful).length).toBeGreaterThan(1);
    expect(await Promise.all(told.map(({ peer }) => get(`verdicts/${peer}`)))).toEqual(told);
  });

  it('tells on the stream when a suspicion ends', async (context) => {
    const faults = [{ fault: 'stall', count: 1, start: 0.2, duration: 0.5 }];
    const { url, get, eventually } = await watch(context, {
      ...ENDLESS,
      network: { faults },
    });
    const heard = new Map();
    const hear = (marks) => marks.forEach((mark) => heard.set(mark.tick, mark));
    const socket = new WebSocket(`${url}api/stream`);
    context.onTestFinished(() => socket.terminate());
    socket.on('message', (data, binary) => binary || hear(JSON.parse(data).marks ?? []));
    await once(socket, 'open');
    const early = await get('marks');
    await eventually(async () => (await get('state')).tick).toBeGreaterThan(80);
    const marks = await get('marks');
    expect(marks).toMatchObject([{ kind: 'suspicion' }]);
    await eventually(() => [...heard.values(), ...early][0]).toEqual(marks[0]);
  });

  it('keeps real peers in one process', async (context) => {
    const network = { transport: 'libp2p', latency: 0, processes: 2 };
    const { get, stop, eventually } = await watch(context, { ...ENDLESS, peers: 3, network });
    const start = (await get('state?tick=0')).peers[0].position;
    await eventually(async () => (await get('peers/0')).position).not.toEqual(start);
    const { timing, warnings } = await stop();
    expect(timing.processes).toBe(1);
    expect(warnings).toContain('one process plays, since watching needs it');
  });

  it('frees its port and keeps its results on Ctrl-C', async () => {
    const out = join(scratch, 'interrupted');
    const args = ['run', 'arcade', '--watch', '--port', '0', '--record', '--out', out, '--json'];
    const { code, stdout, stderr } = await scrutineer(args, {
      onStderr: (text, child) => text.includes('Playing') && child.kill('SIGINT'),
    });
    expect([code, JSON.parse(stdout).interrupted]).toEqual([130, true]);
    expect(readFileSync(join(out, 'result.json'), 'utf8')).toBe(stdout);
    expect(new ReplaySource(out).info.name).toBe('arcade');
    const [, port] = /Fly at http:\/\/127\.0\.0\.1:(\d+)\/pilot#[\w-]{22}\n[\s█▀▄]{400}/.exec(
      stderr,
    );
    const server = createServer().listen(Number(port), '127.0.0.1');
    await once(server, 'listening');
    server.close();
  });

  it('scores a person who cheats as a cheater, and one who only flies as honest', async (context) => {
    const { token, get, post, stop, eventually } = await watch(context, {
      ...ENDLESS,
      humans: 2,
      corrupt_referees: [{ lie: 'acquit', start: 0 }],
    });
    const fair = await post('pilots', token);
    await post('controls', fair.key, { up: 1 });
    const cheat = await post('pilots', token);
    await post('controls', cheat.key, { cheat: true });
    await eventually(() => get('verdicts')).toHaveLength(2);
    // Until every peer has heard.
    const { tick } = await get('state');
    await eventually(async () => {
      await post('controls', fair.key, { forward: 1, turn: -1 });
      return (await get('state')).tick;
    }).toBeGreaterThan(tick + 8);

    const { peers, metrics, piloted, warnings } = await stop();
    expect(peers[fair.peer]).toMatchObject({ role: 'honest', cheat: null, standing: 'clear' });
    expect(peers[cheat.peer]).toMatchObject({ role: 'cheater', cheat: 'teleport' });
    expect(metrics).toMatchObject({ cheaters: 1, detection_rate: 1, false_convictions: 0 });
    expect(metrics).toMatchObject({ cheating_batches: 1, liars: 1, liar_detection_rate: 1 });
    expect(piloted.toSorted()).toEqual([fair.peer, cheat.peer].sort());
    expect(warnings).toEqual([expect.stringContaining('seed will not reproduce')]);
  });

  it('takes controls only with a key, and in range', async (context) => {
    const { url, token, post, stop } = await watch(context, { ...ENDLESS, humans: 1 });
    const { key } = await post('pilots', token);
    const refusals = await Promise.all([
      post('pilots'),
      post('pilots', key),
      post('controls', token, { up: 1 }),
      post('leave', token),
      ...[{ up: 1.5 }, { up: '1' }, { boost: 1 }, [], null].map((bad) =>
        post('controls', key, bad),
      ),
    ]);
    expect(refusals.map(({ status }) => status)).toEqual([
      401, 403, 403, 403, 400, 400, 400, 400, 400,
    ]);
    const [answer] = await once(new WebSocket(`${url}api/stream?key=${token}`), 'message');
    expect(JSON.parse(answer).error.code).toBe('wrong-key');
    expect(await stop()).not.toHaveProperty('piloted');
    expect((await post('controls', key, { up: 1 })).error.code).toBe('over');
  });
});

it('gives a silent pilot’s ship to the computer, and then to the next person', (context) => {
  vi.useFakeTimers();
  context.onTestFinished(() => void vi.useRealTimers());
  const pilotSeats = new PilotSeats([4], () => undefined);
  const first = pilotSeats.board(pilotSeats.token);
  expect(pilotSeats.piloted).toEqual([]);
  pilotSeats.steer(first.key, { up: 1 });
  expect(pilotSeats.piloted).toEqual([4]);
  expect(() => pilotSeats.board(pilotSeats.token)).toThrow('no ship is free');
  vi.advanceTimersByTime(SILENCE_MS);
  expect(pilotSeats.piloted).toEqual([]);

  const second = pilotSeats.board(pilotSeats.token);
  expect(() => pilotSeats.steer(first.key, {})).toThrow('flies no ship');
  pilotSeats.steer(second.key, { cheat: true });
  pilotSeats.leave(second.key);
  expect(() => pilotSeats.board(pilotSeats.token)).toThrow('no ship is free');
});

it('thins a long match’s past, and says which tick it gives', () => {
  const snapshot = (tick) =>
    new Snapshot(tick, [{ ship: shipAt([tick, 0, 0]), targets: 0, flying: true }]);
  const frameBuffer = new FrameBuffer(snapshot(0), 10 * snapshot(0).bytes);
  for (let tick = 1; tick <= 101; tick++) frameBuffer.add(snapshot(tick));
  const found = [0, 15, 50, 100, 101].map((tick) => frameBuffer.at(tick));
  expect(found.map(({ tick }) => tick)).toEqual([0, 0, 48, 96, 101]);
  expect(found.map((one) => one.shipState(0).ship.px)).toEqual([0, 0, 48, 96, 101]);
});

it('passes off neither a late ship’s last place nor a thinned past as a flight', () => {
  const snapshot = (tick) =>
    new Snapshot(tick, [{ ship: shipAt([tick, 0, 0]), behind: tick === 3 }]);
  const frameBuffer = new FrameBuffer(snapshot(0), 6 * snapshot(0).bytes);
  for (let tick = 1; tick <= 5; tick++) frameBuffer.add(snapshot(tick));
  expect(frameBuffer.flight(0, 1, 3).map(({ px }) => px)).toEqual([1, 2]);
  expect([frameBuffer.flight(0, 1, 4), frameBuffer.flight(0, 4, 7)]).toEqual([
    undefined,
    undefined,
  ]);
  frameBuffer.add(snapshot(6));
  expect(frameBuffer.flight(0, 0, 2)).toBeUndefined();
});

it.each([
  [{ humans: 9, cheaters: [{ cheat: 'drift' }] }, 'use at most 8'],
  [{ humans: 1, baselines: ['central'] }, 'set baselines to []'],
  [{ humans: 1, physics: { collisions: true, contact_lag: 1 } }, 'contact_lag'],
])('refuses %j', (scenario, advice) => {
  expect(() => scenarioOf(scenario)).toThrow(advice);
});
