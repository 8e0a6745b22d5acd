// How an open match ends early: on the admitter's motion, or once it is gone, on those of most who still play.
import { equals } from 'uint8arrays/equals';
import { encodePacket } from '../protocol/codec.js';
import type { Bytes, Signer } from '../protocol/crypto.js';
import type { Signed } from '../protocol/generated/wire.js';
import { isAuthentic, readMotion, sealMotion, type Motion } from '../protocol/motion.js';
import type { Referee } from '../referee/referee.js';
import type { Outbox, Outcome } from './machine.js';

const MOTIONS_PER_PACKET = 256;

export class Ending {
  /** Set once this peer's player wants the match to end. */
  private wanted = false;
  /** The admitter's place, unless it does not play. */
  readonly admitter?: number;
  /** By member: its motion for the earliest epoch. */
  private readonly motions = new Map<number, Motion>();

  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    private readonly signer: Signer,
  ) {
    const { match } = referee;
    const isAdmitter = (peer: number): boolean =>
      equals(match.member(peer).publicKey, match.rules.admitter);
    this.admitter = referee.roster.members.slice(0, match.founders).find(isAdmitter);
  }

  get admitterIsGone(): boolean {
    const { admitter, referee } = this;
    if (admitter === undefined) return true;
    // One that has retired at its own end has the last word.
    return !this.motions.has(admitter) && referee.presence.goneIn(referee.epoch + 1).has(admitter);
  }

  get isDecided(): boolean {
    const { roster, match } = this.referee;
    return roster.endEpoch < match.schedule.playEpochs - 1;
  }

  /** The motions that it holds, as a packet. */
  get packet(): Bytes | undefined {
    const held = [...this.motions.values()].sort(
      (a, b) => Number(b.member === this.admitter) - Number(a.member === this.admitter),
    );
    const motions = held.slice(0, MOTIONS_PER_PACKET).map(({ signed }) => signed);
    return motions.length > 0 ? encodePacket({ roster: { motions } }) : undefined;
  }

  /** Only a motion that moves the end is news. Others could keep a match from finishing. */
  take(motions: readonly Signed[]): Outcome {
    const { match, roster } = this.referee;
    const named = new Set<number>();
    for (const signed of motions) {
      const motion = readMotion(signed);
      if (!motion || motion.absent !== undefined) return 'malformed';
      if (named.has(motion.member)) return 'malformed';
      named.add(motion.member);
      if (motion.member >= roster.size || !this.isEarliest(motion)) continue;
      this.outbox.verified();
      if (!isAuthentic(match, motion)) {
        // A newcomer's may be under an admission that this peer does not have.
        if (motion.member < match.founders) return 'forged';
        break;
      }
      this.motions.set(motion.member, motion);
    }
    if (motions.length === 0 || !this.decide()) return 'nothing';
    this.tell();
    return 'news';
  }

  /** This peer's player wants play to end as soon as all can hear of it. The admitter's may name an `epoch`. */
  want(nowMs: number, epoch?: number): void {
    this.wanted = true;
    if (epoch !== undefined && this.referee.self === this.admitter) this.move(epoch);
    this.endEpoch(nowMs);
  }

  endEpoch(nowMs: number): void {
    const { referee } = this;
    const soonest = referee.match.schedule.nextOpenEpoch(nowMs) - 1;
    if (this.wanted && (referee.self === this.admitter || this.admitterIsGone)) this.move(soonest);
    this.decide();
    if (this.isDecided || this.movedBy(referee.self) < Infinity) this.tell();
  }

  private tell(): void {
    const { referee } = this;
    const to = referee.playingBesides(referee.self);
    this.outbox.push({ type: 'publish', bytes: this.packet!, to });
  }

  /** The end only ever comes sooner, so peers that heard of the motions in another order come to one. True if it has. */
  private decide(): boolean {
    const { referee, admitter } = this;
    const byAdmitter = this.motions.get(admitter ?? NaN)?.epoch ?? Infinity;
    const epoch = Math.min(byAdmitter, this.byMajority);
    if (epoch >= referee.roster.endEpoch) return false;
    // Its own motion lets those follow who count more players than it does.
    if (epoch < byAdmitter) this.move(epoch);
    this.outbox.push({ type: 'store', key: 'motions', bytes: this.packet! });
    referee.endAt(epoch);
    return true;
  }

  /** The first epoch by which most of those who still play want it ended. */
  private get byMajority(): number {
    const { referee, admitter } = this;
    const { roster } = referee;
    // With sectors a few keepers could have most of the roster taken for absent.
    if (this.motions.size === 0 || referee.match.sectors || !this.admitterIsGone) return Infinity;
    const epochs = roster.members
      .filter((peer) => peer !== admitter && !referee.isEjected(peer) && !roster.isAbsent(peer))
      .map((peer) => ({ peer, epoch: this.movedBy(peer) }))
      // One that has stopped counts if it stopped for its own motion.
      .filter(({ peer, epoch }) => !roster.isLeaver(peer) || epoch <= roster.lastPlayedBy(peer))
      .map(({ epoch }) => epoch)
      .sort((a, b) => a - b);
    return epochs.at(epochs.length >> 1) ?? Infinity;
  }

  /** The epoch of the member's motion that counts, or Infinity. */
  private movedBy(member: number): number {
    const motion = this.motions.get(member);
    return motion && this.counts(motion) ? motion.epoch : Infinity;
  }

  /** Nobody else can end the match in an epoch after which the admitter still played. */
  private counts({ member, epoch }: Omit<Motion, 'signed'>): boolean {
    const { admitter } = this;
    if (member === admitter || admitter === undefined) return true;
    const { archive, roster } = this.referee;
    const heard = archive.histories.get(admitter)?.newest ?? 0;
    return epoch >= Math.min(heard, roster.lastPlayedBy(admitter));
  }

  private move(epoch: number): void {
    const { match, self: member } = this.referee;
    if (this.isEarliest({ member, epoch }))
      this.motions.set(member, sealMotion(match, this.signer, { member, epoch }));
  }

  private isEarliest(motion: Omit<Motion, 'signed'>): boolean {
    return this.counts(motion) && motion.epoch < this.movedBy(motion.member);
  }
}
