// Every lie that a referee can tell. docs/adversaries.md describes each.
import type { Draft } from '../../peer/author.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import type { Ballot, Envelope } from '../../protocol/envelope.js';
import * as wire from '../../protocol/generated/wire.js';
import { openPacket } from '../../protocol/packet.js';
import { isViolation, sameVote, type Vote } from '../../protocol/vote.js';
import { accusedIn } from '../../referee/proof.js';
import { customVote } from './custom.js';
import { isOutgoing } from './intercept.js';
import type { Liar, LieBehaviour } from './liar.js';

/** How long a copier holds its envelope back to read the others', as a share of an epoch. */
const COPYING_PAUSE = 0.4;

export const LIES = {
  acquit,
  frame: (liar) =>
    voting((vote, subject) =>
      liar.adversary.colluders.has(subject.author) ? vote : liar.saying(true, vote, subject),
    ),
  random: (liar) =>
    voting((vote, subject) => liar.saying(liar.adversary.random() >= 0.5, vote, subject)),
  lazy: ({ adversary }) =>
    voting(() => ({ firstBadTick: 0, checksum: Math.floor(adversary.random() * 2 ** 32) })),
  'double-vote': (liar) => ({
    edit(draft) {
      // Two commitments for one slot are already a proof, before either is opened.
      if (draft.votes.length > 0) liar.record('lie', draft);
      const opposite = voting((vote, subject) => liar.saying(!isViolation(vote), vote, subject));
      return { ...draft, votes: [...draft.votes, ...opposite.edit(draft).votes].slice(0, 256) };
    },
  }),
  copy,
  silent: (liar) => omitting(liar, 'votes'),
  withhold: (liar) => omitting(liar, 'reveals'),
  custom: (liar) =>
    voting((vote, subject) => {
      const truth = isViolation(vote) ? 'violation' : 'clean';
      const finding = customVote(liar.lying, liar.adversary, subject, truth);
      return liar.saying(finding === 'violation', vote, subject);
    }),
} satisfies Record<string, (liar: Liar) => LieBehaviour>;

export const LIE_NAMES = (Object.keys(LIES) as (keyof typeof LIES)[]).filter(
  (lie) => lie !== 'custom',
);

/** Replaces each vote. */
function voting(lie: (vote: Vote, subject: Envelope) => Vote): LieBehaviour {
  return {
    edit: (draft) => ({
      ...draft,
      votes: draft.votes.map(({ subject, vote }) => ({ subject, vote: lie(vote, subject) })),
    }),
  };
}

/** Leaves out the commitments, or the reveals. */
function omitting(liar: Liar, part: 'votes' | 'reveals'): LieBehaviour {
  return {
    edit(draft) {
      if (draft[part].length > 0) liar.record('mischief', draft);
      return { ...draft, [part]: [] };
    },
  };
}

/** Votes "clean" on colluders, checks none of its own accord, and passes on no evidence against one. */
function acquit(liar: Liar): LieBehaviour {
  const { match, colluders } = liar.adversary;
  const lenient = voting((vote, subject) =>
    colluders.has(subject.author) ? liar.saying(false, vote, subject) : vote,
  );
  return {
    edit: (draft) => ({
      ...lenient.edit(draft),
      calls: draft.calls.filter((mover) => !colluders.has(mover)),
      convicted: draft.convicted.filter((peer) => !colluders.has(peer)),
    }),
    interceptor: {
      rewrite(effect, nowMs, cause) {
        if (!liar.isOn(nowMs)) return [effect];
        if (effect.type === 'check' && ['late', 'look-back'].includes(effect.request.purpose)) {
          return colluders.has(effect.request.segments[0].envelope.author) ? [] : [effect];
        }
        const carrier =
          effect.type === 'relay' && cause.type === 'packet' ? cause : isOutgoing(effect) && effect;
        const packet = carrier ? openPacket(match, carrier.bytes) : undefined;
        if (packet?.type === 'testimony' && colluders.has(packet.header.author)) return [];
        return packet?.type === 'proof' && colluders.has(accusedIn(packet.proof)) ? [] : [effect];
      },
    },
  };
}

/** Commits to nothing, waits for the others' reveals, and repeats them. */
function copy(liar: Liar): LieBehaviour {
  const { match } = liar.adversary;
  const pauseMs = COPYING_PAUSE * match.schedule.epochMs;
  /** By mover: the latest ballot seen. */
  const seen = new Map<number, Ballot>();
  const copies = (draft: Draft): Draft['reveals'] =>
    liar.lastVotes.flatMap((truth) => {
      const ballot = seen.get(truth.subject.author);
      if (!ballot?.subject.sameHeader(truth.subject)) return [];
      const { subject, vote } = ballot;
      if (!sameVote(vote, truth.vote)) liar.record('lie', draft);
      return wire.Ballot.encode({ subject: subject.header, vote, salt: NO_BYTES });
    });
  return {
    edit(draft) {
      if (draft.votes.length > 0) liar.record('mischief', draft);
      return {
        ...draft,
        votes: [],
        reveals: draft.reveals.length > 0 ? draft.reveals : copies(draft),
      };
    },
    interceptor: {
      onEvent(event) {
        const packet = event.type === 'packet' && openPacket(match, event.bytes);
        const envelope = packet && 'envelope' in packet ? packet.envelope : undefined;
        for (const ballot of envelope?.refereeing?.ballots ?? [])
          seen.set(ballot.subject.author, ballot);
      },
      rewrite(effect) {
        const waits = effect.type === 'timer' && effect.alarm === 'epoch' && liar.isOn(effect.atMs);
        return [waits ? { ...effect, atMs: effect.atMs + pauseMs } : effect];
      },
    },
  };
}
