// A scenario's tracks and latency table go through Redis, under their hashes.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { InputError } from '../../io/input-error.js';
import { receivedScenario, type AllowedFiles } from '../../sim/scenario/allowed.js';
import {
  hashOf,
  plugInPaths,
  readBytes,
  withPaths,
  type FileHashes,
} from '../../sim/scenario/files.js';
import { parseScenario } from '../../sim/scenario/load.js';
import type { Trial } from '../sweep/trial.js';
import { PREFIX, type QueueConnection } from './connection.js';
import { ownPlugIn } from './plug-ins.js';

/** A sweep removes its files as it ends. Those of a killed sweep expire after this long. */
const KEPT_S = 30 * 86_400;
const SOURCE = 'a queued scenario';

export interface Job extends Trial {
  /** The id of the sweep's connection. */
  sweep: string;
}

const keyFor = (sweep: string): string => `${PREFIX}:files:${sweep}`;

/** Of a trial's files, those that are only read: no plug-in, and no shader. */
function dataFiles({ scenario, files }: Trial): FileHashes {
  const plugIns = plugInPaths(scenario);
  const data: FileHashes = {};
  withPaths(scenario, (path) => {
    if (!Object.hasOwn(files, path))
      throw new InputError({ source: path }, 'this file did not come with its trial');
    if (!plugIns.includes(path)) data[path] = files[path];
    return path;
  });
  return data;
}

/** Uploads a sweep's data files to Redis, once each. */
export class JobFileSender {
  private readonly sent = new Map<string, Promise<unknown>>();

  constructor(private readonly connection: QueueConnection) {}

  async send(trial: Trial): Promise<void> {
    const { connection, sent } = this;
    const key = keyFor(connection.id);
    for (const [path, hash] of Object.entries(dataFiles(trial))) {
      if (!sent.has(hash)) {
        const bytes = readBytes(path);
        if (hashOf(bytes) !== hash)
          throw new InputError({ source: path }, 'this file changed while the sweep ran');
        sent.set(
          hash,
          connection.guard(
            connection.redis
              .hset(key, hash, bytes)
              .then(() => connection.redis.expire(key, KEPT_S)),
          ),
        );
      }
      await sent.get(hash);
    }
  }

  remove(): Promise<unknown> {
    return this.connection.redis.del(keyFor(this.connection.id));
  }
}

/** Downloads a job's data files for a worker, and keeps them in a temporary folder until it is closed. */
export class JobFileReceiver {
  private readonly folders = new Map<string, Promise<string>>();

  constructor(
    private readonly connection: QueueConnection,
    private readonly allowed: AllowedFiles,
  ) {}

  /** Validates the job. The trial names only its downloaded data and the worker's allowed plug-ins. */
  async unpack(job: Job): Promise<Trial> {
    const scenario = receivedScenario(job.scenario, SOURCE);
    const data = dataFiles({ scenario, files: job.files });
    const ownPaths = new Map<string, string>();
    const files: FileHashes = {};
    for (const path of plugInPaths(scenario)) {
      const own = await ownPlugIn(scenario, path, job.files, this.allowed);
      ownPaths.set(path, own.module);
      Object.assign(files, own.files);
    }
    const key = JSON.stringify([job.sweep, data]);
    for (const [path, hash] of Object.entries(data)) {
      if (!this.folders.has(key)) this.folders.set(key, this.fetch(job.sweep, data));
      const own = within(await this.folders.get(key)!, path);
      ownPaths.set(path, own);
      files[own] = hash;
    }
    const moved = withPaths(scenario, (path) => ownPaths.get(path)!);
    return { scenario: parseScenario(JSON.stringify(moved), SOURCE).scenario, files };
  }

  async close(): Promise<void> {
    for (const folder of await Promise.allSettled(this.folders.values())) {
      if (folder.status === 'fulfilled') await rm(folder.value, { recursive: true, force: true });
    }
  }

  private async fetch(sweep: string, files: FileHashes): Promise<string> {
    const contents = [];
    for (const [path, hash] of Object.entries(files)) {
      const bytes = await this.connection.redis.hgetBuffer(keyFor(sweep), hash);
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

/** The sender's folders are kept, so that files of one name stay apart. No path can leave `folder`. */
function within(folder: string, path: string): string {
  return join(folder, ...path.split(/[/\\:]/).filter((step) => step !== '..'));
}
