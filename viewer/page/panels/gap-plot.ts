import { html, svg } from '../dom.js';
import { onsetOf, type Segment } from '../scene/segment-paths.js';
import { length } from '../format.js';

const [LEFT, RIGHT, TOP, BOTTOM] = [2, 318, 8, 66];
const NO_GAP =
  'The two paths agree. Either the rule that it broke is about something else, or it strayed at the end of the epoch before, which the kernels look back on.';

/** How far the claimed path is from the lawful one at each tick, which in space may be too little to see. */
export function gapPlot(segment: Segment): HTMLElement | null {
  const { claimed, lawful, first_tick } = segment;
  const onset = onsetOf(segment);
  const gaps = (lawful ?? [])
    .slice(0, claimed.length)
    .map((point, i) => Math.hypot(...point.map((value, axis) => value - claimed[i][axis])));
  const widest = Math.max(0, ...gaps);
  if (gaps.length < 2) return null;
  if (widest === 0) return onset === null ? null : html('p', { class: 'detail' }, NO_GAP);

  const x = (i: number) => LEFT + ((RIGHT - LEFT) * i) / (gaps.length - 1);
  const line = gaps
    .map((gap, i) => `${x(i)},${BOTTOM - ((BOTTOM - TOP) * gap) / widest}`)
    .join(' ');
  const bad = onset === null ? null : x(onset - first_tick);
  const caption = `Its path strays up to ${length(widest)} from the rules' own`;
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
