import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { systemCrypto } from '../../net/crypto.js';
import { ProtocolError } from '../../protocol/limits.js';
import { replayedFormat1, type ReplayedMatch } from '../../embed/format-1/replay.js';
import type { Bytes } from '../../protocol/crypto.js';
import { readProofJson } from '../../logs/proofs.js';
import { flightFile } from '../../sim/play/recorder.js';
import { hashOf } from '../../sim/scenario/files.js';
import { isFolder, LABELS, REPLAY_FILE, RUN_RECORDING } from '../../logs/folder.js';
import { InputError } from '../../io/input-error.js';
import type { Explanation, Mark, MatchInfo, Place, State, Truth, VerdictSummary } from '../api.js';
import type { MatchSource } from '../source.js';
import {
  frameFloats,
  motionOf,
  putShip,
  putTickAndBodies,
  skyOf,
  type ShipState,
} from '../story/frame.js';
import { standingsAt } from '../standings.js';
import { Flights } from './flights.js';
import { damaged, readReplay, type Replay } from './format.js';
import { readCharter } from '../../protocol/charter.js';
import { namesModule, openMatch } from '../../games/open.js';

/** A run that was recorded. Any method may throw an InputError, since flights are read as they are needed. */
export class ReplaySource implements MatchSource {
  readonly info: MatchInfo;
  readonly newestTick: number;
  /** A later run, which recorded nothing, has replaced this one's result and proofs. */
  readonly superseded: boolean;
  private readonly replay: Replay;
  private readonly match: ReplayedMatch;
  private readonly flights: Flights;
  private readonly proofFolder: string;

  /** `folder` is the run's, or its recording's. */
  constructor(folder: string) {
    const recording = recordingIn(folder);
    const file = join(recording, REPLAY_FILE);
    this.replay = readReplay(file);
    this.info = this.replay.match;
    this.newestTick = this.info.end_tick;
    this.match = matchIn(this.replay, file);
    this.flights = new Flights(recording, this.info.ships);
    const stray = this.flights.files.find(
      ({ hash }, peer) => hash !== this.replay.flights[peer].hash,
    );
    if (stray) throw damaged(stray.path, 'it is not the flight that this run recorded');
    this.proofFolder = join(recording, '..', 'proofs');
    this.superseded = isOtherRun(join(recording, '..', 'result.json'), this.replay);
  }

  frames(from: number, count: number, step: number): Float32Array {
    const { peers, sky } = this.match;
    const size = frameFloats(this.info);
    const floats = new Float32Array(count * size);
    const frames = Array.from({ length: count }, (_, i) => floats.subarray(i * size));
    frames.forEach((frame, i) => putTickAndBodies(frame, from + i * step, peers, sky));
    // Ship by ship, so that each span is read once.
    for (let peer = 0; peer < peers; peer++)
      frames.forEach((frame, i) => putShip(frame, peer, this.shipState(peer, from + i * step)));
    return floats;
  }

  state(tick: number): State {
    const { eject, peers } = this.match;
    return {
      tick,
      peers: standingsAt(this.replay.marks, peers, tick).map((standing, index) => ({
        index,
        id: this.info.ships[index].id,
        ...motionOf(this.shipState(index, tick), this.info.tick_rate),
        standing,
        ejected: eject && standing === 'convicted',
        piloted: false,
      })),
    };
  }

  marks(): Mark[] {
    return this.replay.marks;
  }

  truth(): Truth {
    return this.replay.truth;
  }

  podium(): Place[] {
    return this.replay.podium;
  }

  verdicts(): VerdictSummary[] {
    return this.replay.verdicts.map(({ peer, tick, offence, detail }) => ({
      peer,
      tick,
      offence,
      detail,
    }));
  }

  explain(peer: number): Explanation | undefined {
    const verdict = this.replay.verdicts.find((one) => one.peer === peer);
    return (
      verdict && { ...verdict, has_proof: !this.superseded && existsSync(this.proofPath(peer)) }
    );
  }

  /** Returns the file only if it is this match's proof: a link or a later run may have replaced it. */
  proof(peer: number): object | undefined {
    if (!this.explain(peer)?.has_proof) return undefined;
    const path = this.proofPath(peer);
    const id = Buffer.from(this.match.id).toString('hex');
    const own = z.looseObject({ match: z.literal(id), peer: z.literal(peer) });
    try {
      const json = readProofJson(path);
      if (own.safeParse(json).success) return json as object;
    } catch (error) {
      // The error's message may quote the file, so it is not passed on.
      if (!(error instanceof InputError)) throw error;
    }
    throw damaged(path, 'it is not the proof that this run wrote');
  }

  private proofPath(peer: number): string {
    return join(this.proofFolder, `peer-${peer}.json`);
  }

  private shipState(peer: number, tick: number): ShipState {
    const { scores, firstTick, lastTick } = this.flights.files[peer];
    return {
      ship: this.flights.shipAt(peer, tick),
      targets: scores
        ? (scores.findLast(([changed]) => changed <= tick)?.[1] ?? 0)
        : this.replay.flights[peer].arrivals.findLastIndex((arrival) => arrival <= tick) + 1,
      flying: tick >= firstTick && tick <= lastTick,
    };
  }
}

function recordingIn(source: string): string {
  const places = isFolder(source) ? [join(source, RUN_RECORDING), source] : [];
  const found = places.find((place) => existsSync(join(place, REPLAY_FILE)));
  if (found) return found;
  const hasFlights = places.some((place) =>
    LABELS.some((label) => existsSync(join(place, label, flightFile(0)))),
  );
  const problem =
    places.length === 0
      ? 'there is no such folder'
      : hasFlights
        ? `this folder holds flights, but no ${REPLAY_FILE} with their match`
        : 'this folder holds no recording';
  throw new InputError(
    { source },
    `${problem}; make one with \`scrutineer run SCENARIO --record --out DIR\``,
  );
}

function isOtherRun(resultFile: string, { scenario_hash: own }: Replay): boolean {
  try {
    const { scenario } = JSON.parse(readFileSync(resultFile, 'utf8')) as { scenario: unknown };
    return own !== undefined && hashOf(JSON.stringify(scenario)) !== own;
  } catch {
    // A replay needs no result.
    return false;
  }
}

/** A module is not opened, since a replay runs no code. */
function replayed(bytes: Bytes): ReplayedMatch {
  const charter = readCharter(systemCrypto, bytes);
  const { id, peers, rules } = charter;
  const match = namesModule(rules.game!) ? undefined : openMatch(systemCrypto, charter);
  return { id, peers, eject: rules.eject, sky: match && skyOf(match) };
}

function matchIn(
  { format, charter, match: { ships, bodies } }: Replay,
  file: string,
): ReplayedMatch {
  try {
    const bytes = new Uint8Array(Buffer.from(charter, 'base64'));
    const match = format === 1 ? replayedFormat1(bytes) : replayed(bytes);
    const founders = ships.filter(({ first_tick }) => first_tick === undefined).length;
    if (match.peers === founders && (match.sky?.bodies ?? 0) === bodies.length)
      return { ...match, peers: ships.length };
  } catch (error) {
    throw error instanceof ProtocolError ? damaged(file, error.message) : error;
  }
  throw damaged(file, 'its charter is of another match');
}
