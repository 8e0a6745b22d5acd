// Games that are not deterministic, and players that are hostile.
import { describe, expect, it } from 'vitest';
import { checkGame } from '../../../dist/index.js';
import { Body } from '../../../games/module/generated/module.js';
import { Header } from '../../../protocol/generated/wire.js';
import { matchOf, participantsOf } from '../../../sim/participants/participants.js';
import { convicted, run, scenarioOf, stage, withRole } from '../../support/matches.js';
import { firstEpochOf, KART, kartWith } from './rig.js';

/** `code` runs before each step. The trial run stops at tick 300. */
const stepping = (code, top = '') =>
  kartWith(
    `step(state, input, context) { const { tick, player } = context; ${code}; return kart.step(state, input, context); }`,
    top,
  );

const WRONG = {
  'hidden state': [
    (from) => stepping(`if (tick > ${from}) state.x += (calls++ % 7) / 100`, 'let calls = 0;'),
    /differs at tick \d+, in byte [0-7] of its saved state/,
    'restore',
  ],
  'a rare use of Math.random': [
    (from) => stepping(`if (tick === ${from + 20} && Math.random() < 1e-9) state.x++`),
    /it calls Math\.random at tick \d*20/,
    'random',
  ],
  'a field that is not saved': [
    (from) => stepping(`if (tick > ${from}) state.x += (state.heat = (state.heat ?? 0) + 0.001)`),
    /differs at tick \d+, in byte [0-7]/,
    'restore',
  ],
  'a save that changes the state': [
    (from) =>
      kartWith(`
        step: (state, input, context) => Object.assign(kart.step(state, input, context), { tick: context.tick }),
        save(state) { if (state.tick > ${from}) state.speed = Math.fround(state.speed); return kart.save(state); }`),
    /only step may change a state/,
    'replay',
  ],
  'the clock': [
    (from) => stepping(`if (tick > ${from}) state.x += performance.now() * 1e-6`),
    /differs at tick/,
    'clock',
  ],
};

describe.each(Object.entries(WRONG))('a game with %s', (_, [gameFrom, error, check]) => {
  it.each([
    ['from the start', 0],
    ['only after the trial run', 300],
  ])('%s ends in an error, with nobody convicted', async (_, from) => {
    const notes = [];
    const wrap = (machine) => ({
      handle(event, nowMs) {
        const effects = machine.handle(event, nowMs);
        notes.push(...effects.flatMap(({ note }) => note?.what ?? []));
        return effects;
      },
    });
    const scenario = { game: { module: gameFrom(from) }, network: { update_rate: 10 } };
    await expect(stage(scenario, wrap)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(error),
    });
    expect(notes).not.toContain('convicted');
    expect(notes.includes('voted')).toBe(from > 0);
  });

  it('fails the doctor', async () => {
    const { passed, checks } = await checkGame(gameFrom(300));
    expect(passed).toBe(false);
    expect(checks).toContainEqual(expect.objectContaining({ check, outcome: 'failed' }));
  });
});

describe('the doctor', () => {
  const failed = async (file) =>
    (await checkGame(file)).checks.filter(({ outcome }) => outcome === 'failed');

  it.each([KART, 'hopper'])('passes %s', async (file) => expect(await failed(file)).toEqual([]));

  it('passes a game that has no bot, and refuses inputs that are not its own', async () => {
    const strict =
      "step(state, input, context) { if (input.length !== 1) throw new Error('no'); return kart.step(state, input, context); }";
    expect(await failed(kartWith(`bot: undefined, ${strict}`))).toEqual([]);
  });

  it('passes a game that only times itself', async () => {
    const { passed, checks } = await checkGame(stepping('performance.now()'));
    expect([passed, checks[2].detail]).toEqual([true, expect.stringContaining('performance.now')]);
  });

  it.each([
    [
      'state.x += sin(tick) + Math.pow(2, -9)',
      'const { sin } = Math;',
      'maths',
      'Math.sin, Math.pow',
    ],
    ['if (Date.now() < 0) state.x++', '', 'clock', 'Date.now'],
    ['if (new Date() < 0) state.x++', '', 'clock', 'it calls Date;'],
  ])('names the calls in %s', async (code, top, check, names) => {
    expect(await failed(stepping(code, top))).toEqual([
      { check, outcome: 'failed', detail: expect.stringContaining(names) },
    ]);
  });

  it('names the first tick and byte that a restore loses', async () => {
    const file = kartWith('restore: (bytes) => ({ ...kart.restore(bytes), speed: 0 })');
    expect(await failed(file)).toMatchObject([
      {
        check: 'restore',
        detail: expect.stringMatching(/player 0 again from tick 1: .* from byte 8$/),
      },
    ]);
  });

  it('finds a game that junk leaves broken', async () => {
    const code =
      "if (input.length > 1) { broken = true; throw new Error('no'); } if (broken) state.x++";
    expect(await failed(stepping(code, 'let broken = false;'))).toMatchObject([{ check: 'junk' }]);
  });

  it('names the line at which a game throws', async () => {
    expect(await failed(stepping("if (tick === 9) throw new Error('oops')"))).toMatchObject([
      {
        check: 'plays',
        detail: expect.stringMatching(/\.mjs:4:\d+: playing player 0 at tick 9: oops$/),
      },
    ]);
  });
});

