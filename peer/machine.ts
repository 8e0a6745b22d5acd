// The one contract between a node and its driver: events in, effects out. A machine does no I/O,
// reads no clock and draws no randomness, so the same events always give the same effects.
import type { Bytes } from '../protocol/crypto.js';
import type { Segment } from '../protocol/envelope.js';
import type { Position } from '../protocol/game.js';
import type { Signed } from '../protocol/generated/wire.js';
import type { Judgement, Vote } from '../protocol/vote.js';
import type { MajorityVerdict, Purpose } from '../referee/output.js';
import type { Suspicion } from '../referee/standings.js';

export interface Machine {
  /** `nowMs` is the node's own clock, from the start of the match. */
  handle(event: Event, nowMs: number): Effect[];
}

export interface CheckRequest {
  purpose: Purpose;
  /** They share a ruleset. */
  segments: Segment[];
}

/** A packet that has come. `from` is the last hop, which for gossip need not be the author. */
export interface Arrival {
  from: number;
  bytes: Bytes;
  gossip: boolean;
  /** Set if it came early, and has waited. */
  redelivered?: boolean;
}

/** What its player wants of an open match: to stop, to end it, or as the admitter to give an applicant a place. */
export type Order =
  { type: 'leave' } | { type: 'end'; epoch?: number } | { type: 'admit'; application: Signed };

export type Event =
  | { type: 'start' }
  | { type: 'timer'; alarm: unknown }
  | ({ type: 'packet' } & Arrival)
  /** Its mover can play further than before. */
  | { type: 'moved' }
  | Order
  /** The right vote on each segment of the request. */
  | { type: 'checked'; request: CheckRequest; votes: Judgement[] };

export type Effect =
  /** By gossip to everyone, or straight `to` each of an audience. */
  | { type: 'publish'; bytes: Bytes; to?: readonly number[] }
  /** Pass on the gossip that is being handled. Nothing else is relayed. */
  | { type: 'relay' }
  | { type: 'send'; to: number; bytes: Bytes }
  | { type: 'check'; request: CheckRequest }
  /** With `work`, it rings once that is done too, which on the virtual network takes no time. */
  | { type: 'timer'; atMs: number; alarm: unknown; work?: () => Promise<void> }
  /** Must be safe from a crash before any later effect is carried out. */
  | { type: 'store'; key: string; bytes: Bytes }
  | { type: 'note'; note: Note }
  /** It needs no more timers, unless a packet gives it reason. It still answers. */
  | { type: 'done' };

export type Refusal = 'malformed' | 'forged' | 'replayed' | 'over-rate';

/** What came of a packet. */
export type Outcome = 'news' | 'nothing' | Refusal;

export interface Place {
  peer: number;
  score: number;
}

/** What a node tells whoever watches it. Nothing ever flows back. */
export type Note =
  | { what: 'signed'; epoch: number; header: Bytes; samples: number }
  | { what: 'holds'; mover: number; epoch: number }
  /** It has the mover's state at `tick`, from an update or a server, and not from a segment. */
  | { what: 'sees'; mover: number; tick: number; state?: Bytes }
  | { what: 'called'; mover: number; epoch: number }
  | { what: 'voted'; mover: number; epoch: number; vote: Vote }
  /** It casts no vote that a seat asks of it. */
  | { what: 'abstained'; mover: number; epoch: number; lacking: 'budget' | 'segment' }
  /** `inline` is set where it did the work itself, and sent its driver no `check`. */
  | { what: 'checked'; samples: number; inline?: true; podium?: true }
  /** It has needed so many more signatures checked, whether or not its process already knew the answer. */
  | { what: 'verified'; signatures: number }
  /** In lockstep: another's checksum of the world differs from its own. */
  | { what: 'desync' }
  /** A server has played so many ticks of one mover, to `state`, `position` and `score`. */
  | { what: 'simulated'; state: Bytes; position: Position; samples: number; score: number }
  | { what: 'upheld'; mover: number; epoch: number }
  | { what: 'convicted'; peer: number; proof?: Bytes; majority?: MajorityVerdict }
  | { what: 'suspected'; peer: number; reason: Suspicion }
  /** Its suspicion has worn off. */
  | { what: 'cleared'; peer: number }
  /** A member has been admitted, or is heard after an absence; has retired before the end; or has long been silent. */
  | { what: 'roster'; peer: number; change: 'joined' | 'left' | 'absent' }
  /** Play ends early, with this epoch. */
  | { what: 'ending'; epoch: number }
  /** Its podium so far, the best first, with the pages of each place's chain. */
  | { what: 'podium'; places: Place[]; chains?: Bytes[][] }
  | { what: 'dropped'; from: number; reason: Refusal }
  | { what: 'finished'; suspected: number[] };

export function samplesIn(segments: readonly Segment[]): number {
  return segments.reduce((sum, { movement }) => sum + movement.ticks, 0);
}

function byRuleset(segments: readonly Segment[]): Segment[][] {
  const rulesets = segments.map(({ movement }) => movement.ruleset);
  return [...new Set(rulesets)].map((one) => segments.filter((_, i) => rulesets[i] === one));
}

/** Collects the effects of the event in hand. */
export class Outbox {
  private effects: Effect[] = [];
  private signatures = 0;

  push(effect: Effect): void {
    this.effects.push(effect);
  }

  note(note: Note): void {
    this.push({ type: 'note', note });
  }

  /** One request for each ruleset, since segments may span a change of rules. */
  check(purpose: Purpose, segments: Segment[]): void {
    for (const alike of segments.length === 1 ? [segments] : byRuleset(segments))
      this.push({ type: 'check', request: { purpose, segments: alike } });
    const samples = samplesIn(segments);
    this.note(
      purpose === 'podium'
        ? { what: 'checked', samples, podium: true }
        : { what: 'checked', samples },
    );
  }

  /** It has replayed these on the spot. */
  noteChecked(segments: readonly Segment[]): void {
    this.note({ what: 'checked', samples: samplesIn(segments), inline: true });
  }

  /** Counts signature checks. `noteVerified` reports the total, since there are too many to note each. */
  verified(signatures = 1): void {
    this.signatures += signatures;
  }

  noteVerified(): void {
    if (this.signatures > 0) this.note({ what: 'verified', signatures: this.signatures });
    this.signatures = 0;
  }

  take(): Effect[] {
    const { effects } = this;
    if (effects.length === 0) return [];
    this.effects = [];
    return effects;
  }
}
