import { openBackend } from '../../backends/open.js';
import { verifyChains, type PodiumFile } from '../../embed/podium-file.js';
import { verifyEvidence, type ProofFile } from '../../embed/proof-file.js';
import { sourceOf } from '../../games/plug-ins/entries.js';
import { InputError } from '../../io/input-error.js';
import { MAX_PODIUM_BYTES } from '../../logs/proofs.js';
import { admissionsOf } from '../../protocol/envelope.js';
import type { Scenario } from '../scenario/schema.js';
import { hasSurroundings } from '../scenario/surroundings.js';
import { EventLog, type LoggedEvent } from '../score/events.js';
import { checkExpectations } from '../score/expect.js';
import { sum } from '../score/fraction.js';
import type { Measures } from '../score/metrics.js';
import type { Played } from '../score/played.js';
import { podiumOf } from '../score/podiums.js';
import { RESULT_FORMAT, resultOf, type Result } from '../score/result.js';
import type { RunOptions } from './options.js';
import { openLocalRunner, type Runner } from './runner.js';
import {
  convictedPilots,
  failedPlugIns,
  linkWarnings,
  sectorWarnings,
  slownessOf,
  spreadWarnings,
} from './warnings.js';

export interface Run {
  result: Result;
  proofs: ProofFile[];
  /** As podium.json. Null where nobody was placed, or signatures are modelled. */
  podium: PodiumFile | null;
  events: LoggedEvent[];
}

/** Plays a scenario and then each of its baselines. */
export async function runScenario(scenario: Scenario, options: RunOptions = {}): Promise<Run> {
  return (await runAndMeasure(scenario, options)).run;
}

export interface Measured {
  run: Run;
  /** The peers' first, and then each baseline's. */
  measures: Measures[];
}

export function runAndMeasure(
  scenario: Scenario,
  options: RunOptions = {},
  open = openBackend,
): Promise<Measured> {
  return runAt((warn) => openLocalRunner(scenario, options, warn, open), options);
}

export async function runAt(
  openRunner: (warn: (message: string) => void) => Promise<Runner>,
  options: RunOptions,
): Promise<Measured> {
  const startedMs = performance.now();
  const warnings: string[] = [];
  const warn = (message: string): void => {
    // The processes of a match often give the same warning.
    if (warnings.includes(message)) return;
    warnings.push(message);
    options.onWarning?.(message);
  };
  const runner = await openRunner(warn);
  const { participants } = runner;
  const { scenario } = participants;
  participants.remarks.assumptions.forEach((text) => options.onNote?.(text));
  participants.remarks.warnings.forEach(warn);
  if (
    hasSurroundings(scenario.physics) &&
    !scenario.referees.kernels.some((entry) => sourceOf(entry) === 'contact')
  )
    warn('referees.kernels leaves out contact, so whatever push a ship claims is believed');
  const log = options.events ? new EventLog() : undefined;
  const matches = await playAll(runner, options, log).finally(() => runner.close());

  matches.flatMap(slownessOf).forEach(warn);
  matches.flatMap(linkWarnings).forEach(warn);
  const [main, ...others] = matches;
  spreadWarnings(main).forEach(warn);
  sectorWarnings(main).forEach(warn);
  const scored = matches.map(resultOf);
  const own = scored[0].result;
  const baselines = Object.fromEntries(
    others.map(({ architecture }, i) => [architecture, scored[i + 1].result]),
  );
  const modelled = scenario.network.signatures === 'modelled';
  if (modelled) warn('signatures are modelled and not real, so no proof or podium is written');
  const proofs = modelled ? [] : proofsOf(main);
  failedPlugIns(participants.plugIns, proofs).forEach(warn);
  const podium = modelled ? null : podiumFileOf(main, warn);
  convictedPilots(participants.plugIns, [own, ...Object.values(baselines)], proofs).forEach(warn);
  const piloted = [...(options.watcher?.humanInputs ?? [])].flatMap(([peer, { used }]) =>
    used ? peer : [],
  );
  if (piloted.length > 0) warn('people flew in this match, so its seed will not reproduce it');
  const interrupted = matches.some((match) => match.interrupted);
  const lags = matches.flatMap(({ outcome }) => outcome.load?.worstLagMs ?? []);
  const result: Result = {
    format: RESULT_FORMAT,
    scenario,
    runs: 1,
    backend: runner.backend,
    ...own,
    baselines,
    expectations: interrupted
      ? []
      : checkExpectations(scenario.expect, scenario.baselines, { ...own, baselines }),
    interrupted,
    ...(piloted.length > 0 && { piloted }),
    warnings,
    timing: {
      wall_s: Math.round(performance.now() - startedMs) / 1000,
      clock_lag_s: lags.length > 0 ? Math.round(Math.max(...lags)) / 1000 : null,
      ...(scenario.network.transport === 'libp2p'
        ? { processes: runner.processes }
        : { threads: runner.threads }),
    },
  };
  const run = { result, proofs, podium, events: log?.with(main) ?? [] };
  return { run, measures: scored.map(({ measures }) => measures) };
}

async function playAll(runner: Runner, options: RunOptions, log?: EventLog): Promise<Played[]> {
  const matches: Played[] = [];
  for (const architecture of ['peers', ...runner.participants.scenario.baselines] as const) {
    options.onProgress?.(architecture, 0);
    const played = await runner.play(architecture, {
      signal: options.signal,
      progress: (share) => options.onProgress?.(architecture, share),
      observe: architecture === 'peers' ? log?.observe.bind(log) : undefined,
    });
    matches.push(played);
    if (played.interrupted) break;
  }
  return matches;
}

function proofsOf({ participants, match, observations }: Played): ProofFile[] {
  return [...observations.proofs]
    .sort(([a], [b]) => a - b)
    .map(([peer, packet]) => {
      const verification = verifyEvidence(match.charter, packet, participants);
      if (verification.valid) return verification.file;
      const problem = `peer ${peer} was convicted on a proof that fails: ${verification.reason}`;
      if (participants.game)
        throw new InputError(
          { source: participants.game.source },
          `${problem}; the game does not always play the same, so try \`scrutineer doctor --game\` on it`,
        );
      if (participants.plugIns.length === 0) throw new Error(problem);
      throw new InputError(
        { source: participants.plugIns.map(({ file }) => file).join(', ') },
        `${problem}; a plug-in or its shader gives varying findings, so try \`scrutineer doctor --kernel\` on it`,
      );
    });
}

/** Base64 takes four bytes for three, and the rest of a podium file less than the difference. */
const MAX_CHAIN_BYTES = MAX_PODIUM_BYTES / 2;

function podiumFileOf(played: Played, warn: (message: string) => void): PodiumFile | null {
  const { chains = [] } = podiumOf(played);
  if (chains.length === 0) return null;
  if (sum(chains.flat(), (page) => page.length) > MAX_CHAIN_BYTES) {
    warn('the podium is too large for a file, so none is written; lower referees.podium');
    return null;
  }
  const { match, participants } = played;
  const admissions = admissionsOf(match.everyone.map((peer) => ({ member: match.member(peer) })));
  const verification = verifyChains(match.charter, chains, participants, admissions);
  if (verification.valid) return verification.file;
  warn(`the podium fails a second replay, so none is written: ${verification.reason}`);
  return null;
}
