import { concat } from 'uint8arrays/concat';
import type { Outbox } from '../../peer/machine.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import type { Match } from '../../protocol/match.js';
import { encodeUpdate } from '../../protocol/update.js';
import { byRank } from '../../referee/podium.js';
import type { Moment, Score, Shown, Simulation } from './simulation.js';

const CHECKSUM_BYTES = 8;

/** One peer's copy of every player, in lockstep. */
export class LockstepWorld<State, Input> {
  tick = 0;
  states: readonly State[];
  /** As each epoch ended. Each covers the one before, so the newest stands for all. */
  readonly checksums: Bytes[] = [];
  private readonly scores: Score[];
  private notedTick = 0;

  constructor(
    private readonly match: Match,
    private readonly self: number,
    private readonly simulation: Simulation<State, Input>,
  ) {
    this.states = match.everyone.map((mover) => simulation.spawn(mover));
    this.scores = match.everyone.map(() => ({ score: 0, scoreTick: 0 }));
  }

  /** One tick on, from `starts` if something has pushed the players. An illegal input counts as none. */
  step(inputs: readonly Input[], starts: readonly State[] = this.states): void {
    const { simulation, scores, tick } = this;
    const { schedule, rules, crypto } = this.match;
    this.states = this.states.map((state, mover) => {
      const start = { mover, tick, state: starts[mover] };
      const next = simulation.step(start, inputs[mover]) ?? simulation.idle(start);
      scores[mover] = simulation.played(scores[mover], { mover, tick, state }, next);
      return next;
    });
    if (++this.tick < Math.min(rules.ticks, schedule.endTick(this.checksums.length))) return;
    const saved = this.states.map((state) => simulation.save(state));
    const hash = crypto.hash(concat([this.checksums.at(-1) ?? NO_BYTES, ...saved]));
    this.checksums.push(hash.slice(0, CHECKSUM_BYTES));
  }

  /** This peer's own player. Undefined unless the world has moved since the last call. */
  report(outbox: Outbox): Shown | undefined {
    const { match, self, simulation, tick } = this;
    const samples = tick - this.notedTick;
    if (samples === 0) return undefined;
    this.notedTick = tick;
    const own: Moment<State> = { mover: self, tick, state: this.states[self] };
    const shown = { ...own, state: simulation.show(own.state) };
    const { score } = this.scores[self];
    const position = simulation.positionOf(own.state);
    outbox.note({ what: 'simulated', state: encodeUpdate(shown), position, samples, score });
    outbox.note({ what: 'checked', samples: samples * (match.peers - 1), inline: true });
    for (const mover of match.everyone) outbox.note({ what: 'sees', mover, tick });
    return { ...shown, targetsReached: score, whole: simulation.correction?.(own) };
  }

  notePodium(outbox: Outbox, size: number): void {
    const ranking = this.scores.map((score, author) => ({ author, ...score })).sort(byRank);
    const places = ranking.slice(0, size).map(({ author, score }) => ({ peer: author, score }));
    outbox.note({ what: 'podium', places });
  }
}
