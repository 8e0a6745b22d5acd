// Records what each peer flies, and files it under `clean/` or `cheat/` by the injector's record.
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { KERNEL_NAMES, KERNELS } from '../kernels/registry.js';
import type { Setup } from '../net/network.js';
import type { Flight } from '../physics/flight.js';
import type { Match } from '../protocol/match.js';
import { isFolder, LABELS, REPLAY_FILE, type Label } from '../trace/folder.js';
import { onFile } from '../trace/input.js';
import { RECORDING_EXTENSION, type Footer } from '../trace/recording/format.js';
import { RecordingWriter } from '../trace/recording/writer.js';
import type { Cast } from './cast.js';
import type { Played } from './play.js';

const OWN_FILE = /^peer-\d+\.flight$/;

export type Filed = Record<Label, number>;

/** Follows a match that is recorded, and adds to its folder once the flights are there. */
export type Scribe = (
  cast: Cast,
  match: Match,
) => Pick<Setup, 'observe'> & { keep(folder: string, played: Played): void };

/** One peer's recording, while it is flown. */
export class Tape {
  private readonly cheats: Footer['cheats'] = [];
  private readonly writer: RecordingWriter;
  private labelledCheat = false;

  constructor(
    readonly path: string,
    private readonly match: Match,
    readonly peer: number,
  ) {
    this.writer = new RecordingWriter(path, match.surroundings?.hulls[peer]);
    this.writer.add(match.spawn(peer));
  }

  get label(): Label {
    return this.cheats.length > 0 || this.labelledCheat ? 'cheat' : 'clean';
  }

  around(flight: Flight): Flight {
    return {
      advance: (from, tick, around) => {
        const ship = flight.advance(from, tick, around);
        if (tick === this.writer.samples) this.writer.add(ship, around);
        return ship;
      },
    };
  }

  /** The tick that is being flown is a cheat. */
  cheat(): void {
    const tick = this.writer.samples;
    const run = this.cheats.at(-1);
    if (run && run[1] >= tick - 1) run[1] = tick;
    else this.cheats.push([tick, tick]);
  }

  /** It cheats, though nobody knows when. */
  markCheat(): void {
    this.labelledCheat = true;
  }

  finish(): void {
    const { limits } = this.match.members[this.peer];
    // Only a track of positions has no thrusters to turn it.
    const piloted = limits.bow > 0;
    const kernels = KERNEL_NAMES.filter((name) =>
      name === 'contact'
        ? this.match.surroundings !== undefined
        : piloted || !KERNELS[name].fields.includes('controls'),
    );
    this.writer.finish({ id: nameOf(this.peer), limits, kernels, cheats: this.cheats });
  }
}

/** Until `keep`, the folder holds whatever it held before. */
export class Recorder {
  private readonly draft: string;
  private readonly open = new Set<Tape>();
  private readonly finished: Pick<Tape, 'path' | 'peer' | 'label'>[] = [];

  constructor(private readonly folder: string) {
    this.draft = onFile(folder, () => {
      for (const label of LABELS) mkdirSync(join(folder, label), { recursive: true });
      return mkdtempSync(join(folder, '.recording-'));
    });
  }

  tape(match: Match, peer: number): Tape {
    const tape = new Tape(join(this.draft, nameOf(peer)), match, peer);
    this.open.add(tape);
    return tape;
  }

  finish(tape: Tape): void {
    tape.finish();
    this.open.delete(tape);
    this.finished.push({ path: tape.path, peer: tape.peer, label: tape.label });
  }

  /** Ends every tape where it is. An earlier recording goes, or it would pass for part of this one. */
  keep(): Filed {
    for (const tape of this.open) this.finish(tape);
    const filed = { clean: 0, cheat: 0 };
    onFile(this.folder, () => {
      removeRecording(this.folder);
      for (const { path, peer, label } of this.finished) {
        renameSync(path, join(this.folder, label, flightFile(peer)));
        filed[label]++;
      }
    });
    return filed;
  }

  /** Drops whatever was not kept. */
  close(): void {
    rmSync(this.draft, { recursive: true, force: true });
  }
}

/** Removes the files that a Recorder and its Scribe put in `folder`, and no others. */
export function removeRecording(folder: string): void {
  if (isFolder(folder)) rmSync(join(folder, REPLAY_FILE), { force: true });
  for (const within of LABELS.map((label) => join(folder, label)).filter(isFolder)) {
    for (const name of readdirSync(within)) if (OWN_FILE.test(name)) rmSync(join(within, name));
  }
}

export function flightFile(peer: number): string {
  return nameOf(peer) + RECORDING_EXTENSION;
}

function nameOf(peer: number): string {
  return `peer-${peer}`;
}
