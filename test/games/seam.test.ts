// A whole game in one file, with nothing from games/: a counter that may rise by at most 1 a tick.
import { expect, test } from 'vitest';
import { keyFromSeed, nodeCrypto, signerFor } from '../../net/crypto.js';
import { Links } from '../../net/links.js';
import { allEdges } from '../../net/overlay.js';
import { virtualNetwork } from '../../net/virtual.js';
import { honestAuthor } from '../../peer/author.js';
import type { Mover, MoverContext } from '../../peer/mover.js';
import { Peer } from '../../peer/peer.js';
import { Cadence } from '../../protocol/cadence.js';
import { NO_BYTES, words, type Bytes } from '../../protocol/crypto.js';
import type { GameDefinition, Movement } from '../../protocol/game.js';
import { Offence, Proof, Rules, Segment, type Vote } from '../../protocol/generated/wire.js';
import { Lobby } from '../../protocol/lobby.js';
import { Match } from '../../protocol/match.js';

class CounterMovement implements Movement {
  readonly ruleset = 'counter';
  readonly ticks: number;

  /** `counts` has a byte for each tick from `baseTick`, the tick before the epoch. */
  constructor(
    private readonly counts: Bytes,
    private readonly baseTick: number,
  ) {
    this.ticks = counts.length - 1;
  }

  judge(): Vote {
    const bad = this.counts.findIndex((count, i) => i > 0 && count > this.counts[i - 1] + 1);
    const checksum = this.counts.reduce((sum, count) => sum + count, 0);
    return { firstBadTick: bad < 0 ? 0 : this.baseTick + bad, checksum };
  }

  continues = (before?: Movement) =>
    this.counts[0] === ((before as CounterMovement | undefined)?.counts.at(-1) ?? 0);
  explain = () => 'the counter rises by more than 1';
  contradiction = (tick: number, [count]: Bytes) =>
    count === this.counts[tick - this.baseTick] ? undefined : 'its update has another count';
  passesThrough = () => false;
}

const counterGame: GameDefinition = {
  charterVersion: () => 1,
  open: ({ rules, schedule }) => ({
    stateBytes: 1,
    lastTick: () => rules.ticks,
    decode: ({ epoch }, { samples }) =>
      samples.length === 1 + schedule.ticksIn(epoch, rules.ticks)
        ? new CounterMovement(samples, schedule.firstTick(epoch) - 1)
        : undefined,
    poseOf: () => NO_BYTES,
    positionOf: () => undefined,
  }),
};

class CounterMover implements Mover {
  playedTick = 0;
  readonly readyTick = Infinity;
  readonly unsigned = new Map<string, Bytes>();

  constructor(
    private readonly match: Match,
    private readonly own: MoverContext['own'],
    private readonly countAt: (tick: number) => number,
  ) {}

  get state(): Bytes {
    return Uint8Array.of(this.countAt(this.playedTick));
  }

  advanceTo(tick: number): void {
    this.playedTick = Math.max(this.playedTick, tick);
  }

  segment(epoch: number): Bytes {
    const { schedule, rules } = this.match;
    const [baseTick, due] = [schedule.firstTick(epoch) - 1, schedule.ticksIn(epoch, rules.ticks)];
    if (due === 0) return NO_BYTES;
    this.advanceTo(baseTick + due);
    return Segment.encode({
      previous: this.own.get(epoch - 1)?.segmentHash,
      samples: Uint8Array.from({ length: 1 + due }, (_, i) => this.countAt(baseTick + i)),
    });
  }
}

/** Five peers count up for four epochs. Gives each peer's convictions, and whom it suspects at the end. */
async function play(countAt: (peer: number, tick: number) => number) {
  const rules = Rules.decode(
    Rules.encode({ tickRate: 10, epochTicks: 10, ticks: 40, seats: 3, sampleRate: 1, eject: true }),
  );
  const secrets = [0, 1, 2, 3, 4].map((peer) => nodeCrypto.hash(words(peer)));
  const keys = await Promise.all(secrets.map((secret) => keyFromSeed(nodeCrypto.hash(secret))));
  const identities = keys.map((key, index) => ({
    index,
    signer: signerFor(key),
    secret: secrets[index],
  }));
  const lobby = new Lobby(
    nodeCrypto,
    rules,
    identities.map(() => ({})),
    () => 1,
  );
  const charter = lobby.close(lobby.lock(identities.map((identity) => lobby.apply(identity))));

  const machines = identities.map((identity, index) => {
    const match = new Match(nodeCrypto, charter, counterGame);
    return new Peer({
      match,
      identity,
      author: honestAuthor(match, identity),
      cadence: new Cadence(rules.tickRate, 5),
      moverFor: ({ own }) => new CounterMover(match, own, (tick) => countAt(index, tick)),
    });
  });
  const faultless = { jitterMs: 0, loss: 0, duplicates: 0, reordering: 0, outages: [] };
  const views = keys.map(() => ({ convicted: [] as object[], suspected: [-1] }));
  await virtualNetwork({
    machines,
    keys,
    overlay: { edges: allEdges(keys.length), gossip: true },
    links: new Links(keys.length, { ...faultless, latencyMs: () => 20 }, () => 0),
    judge: (movements) => Promise.resolve(movements.map((movement) => movement.judge())),
    observe(node, note) {
      if (note.what === 'finished') views[node].suspected = note.suspected;
      if (note.what === 'convicted')
        views[node].convicted.push({ peer: note.peer, offence: Proof.decode(note.proof!).offence });
    },
  });
  return views;
}

test('in a game of its own, honest peers are neither convicted nor suspected', async () => {
  const views = await play((_, tick) => tick);
  expect(views).toEqual(Array(5).fill({ convicted: [], suspected: [] }));
});

test('in a game of its own, every honest peer convicts the cheater and nobody else', async () => {
  const [, ...honest] = await play((peer, tick) => (peer === 0 && tick >= 15 ? tick + 1 : tick));
  const convicted = [{ peer: 0, offence: Offence.BAD_SEGMENT }];
  expect(honest).toEqual(Array(4).fill({ convicted, suspected: [] }));
});
