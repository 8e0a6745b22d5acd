// Every lie that a referee can tell. docs/adversaries.md describes each.
import { bytesOf } from '../../protocol/crypto.js';
import { openPacket } from '../../protocol/packet.js';
import { isViolation, type Ballot } from '../../protocol/vote.js';
import type { DraftVote } from '../../peer/author.js';
import { accusedIn } from '../../referee/proof.js';
import { customVote } from './custom.js';
import { isOutgoing } from './intercept.js';
import type { Liar, LieBehaviour } from './liar.js';

export const LIES = {
  acquit,
  frame: (liar) =>
    liar.voting((truth) =>
      liar.adversary.colluders.has(truth.subject.author) ? [truth] : [liar.saying(true, truth)],
    ),
  random: (liar) => liar.voting((truth) => [liar.saying(liar.adversary.random() >= 0.5, truth)]),
  lazy: (liar) =>
    liar.voting(({ subject }) => {
      const checksum = Math.floor(liar.adversary.random() * 2 ** 32);
      return [liar.cast(subject, { firstBadTick: 0, checksum })];
    }),
  'double-vote': (liar) =>
    liar.voting((truth) => [truth, liar.saying(!isViolation(truth.vote), truth)]),
  copy,
  silent: (liar) => ({ edit: (draft) => ({ ...withhold(liar).edit(draft), calls: [] }) }),
  withhold,
  custom: (liar) =>
    liar.voting((truth) => {
      const due = isViolation(truth.vote) ? 'violation' : 'clean';
      const finding = customVote(liar.lying, liar.adversary, truth.subject, due);
      return [liar.saying(finding === 'violation', truth)];
    }),
} satisfies Record<string, (liar: Liar) => LieBehaviour>;

export const LIE_NAMES = (Object.keys(LIES) as (keyof typeof LIES)[]).filter(
  (lie) => lie !== 'custom',
);

/** Calls its audits, and neither votes nor abstains in any. */
function withhold(liar: Liar): LieBehaviour {
  return {
    edit(draft) {
      if (draft.votes.length > 0) liar.record('mischief', draft);
      return { ...draft, votes: [], abstentions: [] };
    },
  };
}

/** Votes "clean" on colluders, checks none of its own accord, and passes on no evidence against one. */
function acquit(liar: Liar): LieBehaviour {
  const { match, colluders } = liar.adversary;
  const lenient = liar.voting((truth) => [
    colluders.has(truth.subject.author) ? liar.saying(false, truth) : truth,
  ]);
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

/** Does no work: it waits for a colleague's vote, and signs the same outcome and checksum. */
function copy(liar: Liar): LieBehaviour {
  const { match } = liar.adversary;
  /** By mover: the latest ballot seen. */
  const seen = new Map<number, Ballot>();
  let waiting: DraftVote[] = [];
  return {
    edit(draft) {
      if (draft.urgent) return { ...draft, votes: [] };
      const votes: DraftVote[] = [];
      waiting = [...waiting, ...draft.votes].filter(({ subject, vote }) => {
        const ballot = seen.get(subject.author);
        if (ballot?.header !== subject.key) return subject.epoch >= draft.epoch - 1;
        // It does not know the value behind the checksum, so the harness is given a wrong one.
        const copied = { firstBadTick: ballot.firstBadTick, checksum: ~vote.checksum >>> 0 };
        votes.push(liar.falsely({ subject, vote: copied, checksum: bytesOf(ballot.checksum) }));
        return false;
      });
      return { ...draft, calls: [], votes };
    },
    interceptor: {
      onEvent(event) {
        const packet = event.type === 'packet' && openPacket(match, event.bytes);
        const envelope = packet && 'envelope' in packet ? packet.envelope : undefined;
        for (const ballot of envelope?.refereeing?.ballots ?? []) seen.set(ballot.mover, ballot);
      },
      rewrite: (effect) => [effect],
    },
  };
}
