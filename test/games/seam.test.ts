// A whole game in one file, with nothing from games/: a counter that may rise by at most 1 a tick.
import { expect, test } from 'vitest';
import { keyFromSeed, systemCrypto, signerFor } from '../../net/crypto.js';
import { linksAmong } from '../support/links.js';
import { allEdges } from '../../net/overlay.js';
import { virtualNetwork } from '../../net/virtual.js';
import { honestAuthor } from '../../peer/author.js';
import type { Mover, PlayedEpoch } from '../../peer/mover.js';
import { Peer } from '../../peer/peer.js';
import { Cadence } from '../../protocol/cadence.js';
import { readCharter } from '../../protocol/charter.js';
import { NO_BYTES, words, type Bytes } from '../../protocol/crypto.js';
import type { Movement, OpenGame, Vote } from '../../protocol/game.js';
import { Offence, Packet, Rules } from '../../protocol/generated/wire.js';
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
  stateAt = (tick: number) => Uint8Array.of(this.counts[tick - this.baseTick]);
  contrast = () => 'its update has another count';
  passesThrough = () => false;
}

const openCounter: OpenGame = ({ rules, schedule }) => ({
  isState: (bytes) => bytes.length === 1,
  scored: true,
  lastTick: () => rules.ticks,
  decode: ({ epoch, score }, body) =>
    body.length === 1 + schedule.ticksIn(epoch, rules.ticks) && score === body.at(-1)
      ? new CounterMovement(body, schedule.firstTick(epoch) - 1)
      : undefined,
  positionOf: () => undefined,
});

class CounterMover implements Mover {
  playedTick = 0;
  readonly readyTick = Infinity;
  readonly unsigned = new Map<string, Bytes>();

  constructor(
    private readonly match: Match,
    private readonly countAt: (tick: number) => number,
  ) {}

  stateAt(tick: number): Bytes {
    return Uint8Array.of(this.countAt(tick));
  }

  advanceTo(tick: number): void {
    this.playedTick = Math.max(this.playedTick, tick);
  }

  close(epoch: number): PlayedEpoch {
    const baseTick = this.match.schedule.firstTick(epoch) - 1;
    const length = 1 + this.playedTick - baseTick;
    const body = Uint8Array.from({ length }, (_, i) => this.countAt(baseTick + i));
    return { body, cited: [], claim: { pose: NO_BYTES, score: body.at(-1)!, scoreTick: 0 } };
  }
}

/** Five peers count up for four epochs. Gives each peer's convictions, whom it suspects at the end, and its winner. */
async function play(countAt: (peer: number, tick: number) => number, sampleRate = 1) {
  const rules = Rules.decode(
    Rules.encode({
      tickRate: 10,
      epochTicks: 10,
      ticks: 40,
      seats: 3,
      sampleRate,
      eject: true,
      game: { name: 'counter' },
    }),
  );
  const secrets = [0, 1, 2, 3, 4].map((peer) => systemCrypto.hash(words(peer)));
  const keys = await Promise.all(secrets.map((secret) => keyFromSeed(systemCrypto.hash(secret))));
  const identities = keys.map((key, index) => ({
    index,
    signer: signerFor(key),
    secret: secrets[index],
  }));
  const lobby = new Lobby(
    systemCrypto,
    rules,
    identities.map(() => ({ data: NO_BYTES })),
  );
  const charter = lobby.close(lobby.lock(identities.map((identity) => lobby.apply(identity))));

  const machines = identities.map((identity, index) => {
    const match = new Match(systemCrypto, readCharter(systemCrypto, charter), openCounter);
    return new Peer({
      match,
      identity,
      author: honestAuthor(match, identity),
      podium: 1,
      cadence: new Cadence(rules.tickRate, 5),
      moverFor: () => new CounterMover(match, (tick) => countAt(index, tick)),
    });
  });
  const views = keys.map(() => ({ convicted: [] as object[], suspected: [-1], winner: -1 }));
  await virtualNetwork({
    machines,
    keys,
    overlay: { edges: allEdges(keys.length), gossip: true },
    links: linksAmong(keys.length, { latencyMs: () => 20 }),
    judge: (movements) => Promise.resolve(movements.map((movement) => movement.judge())),
    observe(node, note) {
      if (note.what === 'podium') views[node].winner = note.places[0].peer;
      if (note.what === 'finished') views[node].suspected = note.suspected;
      if (note.what === 'convicted')
        views[node].convicted.push({
          peer: note.peer,
          offence: Packet.decode(note.proof!).proof!.offence,
        });
    },
  });
  return views;
}

test('in a game of its own, honest peers are neither convicted nor suspected', async () => {
  const views = await play((_, tick) => tick);
  expect(views).toEqual(Array(5).fill({ convicted: [], suspected: [], winner: 0 }));
});

test.each([1, 0])(
  'in a game of its own, sampled at %d, the cheater is convicted and the next best wins',
  async (rate) => {
    const [, ...honest] = await play(
      (peer, tick) => (peer === 0 && tick >= 15 ? tick + 1 : tick),
      rate,
    );
    const convicted = [{ peer: 0, offence: Offence.BAD_SEGMENT }];
    expect(honest).toEqual(Array(4).fill({ convicted, suspected: [], winner: 1 }));
  },
);
