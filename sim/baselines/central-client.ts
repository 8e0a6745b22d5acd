import { Inbox } from '../../peer/inbox.js';
import { Journal, recover } from '../../peer/journal.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { flySegment } from '../../peer/mover.js';
import type { PeerParts } from '../../peer/peer.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import type { Envelope } from '../../protocol/envelope.js';
import { openPacket } from '../../protocol/packet.js';
import { Referee } from '../../referee/referee.js';
import { Rounds } from './rounds.js';

/** Flies, signs and catches up as a peer does, but runs no kernel, and takes the server's word. */
export class Client implements Machine {
  private readonly outbox = new Outbox();
  private readonly journal: Journal;
  private readonly referee: Referee;
  private readonly inbox: Inbox;
  private readonly rounds: Rounds;

  constructor(private readonly parts: PeerParts) {
    const { match, identity, stored } = parts;
    const { outbox } = this;
    const ignore = (): void => undefined;
    this.journal = new Journal(match, outbox);
    this.rounds = new Rounds(match.schedule, outbox);
    this.referee = new Referee(match, identity.index, {
      accepted: ({ envelope: { author, epoch } }) =>
        outbox.note({ what: 'holds', mover: author, epoch }),
      convicted: (peer) => {
        this.journal.convicted(peer);
        outbox.note({ what: 'convicted', peer });
      },
      check: ignore,
      upheld: ignore,
      suspected: ignore,
    });
    const sources = { lastEpoch: match.schedule.flightEpochs - 1, holderOf: () => match.peers };
    this.inbox = new Inbox(match, identity.index, this.referee, outbox, sources);
    if (stored) recover(match, stored, this.referee);
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') this.receive(event, nowMs);
    else this.keepTime(nowMs);
    return this.outbox.take();
  }

  private keepTime(nowMs: number): void {
    const { referee, rounds } = this;
    const { match, identity } = this.parts;
    if (referee.isEjected(identity.index)) return this.outbox.push({ type: 'done' });
    const epoch = rounds.endingEpoch;
    if (epoch === referee.histories[identity.index].next && match.schedule.inFlight(epoch))
      this.sign(epoch);
    const caughtUp = !rounds.behind(nowMs) && !this.inbox.fetchMissing(nowMs);
    rounds.next(!caughtUp);
  }

  private sign(epoch: number): void {
    const { match, identity, flight, author } = this.parts;
    const own = this.referee.histories[identity.index];
    const segment = flySegment(match, identity.index, epoch, flight, own.get(epoch - 1)?.segment);
    const written = author({
      epoch,
      segment,
      ticket: NO_BYTES,
      calls: [],
      votes: [],
      abstentions: [],
      reveals: [],
      convicted: [],
    });
    const { envelope } = openPacket(match, written.packet) as { envelope: Envelope };
    this.journal.anchor(epoch, this.referee.histories);
    this.journal.signed(epoch, written);
    own.add(envelope);
    this.outbox.push({ type: 'publish', bytes: written.packet });
    this.outbox.note({
      what: 'signed',
      epoch,
      header: envelope.header.payload,
      samples: match.samplesDue(identity.index, epoch),
    });
  }

  private receive(event: Extract<Event, { type: 'packet' }>, nowMs: number): void {
    const packet = openPacket(this.parts.match, event.bytes);
    if (packet?.type !== 'notice') return void this.inbox.receive(event, nowMs);
    for (const peer of packet.convicted) this.referee.convictUnproven(peer);
    // Sent back, it is the acknowledgement.
    this.outbox.push({ type: 'send', to: event.from, bytes: event.bytes });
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
