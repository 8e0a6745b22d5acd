import { join } from 'node:path';
import { writeNewFile } from '../../io/drafts.js';
import { onFile } from '../../io/files.js';
import { REPLAY_FILE } from '../../logs/folder.js';
import type { ReplayWriter } from '../../sim/play/options.js';
import { hashOf } from '../../sim/scenario/files.js';
import { podiumOf } from '../../sim/score/podiums.js';
import { Explainer } from '../story/explain.js';
import { MatchHistory } from '../story/history.js';
import { infoOf, truthOf } from '../story/match-info.js';
import { Flights } from './flights.js';
import { REPLAY_FORMAT, type Replay } from './format.js';

/** Writes the file that makes a recording into a replay. */
export const writeReplay: ReplayWriter = (participants, match) => {
  const history = new MatchHistory(participants, match);
  return {
    observe: (node, note, atMs) => history.observe(node, note, atMs),
    keep(folder, played) {
      const { players, truth, interrupted } = played;
      const info = infoOf(participants, match, false);
      const flights = new Flights(folder, info.ships);
      const explainer = new Explainer(history, truth.misbehaviours, (peer, first, to) =>
        to <= flights.files[peer].lastTick + 1 ? flights.read(peer, first, to) : undefined,
      );
      const ticks = flights.files
        .filter(({ firstTick, lastTick }) => lastTick > firstTick)
        .reduce((most, { lastTick }) => Math.max(most, lastTick), 0);
      const endTick = Math.max(ticks, history.newestTick, interrupted ? 0 : info.end_tick);
      history.advanceTo(endTick);
      const replay: Replay = {
        format: REPLAY_FORMAT,
        charter: Buffer.from(participants.charter).toString('base64'),
        scenario_hash: hashOf(JSON.stringify(participants.scenario)),
        match: {
          ...info,
          live: false,
          ...(interrupted && { interrupted }),
          ticks,
          end_tick: endTick,
        },
        flights: flights.files.map(({ hash }, peer) => ({
          hash,
          arrivals: players[peer].flightLog?.arrivals ?? [],
        })),
        marks: history.marks(),
        truth: truthOf(participants, match, truth.misbehaviours),
        podium: podiumOf(played).places,
        verdicts: explainer.verdicts().map(({ peer }) => explainer.explain(peer)!),
      };
      const path = join(folder, REPLAY_FILE);
      onFile(path, () => writeNewFile(path, `${JSON.stringify(replay)}\n`));
    },
  };
};
