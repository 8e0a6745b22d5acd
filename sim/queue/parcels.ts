// The files that a scenario names go through Redis, under their hashes.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { InputError } from '../../trace/input.js';
import { hashOf, readBytes, withPaths, type FileHashes } from '../scenario/files.js';
import { parseScenario } from '../scenario/load.js';
import type { Scenario } from '../scenario/schema.js';
import type { Trial } from '../sweep/trial.js';
import { PREFIX, type Link } from './link.js';

/** A sweep removes its files as it ends. This is for one that is killed. */
const KEPT_S = 30 * 86_400;

export interface Job extends Trial {
  /** The id of the sweep's link. */
  sweep: string;
}

const keyFor = (sweep: string): string => `${PREFIX}:files:${sweep}`;

/** The sweep's side. */
export class Outbound {
  private readonly sent = new Map<string, Promise<unknown>>();

  constructor(private readonly link: Link) {}

  async send(files: FileHashes): Promise<void> {
    const { link, sent } = this;
    const key = keyFor(link.id);
    for (const [path, hash] of Object.entries(files)) {
      if (!sent.has(hash)) {
        const bytes = readBytes(path);
        if (hashOf(bytes) !== hash)
          throw new InputError({ source: path }, 'this file changed while the sweep ran');
        sent.set(
          hash,
          link.guard(link.redis.hset(key, hash, bytes).then(() => link.redis.expire(key, KEPT_S))),
        );
      }
      await sent.get(hash);
    }
  }

  withdraw(): Promise<unknown> {
    return this.link.redis.del(keyFor(this.link.id));
  }
}

/** A worker's side. It keeps each set of files in a temporary folder until it is closed. */
export class Inbound {
  private readonly folders = new Map<string, Promise<string>>();

  constructor(private readonly link: Link) {}

  /** The job's scenario, checked, and naming no file of this machine but those that came with it. */
  async unpack({ scenario, files, sweep }: Job): Promise<Scenario> {
    let folder = '';
    if (Object.keys(files).length > 0) {
      const key = JSON.stringify([sweep, files]);
      if (!this.folders.has(key)) this.folders.set(key, this.fetch(sweep, files));
      folder = await this.folders.get(key)!;
    }
    const moved = withPaths(scenario, (path) => {
      if (!Object.hasOwn(files, path))
        throw new InputError({ source: path }, 'this file did not come with its trial');
      return within(folder, path);
    });
    return parseScenario(JSON.stringify(moved), 'a queued scenario').scenario;
  }

  async close(): Promise<void> {
    for (const folder of await Promise.allSettled(this.folders.values())) {
      if (folder.status === 'fulfilled') await rm(folder.value, { recursive: true, force: true });
    }
  }

  private async fetch(sweep: string, files: FileHashes): Promise<string> {
    const contents = [];
    for (const [path, hash] of Object.entries(files)) {
      const bytes = await this.link.redis.hgetBuffer(keyFor(sweep), hash);
      if (!bytes || hashOf(bytes) !== hash)
        throw new InputError({ source: path }, 'Redis no longer has this file');
      contents.push({ path, bytes });
    }
    const folder = await mkdtemp(join(tmpdir(), 'scrutineer-worker-'));
    for (const { path, bytes } of contents) {
      await mkdir(dirname(within(folder, path)), { recursive: true });
      await writeFile(within(folder, path), bytes);
    }
    return folder;
  }
}

/** The sender's folders are kept, so that a plug-in finds its shader. No path can lead out. */
function within(folder: string, path: string): string {
  return join(folder, ...path.split(/[/\\:]/).filter((step) => step !== '..'));
}
