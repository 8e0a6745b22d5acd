import type { Explanation, Place } from '../../api.js';
import type { Notice } from './hud.js';

const MOST_PLACES = 3;

export const NOTICES = {
  passenger: { title: 'The computer is flying', text: 'Steer to take over.', tone: 'clear' },
  connecting: { title: 'Connecting…', text: 'The computer flies meanwhile.', tone: 'suspected' },
  cheated: {
    title: 'You teleported',
    text: 'Your ship has to sign that jump, for its referees to check.',
    tone: 'suspected',
  },
  uncaught: { title: 'No verdict', text: 'So far, you have got away with it.', tone: 'clear' },
  over: { title: 'The race is over', text: 'The terminal has the result.', tone: 'clear' },
} satisfies Record<string, Notice>;

/** `podium` is empty where the match has none. */
export function finished(podium: Place[], own: number): Notice {
  const facts = podium.slice(0, MOST_PLACES).map(({ peer, score }, place) => ({
    text: `${place + 1}. ${peer === own ? 'You' : `Peer ${peer}`}, with ${score}`,
    tone: 'clear' as const,
  }));
  return { ...NOTICES.over, ...(podium.at(0)?.peer === own && { title: 'You won' }), facts };
}

export function noShip(reason: string): Notice {
  return { title: 'No ship', text: sentence(reason), tone: 'suspected', offerLinks: true };
}

/** `known` may hold the verdicts on its referees. */
export function convicted({ peer, detail, segment }: Explanation, known: Explanation[]): Notice {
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
