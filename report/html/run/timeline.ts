import * as Plot from '@observablehq/plot';
import { merelyVanished } from '../../churn.js';
import { NONE, seconds } from '../../figures.js';
import type { Gallery } from '../figure.js';
import { markup, type Content } from '../markup.js';
import {
  AMBER,
  BLUE,
  FAINT,
  GREY,
  INK,
  PINK,
  RED,
  type LegendKey,
  type Picture,
} from '../picture.js';
import { drawTable } from '../table.js';
import { fitted, widthOf } from '../text.js';
import type { MatchHistory, PeerHistory } from './history.js';
import { byInterest, offenceOf, cheatOrLieOf, type IndexedPeer } from './peers.js';

const MAX_LANES = 32;
const LANE_HEIGHT = 36;

interface Lane extends PeerHistory {
  peer: IndexedPeer;
  /** Its first offence; failing that, its first unprovable misbehaviour. */
  startS: number | null;
}

interface Kind extends LegendKey {
  dy: number;
  times(lane: Lane): (number | null | undefined)[];
}

/** In a lane, the truth is on top, and the referees' work is under it. */
const KINDS: Kind[] = [
  { label: 'cheated', glyph: 'tick', color: RED, dy: -9, times: (lane) => lane.cheat },
  { label: 'lied', glyph: 'tick', color: PINK, dy: -9, times: (lane) => lane.lie },
  { label: 'misbehaved', glyph: 'tick', color: GREY, dy: -9, times: (lane) => lane.mischief },
  { label: 'audit called', glyph: 'ring', color: GREY, dy: 0, times: (lane) => lane.audits },
  {
    label: 'vote of “violation”',
    glyph: 'dot',
    color: BLUE,
    dy: 10,
    times: (lane) => lane.accusations,
  },
  {
    label: 'first suspected',
    glyph: 'triangle',
    color: AMBER,
    dy: 0,
    times: (lane) => [lane.suspected],
  },
  {
    label: 'convicted by some',
    glyph: 'diamond',
    color: '#9aa5b1',
    dy: 0,
    times: ({ peer, convicted }) => (peer.convicted_at_s === null ? [convicted] : []),
  },
  {
    label: 'convicted by all',
    glyph: 'diamond',
    color: INK,
    dy: 0,
    times: ({ peer }) => [peer.convicted_at_s],
  },
];

const STEPS: [column: string, title: string, at: (lane: Lane) => number | null | undefined][] = [
  ['first_offence_s', 'First offence', (lane) => lane.startS],
  ['cheat_audited_s', 'Audit called', (lane) => lane.cheatAudited],
  ['cheat_voted_against_s', 'Voted against', (lane) => lane.cheatAccused],
  ['first_conviction_s', 'First conviction', (lane) => lane.convicted],
  ['convicted_at_s', 'Convicted by all', (lane) => lane.peer.convicted_at_s],
];

export function drawTimeline(
  name: string,
  peers: readonly IndexedPeer[],
  { histories, endS }: MatchHistory,
  source: string,
  gallery: Gallery,
): Content {
  const lanes = peers
    .filter((peer) => !merelyVanished(peer))
    .toSorted(byInterest)
    .map((peer): Lane => ({
      ...histories[peer.index],
      peer,
      startS: offenceOf(peer) ?? peer.misbehaved_at_s,
    }))
    .filter(({ peer, startS }) => startS !== null || peer.standing !== 'clear');
  if (lanes.length === 0)
    return markup`<p>No peer broke a rule, and every peer that stayed ended clear, so there is no timeline to draw.</p>`;
  const table = drawTable({
    name: 'timeline',
    head: ['Peer', ...STEPS.map(([, title]) => title)],
    labels: 1,
    rows: lanes.map((lane) => [
      markup`#${lane.peer.index}<small>${cheatOrLieOf(lane.peer)}</small>`,
      ...STEPS.map(([, , at]) => markup`<span class="whole">${seconds(at(lane) ?? null)}</span>`),
    ]),
    caption: `Seconds from the start of the match. The audit and the vote are the first on a segment that really held a movement cheat. ${NONE} means that it never happened.`,
    sheet: {
      columns: ['scenario', 'peer', 'part', ...STEPS.map(([column]) => column)],
      rows: lanes.map((lane) => [
        name,
        lane.peer.index,
        cheatOrLieOf(lane.peer),
        ...STEPS.map(([, , at]) => at(lane) ?? null),
      ]),
    },
  });
  const convicted = lanes.filter(({ peer }) => peer.convicted_at_s !== null);
  const lengthOf = (some: Lane[]): number =>
    windowOf(some.slice(0, MAX_LANES), endS).reduce((from, to) => to - from);
  const cramped = convicted.length > 0 && lengthOf(convicted) < lengthOf(lanes) / 4;
  return [
    gallery.figure(
      'timeline',
      (width) => pictureOf(lanes, endS, source, width),
      'Read each row from left to right: what the peer really did is on top, and the audits and votes on its segments are below. The shaded stretch runs from its first offence to its conviction by every honest peer, or if that never came, to its leaving or the edge. Only audits of a segment that held a cheat or drew a “violation” are drawn, a vote of “violation” opens an audit with no call, and marks that would overlap are drawn once. A referee can be convicted for its own vote, with no audit of its movement: under the majority tally, merely for being outvoted.',
    ),
    cramped &&
      gallery.figure(
        'timeline-convicted',
        (width) => pictureOf(convicted, endS, `${source} Convicted peers only.`, width),
        'The same, closer up, for the peers that were convicted.',
      ),
    markup`<details><summary>The timeline as a table</summary>${table}</details>`,
  ];
}

