// Verifies the proofs of release 0.1.0. They are signed, so they cannot be migrated, and this folder
// must go on giving that release's verdicts. Nothing outside it knows their messages.
import type { LoadedKernel } from '../../games/plug-ins/loaded.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { Fault } from '../../protocol/game.js';
import { ProtocolError } from '../../protocol/limits.js';
import { equivocationOf, faultOf, lieOf, secondsAt } from '../../referee/describe.js';
import { firstTickOf, readCharter, tryDecode, type Match } from './charter.js';
import {
  holds,
  movementIn,
  readExhibit,
  readUpdate,
  refereeingIn,
  same,
  signedBy,
  type Entry,
  type Exhibit,
  type Section,
} from './exhibit.js';
import { Offence, Packet, type Signed } from './generated/messages.js';
import { continues, contradiction, judge, startsAtSpawn, ticksDue } from './movement.js';

export type Format1Verification =
  | { valid: false; reason: string }
  | {
      valid: true;
      /** The accused's place on the roster. */
      peer: number;
      publicKey: Bytes;
      matchId: Bytes;
      charge: { offence: string; tick: number; detail: string };
    };

/** What the exhibits show. Without a tick, it is the first of the first exhibit's epoch. */
type Shown = { tick?: number } & (Fault | { sentence: string });

const SECTIONS: Section[] = ['segment', 'refereeing'];

/** For each offence: the sections that each exhibit carries, and the check that they prove it. */
const OFFENCES: Record<
  Offence,
  { sections: Section[][]; show(match: Match, exhibits: Exhibit[], update?: Signed): Shown }
> = {
  BAD_SEGMENT: { sections: [['segment']], show: badSegment },
  BROKEN_CHAIN: { sections: [['segment'], ['segment']], show: brokenChain },
  EQUIVOCATION: { sections: [[], []], show: equivocation },
  FALSE_VOTE: { sections: [['refereeing'], ['segment']], show: falseVote },
  DOUBLE_VOTE: { sections: [['refereeing']], show: doubleVote },
  FALSE_UPDATE: { sections: [['segment']], show: falseUpdate },
};

/** Throws a MissingPlugInError if the check takes a kernel that is neither built in nor among `plugIns`. */
export function verifyFormat1(
  charter: Bytes,
  packet: Bytes,
  plugIns: readonly LoadedKernel[],
): Format1Verification {
  try {
    return verify(readCharter(charter, plugIns), packet);
  } catch (error) {
    if (error instanceof ProtocolError) return { valid: false, reason: error.message };
    throw error;
  }
}

function refuse(reason: string): never {
  throw new ProtocolError(reason);
}

function verify(match: Match, packet: Bytes): Format1Verification {
  const malformed = 'its evidence is malformed';
  const proof = packet.length <= 512 * 1024 ? tryDecode(Packet, packet)?.proof : undefined;
  if (!proof || proof.exhibits.length === 0) refuse(malformed);
  const exhibits = proof.exhibits.map((one) => readExhibit(match, one) ?? refuse(malformed));
  const [{ offence }, { author, epoch }] = [proof, exhibits[0]];
  const { sections } = OFFENCES[offence];

  const falseStart = offence === Offence.BROKEN_CHAIN && epoch === 0;
  if (exhibits.length !== (falseStart ? 1 : sections.length))
    refuse('it has the wrong number of exhibits');
  const authentic = (exhibit: Exhibit): boolean =>
    signedBy(match, exhibit.author, 'header', exhibit.header) &&
    SECTIONS.every((section) => exhibit[section].length === 0 || holds(exhibit, section));
  if (!exhibits.every(authentic)) refuse('an exhibit is not what its author signed for this match');
  if (!exhibits.every((exhibit, i) => sections[i].every((section) => holds(exhibit, section))))
    refuse('an exhibit lacks a section');
  const shown = OFFENCES[offence].show(match, exhibits, proof.update);

  const needed = exhibits.map((exhibit, i) => {
    const [segment, refereeing] = SECTIONS.map((section) =>
      sections[i].includes(section) ? exhibit[section] : new Uint8Array(0),
    );
    return { header: exhibit.header, segment, refereeing };
  });
  const update = offence === Offence.FALSE_UPDATE ? proof.update : undefined;
  if (!same(Packet.encode({ proof: { offence, exhibits: needed, update } }), packet))
    refuse('its evidence holds bytes that prove nothing');

  const { tick = firstTickOf(match, epoch) } = shown;
  const when = secondsAt(tick, match.rules.tickRate);
  return {
    valid: true,
    peer: author,
    publicKey: match.members[author].publicKey,
    matchId: match.id,
    charge: {
      offence: offence.toLowerCase().replace('_', '-'),
      tick,
      detail: 'sentence' in shown ? shown.sentence : `At ${when} ${faultOf(author, shown)}.`,
    },
  };
}

