import { draftVote, type Author, type Draft, type DraftVote } from '../../peer/author.js';
import type { Machine } from '../../peer/machine.js';
import type { Envelope } from '../../protocol/envelope.js';
import { isViolation, type Vote } from '../../protocol/vote.js';
import type { AdversaryContext } from './context.js';
import { lieName } from './custom.js';
import { intercept, type Interceptor } from './intercept.js';

/** Changes each draft before it is signed, while the lie is on. */
export type Edit = (draft: Draft) => Draft;

/** What a lie does. */
export interface LieBehaviour {
  edit?: Edit;
  interceptor?: Interceptor;
}

/** A corrupt referee: an honest peer whose drafts are edited before they are signed. */
export class Liar {
  /** The false votes that it has made up, and not yet sent. */
  private readonly unsent = new WeakSet<DraftVote>();
  private readonly behaviour: LieBehaviour;

  constructor(
    readonly lying: { lie: string; name?: string; start: number; stop?: number; relay?: boolean },
    readonly adversary: AdversaryContext,
    behaviourOf: (liar: Liar) => LieBehaviour,
  ) {
    this.behaviour = behaviourOf(this);
  }

  author(honest: Author): Author {
    return (draft) => {
      const on = this.isOn(this.adversary.match.schedule.endMs(draft.epoch));
      const edited = (on && this.behaviour.edit?.(draft)) || draft;
      // A peer sends urgent votes only if one says "violation".
      const sent = !edited.urgent || edited.votes.some(({ vote }) => isViolation(vote));
      if (sent && edited.votes.filter((vote) => this.unsent.delete(vote)).length > 0)
        this.record('lie', draft);
      return honest(edited);
    };
  }

  machine(honest: Machine): Machine {
    const { interceptor } = this.behaviour;
    return interceptor ? intercept(honest, interceptor) : honest;
  }

  /** Replaces each vote. An urgent vote is drafted twice, and gets the same answer. */
  voting(lie: (truth: DraftVote) => DraftVote[]): { edit: Edit } {
    const told = new WeakMap<DraftVote, DraftVote[]>();
    const tell = (truth: DraftVote): DraftVote[] =>
      told.get(truth) ?? told.set(truth, lie(truth)).get(truth)!;
    return { edit: (draft) => ({ ...draft, votes: draft.votes.flatMap(tell) }) };
  }

  /** The vote, changed if need be to say "violation" or "clean". */
  saying(violation: boolean, truth: DraftVote): DraftVote {
    const { subject, vote } = truth;
    if (violation === isViolation(vote)) return truth;
    const firstBadTick = violation ? this.adversary.match.schedule.firstTick(subject.epoch) : 0;
    return this.cast(subject, { ...vote, firstBadTick });
  }

  /** A false vote, with the checksum that goes with it. */
  cast(subject: Envelope, vote: Vote): DraftVote {
    const { match, identity } = this.adversary;
    return this.falsely(draftVote(match, identity.index, subject, vote));
  }

  /** Marks a vote as false, so that sending it is recorded. */
  falsely(vote: DraftVote): DraftVote {
    this.unsent.add(vote);
    return vote;
  }

  isOn(atMs: number): boolean {
    const { start, stop = Infinity } = this.lying;
    return atMs >= 1000 * start && atMs < 1000 * stop;
  }

  /** The harness takes the earlier of this time and its own, so an urgent draft is stamped as it is made. */
  record(kind: 'lie' | 'mischief', { epoch, urgent }: Draft): void {
    const atMs = urgent ? Infinity : this.adversary.match.schedule.endMs(epoch);
    this.adversary.record({ kind, what: lieName(this.lying), atMs });
  }
}