describe('a hostile input', () => {
  const scenario = {
    duration: 12,
    cheaters: [{ cheat: 'survive', start: 0 }],
    corrupt_referees: [{ count: 2, lie: 'acquit' }],
    referees: { podium: 'all' },
  };

  /** The cheater's bot sends 255 at tick 310, and its own copy of the game takes that for 0. */
  async function playWith(onHostile, { top = '', parts = '' } = {}) {
    const { roster } = await participantsOf(
      scenarioOf({ ...scenario, game: { module: KART }, cheaters: [{ cheat: 'nitro' }] }),
    );
    const cheater = roster.findIndex(({ cheating }) => cheating);
    const module = kartWith(
      `bot: (state, context) => context.player === ${cheater} && context.tick === 310 ? Uint8Array.of(255) : kart.bot(state, context),
      step(state, input, context) {
        if (input[0] === 255) { ${onHostile} }
        if (broken) state.x++;
        return kart.step(state, input, context);
      },
      cheats: { survive: kart.step }, ${parts}`,
      `let broken = false; ${top}`,
    );
    return run({ ...scenario, game: { module } });
  }

  it('that makes step throw convicts its sender, and none who voted on it', async () => {
    const result = await playWith('new DataView(input.buffer).getInt32(0)');
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
    expect(result.proofs[0]).toMatchObject({ tick: 310, detail: expect.stringContaining('throw') });
  });

  it('that leaves the game broken has it loaded again', async () => {
    const result = await playWith("broken = true; throw new Error('panic')", {
      parts: 'async load() { broken = false; }',
    });
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
    expect(result.podium).toHaveLength(9);
  });

  it('that leaves it broken for good ends the match in an error', async () => {
    await expect(playWith("broken = true; throw new Error('panic')")).rejects.toThrow(
      'a segment made it throw, and it has not played as before since',
    );
  });

  it('that exhausts the stack convicts nobody, and wins no place', async () => {
    const result = await playWith('deeper()', { top: 'const deeper = () => deeper() + 1;' });
    expect(convicted(result)).toEqual([]);
    expect(result.podium).toHaveLength(9);
    expect(result.metrics).toMatchObject({ stolen_places: 0, false_suspicions: 0 });
  });
});

it.each([
  ['bot', 'bot: () => Uint8Array.of(Number(Math.random() < 2))'],
  ['spawn', 'spawn: (context) => ({ ...kart.spawn(context), lane: Math.floor(Math.random()) })'],
])('refuses a game whose %s calls Math.random', async (_, part) => {
  await expect(run({ game: { module: kartWith(part) } })).rejects.toThrow('use the `random` that');
});

it('has the doctor name what a game calls as it loads', async () => {
  const { checks } = await checkGame(
    kartWith('', 'const seed = Math.random() + Math.sin(Date.now());'),
  );
  const failed = checks.filter(({ outcome }) => outcome === 'failed').map(({ check }) => check);
  expect(failed).toEqual(['random', 'clock', 'maths']);
});

it('convicts a cheat that reaches a state which the game will not restore', async () => {
  const module = kartWith(`
    restore(bytes) { const state = kart.restore(bytes); if (state.lane > 99) throw new Error('no lane'); return state; },
    cheats: { stray: (state, ...rest) => kart.step({ ...state, lane: 100 }, ...rest) }`);
  const cheaters = [{ cheat: 'stray', start: 1.3 }];
  const server = { lie: 'acquit' };
  const result = await run({ game: { module }, cheaters, baselines: ['authoritative'], server });
  expect(convicted(result)).toEqual(withRole(result, 'cheater'));
  expect(result.baselines.authoritative.metrics).toMatchObject({ cheaters: 1, detection_rate: 0 });
});

it('has a state that grows say so', async () => {
  const growing = `
    step: (state, input, context) => Object.assign(kart.step(state, input, context), { late: context.tick > 310 }),
    save: (state) => Uint8Array.of(...kart.save(state), ...new Uint8Array(state.late ? 2000 : 0)),
    restore: (bytes) => ({ ...kart.restore(bytes), late: bytes.length > 32 })`;
  await expect(run({ game: { module: kartWith(growing) } })).rejects.toThrow('"largeStates: true"');
  expect((await checkGame(kartWith(growing))).passed).toBe(false);
  const result = await run({ game: { module: kartWith(`${growing}, largeStates: true`) } });
  expect([convicted(result), result.podium.length]).toEqual([[], 3]);
});

it('judges nothing while the game is being loaded again, and then goes on', async () => {
  const module = kartWith(
    `async load() { await new Promise((resolve) => setTimeout(resolve)); broken = false; },
    step(state, input, context) {
      if (input[0] === 255) { broken = true; throw new Error('panic'); }
      return kart.step({ ...state, x: state.x + Number(broken) }, input, context);
    }`,
    'let broken = false;',
  );
  const match = matchOf(await participantsOf(scenarioOf({ game: { module } })));
  const { body, claim } = firstEpochOf(match);
  const decode = (bytes) => match.game.decode(Header.decode(Header.encode(claim)), bytes, []);
  const hostile = () =>
    decode(Body.encode({ ...Body.decode(body), inputs: Uint8Array.of(40, 1, 255) }));
  const [first, honest] = [hostile(), decode(body)];
  expect(honest.continues()).toBe(true);
  expect([first.judge(), first.judge()]).toMatchObject(
    Array(2).fill({ firstBadTick: 1, threw: true }),
  );
  expect([honest.judge().undecided, hostile().judge().undecided, honest.continues()]).toEqual([
    true,
    true,
    true,
  ]);
  const judgements = await match.game.judgeOn({})([honest, hostile(), honest]);
  expect(judgements.map(({ firstBadTick, undecided }) => undecided ?? firstBadTick)).toEqual([
    0, 1, 0,
  ]);
});
