import { NOTHING_SAID } from '../../peer/author.js';
import { arrivalIn, Inbox } from '../../peer/inbox.js';
import { Outbox, type Arrival, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { arrive, rosterOutput } from '../../peer/membership.js';
import type { Mover } from '../../peer/mover.js';
import type { PeerParts } from '../../peer/peer.js';
import { admissionsFrom } from '../../peer/roster-sync.js';
import { moverContext, writeSegment } from '../../peer/segment-writer.js';
import { PeerStore, recover } from '../../peer/store.js';
import { UpdateReceiver } from '../../peer/update-receiver.js';
import { UpdateSender } from '../../peer/update-sender.js';
import type { Envelope } from '../../protocol/envelope.js';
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

  /** With `mesh` it talks to the other clients itself, and the server only listens. */
  constructor(
    private readonly parts: PeerParts,
    private readonly mesh: boolean,
  ) {
    const { match, identity, cadence, stored } = parts;
    const [self, server] = [identity.index, match.peers];
    const { outbox } = this;
    const ignore = (): void => undefined;
    this.store = new PeerStore(match, outbox);
    this.rounds = new RoundTimer(match.schedule, outbox, match.firstEpochOf(self));
    this.referee = new Referee(
      match,
      self,
      {
        received: (segment) => updateReceiver?.compare(segment),
        shown: ({ envelope }) =>
          outbox.note({ what: 'holds', mover: envelope.author, epoch: envelope.epoch }),
        convicted: (peer, { proof }, relayed) => {
          this.store.convicted(peer, proof);
          outbox.note({ what: 'convicted', peer });
          // A listening server receives only one side of an equivocation, so it is sent the proof.
          if (mesh && proof && !relayed) outbox.push({ type: 'publish', bytes: proof });
        },
        check: ignore,
        upheld: ignore,
        suspected: ignore,
        ...rosterOutput(() => this.referee, this.store, outbox),
      },
      match.sectors && [self],
    );
    const { store, referee } = this;
    const updateReceiver: UpdateReceiver | undefined =
      cadence &&
      new UpdateReceiver(cadence, referee, outbox, ({ mover, tick }) =>
        outbox.note({ what: 'sees', mover, tick }),
      );
    const lastEpoch = match.schedule.playEpochs - 1;
    const sources = mesh ? { lastEpoch } : { lastEpoch, server, holderOf: () => server };
    this.inbox = new Inbox(referee, outbox, { sources, updateReceiver });
    if (stored) recover(stored, referee);
    const mover = parts.moverFor(moverContext(referee, stored));
    const audience = (): number[] => this.audience;
    this.mover = mover;
    this.updateSender =
      cadence &&
      new UpdateSender({
        match,
        roster: referee.roster,
        identity,
        cadence,
        mover,
        store,
        outbox,
        audience,
      });
  }

  handle(event: Event, nowMs: number): Effect[] {
    const arrival = arrivalIn(event);
    if (event.type === 'start') this.arrive();
    if (arrival) this.receive(arrival, nowMs);
    else if (event.type === 'leave') this.leave();
    else if (event.type !== 'timer' || event.alarm !== 'update') this.keepTime(nowMs);
    else if (!this.referee.isEjected(this.parts.identity.index)) this.updateSender?.send(nowMs);
    if (event.type === 'start') this.updateSender?.start();
    return this.outbox.take();
  }

  private arrive(): void {
    const { match, identity, contacts } = this.parts;
    arrive(this.referee, this.outbox, contacts);
    if (!this.mesh || identity.index < match.founders) return;
    const bytes = admissionsFrom(this.referee, identity.index, 1)!;
    this.outbox.push({ type: 'send', to: match.peers, bytes });
  }

  private leave(): void {
    const { roster, archive, self } = this.referee;
    roster.retire(self, archive.history(self).next);
  }

  private get audience(): number[] {
    const { match, identity } = this.parts;
    return [...(this.mesh ? this.referee.playingBesides(identity.index) : []), match.peers];
  }

  private keepTime(nowMs: number): void {
    const { referee, rounds } = this;
    const { match, identity } = this.parts;
    if (referee.isEjected(identity.index)) return this.outbox.push({ type: 'done' });
    const epoch = rounds.endingEpoch;
    if (epoch !== undefined) referee.endEpoch(epoch, false);
    const next = referee.archive.history(identity.index).next;
    // It has no audits to finish, so one envelope is all its farewell.
    const signs = match.schedule.inPlay(next) && !referee.roster.farewellOf(identity.index);
    if (epoch === next && signs) this.sign(epoch);
    if (match.open && epoch !== undefined && !rounds.behind(nowMs)) referee.presence.markAbsent();
    const caughtUp = !rounds.behind(nowMs) && !this.inbox.fetchMissing(nowMs);
    rounds.next(!caughtUp);
  }

  private sign(epoch: number): void {
    const { match, identity, author, cadence, relayed } = this.parts;
    const { archive, standings, roster } = this.referee;
    const { packet } = author({
      epoch,
      ...NOTHING_SAID,
      ...writeSegment(this.referee, this.store, this.mover, epoch, cadence),
      convicted: this.mesh ? standings.proven : [],
      admissions: this.mesh ? roster.size - match.founders : 0,
    });
    const envelope = openOwnEnvelope(match, packet);
    this.store.anchor(epoch, this.referee);
    this.store.signed(epoch, packet);
    archive.add(envelope);
    if (envelope.fields.retired) roster.takeFarewell(envelope);
    const tried = roster.members.filter(
      (peer) => roster.isTried(peer, epoch) && !this.referee.isEjected(peer),
    );
    const to = this.mesh && !relayed ? [...this.audience, ...tried] : undefined;
    this.outbox.push({ type: 'publish', bytes: packet, to });
    this.outbox.note({
      what: 'signed',
      epoch,
      header: envelope.header.payload,
      samples: envelope.fields.retired ? 0 : match.ticksDueIn(identity.index, epoch),
    });
  }

  private receive(event: Arrival, nowMs: number): void {
    const { match } = this.parts;
    const packet = openPacket(match, event.bytes);
    if (packet?.type === 'envelope' && !this.mesh) this.skipOldHole(packet.envelope);
    if (packet?.type !== 'notice' || event.from !== match.peers)
      return void this.inbox.receive(event, nowMs);
    for (const peer of packet.convicted) this.referee.convictUnproven(peer);
    // Echoing the notice acknowledges it.
    this.outbox.push({ type: 'send', to: event.from, bytes: event.bytes });
  }

  /** The server relays nothing from behind a hole, so what this client has long missed was judged, and is stale. */
  private skipOldHole({ author, epoch }: Envelope): void {
    const { archive } = this.referee;
    if (archive.follows(author) && archive.hasOldHole(author, epoch))
      archive.history(author).next = epoch;
  }
}
