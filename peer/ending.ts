// How an open match ends early: on the admitter's motion, or once it is gone, on those of most who still play.
import { equals } from 'uint8arrays/equals';
import { encodePacket } from '../protocol/codec.js';
import type { Bytes, Signer } from '../protocol/crypto.js';
import type { Signed } from '../protocol/generated/wire.js';
import { isAuthentic, readMotion, sealMotion, type Motion } from '../protocol/motion.js';
import type { Referee } from '../referee/referee.js';
import type { Outbox, Outcome } from './machine.js';

const MOTIONS_PER_PACKET = 256;
/** Of one member. An honest one signs another only when it follows the rest to a sooner end. */
const MOST_MOTIONS = 8;

export class Ending {
  /** Set once this peer's player wants the match to end. */
  private wanted = false;
  /** The admitter's place, unless it does not play. */
  readonly admitter?: number;
  /** By member: its motion for the earliest epoch. */
  private readonly motions = new Map<number, Motion>();
  /** By member: how many have been taken. */
  private readonly taken = new Map<number, number>();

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
    return admitter === undefined || referee.presence.goneIn(referee.epoch + 1).has(admitter);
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
    for (const signed of motions) {
      const motion = readMotion(signed);
      if (!motion || motion.absent !== undefined) return 'malformed';
      const taken = this.taken.get(motion.member) ?? 0;
      if (motion.member >= roster.size || taken === MOST_MOTIONS || !this.isEarliest(motion))
        continue;
      this.outbox.verified();
      if (!isAuthentic(match, motion)) {
        // A newcomer's may be under an admission that this peer does not have.
        if (motion.member < match.founders) return 'forged';
        break;
      }
      this.motions.set(motion.member, motion);
      this.taken.set(motion.member, taken + 1);
    }
    if (motions.length === 0 || !this.decide()) return 'nothing';
    this.tell();
    return 'news';
  }

  /** This peer's player wants play to end as soon as all can hear of it. */
  want(nowMs: number): void {
    this.wanted = true;
    this.endEpoch(nowMs);
  }

  endEpoch(nowMs: number): void {
    const { referee } = this;
    const soonest = referee.match.schedule.nextOpenEpoch(nowMs) - 1;
    if (this.wanted && (referee.self === this.admitter || this.admitterIsGone)) this.move(soonest);
    this.decide();
    if (this.isDecided || this.motions.has(referee.self)) this.tell();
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
    const { referee, motions, admitter } = this;
    const { roster } = referee;
    if (motions.size === 0 || !this.admitterIsGone) return Infinity;
    const epochs = roster.members
      .filter((peer) => peer !== admitter && !referee.isEjected(peer) && !roster.isAbsent(peer))
      .map((peer) => ({ peer, epoch: motions.get(peer)?.epoch ?? Infinity }))
      // One that has stopped counts if it stopped for its own motion.
      .filter(({ peer, epoch }) => !roster.isLeaver(peer) || epoch <= roster.lastPlayedBy(peer))
      .map(({ epoch }) => epoch)
      .sort((a, b) => a - b);
    return epochs.at(epochs.length >> 1) ?? Infinity;
  }

  private move(epoch: number): void {
    const { match, self: member } = this.referee;
    if (this.isEarliest({ member, epoch }))
      this.motions.set(member, sealMotion(match, this.signer, { member, epoch }));
  }

  private isEarliest({ member, epoch }: Omit<Motion, 'signed'>): boolean {
    return epoch < (this.motions.get(member)?.epoch ?? Infinity);
  }
}
