import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import { Refereeing } from '../protocol/generated/wire.js';
import type { Match } from '../protocol/match.js';
import { openPacket } from '../protocol/packet.js';
import type { Archive } from '../referee/archive.js';
import type { Referee } from '../referee/referee.js';
import type { Written } from './author.js';
import type { Outbox } from './machine.js';

/** How often a peer stores the others' latest envelopes, as points from which to take up their chains again. */
export const ANCHOR_EPOCHS = 16;

export type Stored = ReadonlyMap<string, Bytes>;

/** What a peer stores to survive a crash. Keys are reused, so the store does not grow. */
export class PeerStore {
  constructor(
    private readonly match: Match,
    private readonly outbox: Outbox,
  ) {}

  signed(epoch: number, { packet, ballots }: Written): void {
    // Two slots: a crash between these writes leaves the ballots of the last stored envelope.
    const reveals = Refereeing.encode({ reveals: ballots });
    this.store(`ballots/${epoch % 2}`, new Uint8Array(reveals));
    this.store(`envelope/own/${epoch % this.match.schedule.retainedEpochs}`, packet);
  }

  /** Ticks that others have been shown, and that are in no segment yet. */
  played(unsigned: Stored): void {
    for (const [key, bytes] of unsigned) this.store(key, bytes);
  }

  anchor(epoch: number, { histories }: Archive): void {
    if (epoch % ANCHOR_EPOCHS !== ANCHOR_EPOCHS - 1) return;
    histories.forEach((history, author) => {
      const last = history.get(history.next - 1);
      if (last) this.store(`envelope/${author}`, last.packet);
    });
  }

  /** For a node that others fetch from, and so must keep more than anchors. */
  keepEnvelope({ author, epoch, packet }: Envelope): void {
    this.store(`envelope/${author}/${epoch % this.match.schedule.retainedEpochs}`, packet);
  }

  convicted(peer: number, proof = NO_BYTES): void {
    this.store(`conviction/${peer}`, proof);
  }

  private store(key: string, bytes: Bytes): void {
    this.outbox.push({ type: 'store', key, bytes });
  }
}

/** Gives a new referee the envelopes and convictions of the peer's last life. */
export function recover(match: Match, stored: Stored, { archive, standings }: Referee): void {
  for (const [key, bytes] of stored) {
    const [kind, name] = key.split('/');
    if (kind === 'conviction')
      standings.convict(Number(name), bytes.length > 0 ? bytes : undefined);
    if (kind !== 'envelope') continue;
    const packet = openPacket(match, bytes);
    // To go on without it might mean signing its epoch a second time.
    if (packet?.type !== 'envelope') throw new Error(`the stored ${key} is damaged`);
    archive.history(packet.envelope.author).restore(packet.envelope);
  }
}

/** The ballots that the peer's envelope for `epoch` committed to. */
export function storedBallots(stored: Stored, epoch: number): Bytes[] {
  return Refereeing.decode(stored.get(`ballots/${epoch % 2}`) ?? NO_BYTES).reveals;
}
