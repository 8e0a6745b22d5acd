import { concat } from 'uint8arrays/concat';
import { NO_BYTES, words, type Bytes } from '../protocol/crypto.js';
import { Envelope } from '../protocol/envelope.js';
import { Cited, Refereeing } from '../protocol/generated/wire.js';
import type { Match } from '../protocol/match.js';
import { openPacket } from '../protocol/packet.js';
import { readShips, writeShips } from '../games/race/ships.js';
import type { Archive } from '../referee/archive.js';
import type { Referee } from '../referee/referee.js';
import type { Written } from './author.js';
import type { Outbox } from './machine.js';
import type { Unsigned } from '../games/race/mover.js';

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

  flown({ firstTick, samples, cited }: Unsigned): void {
    // First, since to know of more ships than the stored samples touched does no harm.
    if (this.match.surroundings?.collisions)
      this.store(
        'cited',
        new Uint8Array(Cited.encode({ headers: cited.map(({ header }) => header) })),
      );
    this.store('flown', concat([words(firstTick), writeShips(samples)]));
  }

  anchor(epoch: number, { histories }: Archive): void {
    if (epoch % ANCHOR_EPOCHS !== ANCHOR_EPOCHS - 1) return;
    histories.forEach((history, author) => {
      const last = history.get(history.next - 1);
      if (last) this.store(`envelope/${author}`, last.packet);
    });
  }

  /** For a node that others fetch from, and so must keep more than anchors. */
  judged({ author, epoch, packet }: Envelope): void {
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

/** What the peer had flown when it sent its last update, if it sent any. */
export function storedFlight(match: Match, stored?: Stored): Unsigned | undefined {
  const bytes = stored?.get('flown');
  if (!bytes) return undefined;
  const firstTick = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const { headers } = Cited.decode(stored?.get('cited') ?? NO_BYTES);
  const cited = headers.flatMap((header) => Envelope.read(match, { header }) ?? []);
  return { firstTick, samples: readShips(bytes.subarray(4)), cited };
}

/** The ballots that the peer's envelope for `epoch` committed to. */
export function storedBallots(stored: Stored, epoch: number): Bytes[] {
  return Refereeing.decode(stored.get(`ballots/${epoch % 2}`) ?? NO_BYTES).reveals;
}
