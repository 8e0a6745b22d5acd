import { Journal, recover } from '../../peer/journal.js';
import { heldEnvelopes } from '../../peer/catch-up.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { flySegment } from '../../peer/mover.js';
import type { PeerParts } from '../../peer/peer.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import type { Envelope } from '../../protocol/envelope.js';
import { openPacket } from '../../protocol/packet.js';
import { History } from '../../referee/history.js';

/** Flies and signs as a peer does, but referees nobody, and takes the server's word. */
export class Client implements Machine {
  private readonly outbox = new Outbox();
  private readonly journal = new Journal(this.outbox);
  /** Only its own is ever filled. */
  private readonly histories: History[];
  private readonly own: History;
  private readonly convicted = new Set<number>();

  constructor(private readonly parts: PeerParts) {
    const { match, identity, stored } = parts;
    this.histories = match.members.map(() => new History(match));
    this.own = this.histories[identity.index];
    if (stored) for (const envelope of recover(match, stored).envelopes) this.own.restore(envelope);
  }

  handle(event: Event): Effect[] {
    if (event.type === 'packet') this.receive(event.from, event.bytes);
    else this.fly(event.type === 'timer');
    return this.outbox.take();
  }

  private fly(due: boolean): void {
    const { match, identity } = this.parts;
    const ejected = match.rules.eject && this.convicted.has(identity.index);
    if (due && !ejected) this.sign(this.own.next);
    if (ejected || !match.schedule.inFlight(this.own.next))
      return this.outbox.push({ type: 'done' });
    this.outbox.push({ type: 'timer', atMs: match.schedule.endMs(this.own.next), alarm: 'epoch' });
  }

  private sign(epoch: number): void {
    const { match, identity, flight, author } = this.parts;
    const segment = flySegment(
      match,
      identity.index,
      epoch,
      flight,
      this.own.get(epoch - 1)?.segment,
    );
    const written = author({
      epoch,
      segment,
      ticket: NO_BYTES,
      calls: [],
      votes: [],
      reveals: [],
      convicted: [],
    });
    const { envelope } = openPacket(match, written.packet) as { envelope: Envelope };
    this.own.add(envelope);
    this.journal.signed(epoch, written);
    this.outbox.push({ type: 'publish', bytes: written.packet });
    this.outbox.note({
      what: 'signed',
      epoch,
      header: envelope.header.payload,
      samples: match.samplesDue(identity.index, epoch),
    });
  }

  private receive(server: number, bytes: Bytes): void {
    const packet = openPacket(this.parts.match, bytes);
    switch (packet?.type) {
      case 'envelope':
        return this.outbox.note({
          what: 'holds',
          mover: packet.envelope.author,
          epoch: packet.envelope.epoch,
        });
      case 'fetch':
        for (const answer of heldEnvelopes(this.histories, packet.fetch))
          this.outbox.push({ type: 'send', to: server, bytes: answer });
        return;
      case 'notice':
        for (const peer of packet.convicted.filter((named) => !this.convicted.has(named))) {
          this.convicted.add(peer);
          this.outbox.note({ what: 'convicted', peer });
        }
        return;
      default:
        return;
    }
  }
}

/** A client's only connection is to the server, so whatever it sends goes there. */
export function viaServer(machine: Machine, server: number): Machine {
  return {
    handle(event, nowMs) {
      const broadcast = new Set<Bytes>();
      return machine.handle(event, nowMs).flatMap((effect): Effect[] => {
        if (effect.type !== 'publish' && effect.type !== 'send') return [effect];
        // The same packet for several peers is one packet for the server.
        if (broadcast.has(effect.bytes)) return [];
        broadcast.add(effect.bytes);
        return [{ type: 'send', to: server, bytes: effect.bytes }];
      });
    },
  };
}
