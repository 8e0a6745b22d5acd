import type { Author, Draft } from '../../peer/author.js';
import type { Machine } from '../../peer/machine.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import type { Envelope } from '../../protocol/envelope.js';
import { type Ballot } from '../../protocol/envelope.js';
import * as wire from '../../protocol/generated/wire.js';
import { openPacket } from '../../protocol/packet.js';
import { isViolation, sameVote, type Vote } from '../../protocol/vote.js';
import { accusedIn } from '../../referee/proof.js';
import type { Lying } from '../participants/participants.js';
import type { AdversaryContext } from './context.js';
import { customVote, lieName } from './custom.js';
import { intercept, isOutgoing } from './intercept.js';

/** How long a copier holds its envelope back to read the others', as a share of an epoch. */
const COPYING_PAUSE = 0.4;

/** A corrupt referee: an honest peer whose drafts are edited before they are signed. */
export class Liar {
  /** The true votes of the last draft, and whether what was committed in their place is false. */
  private last = { votes: [] as Draft['votes'], committedFalsely: false };
  /** For `copy`: the latest ballot that it has seen on each mover. */
  private readonly overheard = new Map<number, Ballot>();

  constructor(
    private readonly lying: Lying,
    private readonly adversary: AdversaryContext,
  ) {}

  author(honest: Author): Author {
    return (draft) => {
      const told = this.isOn(this.adversary.match.schedule.endMs(draft.epoch))
        ? this.edit(draft)
        : draft;
      // A vote is cast when it is revealed, an epoch after its commitment.
      if (this.last.committedFalsely) this.record('lie', draft);
      const isFalse = ({ subject, vote }: Draft['votes'][number]): boolean =>
        draft.votes.some((truth) => truth.subject === subject && !sameVote(truth.vote, vote));
      this.last = { votes: draft.votes, committedFalsely: told.votes.some(isFalse) };
      return honest(told);
    };
  }

  machine(honest: Machine): Machine {
    if (this.lying.lie === 'acquit') return this.looksAway(honest);
    return this.lying.lie === 'copy' ? this.eavesdrops(honest) : honest;
  }

  private edit(draft: Draft): Draft {
    const { colluders, match } = this.adversary;
    const voting = (lie: (vote: Vote, subject: Envelope) => Vote): Draft => ({
      ...draft,
      votes: draft.votes.map(({ subject, vote }) => ({ subject, vote: lie(vote, subject) })),
    });
    const clean = (vote: Vote): Vote => ({ ...vote, firstBadTick: 0 });
    const guilty = (vote: Vote, { epoch }: Envelope): Vote =>
      isViolation(vote) ? vote : { ...vote, firstBadTick: match.schedule.firstTick(epoch) };

    switch (this.lying.lie) {
      case 'acquit':
        return {
          ...voting((vote, { author }) => (colluders.has(author) ? clean(vote) : vote)),
          calls: draft.calls.filter((mover) => !colluders.has(mover)),
          convicted: draft.convicted.filter((peer) => !colluders.has(peer)),
        };
      case 'frame':
        return voting((vote, subject) =>
          colluders.has(subject.author) ? vote : guilty(vote, subject),
        );
      case 'random':
        return voting((vote, subject) =>
          this.adversary.random() < 0.5 ? clean(vote) : guilty(vote, subject),
        );
      case 'custom':
        return voting((vote, subject) => {
          const truth = isViolation(vote) ? 'violation' : 'clean';
          const told = customVote(this.lying, this.adversary, subject, truth);
          return told === 'clean' ? clean(vote) : guilty(vote, subject);
        });
      case 'lazy':
        return voting(() => ({
          firstBadTick: 0,
          checksum: Math.floor(this.adversary.random() * 2 ** 32),
        }));
      case 'double-vote': {
        // Two commitments for one slot are already a proof, before either is opened.
        if (draft.votes.length > 0) this.record('lie', draft);
        const opposite = voting((vote, subject) =>
          isViolation(vote) ? clean(vote) : guilty(vote, subject),
        );
        return { ...draft, votes: [...draft.votes, ...opposite.votes].slice(0, 256) };
      }
      case 'silent':
        if (draft.votes.length > 0) this.record('mischief', draft);
        return { ...draft, votes: [] };
      case 'withhold':
        if (draft.reveals.length > 0) this.record('mischief', draft);
        return { ...draft, reveals: [] };
      case 'copy':
        if (draft.votes.length > 0) this.record('mischief', draft);
        return {
          ...draft,
          votes: [],
          reveals: draft.reveals.length > 0 ? draft.reveals : this.copies(draft),
        };
    }
  }

  private copies(draft: Draft): Draft['reveals'] {
    return this.last.votes.flatMap((truth) => {
      const ballot = this.overheard.get(truth.subject.author);
      if (!ballot?.subject.sameHeader(truth.subject)) return [];
      if (!sameVote(ballot.vote, truth.vote)) this.record('lie', draft);
      return wire.Ballot.encode({
        subject: ballot.subject.header,
        vote: ballot.vote,
        salt: NO_BYTES,
      });
    });
  }

  /** Checks no colluder of its own accord, and passes on no proof or testimony against one. */
  private looksAway(honest: Machine): Machine {
    const { match, colluders } = this.adversary;
    return intercept(honest, {
      rewrite: (effect, nowMs, cause) => {
        if (!this.isOn(nowMs)) return [effect];
        if (effect.type === 'check' && ['late', 'look-back'].includes(effect.request.purpose)) {
          return colluders.has(effect.request.segments[0].envelope.author) ? [] : [effect];
        }
        const carrier =
          effect.type === 'relay' && cause.type === 'packet' ? cause : isOutgoing(effect) && effect;
        const packet = carrier ? openPacket(match, carrier.bytes) : undefined;
        if (packet?.type === 'testimony' && colluders.has(packet.header.author)) return [];
        return packet?.type === 'proof' && colluders.has(accusedIn(packet.proof)) ? [] : [effect];
      },
    });
  }

  private eavesdrops(honest: Machine): Machine {
    const pauseMs = COPYING_PAUSE * this.adversary.match.schedule.epochMs;
    return intercept(honest, {
      hear: (event) => {
        const packet = event.type === 'packet' && openPacket(this.adversary.match, event.bytes);
        const heard = packet && 'envelope' in packet ? packet.envelope : undefined;
        for (const ballot of heard?.refereeing?.ballots ?? [])
          this.overheard.set(ballot.subject.author, ballot);
      },
      rewrite: (effect) => {
        const waits = effect.type === 'timer' && effect.alarm === 'epoch' && this.isOn(effect.atMs);
        return [waits ? { ...effect, atMs: effect.atMs + pauseMs } : effect];
      },
    });
  }

  private isOn(atMs: number): boolean {
    const { start, stop = Infinity } = this.lying;
    return atMs >= 1000 * start && atMs < 1000 * stop;
  }

  private record(kind: 'lie' | 'mischief', { epoch }: Draft): void {
    this.adversary.record({
      kind,
      what: lieName(this.lying),
      atMs: this.adversary.match.schedule.endMs(epoch),
    });
  }
}
