import { html, svg } from '../dom.js';
import { length } from '../format.js';
import { onsetOf, straysOf, type Segment } from '../scene/segment-paths.js';

const [LEFT, RIGHT, TOP, BOTTOM] = [2, 318, 8, 66];
const NO_GAP =
  'The two paths agree. Either the rule that was broken is about something else, or the ship strayed at the end of the epoch before, which the kernels look back on.';

/** How far the claimed path strays at each tick, which in space may be too little to see. */
export function gapPlot(segment: Segment): HTMLElement | null {
  const { mover, lawful, first_tick } = segment;
  const onset = onsetOf(segment);
  const gaps = straysOf(segment);
  const widest = Math.max(0, ...gaps);
  if (gaps.length < 2 || (onset === null && (!lawful || widest === 0))) return null;
  if (widest === 0) return html('p', { class: 'detail' }, NO_GAP);

  const x = (i: number) => LEFT + ((RIGHT - LEFT) * i) / (gaps.length - 1);
  const line = gaps
    .map((gap, i) => `${x(i)},${BOTTOM - ((BOTTOM - TOP) * gap) / widest}`)
    .join(' ');
  const bad = onset === null ? null : x(onset - first_tick);
  const caption = lawful
    ? `Peer ${mover}'s path strays up to ${length(widest)} from the rules' own`
    : `Peer ${mover} leaves a steady course by up to ${length(widest)} in one tick`;
  return html(
    'figure',
    {},
    html('figcaption', {}, caption),
    svg(
      'svg',
      { viewBox: '0 0 320 84', role: 'img', 'aria-label': caption },
      svg('polygon', { class: 'gap', points: `${LEFT},${BOTTOM} ${line} ${RIGHT},${BOTTOM}` }),
      bad !== null && svg('path', { class: 'first-bad', d: `M${bad} ${TOP}V${BOTTOM + 4}` }),
      svg('polyline', { class: 'claimed', points: line }),
      svg('path', { class: 'lawful', d: `M${LEFT} ${BOTTOM}H${RIGHT}` }),
      svg('text', { x: LEFT, y: 82 }, `tick ${first_tick}`),
      svg('text', { x: RIGHT, y: 82, 'text-anchor': 'end' }, `${first_tick + gaps.length - 1}`),
    ),
  );
}
