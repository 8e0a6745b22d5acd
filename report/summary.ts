import Table from 'cli-table3';
import { basename } from 'node:path';
import type { Colors } from 'picocolors/types.js';
import type { ProofFile } from '../embed/proof-file.js';
import { isModule, sourceOf, termOf, type KernelEntry } from '../games/plug-ins/entries.js';
import type { PeerResult, Result } from '../sim/score/result.js';
import { churnLine, comingsAndGoings, merelyVanished } from './churn.js';
import { drawComparison } from './comparison.js';
import { percent, plural, seconds } from './figures.js';
import { LIAR_COLUMNS, liarCells } from './liars.js';
import { linksLine } from './links.js';
import { podiumLines } from './podium.js';
import { sectorsLine } from './sectors.js';
import { spreadLine } from './spread.js';
import { drawTable } from './table.js';
import { inert } from './terminal.js';

const MAX_ROWS = 32;
const MAX_PROOFS = 10;

export function drawSummary(
  result: Result,
  colors: Colors,
  proofs: readonly ProofFile[] = [],
): string {
  const sections = [
    drawHeading(result, colors),
    // Other seeds give the cheats and lies to other peers.
    ...(result.runs === 1 ? [drawPeers(result, colors), drawProofs(result, proofs)] : []),
    drawLiars(result, colors),
    drawPodium(result, colors),
    drawMachines(result, colors),
    drawComparison(result, colors),
    drawExpectations(result, colors),
  ];
  return sections.filter((section) => section !== '').join('\n\n');
}

function drawHeading(result: Result, colors: Colors): string {
  const { scenario, runs, backend, digest, interrupted, piloted } = result;
  const { name, peers, duration, seed, network, referees } = scenario;
  const where = network.transport === 'libp2p' ? 'real libp2p' : 'the virtual network';
  const judged = scenario.game.module
    ? `Referees replayed the game ${colors.bold(inert(basename(scenario.game.module)))}.`
    : `Kernels ${referees.kernels.map(drawKernel).join(', ')} ran on the ${colors.bold(backend)} backend.`;
  const seeds = runs === 1 ? `seed ${seed}` : `${runs} seeds from ${seed}`;
  return [
    `${colors.bold(inert(name))}: ${peers} peers for ${duration} s on ${where}, ${seeds}`,
    `${plural(referees.seats, 'public seat')} and ${referees.hidden_seats} hidden per mover, ` +
      (referees.near_seats ? 'seated by region, ' : '') +
      `${percent(referees.sample_rate)} sampled, ${referees.tally} tally` +
      (referees.budget === 'unlimited' ? '' : `, a budget of ${referees.budget} samples a second`),
    linksLine(scenario) ?? [],
    churnLine(scenario) ?? [],
    sectorsLine(scenario) ?? [],
    spreadLine(result),
    `${judged} Digest ${digest.slice(0, 16)}`,
    ...(interrupted ? [colors.yellow('Interrupted: the figures cover only what was played.')] : []),
    ...(piloted
      ? [
          colors.yellow(
            `People flew ${plural(piloted.length, 'ship')}: the seed will not reproduce this.`,
          ),
        ]
      : []),
  ]
    .flat()
    .join('\n');
}

function drawProofs({ scenario, peers }: Result, proofs: readonly ProofFile[]): string {
  const convicts = peers.filter(({ standing }) => standing === 'convicted').length;
  const byVote =
    scenario.referees.tally === 'majority' && convicts > proofs.length
      ? [
          `${plural(convicts - proofs.length, 'peer')} fell to a majority of votes, with no proof. With --record, the viewer recounts each.`,
        ]
      : [];
  // A cheat comes before the lies about it.
  const isLie = ({ offence }: ProofFile): number => Number(offence === 'false-vote');
  const details = proofs
    .toSorted((a, b) => a.tick - b.tick || isLie(a) - isLie(b))
    .map(({ detail }) => inert(detail));
  const more = details.length - MAX_PROOFS;
  const rest =
    more > 0 ? [`${plural(more, 'more proof')} left out here; --out writes them all.`] : [];
  return [...details.slice(0, MAX_PROOFS), ...rest, ...byVote].join('\n');
}

function drawLiars({ liars_by_kind: liars }: Result, colors: Colors): string {
  if (liars.length === 0) return '';
  const rows = liars.map((kind) => liarCells(kind).map(inert));
  return drawTable(LIAR_COLUMNS, rows, colors, 1);
}

function drawPodium(result: Result, colors: Colors): string {
  return podiumLines(result)
    .map(({ label, text }) => `${colors.bold(label)}: ${text}`)
    .join('\n');
}

function drawMachines({ machines }: Result, colors: Colors): string {
  if (!machines) return '';
  const rows = machines.map(
    ({ address, peers, processes, lost, cut_off_s, clock_uncertainty_s }) => [
      inert(address),
      lost ? 'lost' : cut_off_s > 0 ? `cut off for ${seconds(cut_off_s)}` : 'in touch',
      `${peers[0]} to ${peers.at(-1)}`,
      String(processes),
      clock_uncertainty_s === null ? '–' : `±${(1000 * clock_uncertainty_s).toFixed(2)} ms`,
    ],
  );
  return drawTable(['Machine', 'Was', 'Peers', 'Processes', 'Clock'], rows, colors, 2);
}

