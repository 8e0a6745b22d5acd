import { join } from 'node:path';
import type { Scribe } from '../../sim/recorder.js';
import { hashOf } from '../../sim/scenario/files.js';
import { writeNewFile } from '../../trace/drafts.js';
import { REPLAY_FILE } from '../../trace/folder.js';
import { onFile } from '../../trace/input.js';
import { Chronicle } from '../story/chronicle.js';
import { Explainer } from '../story/explain.js';
import { infoOf, truthOf } from '../story/setting.js';
import { Flights } from './flights.js';
import { REPLAY_FORMAT, type Replay } from './format.js';

/** Writes the file that makes a recording into a replay. */
export const replayScribe: Scribe = (cast, match) => {
  const chronicle = new Chronicle(cast, match);
  return {
    observe: (node, note, atMs) => chronicle.observe(node, note, atMs),
    keep(folder, { players, truth, interrupted }) {
      const flights = new Flights(folder, match.peers);
      const explainer = new Explainer(chronicle, (peer, first, to) =>
        to <= flights.files[peer].lastTick + 1 ? flights.read(peer, first, to) : undefined,
      );
      const info = infoOf(cast, match, false);
      const ticks = flights.files.reduce((most, { lastTick }) => Math.max(most, lastTick), 0);
      const endTick = Math.max(ticks, chronicle.newestTick, interrupted ? 0 : info.end_tick);
      chronicle.advanceTo(endTick);
      const replay: Replay = {
        format: REPLAY_FORMAT,
        charter: Buffer.from(cast.charter).toString('base64'),
        scenario_hash: hashOf(JSON.stringify(cast.scenario)),
        match: { ...info, live: false, ticks, end_tick: endTick },
        flights: flights.files.map(({ hash }, peer) => ({
          hash,
          arrivals: players[peer].logbook?.arrivals ?? [],
        })),
        marks: chronicle.marks(),
        truth: truthOf(cast, match, truth.deeds),
        verdicts: explainer.verdicts().map(({ peer }) => explainer.explain(peer)!),
      };
      const path = join(folder, REPLAY_FILE);
      onFile(path, () => writeNewFile(path, `${JSON.stringify(replay)}\n`));
    },
  };
};
