import * as Plot from '@observablehq/plot';
import { count } from '../../figures.js';
import type { Gallery } from '../figure.js';
import { markup, type Content } from '../markup.js';
import { AMBER, BLUE, INK, RED, type LegendKey, type Picture } from '../picture.js';
import { drawTable } from '../table.js';
import { fitted, several, widthOf } from '../text.js';
import type { MatchHistory, Votes } from './history.js';
import { cheatOrLieOf, type IndexedPeer } from './peers.js';

const MAX_ROWS = 32;
const MIN_CELL = 15;
const ROW_HEIGHT = 22;

const CHEATER: LegendKey = { label: 'against a peer that cheated', glyph: 'square', color: BLUE };
const OTHER: LegendKey = {
  label: 'against a peer that never cheated',
  glyph: 'square',
  color: RED,
};
const PASSED: LegendKey = {
  label: '“clean” on a segment that held a cheat',
  glyph: 'square',
  color: AMBER,
};

/** One peer, or all with the same part where there are too many to draw. */
interface PeerGroup {
  label: string;
  members: IndexedPeer[];
}

interface Matrix {
  title: string;
  votes: Votes;
  keyOf(mover: IndexedPeer): LegendKey;
}

export function drawVotes(
  name: string,
  peers: readonly IndexedPeer[],
  { violations, passes }: MatchHistory,
  source: string,
  gallery: Gallery,
): Content {
  const any = (votes: Votes): boolean => votes.some((row) => row.size > 0);
  const figure = (file: string, matrix: Matrix, caption: string): Content =>
    any(matrix.votes) &&
    gallery.figure(file, (width) => pictureOf(matrix, peers, source, width), caption);
  const pairs = peers.flatMap((referee) => {
    const rows = [violations[referee.index], passes[referee.index]];
    return [...moversIn(rows)]
      .sort((a, b) => a - b)
      .map((mover) => {
        const cast = rows.map((row) => row.get(mover) ?? 0);
        return [referee.index, cheatOrLieOf(referee), mover, cheatOrLieOf(peers[mover]), ...cast];
      });
  });
  const table = drawTable({
    name: 'votes',
    head: ['Referee', 'Its part', 'Mover', 'Its part', 'Votes of “violation”', 'Cheats passed'],
    labels: 4,
    rows: pairs,
    caption: 'A row for each referee and mover between whom there was such a vote.',
    sheet: {
      columns: [
        'scenario',
        'referee',
        'referee_part',
        'mover',
        'mover_part',
        'violation_votes',
        'clean_votes_on_cheats',
      ],
      rows: pairs.map((pair) => [name, ...pair]),
    },
  });
  return [
    !any(violations) && markup`<p>No referee voted “violation”.</p>`,
    figure(
      'votes-against',
      {
        title: 'Who voted against whom',
        votes: violations,
        keyOf: (mover) => (mover.cheated_at_s === null ? OTHER : CHEATER),
      },
      'A cell counts the votes of “violation” that the referee of its row cast on the mover of its column; darker is more. Red is a vote against a peer that, by the injector’s record, never cheated. Peers with no such vote are left out.',
    ),
    figure(
      'votes-passing',
      { title: 'Who passed a cheat', votes: passes, keyOf: () => PASSED },
      'A cell counts the votes of “clean” on segments that really held a cheat. An honest referee is here only if its kernels could not see that cheat.',
    ),
    pairs.length > 0 && markup`<details><summary>The votes as a table</summary>${table}</details>`,
  ];
}

function moversIn(votes: Votes): Set<number> {
  return new Set(votes.flatMap((row) => [...row.keys()]));
}

/** A group never mixes peers that cheated with peers that did not, so that it has one colour. */
function groupsOf(peers: readonly IndexedPeer[], room: number): PeerGroup[] {
  const groups = new Map<string, IndexedPeer[]>();
  const rank = ({ role }: IndexedPeer): number =>
    ['cheater', 'corrupt-referee', 'honest'].indexOf(role);
  for (const peer of peers.toSorted((a, b) => rank(a) - rank(b))) {
    const idle = peer.cheat !== null && peer.cheated_at_s === null;
    const part = `${cheatOrLieOf(peer)}${idle ? ', idle' : ''}`;
    if (!groups.get(part)?.push(peer)) groups.set(part, [peer]);
  }
  return [...groups].flatMap(([part, members]) =>
    peers.length > room
      ? { label: `${part} ×${members.length}`, members }
      : members.map((peer) => ({ label: `#${peer.index} ${cheatOrLieOf(peer)}`, members: [peer] })),
  );
}

