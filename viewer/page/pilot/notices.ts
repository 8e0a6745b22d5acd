import type { Explanation, StreamMessage } from '../../api.js';
import { counted } from '../format.js';
import { majorityError } from '../panels/reasons.js';
import type { Notice } from './hud.js';

const PLACES = ['First', 'Second', 'Third'];

export const NOTICES = {
  passenger: { title: 'The computer is flying', text: 'Steer to take over.', tone: 'clear' },
  connecting: { title: 'Connecting…', text: 'The computer flies meanwhile.', tone: 'suspected' },
  cheated: {
    title: 'You teleported',
    text: 'Your ship has to sign that jump, for its referees to check.',
    tone: 'suspected',
  },
  uncaught: { title: 'No verdict', text: 'So far, you have got away with it.', tone: 'clear' },
  stalled: {
    title: 'The connection has stalled',
    text: 'The computer flies until it is back.',
    tone: 'suspected',
  },
  settling: {
    title: 'The race is over',
    text: 'The referees are replaying the leaders, for the podium.',
    tone: 'clear',
  },
  lost: {
    title: 'Your ship has gone to someone else',
    text: 'This page was away for more than 2 seconds, so the ship was free.',
    tone: 'suspected',
    offers: 'ship',
  },
  /** Until the verdict itself is here. */
  convicted: {
    title: 'Convicted',
    text: 'The referees have convicted your ship.',
    tone: 'convicted',
  },
} satisfies Record<string, Notice>;

/** `verdict` is the notice of the pilot's own conviction, if there is one. */
export function finished(
  { podium, interrupted }: Pick<Extract<StreamMessage, { type: 'end' }>, 'podium' | 'interrupted'>,
  own?: number,
  verdict?: Notice,
): Notice {
  const places = podium.slice(0, PLACES.length).map(({ peer, score }, place) => ({
    text: `${PLACES[place]}: ${peer === own ? 'you' : `peer ${peer}`}, with ${counted(score, 'target')}`,
    tone: 'clear' as const,
  }));
  const end = interrupted ? 'The match was stopped early' : 'The race is over';
  const text = places.length > 0 ? 'The podium:' : 'There is no podium.';
  // The server does not outlast an interruption.
  const shared = { facts: places, offers: interrupted ? undefined : ('viewer' as const) };
  if (verdict) return { ...verdict, text: `${verdict.text} ${end}. ${text}`, ...shared };
  const won = places.length > 0 && podium[0].peer === own;
  return { title: won ? 'You won' : end, text, tone: 'clear', ...shared };
}

export function noShip(reason: string): Notice {
  return { title: 'No ship', text: sentence(reason), tone: 'suspected', offers: 'ship' };
}

/** `known` may hold the verdicts on its referees. */
export function convicted(verdict: Explanation, known: Explanation[]): Notice {
  const { peer, detail, segment } = verdict;
  const liars = known
    .filter((other) => other.peer !== peer && other.segment?.mover === peer && votedFalsely(other))
    .sort((a, b) => a.peer - b.peer);
  // "Clean" comes an epoch after "violation", so a liar's verdict knows of more votes than its own did.
  const [votes] = [segment, ...liars.map((liar) => liar.segment)]
    .filter((one) => one?.epoch === segment?.epoch)
    .map((one) => one?.committee.flatMap(({ vote }) => vote ?? []) ?? [])
    .map((all) => all.filter(({ counted }) => counted !== false))
    .sort((a, b) => b.length - a.length);
  const against = votes.filter(({ outcome }) => outcome === 'violation').length;
  const facts: Notice['facts'] = [];
  if (segment?.mover === peer && votes.length > 0)
    facts.push({
      text: `On epoch ${segment.epoch}, ${against} of ${votes.length} referees voted “violation”.`,
      tone: 'clear',
    });
  const error = majorityError(verdict);
  if (error) facts.push({ text: error, tone: 'suspected' });
  if (liars.length > 0) {
    const names = new Intl.ListFormat('en-GB').format(liars.map((liar) => `${liar.peer}`));
    const text = `${liars.length > 1 ? 'Peers' : 'Peer'} ${names} voted falsely on your flight, and fell with you.`;
    facts.push({ text, tone: 'convicted' });
  }
  return { title: 'Convicted', text: sentence(detail), tone: 'convicted', facts };
}

/** A majority also convicts those whose votes were true. */
function votedFalsely({ peer, segment }: Explanation): boolean {
  return segment!.committee.some((member) => member.peer === peer && member.vote?.true === false);
}

function sentence(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');
}
