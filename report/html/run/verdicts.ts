import { isModule } from '../../../games/plug-ins/entries.js';
import type { BaselineName } from '../../../sim/baselines/architectures.js';
import { architectureLabel } from '../../../sim/baselines/architectures.js';
import type { MatchResult, PeerResult, Result } from '../../../sim/score/result.js';
import { comingsAndGoings, merelyVanished } from '../../churn.js';
import { seconds } from '../../figures.js';
import type { Cell } from '../../sheet.js';
import { markup, type Content, type Markup } from '../markup.js';
import { drawTable } from '../table.js';
import { several } from '../text.js';
import { byInterest, cheatOrLieOf, escaped, offenceOf, type IndexedPeer } from './peers.js';

const STANDINGS = ['convicted', 'suspected', 'clear'] as const;

export function drawVerdicts(result: Result, peers: readonly IndexedPeer[]): Content {
  // The injector does not know whether a pilot kept a plug-in's rule.
  const blameless = result.scenario.referees.kernels.some(isModule)
    ? 'Kept the physics'
    : 'Broke no rule';
  return [drawTally(result, blameless), drawPeers(result, peers, blameless)];
}

function drawTally({ peers, scenario }: Result, blameless: string): Markup {
  const truths = [
    'Cheated',
    'Lied, but did not cheat',
    'Misbehaved, unprovably',
    'Left without a word',
    blameless,
  ];
  const truthOf = (peer: PeerResult): number =>
    [
      peer.cheated_at_s,
      peer.lied_at_s,
      peer.misbehaved_at_s,
      peer.left === 'abruptly' ? 0 : null,
      0,
    ].findIndex((at) => at !== null);
  const groups = truths
    .map((truth, t) => ({ truth, members: peers.filter((peer) => truthOf(peer) === t) }))
    .filter(({ members }) => members.length > 0)
    .map(({ truth, members }) => ({
      truth,
      cells: STANDINGS.map((standing) => members.filter((peer) => peer.standing === standing)),
    }));
  const drawCell = (members: PeerResult[]): Markup => {
    const wrong = members.some((peer) => peer.falsely_convicted || escaped(peer));
    return markup`<span class="${wrong && 'bad'}">${members.length}</span>`;
  };
  return drawTable({
    name: 'verdicts',
    head: ['What they really did', 'Convicted', 'Suspected', 'Clear'],
    labels: 1,
    rows: groups.map(({ truth, cells }) => [truth, ...cells.map(drawCell)]),
    caption:
      'Rows are the truth, from the injector’s own record; columns are what the honest peers concluded. A peer that only some of them convicted stands as suspected. A cell in red holds an escape or a false conviction.',
    sheet: {
      columns: ['scenario', 'truth', ...STANDINGS],
      rows: groups.map(({ truth, cells }) => [
        scenario.name,
        truth,
        ...cells.map(({ length }) => length),
      ]),
    },
  });
}

function drawPeers(result: Result, peers: readonly IndexedPeer[], blameless: string): Markup {
  const baselines = Object.entries(result.baselines) as [BaselineName, MatchResult][];
  const matches = [result, ...baselines.map(([, match]) => match)];
  const plain = (peer: PeerResult): boolean =>
    peer.role === 'honest' &&
    peer.standing === 'clear' &&
    peer.faults.length === 0 &&
    !peer.falsely_convicted;
  const vanished = peers.filter(({ index }) =>
    matches.every((match) => merelyVanished(match.peers[index])),
  );
  const notable = peers
    .filter((peer) => !vanished.includes(peer))
    .filter(({ index }) => !matches.every((match) => plain(match.peers[index])))
    .sort(byInterest);
  const rest = peers.length - notable.length - vanished.length;
  const fields = Object.keys(result.peers[0]) as (keyof PeerResult)[];
  const cell = (value: PeerResult[keyof PeerResult]): Cell =>
    typeof value === 'boolean'
      ? String(value)
      : Array.isArray(value)
        ? value.join(' ')
        : (value ?? null);
  return drawTable({
    name: 'peers',
    head: [
      'Peer',
      'What it did',
      'Verdict of the peers',
      ...baselines.map(([name]) => architectureLabel(name)),
    ],
    labels: Infinity,
    rows: [
      ...notable.map((peer) => [
        markup`#${peer.index}<small>${[cheatOrLieOf(peer), ...peer.faults, ...comingsAndGoings(peer)].join(', ')}</small>`,
        drawMisbehaviour(peer, blameless),
        ...matches.map((match) => drawVerdict(match.peers[peer.index])),
      ]),
      ...(vanished.length > 0
        ? [
            [
              markup`${several(vanished.length, 'peer')}<small>honest</small>`,
              'Left without a word',
              ...matches.map(({ peers: all }) => {
                const suspected = vanished.filter(({ index }) => all[index].standing !== 'clear');
                return `${suspected.length} suspected`;
              }),
            ],
          ]
        : []),
      ...(rest > 0
        ? [
            [
              markup`${several(rest, notable.length > 0 ? 'other' : 'peer')}<small>honest</small>`,
              blameless,
              ...matches.map(() => 'Clear'),
            ],
          ]
        : []),
    ],
    caption: [
      'Under each peer’s number is the part that it was given. Wrong verdicts come first.',
      baselines.length > 0 &&
        ' Each baseline is a match of its own, in which a peer may have had no occasion to cheat or lie.',
    ],
    sheet: {
      columns: ['scenario', 'peer', ...fields, ...baselines.map(([name]) => `${name}.standing`)],
      rows: peers.map((peer) => [
        result.scenario.name,
        peer.index,
        ...fields.map((field) => cell(peer[field])),
        ...baselines.map(([, match]) => match.peers[peer.index].standing),
      ]),
    },
  });
}

function drawMisbehaviour(peer: PeerResult, blameless: string): Content {
  const offences = Object.entries({
    Cheated: peer.cheated_at_s,
    Lied: peer.lied_at_s,
    Misbehaved: peer.misbehaved_at_s,
  }).filter(([, at]) => at !== null);
  if (offences.length === 0) return peer.role === 'honest' ? blameless : 'Had no occasion';
  return offences.map(
    ([verb, at]) => markup`<div>${verb} <span class="whole">at ${seconds(at)}</span></div>`,
  );
}

function drawVerdict(peer: PeerResult): Markup {
  const say = (tone: string, verdict: string, detail?: string | false): Markup =>
    markup`<span class="${tone}">${verdict}</span>${detail && markup`<small>${detail}</small>`}`;
  const { standing, convicted_at_s: convicted, convicted_by: accusers } = peer;
  const offence = offenceOf(peer);
  const byFew = accusers > 0 && `convicted by only ${accusers}`;
  if (peer.falsely_convicted)
    return say('bad', 'Wrongly convicted', convicted === null ? byFew : `at ${seconds(convicted)}`);
  if (convicted !== null)
    return say(
      'good',
      'Convicted',
      offence !== null && offence <= convicted && `${seconds(convicted - offence)} later`,
    );
  const tone = escaped(peer) ? 'bad' : '';
  if (standing === 'suspected') return say(tone, 'Suspected', byFew);
  const once = peer.ever_suspected && 'suspected for a time';
  if (escaped(peer)) return say(tone, 'Not caught', once);
  return say(
    tone,
    'Clear',
    once || (peer.role !== 'honest' && peer.misbehaved_at_s === null && 'had no occasion'),
  );
}
