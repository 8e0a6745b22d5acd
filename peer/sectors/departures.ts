// With sectors only a member's keepers can tell that it has gone, and all must know, to pass over its seats.
// So a farewell is gossiped, and so is a keeper's word that a member is silent. A recent header refutes that.
import { encodePacket } from '../../protocol/codec.js';
import { NO_BYTES, type Signer } from '../../protocol/crypto.js';
import type { Envelope } from '../../protocol/envelope.js';
import { isAuthentic, sealMotion, type Motion } from '../../protocol/motion.js';
import type { Departure } from '../../protocol/packet.js';
import { ABSENCE } from '../../referee/presence.js';
import type { Referee } from '../../referee/referee.js';
import type { Outbox, Outcome } from '../machine.js';

export class Departures {
  /** By absent member: the report that made it so. */
  private readonly reports = new Map<number, Motion>();
  /**
   * By keeper and member: the first epoch for which a report is believed again. The wait doubles with each
   * refutation, which bounds the gossip that a liar can cause.
   */
  private readonly refuted = new Map<number, { untilEpoch: number; wait: number }>();

  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    private readonly signer: Signer,
  ) {}

  /** Reports those whom this peer has just found absent. */
  endEpoch(epoch: number): void {
    const { match, self, roster, archive } = this.referee;
    for (const absent of archive.histories.keys()) {
      if (roster.absentSince(absent) !== epoch || this.reports.has(absent)) continue;
      if (roster.isLeaver(absent) || this.referee.isEjected(absent)) continue;
      const report = sealMotion(match, this.signer, { member: self, epoch, absent });
      this.believe(report);
      this.publish(report);
    }
  }

  /** Call it with each of this peer's own envelopes. */
  signed(envelope: Envelope): void {
    const { roster, self } = this.referee;
    if (roster.isLeaver(self) && roster.farewellOf(self)?.epoch === envelope.epoch)
      this.publish(undefined, envelope);
  }

  /** Call it with each authentic envelope that comes. */
  took(envelope: Envelope): void {
    const report = this.reports.get(envelope.author);
    if (report && this.referee.presence.isRecent(envelope.epoch)) this.refute(report, envelope);
  }

  take({ report, header }: Departure, nowMs: number): Outcome {
    const { match, presence } = this.referee;
    if ([report, header].some((one) => one && match.schedule.isEarly(one.epoch, nowMs)))
      return 'nothing';
    if (!header) return this.takeReport(report!);
    const isNews = report
      ? this.refutes(header, report)
      : header.fields.retired && !this.referee.roster.farewellOf(header.author);
    if (!isNews) return 'nothing';
    this.outbox.verified(report ? 2 : 1);
    if (!header.authentic || (report && !isAuthentic(match, report))) return 'forged';
    if (report) this.forget(report);
    presence.hear(header);
    return 'news';
  }

  private takeReport(report: Motion): Outcome {
    const { match, roster, archive, presence, epoch } = this.referee;
    const absent = report.absent!;
    const credible = presence.isRecent(report.epoch) && this.isByKeeper(report);
    if (!credible || !roster.isPresent(absent, epoch) || this.isRefuted(report)) return 'nothing';
    this.outbox.verified();
    if (!isAuthentic(match, report)) return 'forged';
    const history = archive.histories.get(absent);
    const newest = history?.get(history.newest);
    if (newest && newest.epoch >= epoch - 1) {
      this.refute(report, newest);
      return 'nothing';
    }
    if (absent === this.referee.self) return 'nothing';
    this.believe(report);
    presence.setAside(absent);
    return 'news';
  }

  /** The refutation is passed on even where it has overtaken its report. */
  private refutes(header: Envelope, report: Motion): boolean {
    const { roster, presence } = this.referee;
    if (header.author !== report.absent || !presence.isRecent(header.epoch)) return false;
    if (this.isRefuted(report)) return false;
    return roster.isAbsent(header.author) || this.isByKeeper(report);
  }

  /** One that has only just stood in for an absent keeper cannot know, or each lie would make room for the next. */
  private isByKeeper({ member, absent }: Motion): boolean {
    const { match, roster, presence, epoch } = this.referee;
    const lately = epoch - match.schedule.atLeast(ABSENCE) / 2;
    const served = (peer: number): boolean =>
      presence.serves(peer) || (roster.absentSince(peer) ?? -Infinity) > lately;
    return match.sectors!.keepersOf(absent!, served).includes(member);
  }

  private isRefuted(report: Motion): boolean {
    return report.epoch < (this.refuted.get(this.keyOf(report))?.untilEpoch ?? 0);
  }

  private believe(report: Motion): void {
    this.reports.set(report.absent!, report);
    this.store(report.absent!, true);
  }

  private refute(report: Motion, header: Envelope): void {
    this.forget(report);
    this.publish(report, header);
  }

  private forget(report: Motion): void {
    if (this.reports.delete(report.absent!)) this.store(report.absent!, false);
    const before = this.refuted.get(this.keyOf(report));
    const wait = before ? 2 * before.wait : this.referee.match.schedule.atLeast(ABSENCE);
    this.refuted.set(this.keyOf(report), { untilEpoch: report.epoch + wait, wait });
  }

  private publish(report?: Motion, envelope?: Envelope): void {
    const departure = { report: report?.signed, header: envelope?.header };
    this.outbox.push({ type: 'publish', bytes: encodePacket({ departure }) });
  }

  private store(member: number, absent: boolean): void {
    const bytes = absent ? Uint8Array.of(1) : NO_BYTES;
    this.outbox.push({ type: 'store', key: `absent/${member}`, bytes });
  }

  private keyOf({ member, absent }: Motion): number {
    return member * this.referee.match.capacity + absent!;
  }
}
