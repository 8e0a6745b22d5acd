// Who hears whom. GossipTopology sends everything to everyone, and SectorTopology to a chosen few.
import type { Bytes, Identity } from '../protocol/crypto.js';
import type { Envelope, Refereeing, Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import type { Checked, Purpose } from '../referee/output.js';
import type { Referee } from '../referee/referee.js';
import type { Request } from './catch-up.js';
import type { Sources } from './inbox.js';
import type { Outbox } from './machine.js';
import type { UpdateReceiver } from './update-receiver.js';

export interface Topology {
  /** Where the peer's inbox gets what is missing. */
  readonly sources: Sources;
  /** Who is sent this peer's updates. */
  readonly audience: number[];
  /** The convictions that its envelopes list. */
  readonly announced: number[];
  /** Whether a seat may call an audit of a segment that it has not got, and fetch it afterwards. */
  readonly fetchesAfterCall: boolean;
  /** Whether a peer that has finished must wake to spread a conviction. */
  readonly wakesOnConviction: boolean;

  /** Sends the peer's own envelope. */
  publish(envelope: Envelope, packet: Bytes, nowMs: number): void;
  /** Gives that envelope to the peer's own referee, once `note` has been told what it says of others. */
  readOwn(envelope: Envelope, note: (said: Refereeing) => void): void;
  /** This peer's own judging has given these results. */
  judged(purpose: Purpose, results: readonly Checked[]): void;

  /** The match is about to begin. */
  start?(nowMs: number): void;
  endEpoch?(epoch: number, nowMs: number): void;
  /** A timer that it set, with the alarm `topology`, has rung. */
  onAlarm?(): void;
  /** The segment can now be judged: it waits for no earlier envelope. */
  accepted?(segment: Segment): void;
  /** The peer has convicted another by a proof, after its own last envelope. */
  convictedLate?(peer: number): void;
}

export interface TopologyParts {
  match: Match;
  identity: Identity;
  referee: Referee;
  outbox: Outbox;
  updateReceiver?: UpdateReceiver;
  /** Sends these requests at once. */
  ask: (requests: Request[]) => void;
}