function drawKernel(entry: KernelEntry): string {
  const { firstEpoch, lastEpoch } = termOf(entry);
  const name = inert(basename(sourceOf(entry)));
  if (lastEpoch !== undefined) return `${name} (epochs ${firstEpoch} to ${lastEpoch})`;
  return firstEpoch === 0 ? name : `${name} (from epoch ${firstEpoch})`;
}

function firstOffence(peer: PeerResult): number | null {
  const provable = [peer.cheated_at_s, peer.lied_at_s].filter((time) => time !== null);
  return provable.length > 0 ? Math.min(...provable) : peer.misbehaved_at_s;
}

/** Lists every cheater and liar, and any other peer that did not end clear. */
function drawPeers({ peers, scenario }: Result, colors: Colors): string {
  const rank = (peer: PeerResult): number =>
    ['honest', 'cheater', 'corrupt-referee'].indexOf(peer.role);
  const notable = [...peers.entries()]
    .filter(([, peer]) => peer.role !== 'honest' || peer.standing !== 'clear')
    .filter(([, peer]) => !merelyVanished(peer))
    .sort(([, a], [, b]) => rank(a) - rank(b));
  const vanished = peers.filter(merelyVanished).length;
  const rest = peers.length - notable.length - vanished;
  if (rest === peers.length) return `All ${rest} peers were honest, and ended clear.`;

  // The injector does not know whether a pilot kept a plug-in's rule.
  const blameless = scenario.referees.kernels.some(isModule) ? 'kept the physics' : 'broke no rule';
  const table = new Table({
    head: ['Peer', 'Part', 'What it did', 'Verdict of the honest peers'].map((title) =>
      colors.bold(title),
    ),
    colAligns: ['right'],
    style: { head: [], border: [], compact: true },
  });
  for (const [index, peer] of notable.slice(0, MAX_ROWS))
    table.push([
      index,
      [drawPart(peer), ...comingsAndGoings(peer)].join('\n'),
      drawMisbehaviour(peer, blameless),
      drawVerdict(peer, colors),
    ]);
  return [
    ...(notable.length > 0 ? [table.toString()] : []),
    ...(notable.length > MAX_ROWS
      ? [`${notable.length - MAX_ROWS} more are left out here; --json lists every peer.`]
      : []),
    ...(vanished > 0
      ? [`${plural(vanished, 'honest peer')} left without a word, which is ground for suspicion.`]
      : []),
    ...(rest > 0
      ? [
          rest === 1
            ? 'The other peer was honest, and ended clear.'
            : `The other ${rest} peers were honest, and ended clear.`,
        ]
      : []),
  ].join('\n');
}

function drawPart({ cheat, lie, faults, link }: PeerResult): string {
  const parts = [...(cheat ? [`cheat: ${cheat}`] : []), ...(lie ? [`lie: ${lie}`] : [])];
  return [
    ...(parts.length > 0 ? parts : ['honest']),
    ...faults,
    ...(link === null ? [] : [`link ${link}`]),
  ].join(', ');
}

function drawMisbehaviour(peer: PeerResult, blameless: string): string {
  const offences = {
    cheated: peer.cheated_at_s,
    lied: peer.lied_at_s,
    misbehaved: peer.misbehaved_at_s,
  };
  const done = Object.entries(offences).filter(([, time]) => time !== null);
  if (done.length > 0) return done.map(([verb, time]) => `${verb} at ${seconds(time)}`).join('\n');
  return peer.role === 'honest' ? blameless : 'had no occasion';
}

function drawVerdict(peer: PeerResult, colors: Colors): string {
  const { standing, convicted_at_s: convicted, convicted_by: accusers } = peer;
  const offended = firstOffence(peer);
  if (peer.falsely_convicted)
    return colors.red(`WRONGLY convicted${convicted === null ? ` by ${accusers}` : ''}`);
  if (convicted !== null && offended !== null)
    return colors.green(
      convicted < offended ? 'convicted' : `convicted ${seconds(convicted - offended)} later`,
    );
  if (accusers > 0) return colors.yellow(`convicted by only ${accusers}`);
  if (standing === 'suspected') return colors.yellow('suspected');
  if (peer.cheated_at_s !== null || peer.lied_at_s !== null) return colors.red('not caught');
  return peer.ever_suspected && offended !== null ? 'suspected for a time' : 'clear';
}

function drawExpectations({ expectations }: Result, colors: Colors): string {
  return expectations
    .map(({ expect, actual, met }) => {
      if (met) return `${colors.green('met')}     ${inert(expect)}`;
      return `${colors.red('FAILED')}  ${inert(expect)} (${actual === null ? 'there was nothing to count' : `it was ${actual}`})`;
    })
    .join('\n');
}