function badSegment(match: Match, [exhibit]: Exhibit[]): Shown {
  const movement = movementIn(match, exhibit);
  if (movement) {
    const { fault, firstBadTick } = judge(match, movement);
    if (fault) return { ...fault, tick: firstBadTick };
  } else if (ticksDue(match, exhibit) > 0 || exhibit.segment.length > 0) {
    const due = match.rules.surroundings?.collisions
      ? 'what was due, or cites what was not signed'
      : 'the samples that were due';
    return { claim: `its segment for epoch ${exhibit.epoch} does not hold ${due}` };
  }
  refuse('the segment keeps the rules');
}

function brokenChain(match: Match, exhibits: Exhibit[]): Shown {
  const [{ author, epoch }, earlier] = [exhibits[0], exhibits.at(1)];
  if (earlier && (earlier.author !== author || earlier.epoch !== epoch - 1))
    refuse('the segments are not consecutive');
  const [movement, before] = exhibits.map(
    (exhibit) => movementIn(match, exhibit) ?? refuse('an exhibit holds no segment'),
  );
  if (earlier ? continues(movement, before) : startsAtSpawn(match, movement))
    refuse('the chain is whole');
  return {
    claim: earlier
      ? `its segment for epoch ${epoch} does not go on from the one it signed for epoch ${earlier.epoch}`
      : 'its first segment does not start from its spawn',
  };
}

function equivocation(match: Match, [a, b]: Exhibit[]): Shown {
  if (a.author !== b.author || a.epoch !== b.epoch) refuse('the headers are for different slots');
  if (same(a.header.payload, b.header.payload)) refuse('the headers are the same');
  const from = secondsAt(firstTickOf(match, a.epoch), match.rules.tickRate);
  return { sentence: equivocationOf(a.author, a.epoch, from) };
}

function falseVote(match: Match, [referee, mover]: Exhibit[]): Shown {
  const none = 'the referee cast no false vote on that segment';
  const truth = judge(match, movementIn(match, mover) ?? refuse(none));
  const ballot = refereeingIn(match, referee)?.ballots.find(
    ({ subject, vote }) =>
      subject.author === mover.author &&
      subject.epoch === mover.epoch &&
      same(subject.segmentHash, mover.segmentHash) &&
      (vote.firstBadTick !== truth.firstBadTick || vote.checksum !== truth.checksum),
  );
  const { vote } = ballot ?? refuse(none);
  const tick = truth.firstBadTick || vote.firstBadTick || firstTickOf(match, mover.epoch);
  const when = secondsAt(tick, match.rules.tickRate);
  const parties = { referee: referee.author, mover: mover.author, when };
  return { sentence: lieOf(parties, vote, truth, truth.fault), tick };
}

function doubleVote(match: Match, [exhibit]: Exhibit[]): Shown {
  const conflictIn = (entries: Entry[] = []): Entry | undefined =>
    entries.find((a, i) =>
      entries.some((b, j) => j < i && a.mover === b.mover && !same(a.bytes, b.bytes)),
    );
  const { commitments, ballots } = refereeingIn(match, exhibit) ?? {};
  const { mover } =
    conflictIn(commitments) ??
    conflictIn(ballots) ??
    refuse('the referee voted once on each mover');
  return {
    sentence: `Peer ${exhibit.author} signed two different votes on peer ${mover}, in its envelope for epoch ${exhibit.epoch}.`,
  };
}

function falseUpdate(match: Match, [exhibit]: Exhibit[], signed?: Signed): Shown {
  const update =
    readUpdate(match, signed) ?? refuse('the update is not what its mover signed for this match');
  const movement = movementIn(match, exhibit);
  const claim = movement && contradiction(movement, update);
  if (!claim) refuse('the segment does not contradict the update');
  return { claim, tick: update.tick };
}
