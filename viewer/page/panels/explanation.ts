import type { Explanation } from '../../api.js';
import { ask, reasonOf } from '../client.js';
import { button, html, icon, write } from '../dom.js';
import { onsetOf, type Segment } from '../scene/segment-paths.js';
import type { Story } from '../story.js';
import { clock, offenceName, peerName } from '../format.js';
import { gapPlot } from './gap-plot.js';
import {
  earlierCheating,
  majorityError,
  onlyTheUpdate,
  recountOf,
  SILENCE,
  withoutVotes,
} from './reasons.js';

const TWO_FACED =
  'The mover signed two segments for this epoch. Referees who were given different ones can differ, and both be true.';

export interface Actions {
  seek(tick: number, toEvidence: boolean): void;
  explain(peer: number): void;
}

/** Why a peer was convicted. */
export function explanationOf(verdict: Explanation, story: Story, actions: Actions): Node {
  const { peer, segment, offence, update_tick: update } = verdict;
  const onset = segment && onsetOf(segment);
  const fact = (name: string, value: Node | string, className = '') =>
    html('div', { class: className }, html('dt', {}, name), html('dd', {}, value));
  const note = (text?: string | false | null) => text && html('p', { class: 'detail' }, text);
  const error = majorityError(verdict);
  const moment = (tick: number, toEvidence = true) =>
    button(
      () => actions.seek(tick, toEvidence),
      { class: 'link' },
      `${tick} · ${clock(tick, story.info.tick_rate)}`,
    );

  return html(
    'div',
    {},
    html('p', { class: 'sentence' }, verdict.detail),
    html('p', { class: 'offence' }, offenceName(offence) + (error ? `. ${error}` : '')),
    html(
      'dl',
      {},
      segment && fact('Segment', `${peerName(segment.mover)}, epoch ${segment.epoch}`),
      update !== undefined && fact('False update', moment(update)),
      segment &&
        (onset !== null || update === undefined) &&
        fact('First bad tick', onset === null ? 'none' : moment(onset)),
      segment &&
        onset !== segment.first_bad_tick &&
        fact('Proved at checkpoint', moment(segment.first_bad_tick!)),
      fact('Convicted at tick', moment(verdict.tick, false)),
      story.truth && fact('Ground truth', truthAbout(peer, story), 'truth'),
    ),
    note(story.truth && earlierCheating(verdict)),
    note(withoutVotes(verdict) ?? onlyTheUpdate(verdict)),
    segment && gapPlot(segment),
    segment && committeeOf(segment, peer, story, actions),
    note(segment?.committee.some(({ vote }) => vote) && recountOf(verdict, !!story.truth)),
    note(segment && isTwoFaced(segment) && TWO_FACED),
    verdict.has_proof && downloadOf(peer),
  );
}

/** A plain link would fail with no word, or save the error in the proof's place. */
function downloadOf(peer: number): Node {
  const name = { download: `peer-${peer}.json` };
  const link = html('a', { href: `/api/proofs/${peer}`, ...name }, 'Download the proof');
  const failure = html('p', { class: 'offence', role: 'alert' });
  const save = async (): Promise<void> => {
    const href = URL.createObjectURL(await (await ask(`proofs/${peer}`)).blob());
    html('a', { href, ...name }).click();
  };
  link.onclick = (event) => {
    event.preventDefault();
    write(failure, '');
    save().catch((error: Error) => write(failure, `The proof was not saved. ${reasonOf(error)}`));
  };
  return html('div', {}, link, failure);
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
  const rows = segment.committee.map(({ peer, seat, vote, silence }) => {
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
        silence && html('small', {}, SILENCE[silence]),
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
