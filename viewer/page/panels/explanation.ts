import type { Explanation } from '../../api.js';
import { button, html, icon } from '../dom.js';
import { onsetOf, type Segment } from '../scene/segment-paths.js';
import type { Story } from '../story.js';
import { clock, offenceName, peerName } from '../format.js';
import { gapPlot } from './gap-plot.js';

const TWO_FACED =
  'The mover signed two segments for this epoch. Referees who were given different ones can differ, and both be true.';

export interface Actions {
  seek(tick: number): void;
  explain(peer: number): void;
}

/** Why a peer was convicted. */
export function explanationOf(verdict: Explanation, story: Story, actions: Actions): Node {
  const { peer, segment, offence } = verdict;
  const onset = segment && onsetOf(segment);
  const fact = (name: string, value: Node | string, className = '') =>
    html('div', { class: className }, html('dt', {}, name), html('dd', {}, value));
  const moment = (tick: number) =>
    button(
      () => actions.seek(tick),
      { class: 'link' },
      `${tick} · ${clock(tick, story.info.tick_rate)}`,
    );

  return html(
    'div',
    {},
    html('p', { class: 'offence' }, offenceName(offence)),
    html('p', { class: 'detail' }, verdict.detail),
    html(
      'dl',
      {},
      segment && fact('Segment', `${peerName(segment.mover)}, epoch ${segment.epoch}`),
      segment && fact('First bad tick', onset === null ? 'none' : moment(onset)),
      segment &&
        onset !== segment.first_bad_tick &&
        fact('Proved at checkpoint', moment(segment.first_bad_tick!)),
      fact('Convicted at tick', moment(verdict.tick)),
      story.truth && fact('Ground truth', truthAbout(peer, story), 'truth'),
    ),
    segment && gapPlot(segment),
    segment && committeeOf(segment, peer, story, actions),
    segment && isTwoFaced(segment) && html('p', { class: 'detail' }, TWO_FACED),
    verdict.has_proof &&
      html(
        'a',
        { href: `/api/proofs/${peer}`, download: `peer-${peer}.json` },
        'Download the proof',
      ),
  );
}

function isTwoFaced({ committee }: Segment): boolean {
  const answers = committee.flatMap(({ vote }) => (vote?.true ? [vote.first_bad_tick] : []));
  return new Set(answers).size > 1;
}

function truthAbout(peer: number, story: Story): string {
  const deed = story.truth!.deeds.find((one) => one.peer === peer);
  return deed ? `${deed.what}, from tick ${deed.tick}` : 'broke no rule';
}

function committeeOf(segment: Segment, convict: number, story: Story, actions: Actions): Node {
  const rows = segment.committee.map(({ peer, seat, vote }) => {
    const name =
      peer !== convict && story.verdicts.some((verdict) => verdict.peer === peer)
        ? button(() => actions.explain(peer), { class: 'link' }, peerName(peer))
        : peerName(peer);
    const role = story.role(peer);
    const at = vote?.first_bad_tick == null ? '' : ` at ${vote.first_bad_tick}`;
    return html(
      'tr',
      { class: peer === convict ? 'convict' : '' },
      html('th', { scope: 'row' }, name, role && html('span', { class: 'tag truth' }, role)),
      html('td', { class: 'seat' }, seat),
      html(
        'td',
        {},
        vote ? vote.outcome + at : 'no vote',
        vote?.counted === false && html('small', {}, 'not counted'),
      ),
      vote
        ? html(
            'td',
            { class: vote.true ? 'right' : 'wrong' },
            icon(vote.true ? 'right' : 'wrong'),
            `${vote.true}`,
          )
        : html('td'),
    );
  });
  if (rows.length === 0) return html('p', { class: 'detail' }, 'No committee sat on this segment.');
  const heads = ['Referee', 'Seat', 'Vote', 'Recount'].map((name) =>
    html('th', { scope: 'col' }, name),
  );
  return html(
    'table',
    { id: 'committee', 'aria-label': 'The committee' },
    html('thead', {}, html('tr', {}, ...heads)),
    html('tbody', {}, ...rows),
  );
}
