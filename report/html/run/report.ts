import { basename } from 'node:path';
import { sourceOf } from '../../../games/plug-ins/entries.js';
import { architectureLabel } from '../../../sim/baselines/architectures.js';
import type { Run } from '../../../sim/play/run.js';
import type { Result } from '../../../sim/score/result.js';
import { churnLine } from '../../churn.js';
import { percent, plural } from '../../figures.js';
import { linksLine } from '../../links.js';
import { sectorsLine } from '../../sectors.js';
import { spreadLine } from '../../spread.js';
import { comparisonSection, drawHeadlines } from '../comparison.js';
import { drawExpectations } from '../expectations.js';
import { Gallery } from '../figure.js';
import { markup, type Content } from '../markup.js';
import { drawPage, drawWarnings, notice, reproduceSection } from '../page.js';
import { fitted, several } from '../text.js';
import { historyOf } from './history.js';
import { drawPodium } from './podium.js';
import { drawTimeline } from './timeline.js';
import { drawVerdicts } from './verdicts.js';
import { drawVotes } from './votes.js';

/** The text of a run's report.html. */
export function runReport({ result, events }: Pick<Run, 'result' | 'events'>): string {
  const { scenario, runs, interrupted } = result;
  const { name, seed } = scenario;
  const peers = result.peers.map((peer, index) => ({ ...peer, index }));
  const matchHistory = historyOf(events, peers);
  const gallery = new Gallery();
  const sourceLine = (seeds: string): string =>
    `${fitted(name, 400)}: ${scenario.peers} peers, ${scenario.duration} s, ${seeds}${interrupted ? ', interrupted' : ''}.`;
  const first = sourceLine(`seed ${seed}`);
  const firstOnly =
    runs > 1 && markup`<p class="none">Seed ${seed} only, the first of ${runs}.</p>`;

  const podium = drawPodium(result);

  return drawPage('run', name, drawLead(result), [
    ...(podium ? [{ id: 'podium', title: 'Who won', body: [firstOnly, podium] }] : []),
    {
      id: 'verdicts',
      title: 'Verdicts beside the truth',
      body: [firstOnly, drawVerdicts(result, peers)],
    },
    {
      id: 'timeline',
      title: 'Timeline',
      body: [firstOnly, drawTimeline(name, peers, matchHistory, first, gallery)],
    },
    {
      id: 'votes',
      title: 'Votes',
      body: [firstOnly, drawVotes(name, peers, matchHistory, first, gallery)],
    },
    comparisonSection(scenario, result, sourceLine(seedsOf(result)), gallery),
    reproduceSection(
      scenario,
      `scrutineer run scenario.yaml${runs > 1 ? ` --runs ${runs}` : ''}`,
      markup`This is the scenario with every default filled in, in SI units. The digest was <code>${result.digest}</code>. ${
        scenario.network.transport === 'virtual'
          ? 'On the virtual network, a complete run gives the same digest on any machine and backend.'
          : 'On real libp2p, timing differs from run to run, and so may the digest.'
      }`,
    ),
  ]);
}

/** Seeds finish in any order, so those of an interrupted run may have gaps between them. */
function seedsOf({ scenario: { seed }, runs, interrupted }: Result): string {
  if (runs === 1) return `seed ${seed}`;
  return interrupted ? `${runs} seeds from ${seed}` : `seeds ${seed} to ${seed + runs - 1}`;
}

function drawLead(result: Result): Content {
  const { scenario, runs, backend, baselines } = result;
  const { referees } = scenario;
  const network = scenario.network.transport === 'libp2p' ? 'real libp2p' : 'the virtual network';
  const kernels = referees.kernels.map((entry) => basename(sourceOf(entry)));
  const judged = scenario.game.module
    ? `Referees replayed the game ${basename(scenario.game.module)}.`
    : `The kernels (${kernels.join(', ')}) ran on the ${backend} backend.`;
  const conditions = [linksLine, churnLine, sectorsLine].flatMap((line) => line(scenario) ?? []);
  const unplayed = scenario.baselines.filter((baseline) => !(baseline in baselines));
  return [
    markup`<p>${scenario.peers} peers for ${scenario.duration} s on ${network}, ${seedsOf(result)}. Each mover has ${plural(referees.seats, 'public seat')} and ${referees.hidden_seats} hidden, with a sample rate of ${percent(referees.sample_rate)} and the ${referees.tally} tally. ${[...conditions, spreadLine(result)].join(' ')} ${judged}${scenario.network.signatures === 'modelled' && ' Signatures were modelled.'}</p>\n`,
    result.interrupted &&
      notice('failure', 'Interrupted.', [
        runs > 1
          ? 'The figures cover only the seeds that finished.'
          : 'The figures cover only what was played, so a peer that was not caught might have been, in time.',
        ' No expectation was checked.',
        unplayed.length > 0 &&
          ` Not played: ${unplayed.map((baseline) => architectureLabel(baseline)).join(', ')}.`,
      ]),
    drawExpectations([{ expectations: result.expectations }]),
    drawWarnings(result.warnings),
    runs > 1 &&
      notice(
        'note',
        `Pooled over ${several(runs, 'seed')}.`,
        `Metrics, counts and intervals are of all of them. The podium, the verdicts, the timeline and the votes are of the first alone, seed ${scenario.seed}.`,
      ),
    drawHeadlines(result),
  ];
}