/** The view ends with the last conviction, since a long match may be decided in its first seconds. */
function windowOf(lanes: readonly Lane[], endS: number): [number, number] {
  const last = Math.max(
    ...lanes.map(({ peer, startS }) => peer.convicted_at_s ?? Math.max(endS, startS ?? 0)),
  );
  const first = Math.min(
    ...lanes.map(({ startS, peer }) => (peer.falsely_convicted ? 0 : (startS ?? 0))),
  );
  return [first > last / 2 ? Math.floor(first) : 0, Math.floor(last) + 1];
}

function pictureOf(all: readonly Lane[], endS: number, source: string, width: number): Picture {
  const lanes = all.slice(0, MAX_LANES);
  const [from, to] = windowOf(lanes, endS);
  const labels = lanes.map(({ peer }) =>
    fitted(`#${peer.index} ${cheatOrLieOf(peer)}`, width / 3.2),
  );
  const marginLeft = Math.max(...labels.map((label) => widthOf(label))) + 6;
  const grain = (3 * (to - from)) / (width - marginLeft);

  const drawn = KINDS.map((kind) => ({
    kind,
    data: lanes.flatMap((lane, y) => {
      let last = -Infinity;
      return kind.times(lane).flatMap((x) => {
        if (typeof x !== 'number' || x < from || x > to || x - last < grain) return [];
        last = x;
        return { x, y };
      });
    }),
  })).filter(({ data }) => data.length > 0);
  const spans = lanes.flatMap(({ peer, startS }, y) => {
    const end = peer.convicted_at_s ?? Math.min(to, peer.left_at_s ?? to);
    return offenceOf(peer) === null || startS! > end ? [] : { y, x1: startS, x2: end };
  });
  const plot = {
    height: LANE_HEIGHT * lanes.length + 46,
    marginTop: 4,
    marginBottom: 42,
    marginLeft,
    marginRight: 12,
    x: {
      domain: [from, to],
      inset: 6,
      label: 'seconds into the match',
      labelAnchor: 'center',
      labelArrow: 'none',
      ticks: width / 90,
      grid: true,
    },
    y: {
      type: 'band',
      domain: [...lanes.keys()],
      padding: 0.12,
      tickSize: 0,
      tickPadding: 4,
      label: null,
      tickFormat: (y: number) => labels[y],
    },
    marks: [
      Plot.barX(spans, { y: 'y', x1: 'x1', x2: 'x2', fill: RED, fillOpacity: 0.1 }),
      Plot.ruleY([...lanes.keys()], { stroke: FAINT, dy: LANE_HEIGHT / 2 }),
      ...drawn.map(({ kind, data }) => markOf(kind, data)),
    ],
  } satisfies Plot.PlotOptions;
  return {
    title: 'From cheat to audit to conviction',
    subtitle: [
      source,
      ...(all.length > lanes.length
        ? [`${lanes.length} of ${all.length} peers are drawn, wrong verdicts first.`]
        : []),
      ...(to < endS
        ? [`Drawn up to the last conviction; the match went on to ${Math.round(endS)} s.`]
        : []),
    ].join(' '),
    keys: [
      ...drawn.map(({ kind }) => kind),
      ...(spans.length > 0
        ? [{ label: 'not yet convicted', glyph: 'band', color: RED } as const]
        : []),
    ],
    panels: [{ plot: () => plot }],
  };
}

function markOf({ glyph, color, dy }: Kind, data: { x: number; y: number }[]): Plot.Markish {
  const at = { x: 'x', y: 'y', dy };
  switch (glyph) {
    case 'tick':
      return Plot.tickX(data, { ...at, stroke: color, strokeWidth: 2, inset: 11 });
    case 'ring':
      return Plot.dot(data, { ...at, stroke: color, strokeWidth: 1.3, r: 3.5 });
    case 'dot':
      return Plot.dot(data, { ...at, fill: color, r: 3.5 });
    default:
      return Plot.dot(data, {
        ...at,
        fill: color,
        r: 4.5,
        symbol: glyph === 'diamond' ? 'diamond' : 'triangle',
      });
  }
}
