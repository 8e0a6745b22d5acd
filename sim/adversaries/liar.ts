import type { Author, Draft } from '../../peer/author.js';
import type { Machine } from '../../peer/machine.js';
import type { Envelope } from '../../protocol/envelope.js';
import { isViolation, sameVote, type Vote } from '../../protocol/vote.js';
import type { AdversaryContext } from './context.js';
import { lieName } from './custom.js';
import { intercept, type Interceptor } from './intercept.js';

/** What a lie does. */
export interface LieBehaviour {
  /** Changes each draft before it is signed, while the lie is on. */
  edit(draft: Draft): Draft;
  interceptor?: Interceptor;
}

/** A corrupt referee: an honest peer whose drafts are edited before they are signed. */
export class Liar {
  /** The true votes of the last draft. */
  lastVotes: Draft['votes'] = [];
  private committedFalsely = false;
  private readonly behaviour: LieBehaviour;

  constructor(
    readonly lying: { lie: string; name?: string; start: number; stop?: number },
    readonly adversary: AdversaryContext,
    behaviourOf: (liar: Liar) => LieBehaviour,
  ) {
    this.behaviour = behaviourOf(this);
  }

  author(honest: Author): Author {
    return (draft) => {
      const on = this.isOn(this.adversary.match.schedule.endMs(draft.epoch));
      const edited = on ? this.behaviour.edit(draft) : draft;
      // A vote is cast when it is revealed, an epoch after its commitment.
      if (this.committedFalsely) this.record('lie', draft);
      this.lastVotes = draft.votes;
      this.committedFalsely = edited.votes.some(({ subject, vote }) =>
        draft.votes.some((truth) => truth.subject === subject && !sameVote(truth.vote, vote)),
      );
      return honest(edited);
    };
  }

  machine(honest: Machine): Machine {
    const { interceptor } = this.behaviour;
    return interceptor ? intercept(honest, interceptor) : honest;
  }

  /** `vote`, changed if need be to say "violation" or "clean". */
  saying(violation: boolean, vote: Vote, { epoch }: Envelope): Vote {
    if (violation === isViolation(vote)) return vote;
    return {
      ...vote,
      firstBadTick: violation ? this.adversary.match.schedule.firstTick(epoch) : 0,
    };
  }

  isOn(atMs: number): boolean {
    const { start, stop = Infinity } = this.lying;
    return atMs >= 1000 * start && atMs < 1000 * stop;
  }

  record(kind: 'lie' | 'mischief', { epoch }: Draft): void {
    this.adversary.record({
      kind,
      what: lieName(this.lying),
      atMs: this.adversary.match.schedule.endMs(epoch),
    });
  }
}
