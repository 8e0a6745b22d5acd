import type { Bytes } from '../protocol/crypto.js';
import { LIMITS } from '../protocol/limits.js';
import { chainedEpochs, TicketChain } from '../protocol/tickets.js';
import { isViolation, type Subject } from '../protocol/vote.js';
import type { Referee } from '../referee/referee.js';
import { draftVote, type Draft, type DraftVote } from './author.js';
import { Budget } from './budget.js';
import type { Outbox } from './machine.js';

/** A vote that this peer owes. */
interface Duty extends Subject {
  /** The last of this peer's envelopes that may go out while it waits for the segment. */
  deadline: number;
}

/** This peer's seats on the segments of one epoch. */
interface Sitting {
  budget: Budget;
  /** The movers that it has taken on or shed. */
  decided: Set<number>;
  /** Those that its own coin chose, and those that others have called and that wait for budget. */
  calls: number[];
  requested: Set<number>;
}

/** What a peer's seats ask of it: which audits it calls, votes in and abstains from. */
export class Duties {
  private readonly sittings = new Map<number, Sitting>();
  private open: Duty[] = [];
  /** For the next envelope. */
  private votes: DraftVote[] = [];
  private abstentions: Subject[] = [];
  private readonly tickets: TicketChain;
  private awake = false;

  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    private readonly secret: Bytes,
    private readonly samplesPerS = Infinity,
  ) {
    const { match } = referee;
    this.tickets = new TicketChain(match.crypto, secret, chainedEpochs(match.rules));
  }

  /** As `epoch` ends: tosses the coin of each seat. Its own audits have the first claim on the budget. */
  draw(epoch: number): void {
    const { match, self, roster } = this.referee;
    if (epoch > roster.endEpoch || !roster.sits(self, epoch)) return;
    const sitting = this.sitting(epoch);
    const drawn = match.election
      .calls(self, epoch, this.tickets.ticket(epoch), this.referee.presence.goneIn(epoch))
      .filter((mover) => match.ticksDueIn(mover, epoch) > 0);
    // A call is out with the next envelope, and a hidden seat may ask for the segment only then.
    sitting.calls = this.decide(sitting, epoch, drawn, epoch + 2);
    // With sectors, votes count only in an open audit, and a colleague's may come before the call is out.
    for (const mover of sitting.calls) this.referee.audits.open(mover, epoch);
    this.answerCalls();
  }

  /** Another peer has called an audit. False if this peer has no seat there, or knows of it already. */
  called({ mover, epoch }: Subject): boolean {
    const { referee } = this;
    if (epoch <= referee.epoch - LIMITS.voteAge) return false;
    if (!referee.sitsOn(mover, epoch)) return false;
    const { decided, requested } = this.sitting(epoch);
    if (decided.has(mover) || requested.has(mover)) return false;
    requested.add(mover);
    // With a budget, calls are gathered first, so that no caller can choose what is shed by being quick.
    if (this.samplesPerS === Infinity) this.answerCalls();
    return true;
  }

  answerCalls(): void {
    const now = this.referee.epoch;
    this.sittings.forEach((sitting, epoch) => {
      if (sitting.requested.size === 0 || epoch > now) return;
      this.decide(sitting, epoch, [...sitting.requested], Math.max(epoch + 2, now + 1));
      sitting.requested.clear();
    });
  }

  /** Has each segment judged that has come, and casts each vote that is known. Returns those of "violation". */
  advance(): DraftVote[] {
    const { referee, open } = this;
    const violations: DraftVote[] = [];
    this.awake = false;
    let waiting = 0;
    for (const duty of open) {
      const segment = referee.archive.get(duty.mover, duty.epoch)?.segment;
      if (segment) referee.snapshots.ask(segment);
      const vote = segment && referee.answerOn(segment, 'vote');
      if (!vote) open[waiting++] = duty;
      else {
        this.votes.push(draftVote(referee.match, referee.self, segment.envelope, vote));
        if (isViolation(vote)) violations.push(this.votes.at(-1)!);
      }
    }
    if (waiting < open.length) open.length = waiting;
    return violations;
  }

  /** A segment or an answer has come, or time has passed. Most packets bring none of those. */
  wake(): void {
    this.awake = true;
  }

  /** Whether `advance` would do nothing. */
  get idle(): boolean {
    return this.open.length === 0 || !this.awake;
  }

  /** What the envelope of `epoch` says of this peer's seats. */
  report(epoch: number): Pick<Draft, 'ticket' | 'calls' | 'votes' | 'abstentions'> {
    const { match, archive, roster } = this.referee;
    this.open = this.open.filter((duty) => {
      const segment = archive.get(duty.mover, duty.epoch)?.segment;
      const waits = duty.deadline > epoch || (segment && this.referee.canJudge(segment));
      const due = duty.epoch <= roster.lastPlayedBy(duty.mover);
      if (!waits && !this.referee.isEjected(duty.mover)) this.abstain(duty, due && 'segment');
      return waits;
    });
    const oldest = epoch - LIMITS.voteAge;
    const votes = this.votes.splice(0).filter(({ subject }) => subject.epoch >= oldest);
    // An abstention on this very epoch would tell its mover of a coin that is still secret.
    const abstentions = this.abstentions.filter((one) => one.epoch >= oldest && one.epoch < epoch);
    this.abstentions = this.abstentions.filter((one) => one.epoch >= epoch);
    const calls = (this.sittings.get(epoch - 1)?.calls ?? []).filter(
      (mover) => epoch - 1 <= roster.lastPlayedBy(mover),
    );
    for (const held of this.sittings.keys()) if (held <= oldest) this.sittings.delete(held);
    const proves = match.rules.majority && calls.length > 0;
    return {
      ticket: proves ? this.tickets.ticket(epoch - 1) : undefined,
      calls,
      votes,
      abstentions,
    };
  }

  private sitting(epoch: number): Sitting {
    if (!this.sittings.has(epoch)) {
      const budget = new Budget(this.referee.match, this.secret, epoch, this.samplesPerS);
      this.sittings.set(epoch, { budget, decided: new Set(), calls: [], requested: new Set() });
    }
    return this.sittings.get(epoch)!;
  }

  /** Takes on what the budget allows of `movers`, and returns those. */
  private decide(sitting: Sitting, epoch: number, movers: number[], deadline: number): number[] {
    const undecided = movers.filter((mover) => !sitting.decided.has(mover));
    const afforded = sitting.budget.afford(undecided);
    for (const mover of undecided) {
      sitting.decided.add(mover);
      this.wake();
      if (afforded.has(mover)) this.open.push({ mover, epoch, deadline });
      else this.abstain({ mover, epoch }, 'budget');
    }
    return undecided.filter((mover) => afforded.has(mover));
  }

  /** Nothing is `lacking` where the mover has retired, though a caller that has not heard so expects an answer. */
  private abstain({ mover, epoch }: Subject, lacking: 'budget' | 'segment' | false): void {
    this.abstentions.push({ mover, epoch });
    if (lacking) this.outbox.note({ what: 'abstained', mover, epoch, lacking });
  }
}
