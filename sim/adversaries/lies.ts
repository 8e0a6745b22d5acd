// Every lie that a referee can tell. docs/scenarios.md describes each.
import { bytesOf } from '../../protocol/crypto.js';
import { openPacket } from '../../protocol/packet.js';
import { isViolation, type Ballot } from '../../protocol/vote.js';
import { draftVote, honestAuthor, NOTHING_SAID, type DraftVote } from '../../peer/author.js';
import type { Effect } from '../../peer/machine.js';
import { accusedIn } from '../../referee/proof.js';
import { customVote } from './custom.js';
import { packetIn } from './intercept.js';
import type { Edit, Liar, LieBehaviour } from './liar.js';

/** How far ahead of the clock a rushed vote is stamped: as far as the count of its audit. */
const RUSHED_EPOCHS = 2;

export const LIES = {
  acquit,
  abstain,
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
  rush,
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

/** Whether the lie is one that lets a colluder's bad segment pass. */
export function isLenient(lying?: { lie: string }): boolean {
  return lying?.lie === 'acquit' || lying?.lie === 'abstain';
}

/** Calls its audits, and neither votes nor abstains in any. */
function withhold(liar: Liar): { edit: Edit } {
  return {
    edit(draft) {
      if (draft.votes.length > 0) liar.record('mischief', draft);
      return { ...draft, votes: [], abstentions: [] };
    },
  };
}

function acquit(liar: Liar): LieBehaviour {
  const { colluders } = liar.adversary;
  const { edit } = liar.voting((truth) => [
    colluders.has(truth.subject.author) ? liar.saying(false, truth) : truth,
  ]);
  return covering(liar, edit);
}

/** Says of each colluder's segment that it could not judge it. Nobody can prove otherwise. */
function abstain(liar: Liar): LieBehaviour {
  const { colluders } = liar.adversary;
  return covering(liar, (draft) => {
    const owed = draft.votes.filter(({ subject }) => colluders.has(subject.author));
    if (owed.length > 0) liar.record('mischief', draft);
    const abstentions = owed.map(({ subject }) => ({
      mover: subject.author,
      epoch: subject.epoch,
    }));
    return {
      ...draft,
      votes: draft.votes.filter((vote) => !owed.includes(vote)),
      abstentions: [...draft.abstentions, ...abstentions],
    };
  });
}

/** Besides `edit`: it calls no audit on a colluder, checks none of its own accord, and passes on no evidence against one. */
function covering(liar: Liar, edit: Edit): LieBehaviour {
  const { colluders } = liar.adversary;
  return {
    edit: (draft) => ({
      ...edit(draft),
      calls: draft.calls.filter((mover) => !colluders.has(mover)),
      convicted: draft.convicted.filter((peer) => !colluders.has(peer)),
    }),
    interceptor: {
      rewrite(effect, nowMs, cause) {
        if (!liar.isOn(nowMs)) return [effect];
        if (effect.type === 'check' && !['vote', 'dispute'].includes(effect.request.purpose))
          return colluders.has(effect.request.segments[0].envelope.author) ? [] : [effect];
        const packet = packetIn(liar.adversary, effect, cause);
        if (packet?.type === 'testimony' && colluders.has(packet.header.author)) return [];
        return packet?.type === 'proof' && colluders.has(accusedIn(packet.proof)) ? [] : [effect];
      },
    },
  };
}

/**
 * Sends each true vote as soon as it has it, to all who follow the audit: under a header that is due,
 * and again under one that is not.
 */
function rush(liar: Liar): LieBehaviour {
  const { match, identity } = liar.adversary;
  const sign = honestAuthor(match, identity);
  const followersOf = (mover: number, epoch: number): number[] => {
    const { sectors, election, everyone } = match;
    const all = sectors
      ? [...election.publicSeats(mover, epoch), ...sectors.keepersOf(mover, liar.adversary.serves)]
      : liar.adversary.online(everyone);
    return [...new Set(all)].filter((peer) => peer !== identity.index);
  };
  return {
    interceptor: {
      onEvent(event, nowMs) {
        if (event.type !== 'checked' || event.request.purpose !== 'vote' || !liar.isOn(nowMs))
          return [];
        liar.adversary.record({ kind: 'mischief', what: 'rush', atMs: nowMs });
        return event.request.segments.flatMap(({ envelope }, i) => {
          const votes = [draftVote(match, identity.index, envelope, event.votes[i])];
          const to = followersOf(envelope.author, envelope.epoch);
          return [envelope.epoch, envelope.epoch + RUSHED_EPOCHS].map((epoch): Effect => {
            const { packet } = sign({ ...NOTHING_SAID, epoch, urgent: true, votes });
            return { type: 'publish', bytes: packet, to };
          });
        });
      },
      rewrite: (effect) => [effect],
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
