// Who hears whom. WholeTopology sends everything to everyone, and SectorTopology to a chosen few.
import type { Identity } from '../protocol/crypto.js';
import type { Envelope, Segment } from '../protocol/envelope.js';
import type { Checked, Purpose } from '../referee/output.js';
import type { Referee } from '../referee/referee.js';
import type { Request } from './catch-up.js';
import type { Sources } from './inbox.js';
import type { Outbox } from './machine.js';
import type { UpdateReceiver } from './update-receiver.js';

export interface Topology {
  /** Where the peer's inbox gets what is missing. */
  readonly sources: Sources;
  /** Who is shown this peer's movement, and sent its updates. */
  readonly audience: number[];
  /** The convictions that its envelopes list. */
  readonly announced: number[];
  /** Who is told of the best final headers, so that all rank the same ones. */
  readonly partners: readonly number[];
  /** How many epochs overdue an envelope must be before its author is suspected. */
  readonly patience: number;
  /** Whether a peer that has finished must wake to spread a conviction. */
  readonly wakesOnConviction: boolean;

  /** Sends the peer's own envelope, which its own referee has read. */
  publish(envelope: Envelope, nowMs: number): void;
  /** Whether the mover was sent this peer's envelope of `epoch`, and so could cite it. */
  reached(mover: number, epoch: number): boolean;

  /** The match is about to begin. */
  start?(nowMs: number): void;
  endEpoch?(epoch: number, nowMs: number): void;
  /** A timer that it set, with the alarm `topology`, has rung. */
  onAlarm?(): void;
  /** Another's segment is new here. */
  received?(segment: Segment): void;
  /** This peer's own judging has given this result. */
  judged?(purpose: Purpose, result: Checked): void;
  /** The peer has convicted another by a proof, after its own last envelope. */
  convictedLate?(peer: number): void;
}

export interface TopologyParts {
  identity: Identity;
  referee: Referee;
  outbox: Outbox;
  updateReceiver?: UpdateReceiver;
  relayed?: boolean;
  /** Sends these requests at once. */
  ask: (requests: Request[]) => void;
}

/** All others who sit on an audit that this peer's own header speaks of: its public seats, and its callers. */
export function colleaguesOf(referee: Referee, { epoch, refereeing }: Envelope): number[] {
  const { calls, ballots, abstentions } = refereeing!;
  const colleagues = new Set<number>();
  const gather = (mover: number, audited: number): void => {
    for (const seat of referee.committee(mover, audited)) colleagues.add(seat);
    for (const { author } of referee.audits.find(mover, audited)?.calls ?? [])
      colleagues.add(author);
  };
  for (const mover of calls) gather(mover, epoch - 1);
  for (const subject of [...ballots, ...abstentions]) gather(subject.mover, subject.epoch);
  colleagues.delete(referee.self);
  return [...colleagues];
}

/** A segment that a hidden seat has fetched was not owed to it, so it is not shown. */
export function isShown(referee: Referee, { author, epoch }: Envelope): boolean {
  const { archive, audits, match, self } = referee;
  if (archive.withholding.has(author)) return false;
  const fetched = !archive.follows(author) && audits.find(author, epoch)?.hasCalled(self);
  return fetched ? match.election.holdsPublicSeat(self, author, epoch) : author !== self;
}
