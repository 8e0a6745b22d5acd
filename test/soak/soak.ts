import type { Backend } from '../../backends/backend.js';
import { openJs } from '../../backends/js/js.js';
import { verifyChains } from '../../embed/podium-file.js';
import { verifyEvidence } from '../../embed/proof-file.js';
import type { Place } from '../../peer/machine.js';
import type { Bytes } from '../../protocol/crypto.js';
import { hides } from '../../sim/adversaries/cheats.js';
import { participantsOf } from '../../sim/participants/participants.js';
import { play } from '../../sim/play/play.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import type { Misbehaviour } from '../../sim/score/truth.js';
import { leastLatencyMs } from '../../sim/threads/count.js';
import { ThreadPool } from '../../sim/threads/thread-pool.js';
import { erratic } from './erratic.js';
import { breaches, isCalm, type Noted } from './promises.js';

/** One seed in this many is played a second time, on the reference backend. */
export const REPLAY_EVERY = 9;
/** And one in this many on threads, unless it has a strategy, which is a closure. */
const THREADS_EVERY = 13;
const READ = [
  'signed',
  'voted',
  'abstained',
  'convicted',
  'suspected',
  'podium',
  'roster',
  'finished',
];

export interface SoakRun {
  breaches: string[];
  /** The cheats, lies, faults and conditions that really struck, so that a soak can show what it covered. */
  struck: Set<string>;
  convictions: number;
}

const startsLate = (entry: string | { first_epoch?: number }): boolean =>
  typeof entry !== 'string' && (entry.first_epoch ?? 0) > 0;

const canSplit = (scenario: Scenario): boolean =>
  leastLatencyMs(scenario) > 0 && !scenario.cheaters.some(({ strategy }) => strategy);

export async function soakOnce(scenario: Scenario, backend: Backend): Promise<SoakRun> {
  const strategies = { erratic: erratic(scenario) };
  const participants = await participantsOf(scenario, { strategies });
  const notes: Noted[] = [];
  const played = await play(participants, 'peers', {
    backends: [backend],
    observe(node, note, atMs) {
      if (READ.includes(note.what)) notes.push({ ...note, node, atMs });
    },
  });

  const verified = new Map<string, number | undefined>();
  const verify = (proof: Bytes): number | undefined => {
    const key = Buffer.from(proof).toString('latin1');
    if (!verified.has(key)) {
      const verification = verifyEvidence(played.match.charter, proof, participants);
      verified.set(key, verification.valid ? verification.file.peer : undefined);
    }
    return verified.get(key);
  };
  const admissions = participants.roster.flatMap(({ admission }) => admission ?? []);
  const replay = (chains: Bytes[][]): Place[] | undefined => {
    const verification = verifyChains(played.match.charter, chains, participants, admissions);
    return verification.valid ? verification.file.podium : undefined;
  };
  const found = breaches({ ...played, notes, verify, replay });
  if (scenario.seed % REPLAY_EVERY === 0) {
    const again = await play(participants, 'peers', { backends: [openJs()] });
    if (again.observations.digest !== played.observations.digest)
      found.push('the same seed on js gave another digest');
  }
  if (scenario.seed % THREADS_EVERY === 0 && canSplit(scenario)) {
    const pool = new ThreadPool(participants, 2 + (scenario.seed % 3), () => undefined);
    const again = await pool.play('peers', {}).finally(() => pool.close());
    if (again.observations.digest !== played.observations.digest)
      found.push('the same seed on threads gave another digest');
  }
  const isHiding = ({ kind, peer, what }: Misbehaviour): boolean => {
    const { cheating } = participants.roster[peer];
    return kind === 'mischief' && what === cheating?.cheat && hides(cheating);
  };
  return {
    breaches: [...new Set(found)],
    struck: new Set([
      ...played.truth.misbehaviours.map(({ what }) => what),
      ...(played.truth.misbehaviours.some(isHiding) ? ['hide'] : []),
      ...scenario.network.faults.map(({ fault }) => fault),
      ...(played.observations.views.some(({ shed }) => shed > 0) ? ['shedding'] : []),
      ...(scenario.referees.kernels.some(startsLate) ? ['kernel-change'] : []),
      ...(scenario.network.update_rate > 0 ? ['updates'] : []),
      ...(scenario.network.spread === 'relayed' ? ['relayed'] : []),
      ...(scenario.referees.podium !== 0 ? ['podium'] : []),
      ...(played.links.packets.shed > 0 ? ['shed-updates'] : []),
      ...(played.links.packets.overflowed > played.links.packets.shed ? ['full-link'] : []),
      ...(scenario.referees.check_time > 0 ? ['check-time'] : []),
      ...(isCalm(scenario) ? ['calm'] : []),
      ...(played.match.sectors ? ['sectors'] : []),
      ...participants.roster.flatMap(({ stay: { joinMs, leaveMs, abrupt } }) => [
        ...(joinMs > 0 ? ['joining'] : []),
        ...(leaveMs < Infinity ? [abrupt ? 'vanishing' : 'leaving'] : []),
      ]),
      ...(participants.plugIns.length > 0 ? ['plug-in'] : []),
    ]),
    convictions: played.observations.proofs.size,
  };
}
