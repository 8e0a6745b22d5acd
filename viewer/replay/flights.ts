import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sampleAt, type Batch } from '../../games/race/kernels/kernel.js';
import type { Ship } from '../../games/race/physics/ship.js';
import { SAMPLE_BYTES } from '../../games/race/samples.js';
import { flightFile } from '../../sim/play/recorder.js';
import { LABELS } from '../../logs/folder.js';
import { hashOf, SPAN_SAMPLES, type Footer } from '../../logs/recording/format.js';
import { Recording } from '../../logs/recording/reader.js';
import type { MatchInfo } from '../api.js';
import { damaged } from './format.js';

const CACHE_BYTES = 64 * 1024 * 1024;
const CACHED_SPANS = Math.floor(CACHE_BYTES / (SPAN_SAMPLES * SAMPLE_BYTES));

interface Identity extends Pick<Footer, 'scores'> {
  lastTick: number;
  hash: string;
}

/** The recorded flights of one match, read a span at a time. It keeps no file open. */
export class Flights {
  readonly files: ({ path: string; firstTick: number } & Identity)[];
  private readonly spans = new Map<number, Batch>();

  constructor(folder: string, ships: MatchInfo['ships']) {
    this.files = ships.map(({ first_tick: firstTick = 0 }, peer) => {
      const path = LABELS.map((label) => join(folder, label, flightFile(peer))).find(existsSync);
      if (!path) throw damaged(folder, `${flightFile(peer)} is missing`);
      return Recording.with(path, (recording) => ({
        path,
        firstTick,
        ...identify(recording, firstTick),
      }));
    });
  }

  /** The ticks `first` up to `to`. */
  read(peer: number, first: number, to: number): Batch {
    const { path, hash, firstTick } = this.files[peer];
    return Recording.with(path, (recording) => {
      if (identify(recording, firstTick).hash === hash)
        return recording.read(first - firstTick, to - firstTick);
      throw damaged(path, 'it has been replaced since it was opened');
    });
  }

  /** Before its first tick a ship is where it will spawn, and past its last it stays where it stopped. */
  shipAt(peer: number, wanted: number): Ship {
    const { spans, files } = this;
    const { firstTick, lastTick } = files[peer];
    const tick = Math.max(firstTick, Math.min(wanted, lastTick));
    const first = tick - ((tick - firstTick) % SPAN_SAMPLES);
    const key = first * files.length + peer;
    if (!spans.has(key)) {
      if (spans.size === CACHED_SPANS) spans.delete(spans.keys().next().value!);
      spans.set(key, this.read(peer, first, Math.min(lastTick + 1, first + SPAN_SAMPLES)));
    }
    return sampleAt(spans.get(key)!.planes, tick - first);
  }
}

function identify({ footer: { samples, hashes, scores } }: Recording, firstTick: number): Identity {
  return {
    lastTick: firstTick + samples - 1,
    hash: hashOf(Buffer.from(hashes.join())),
    scores: scores?.map(([sample, score]) => [firstTick + sample, score]),
  };
}
