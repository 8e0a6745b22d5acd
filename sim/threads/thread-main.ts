// The entry point of a thread that plays some of the virtual network's nodes, one match for each order.
import { on } from 'node:events';
import { parentPort, workerData, type Transferable } from 'node:worker_threads';
import { openBackend, openCpu } from '../../backends/open.js';
import { ThreadExchange, threadOf } from '../../net/thread-exchange.js';
import { virtualNetwork } from '../../net/virtual.js';
import type { Machine } from '../../peer/machine.js';
import { hasServer } from '../baselines/architectures.js';
import { assembleTrusted } from '../baselines/trusted.js';
import { assemble, type Player } from '../participants/assemble.js';
import {
  credentialsOf,
  matchOf,
  participantsIn,
  secretFor,
  setUpMatch,
  type Participant,
} from '../participants/participants.js';
import { backendNames, judgeOn, openBackends } from '../play/backends.js';
import { checkCostOf, linksOf, setupOf } from '../play/setup.js';
import { failureOf } from '../shards/failure.js';
import { totalsOf } from '../shards/totals.js';
import type { PlayOrder, ThreadConfig, ThreadMessage } from './messages.js';
import { Backlog, NoteWriter } from './notes.js';

/** Notes are sent on once there are this many, or this much of the match has passed. */
const BATCH = { notes: 10_000, ms: 500 };
const ELSEWHERE: Machine = { handle: () => [] };

const { scenario, charter, thread, threads } = workerData as ThreadConfig;
const isHere = (node: number): boolean => threadOf(node, threads) === thread;

function emit(message: ThreadMessage, ...moved: Transferable[]): void {
  parentPort!.postMessage(message, moved);
}

async function serve(): Promise<void> {
  const participants = participantsIn(await setUpMatch(scenario), charter);
  for (const [index, entry] of participants.roster.entries()) {
    // A cheater may sign with its accomplice's key.
    if (isHere(index) || entry.cheating)
      Object.assign(
        entry,
        await credentialsOf(scenario, index, (purpose) => secretFor(scenario.seed, purpose)),
      );
  }
  const backends = await openBackends(
    scenario,
    matchOf(participants).game,
    (message) => emit({ type: 'warning', message }),
    // The other cores are taken, so `auto` has no more to choose from.
    (choice, warn, kernels) =>
      choice === 'auto' ? openCpu(warn) : openBackend(choice, warn, kernels),
  );

  async function playPart({ architecture, wiring, signatures, unread }: PlayOrder): Promise<void> {
    const match = matchOf(participants, signatures);
    const setup = setupOf(participants, architecture, match);
    const players = participants.roster.map((entry, peer): Player =>
      isHere(peer) ? assemble(setup, entry as Participant, match) : { machine: ELSEWHERE },
    );
    const machines = players.map(({ machine }) => machine);
    if (hasServer(architecture)) machines.push(...assembleTrusted(setup, players, match));

    const [notes, backlog] = [new NoteWriter(), new Backlog(unread)];
    let sentMs = 0;
    const sendNotes = (untilMs: number): void => {
      const batch = notes.take((sentMs = untilMs));
      backlog.add(thread);
      emit({ type: 'notes', ...batch }, batch.numbers.buffer);
    };
    const exchange = new ThreadExchange(wiring, (atMs) => {
      if (notes.size >= BATCH.notes || atMs >= sentMs + BATCH.ms) sendNotes(atMs);
    });
    const links = linksOf(setup);
    const { elapsedMs } = await virtualNetwork(
      {
        machines,
        overlay: setup.layout.overlay,
        links,
        judge: judgeOn(backends, match.game, match.peers),
        checkCost: checkCostOf(setup, match),
        observe: notes.observe,
      },
      exchange,
    );
    exchange.close();
    sendNotes(Infinity);
    const { misbehaviours } = setup.truth;
    const backend = backendNames(backends);
    emit({ type: 'played', elapsedMs, misbehaviours, backend, ...totalsOf(links, players) });
  }

  for await (const [order] of on(parentPort!, 'message')) await playPart(order as PlayOrder);
}

await serve().catch((error: unknown) => emit(failureOf(error)));
