import { architectureLabel } from '../../../sim/baselines/architectures.js';
import type { MatchResult, Result } from '../../../sim/score/result.js';
import { count } from '../../figures.js';
import { matchesWithPodium } from '../../podium.js';
import { markup, type Content } from '../markup.js';
import { drawTable } from '../table.js';
import { cheatOrLieOf } from './peers.js';

/** False where the match has no podium. */
export function drawPodium(result: Result): Content {
  const matches = matchesWithPodium(result);
  if (matches.length === 0) return false;
  const length = Math.max(...matches.map(([, { podium }]) => podium.length));
  if (length === 0) return markup`<p class="none">Nobody was placed.</p>`;
  return drawTable({
    name: 'podium',
    head: ['Place', ...matches.map(([architecture]) => architectureLabel(architecture))],
    labels: Infinity,
    rows: Array.from({ length }, (_, place) => [
      place + 1,
      ...matches.map(([, match]) => drawPlace(match, place)),
    ]),
    caption: [
      'The podium that most honest peers have. Each of them replayed every place’s whole chain. Of equal scores, the one reached first wins.',
      matches.length > 1 &&
        ' Each baseline is a match of its own, in which the trusted node places those that it has not convicted.',
    ],
    sheet: {
      columns: ['scenario', 'architecture', 'place', 'peer', 'score'],
      rows: matches.flatMap(([architecture, { podium }]) =>
        podium.map(({ peer, score }, place) => [
          result.scenario.name,
          architecture,
          place + 1,
          peer,
          score,
        ]),
      ),
    },
  });
}

function drawPlace({ podium, peers }: MatchResult, place: number): Content {
  if (place >= podium.length) return markup`<span class="none">nobody</span>`;
  const { peer, score } = podium[place];
  const cheated = peers[peer].cheated_at_s !== null;
  const part = `${cheatOrLieOf(peers[peer])}${cheated ? ', and cheated' : ''}`;
  return markup`<span class="${cheated && 'bad'}">#${peer} with ${count(score)}</span><small>${part}</small>`;
}