function pictureOf(
  matrix: Matrix,
  peers: readonly IndexedPeer[],
  source: string,
  width: number,
): Picture {
  const { title, votes } = matrix;
  const referees = peers.filter(({ index }) => votes[index].size > 0);
  const judged = moversIn(votes);
  const movers = peers.filter(({ index }) => judged.has(index));
  const labelled = (parties: PeerGroup[]): string[] =>
    parties.map(({ label }) => fitted(label, width / 3));
  const extent = (labels: string[]): number => Math.max(...labels.map((label) => widthOf(label)));

  const rows = groupsOf(referees, MAX_ROWS);
  const marginLeft = extent(labelled(rows)) + 26;
  const room = width - marginLeft - 28;
  const columns = groupsOf(movers, room / MIN_CELL);
  // Where there is room, a column's label stands upright, on two lines.
  const stacked = labelled(columns).map((label) => label.replace(/ (?=×)|(?<=^#\d+) /, '\n'));
  const needed = extent(stacked.flatMap((label) => label.split('\n'))) + 4;
  const upright = needed * columns.length <= room;
  const cellWidth = Math.min(room / columns.length, upright ? Math.max(needed, 72) : 48);
  const marginTop = upright ? 52 : extent(labelled(columns)) + 26;

  const cells = rows.flatMap((row, y) =>
    columns.flatMap((column, x) => {
      const within = new Set(column.members.map(({ index }) => index));
      let n = 0;
      for (const referee of row.members)
        for (const [mover, cast] of votes[referee.index]) if (within.has(mover)) n += cast;
      const tip = `${row.label} on ${column.label}: ${several(n, 'vote')}`;
      return n === 0 ? [] : { x, y, n, tip, key: matrix.keyOf(column.members[0]) };
    }),
  );
  const most = Math.max(...cells.map(({ n }) => n));
  const axis = (labels: string[], label: string): Plot.ScaleOptions => ({
    type: 'band',
    domain: [...labels.keys()],
    tickFormat: (i: number) => labels[i],
    tickSize: 0,
    tickPadding: 5,
    padding: 0.06,
    grid: true,
    label,
  });
  const grouped = rows.length < referees.length || columns.length < movers.length;
  type Cell = (typeof cells)[number];
  return {
    title,
    subtitle: `${source} The darkest cell is ${several(most, 'vote')}.${grouped ? ' “×” marks peers with one part, added together.' : ''}`,
    keys: [CHEATER, OTHER, PASSED].filter((key) => cells.some((cell) => cell.key === key)),
    panels: [
      {
        plot: (panelWidth) => ({
          height: marginTop + Math.max(48, ROW_HEIGHT * rows.length) + 4,
          marginTop,
          marginLeft,
          marginBottom: 4,
          marginRight: panelWidth - marginLeft - cellWidth * columns.length,
          x: {
            ...axis(upright ? stacked : labelled(columns), 'mover'),
            axis: 'top',
            tickRotate: upright ? 0 : -90,
          },
          y: axis(labelled(rows), 'referee'),
          color: { type: 'identity' },
          opacity: { type: 'identity' },
          marks: [
            Plot.cell(cells, { x: 'x', y: 'y', fill: 'white' }),
            Plot.cell(cells, {
              x: 'x',
              y: 'y',
              fill: ({ key }: Cell) => key.color,
              fillOpacity: ({ n }: Cell) => 0.15 + (0.5 * n) / most,
              title: 'tip',
            }),
            widthOf(count(most), 11) < cellWidth - 2
              ? Plot.text(cells, {
                  x: 'x',
                  y: 'y',
                  text: ({ n }: Cell) => count(n),
                  fontSize: 11,
                  fill: INK,
                  pointerEvents: 'none',
                })
              : null,
          ],
        }),
      },
    ],
  };
}
