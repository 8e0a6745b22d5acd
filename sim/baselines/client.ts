import { Inbox } from '../../peer/inbox.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { moverContext, type Mover } from '../../peer/mover.js';
import type { PeerParts } from '../../peer/peer.js';
import { PeerStore, recover } from '../../peer/store.js';
import { UpdateReceiver } from '../../peer/update-receiver.js';
import { UpdateSender } from '../../peer/update-sender.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import { openOwnEnvelope, openPacket } from '../../protocol/packet.js';
import { Referee } from '../../referee/referee.js';
import { RoundTimer } from './round-timer.js';

/** Flies, signs and catches up as a peer does, but runs no kernel, and trusts the server's convictions. */
export class Client implements Machine {
  private readonly outbox = new Outbox();
  private readonly store: PeerStore;
  private readonly referee: Referee;
  private readonly inbox: Inbox;
  private readonly rounds: RoundTimer;
  private readonly mover: Mover;
  private readonly updateSender?: UpdateSender;

  /** With `gossip` it talks to the other clients itself, and the server only listens. */
  constructor(
    private readonly parts: PeerParts,
    private readonly gossip: boolean,
  ) {
    const { match, identity, cadence, stored } = parts;
    const [self, server] = [identity.index, match.peers];
    const { outbox } = this;
    const ignore = (): void => undefined;
    this.store = new PeerStore(match, outbox);
    this.rounds = new RoundTimer(match.schedule, outbox);
    this.referee = new Referee(
      match,
      self,
      {
        accepted: (segment) => {
          const { author, epoch } = segment.envelope;
          outbox.note({ what: 'holds', mover: author, epoch });
          updateReceiver?.compare(segment);
        },
        convicted: (peer, { proof }, found) => {
          this.store.convicted(peer, proof);
          outbox.note({ what: 'convicted', peer });
          // A listening server receives only one side of an equivocation, so it is sent the proof.
          if (gossip && proof && found) outbox.push({ type: 'publish', bytes: proof });
        },
        check: ignore,
        upheld: ignore,
        suspected: ignore,
      },
      match.sectors && [self],
    );
    const { store, referee } = this;
    const updateReceiver: UpdateReceiver | undefined =
      cadence &&
      new UpdateReceiver(match, cadence, referee, outbox, ({ mover, tick }) =>
        outbox.note({ what: 'sees', mover, tick }),
      );
    this.inbox = new Inbox(
      referee,
      outbox,
      {
        lastEpoch: match.schedule.playEpochs - 1,
        holderOf: gossip ? undefined : () => server,
      },
      updateReceiver,
    );
    if (stored) recover(match, stored, referee);
    const mover = parts.moverFor(moverContext(self, referee, stored));
    const audience = (): number[] => [...(gossip ? referee.playingBesides(self) : []), server];
    this.mover = mover;
    this.updateSender =
      cadence && new UpdateSender({ match, identity, cadence, mover, store, outbox, audience });
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') this.receive(event, nowMs);
    else if (event.type !== 'timer' || event.alarm !== 'update') this.keepTime(nowMs);
    else if (!this.referee.isEjected(this.parts.identity.index)) this.updateSender?.send(nowMs);
    if (event.type === 'start') this.updateSender?.start();
    return this.outbox.take();
  }

  private keepTime(nowMs: number): void {
    const { referee, rounds } = this;
    const { match, identity } = this.parts;
    if (referee.isEjected(identity.index)) return this.outbox.push({ type: 'done' });
    const epoch = rounds.endingEpoch;
    if (epoch === referee.archive.history(identity.index).next && match.schedule.inPlay(epoch))
      this.sign(epoch);
    const caughtUp = !rounds.behind(nowMs) && !this.inbox.fetchMissing(nowMs);
    rounds.next(!caughtUp);
  }

  private sign(epoch: number): void {
    const { match, identity, author } = this.parts;
    const own = this.referee.archive.history(identity.index);
    const written = author({
      epoch,
      segment: this.mover.segment(epoch),
      ticket: NO_BYTES,
      calls: [],
      votes: [],
      abstentions: [],
      reveals: [],
      convicted: this.gossip ? this.referee.standings.proven : [],
    });
    const envelope = openOwnEnvelope(match, written.packet);
    this.store.anchor(epoch, this.referee.archive);
    this.referee.archive.forgetUnchainedBefore(epoch - match.schedule.unchainedEpochs);
    this.store.signed(epoch, written);
    own.add(envelope);
    this.outbox.push({ type: 'publish', bytes: written.packet });
    this.outbox.note({
      what: 'signed',
      epoch,
      header: envelope.header.payload,
      samples: match.ticksDueIn(identity.index, epoch),
    });
  }

  private receive(event: Extract<Event, { type: 'packet' }>, nowMs: number): void {
    const { match } = this.parts;
    const packet = openPacket(match, event.bytes);
    if (packet?.type !== 'notice' || event.from !== match.peers)
      return void this.inbox.receive(event, nowMs);
    for (const peer of packet.convicted) this.referee.convictUnproven(peer);
    // Echoing the notice acknowledges it.
    this.outbox.push({ type: 'send', to: event.from, bytes: event.bytes });
  }
}
