import type { Backend } from '../../backends/backend.js';
import { openJs } from '../../backends/js/js.js';
import { verifyEvidence } from '../../embed/proof-file.js';
import type { Bytes } from '../../protocol/crypto.js';
import { participantsOf } from '../../sim/participants/participants.js';
import { play } from '../../sim/play/play.js';
import { breaches, type Noted } from './promises.js';
import { randomScenario } from './random-scenario.js';

/** One seed in this many is played a second time, on the reference backend. */
const REPLAY_EVERY = 10;

export interface SoakRun {
  breaches: string[];
  /** The cheats, lies, faults and conditions that really struck, so that a soak can show what it covered. */
  struck: Set<string>;
  convictions: number;
}

const startsLate = (entry: string | { first_epoch?: number }): boolean =>
  typeof entry !== 'string' && (entry.first_epoch ?? 0) > 0;

export async function soakOnce(
  seed: number,
  backend: Backend,
  sectors?: boolean,
): Promise<SoakRun> {
  const participants = await participantsOf(randomScenario(seed, sectors));
  const notes: Noted[] = [];
  const played = await play(participants, 'peers', {
    backend,
    observe(node, note) {
      if (['signed', 'voted', 'abstained', 'convicted'].includes(note.what))
        notes.push({ ...note, node });
    },
  });

  const verified = new Map<string, number | undefined>();
  const verify = (proof: Bytes): number | undefined => {
    const key = Buffer.from(proof).toString('latin1');
    if (!verified.has(key)) {
      const verification = verifyEvidence(played.match.charter, proof, participants.plugIns);
      verified.set(key, verification.valid ? verification.file.peer : undefined);
    }
    return verified.get(key);
  };
  const found = breaches({ ...played, notes, verify });
  if (seed % REPLAY_EVERY === 0) {
    const again = await play(participants, 'peers', { backend: openJs() });
    if (again.observations.digest !== played.observations.digest)
      found.push('the same seed on js gave another digest');
  }
  return {
    breaches: [...new Set(found)],
    struck: new Set([
      ...played.truth.misbehaviours.map(({ what }) => what),
      ...participants.scenario.network.faults.map(({ fault }) => fault),
      ...(played.observations.views.some(({ shed }) => shed > 0) ? ['shedding'] : []),
      ...(participants.scenario.referees.kernels.some(startsLate) ? ['kernel-change'] : []),
      ...(participants.scenario.network.update_rate > 0 ? ['updates'] : []),
      ...(played.match.sectors ? ['sectors'] : []),
      ...(participants.plugIns.length > 0 ? ['plug-in'] : []),
    ]),
    convictions: played.observations.proofs.size,
  };
}
