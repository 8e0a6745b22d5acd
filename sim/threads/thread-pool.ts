import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { InputError } from '../../io/input-error.js';
import { packageFile } from '../../io/package-file.js';
import { signatureMemory } from '../../net/shared-signatures.js';
import { wire } from '../../net/thread-exchange.js';
import type { Architecture } from '../baselines/architectures.js';
import { matchOf, type Participants } from '../participants/participants.js';
import { heapLimitMib } from '../play/footprint.js';
import { countUndelivered, observersOf, type Hooks } from '../play/play.js';
import { setupOf } from '../play/setup.js';
import type { Played } from '../score/played.js';
import { errorOf } from '../shards/failure.js';
import { addTotals } from '../shards/totals.js';
import { leastLatencyMs } from './count.js';
import type { PlayedPart, PlayOrder, ThreadConfig, ThreadMessage } from './messages.js';
import { Backlog, NoteMerger, type NoteBatch } from './notes.js';

/** Most objects are dead by the next epoch. In a small nursery they would be copied first. */
const YOUNG_MIB = 192;

/** Those of Node's flags that a game or a plug-in may need to load. Others, as for a script to evaluate, a thread refuses. */
function loaderFlags(): string[] {
  const flag = { type: 'string', multiple: true } as const;
  const options = {
    import: flag,
    loader: flag,
    'experimental-loader': flag,
    require: { ...flag, short: 'r' },
    conditions: { ...flag, short: 'C' },
  };
  const { tokens } = parseArgs({ args: process.execArgv, options, strict: false, tokens: true });
  return tokens.flatMap((token) =>
    token.kind === 'option' && token.name in options ? `--${token.name}=${token.value}` : [],
  );
}

interface Listener {
  notes(thread: number, batch: NoteBatch): void;
  played(part: PlayedPart): void;
}

/** Threads that play a match on the virtual network, and its baselines, between them. This thread scores. */
export class ThreadPool {
  private readonly workers: Worker[];
  private readonly backends = new Set<string>();
  private readonly failed: Promise<never>;
  private listener?: Listener;

  constructor(
    private readonly participants: Participants,
    threads: number,
    warn: (message: string) => void,
  ) {
    const { scenario, charter } = participants;
    let fail: (error: unknown) => void;
    this.failed = new Promise((_, reject) => (fail = reject));
    this.failed.catch(() => undefined);
    this.workers = Array.from({ length: threads }, (_, thread) =>
      new Worker(packageFile('dist', 'sim', 'threads', 'thread-main.js'), {
        workerData: { scenario, charter, thread, threads } satisfies ThreadConfig,
        execArgv: loaderFlags(),
        resourceLimits: {
          maxOldGenerationSizeMb: heapLimitMib(),
          maxYoungGenerationSizeMb: YOUNG_MIB,
        },
      })
        .on('message', (message: ThreadMessage) => {
          try {
            if (message.type === 'notes') this.listener!.notes(thread, message);
            else if (message.type === 'played') this.listener!.played(message);
            else if (message.type === 'warning') warn(message.message);
            else fail(errorOf(message));
          } catch (error) {
            fail(error);
          }
        })
        .on('error', (error) => fail(error))
        .on('exit', (code) =>
          fail(
            new InputError(
              { source: scenario.name },
              `its code ended a thread, with exit code ${code}`,
            ),
          ),
        ),
    );
  }

  get backend(): string {
    return [...this.backends].join('+');
  }

  async play(architecture: Architecture, hooks: Hooks): Promise<Played> {
    const { participants, workers } = this;
    const match = matchOf(participants);
    const setup = setupOf(participants, architecture, match);
    const { observations, observe, progress } = observersOf(setup, match, hooks);
    const merger = new NoteMerger(workers.length, observe);
    const backlog = Backlog.for(workers.length);
    const parts: PlayedPart[] = [];
    const allPlayed = new Promise<void>((resolve) => {
      this.listener = {
        notes(thread, batch) {
          backlog.read(thread);
          progress(merger.add(thread, batch));
        },
        played: (part) => parts.push(part) === workers.length && resolve(),
      };
    });

    const { wirings, stop } = wire(workers.length, leastLatencyMs(participants.scenario));
    if (hooks.signal?.aborted) stop();
    hooks.signal?.addEventListener('abort', stop);
    const signatures = signatureMemory(match.peers);
    for (const wiring of wirings) {
      const order: PlayOrder = { architecture, wiring, signatures, unread: backlog.unread };
      workers[wiring.thread].postMessage(
        order,
        wiring.ports.flatMap((port) => port ?? []),
      );
    }
    await Promise.race([allPlayed, this.failed]).finally(() =>
      hooks.signal?.removeEventListener('abort', stop),
    );

    for (const { misbehaviours, backend } of parts) {
      for (const misbehaviour of misbehaviours) setup.truth.misbehaviours.push(misbehaviour);
      for (const name of backend.split('+')) this.backends.add(name);
    }
    return countUndelivered({
      ...setup,
      ...addTotals(setup, parts),
      match,
      observations,
      outcome: { elapsedMs: Math.max(...parts.map(({ elapsedMs }) => elapsedMs)) },
      interrupted: hooks.signal?.aborted ?? false,
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.terminate()));
  }
}
