// Records what each peer flies, and files it under `clean/` or `cheat/` by the injector's record.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { isRace, type AnyMatch } from '../../games/open.js';
import { KERNEL_NAMES, KERNELS } from '../../games/race/kernels/registry.js';
import type { Flight } from '../../games/race/physics/flight.js';
import type { Ship } from '../../games/race/physics/ship.js';
import { onFile } from '../../io/files.js';
import { Output, type OwnFiles } from '../../io/output.js';
import { LABELS, REPLAY_FILE, type Label } from '../../logs/folder.js';
import {
  MAGIC,
  POSITIONS_FORMAT,
  RECORDING_EXTENSION,
  type Footer,
} from '../../logs/recording/format.js';
import { RecordingWriter } from '../../logs/recording/writer.js';
import { pathsIn } from '../scenario/files.js';
import type { Scenario } from '../scenario/schema.js';
import { firstShipOf, positionLimits } from './trail.js';

export const FLIGHT_FILES: OwnFiles[] = LABELS.map((folder) => ({
  folder,
  name: /^peer-\d+\.flight$/,
  head: new RegExp(`^${MAGIC.toString('latin1')}`),
}));

/** How many flights have each label, and where they are. */
export interface Filed extends Record<Label, number> {
  folder: string;
}

/** One peer's recording, while it is flown. It counts ticks from the peer's own spawn. */
export class FlightRecording {
  private readonly cheats: Footer['cheats'] = [];
  private readonly scores: NonNullable<Footer['scores']> = [];
  private readonly writer: RecordingWriter;
  private labelledCheat = false;

  constructor(
    readonly path: string,
    private readonly match: AnyMatch,
    readonly peer: number,
  ) {
    this.writer = isRace(match)
      ? new RecordingWriter(path, match.game.surroundings?.hullOf(peer))
      : new RecordingWriter(path, undefined, POSITIONS_FORMAT);
    this.writer.add(firstShipOf(match, peer));
  }

  get label(): Label {
    return this.cheats.length > 0 || this.labelledCheat ? 'cheat' : 'clean';
  }

  private get nextTick(): number {
    return this.match.startTickOf(this.peer) + this.writer.samples;
  }

  around(flight: Flight): Flight {
    return {
      advance: (from, tick, around) => {
        const ship = flight.advance(from, tick, around);
        if (tick === this.nextTick) this.writer.add(ship, around);
        return ship;
      },
    };
  }

  /** A tick of a module's player. */
  add(tick: number, ship: Ship, score: number): void {
    if (tick !== this.nextTick) return;
    if (score !== (this.scores.at(-1)?.[1] ?? 0)) this.scores.push([this.writer.samples, score]);
    this.writer.add(ship);
  }

  /** The tick that is being flown is a cheat. */
  cheat(): void {
    const tick = this.writer.samples;
    const run = this.cheats.at(-1);
    if (run && run[1] >= tick - 1) run[1] = tick;
    else this.cheats.push([tick, tick]);
  }

  /** Labels the flight a cheat, where the ticks are not known. */
  markCheat(): void {
    this.labelledCheat = true;
  }

  finish(): void {
    const { match, cheats, scores } = this;
    const id = nameOf(this.peer);
    if (!isRace(match)) {
      const limits = positionLimits(match);
      return this.writer.finish({ id, limits, kernels: [], cheats, scores });
    }
    const limits = match.game.limitsOf(this.peer);
    // Only a track of positions has no thrusters to turn it.
    const piloted = limits.bow > 0;
    const kernels = KERNEL_NAMES.filter((name) =>
      name === 'contact'
        ? match.game.surroundings !== undefined
        : piloted || !KERNELS[name].fields.includes('controls'),
    );
    this.writer.finish({ id, limits, kernels, cheats });
  }
}

/** Until `keep`, the folder holds whatever it held before. */
export class Recorder {
  private readonly output: Output;
  private readonly open = new Set<FlightRecording>();
  private readonly counts = { clean: 0, cheat: 0 };

  /** `command` is who records, as a message names it. Throws an InputError. */
  constructor(folder: string, command: string, scenario: Scenario) {
    // A replay belongs to `run --record`, and would no longer fit its flights.
    const files = [{ name: REPLAY_FILE }, ...FLIGHT_FILES];
    this.output = new Output(folder, { command, files }, pathsIn(scenario));
  }

  recording(match: AnyMatch, peer: number): FlightRecording {
    const recording = new FlightRecording(this.output.pathOf(nameOf(peer)), match, peer);
    this.open.add(recording);
    return recording;
  }

  finish(recording: FlightRecording): void {
    const { path, peer, label } = recording;
    recording.finish();
    this.open.delete(recording);
    onFile(path, () => renameSync(path, this.output.pathOf(join(label, flightFile(peer)))));
    this.counts[label]++;
  }

  /** Finishes every open recording. Only a `complete` recording replaces an earlier one. */
  keep(complete: boolean): Filed {
    for (const recording of this.open) this.finish(recording);
    return { ...this.counts, folder: this.output.keep(complete) };
  }

  /** Drops whatever was not kept. */
  close(): void {
    this.output.close();
  }
}

export function flightFile(peer: number): string {
  return nameOf(peer) + RECORDING_EXTENSION;
}

function nameOf(peer: number): string {
  return `peer-${peer}`;
}
