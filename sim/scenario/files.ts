import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isModule } from '../../games/plug-ins/entries.js';
import { filesOfGame } from '../../games/plug-ins/load-game.js';
import { loadKernel } from '../../games/plug-ins/load.js';
import { onFile } from '../../io/files.js';
import { gameFileOf } from './game.js';
import type { Scenario } from './schema.js';

/** The same scenario, with each path that it names changed. */
export function withPaths(scenario: Scenario, change: (path: string) => string): Scenario {
  const { tracks, network, referees } = scenario;
  const { latency } = network;
  const module = gameFileOf(scenario);
  return {
    ...scenario,
    game: module ? { ...scenario.game, module: change(module) } : scenario.game,
    tracks: tracks && { ...tracks, files: tracks.files.map((path) => change(path)) },
    network: { ...network, latency: typeof latency === 'string' ? change(latency) : latency },
    referees: {
      ...referees,
      kernels: referees.kernels.map((entry) =>
        isModule(entry) ? { ...entry, module: change(entry.module) } : entry,
      ),
    },
  } as Scenario;
}

export function pathsIn(scenario: Scenario): string[] {
  const paths: string[] = [];
  withPaths(scenario, (path) => (paths.push(path), path));
  return paths;
}

/** The modules that it runs: its game, or its kernels. */
export function plugInPaths(scenario: Scenario): string[] {
  const kernels = scenario.referees.kernels.filter(isModule).map(({ module }) => module);
  return [gameFileOf(scenario) ?? [], kernels].flat();
}

/** By path: the SHA-256 of the file. */
export type FileHashes = Record<string, string>;

export function hashOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** A scenario's module at `path`, with its imports or its shader. A kernel is run, to learn of that. */
export async function filesOfModule(scenario: Scenario, path: string): Promise<readonly string[]> {
  return gameFileOf(scenario) ? filesOfGame(path) : (await loadKernel(path)).files;
}

/** Hashes every file that a run reads, each only once. */
export class FileIndex {
  private readonly known = new Map<string, FileHashes>();

  async of(scenario: Scenario): Promise<FileHashes> {
    const modules = plugInPaths(scenario);
    const hashes: FileHashes = {};
    for (const path of pathsIn(scenario)) {
      if (!this.known.has(path)) {
        const files = modules.includes(path) ? await filesOfModule(scenario, path) : [path];
        this.known.set(
          path,
          Object.fromEntries(files.map((file) => [file, hashOf(readBytes(file))])),
        );
      }
      Object.assign(hashes, this.known.get(path));
    }
    return hashes;
  }
}

export function readBytes(path: string): Buffer {
  return onFile(path, () => readFileSync(path));
}
