import { InputError } from '../../io/input-error.js';
import { reasonOf } from '../../io/reason.js';
import { endpointOf, isLoopback, tcpAddress } from '../../net/libp2p/address.js';
import { ProtocolError } from '../../protocol/limits.js';
import { matchName } from '../baselines/architectures.js';
import { participantsIn, setUpMatch, type Setup } from '../participants/participants.js';
import { type RunOptions } from '../play/options.js';
import { runAt, type Run } from '../play/run.js';
import type { Runner } from '../play/runner.js';
import type { Scenario } from '../scenario/schema.js';
import type { Played } from '../score/played.js';
import { Coordinator } from '../shards/coordinator.js';
import { Admission, type AdmissionOptions } from './admission.js';
import { invitingAddress } from './invitation.js';
import type { JoinerHandle } from './joiner-handle.js';
import { checkListening, createMachineNode, stopMachineNode } from './node.js';

/** The lead is long because a joiner may be on another continent. */
const TIMING = { leadMs: 500, lastReportMs: 5000, survivesLoss: true };
/** A machine that falls silent is given up as a whole, before any one of its processes is. */
const PROCESS_GRACE_MS = 2000;
const SETUP_GRACE_MS = 60_000;

export interface HostOptions extends AdmissionOptions, Omit<RunOptions, 'record'> {
  ip: string;
  port: number;
  /** Any one address is all that a joiner needs. A host on every interface has several. */
  onAddresses(addresses: string[]): void;
}

class Interrupted extends Error {}

/** Admits machines, has them play, and scores what they report. Undefined if it is stopped before that. */
export async function hostMatch(
  scenario: Scenario,
  options: HostOptions,
): Promise<Run | undefined> {
  const setup = await setUpMatch(scenario);
  await checkListening(options.ip, options.port);
  const admission = new Admission(scenario, options);
  const node = await createMachineNode([tcpAddress(options.ip, options.port)]);
  const ending: { interrupted: boolean; problem?: string } = { interrupted: true };
  try {
    await admission.open(node);
    const all = node.getMultiaddrs().map(String).filter(endpointOf);
    const outward = all.filter((address) => !isLoopback(endpointOf(address)!.ip));
    options.onAddresses(
      (outward.length > 0 ? outward : all).map((own) => invitingAddress(own, admission.invitation)),
    );
    const joiners = await admission.waitForAll(options.signal);
    if (!joiners) return undefined;
    const { run } = await runAt((warn) => openRunner(setup, joiners, warn, options), options);
    ending.interrupted = run.result.interrupted;
    const machines = joiners.map((joiner) => joiner.result(scenario.network.time_scale));
    return { ...run, result: { ...run.result, machines } };
  } catch (error) {
    if (error instanceof Interrupted) return undefined;
    ending.problem = reasonOf(error);
    throw error instanceof ProtocolError
      ? new InputError({ source: 'lobby' }, error.message)
      : error;
  } finally {
    await admission.close(ending.interrupted, ending.problem);
    await stopMachineNode(node);
  }
}

async function openRunner(
  setup: Setup,
  joiners: readonly JoinerHandle[],
  warn: (message: string) => void,
  { signal, patienceMs }: HostOptions,
): Promise<Runner> {
  let assigned = 0;
  const handles = joiners.flatMap((joiner) =>
    joiner.openHandles((assigned += joiner.peers) - joiner.peers, warn),
  );
  const timing = {
    ...TIMING,
    patienceMs: patienceMs + PROCESS_GRACE_MS,
    setupPatienceMs: patienceMs + SETUP_GRACE_MS,
  };
  const coordinator = new Coordinator(handles, timing, warn);
  const participants = await coordinator.holdLobby((applications, links) => {
    setup.lobby.lock(applications);
    return participantsIn(setup, setup.lobby.close(links));
  }, signal);
  if (!participants) throw new Interrupted();
  return {
    participants,
    processes: handles.length,
    get backend() {
      return coordinator.backend;
    },
    async play(architecture, hooks): Promise<Played> {
      const before = joiners.map(({ control }) => control.cutOffMs);
      const played = await coordinator.play(participants, architecture, hooks);
      let disturbed = false;
      joiners.forEach(({ name, control }, i) => {
        const cutOffMs = (control.cutOffMs - before[i]) * participants.scenario.network.time_scale;
        disturbed ||= cutOffMs > 0;
        if (cutOffMs > 0)
          warn(
            `${name} was cut off from the host for ${(cutOffMs / 1000).toFixed(1)} s during the ${matchName(architecture)}, and came back`,
          );
      });
      return { ...played, disturbed: played.disturbed || disturbed };
    },
    close: () => Promise.resolve(),
  };
}
