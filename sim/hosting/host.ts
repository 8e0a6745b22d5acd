import { InputError } from '../../io/input-error.js';
import { reasonOf } from '../../io/reason.js';
import { endpointOf, isLoopback, tcpAddress } from '../../net/libp2p/address.js';
import { ProtocolError } from '../../protocol/limits.js';
import { matchName } from '../baselines/architectures.js';
import { Enrolment } from '../participants/participants.js';
import { type RunOptions } from '../play/options.js';
import { runAt, type Run } from '../play/run.js';
import type { Runner } from '../play/runner.js';
import type { Scenario } from '../scenario/schema.js';
import type { Played } from '../score/played.js';
import { Coordinator } from '../shards/coordinator.js';
import type { Guest } from './guest.js';
import { invitingAddress } from './invitation.js';
import { checkListening, createMachineNode, stopMachineNode } from './node.js';
import { Reception, type ReceptionOptions } from './reception.js';

/** An order may have to cross the world. */
const PACE = { leadMs: 500, lastWordsMs: 5000, outlivesLoss: true };
/** A machine that falls silent is given up as a whole, before any one of its processes is. */
const PROCESS_GRACE_MS = 2000;
const SETUP_GRACE_MS = 60_000;

export interface HostOptions extends ReceptionOptions, Omit<RunOptions, 'record'> {
  ip: string;
  port: number;
  /** Each is all that a joiner needs. There are several where it listens on every interface. */
  onAddresses(addresses: string[]): void;
}

class Interrupted extends Error {}

/** Admits machines, has them play, and scores what they report. Undefined if it is stopped before that. */
export async function hostMatch(
  scenario: Scenario,
  options: HostOptions,
): Promise<Run | undefined> {
  const enrolment = await Enrolment.open(scenario);
  await checkListening(options.ip, options.port);
  const reception = new Reception(scenario, options);
  const node = await createMachineNode([tcpAddress(options.ip, options.port)]);
  const ending: { interrupted: boolean; problem?: string } = { interrupted: true };
  try {
    await reception.open(node);
    const all = node.getMultiaddrs().map(String).filter(endpointOf);
    const outward = all.filter((address) => !isLoopback(endpointOf(address)!.ip));
    options.onAddresses(
      (outward.length > 0 ? outward : all).map((own) => invitingAddress(own, reception.invitation)),
    );
    const guests = await reception.gather(options.signal);
    if (!guests) return undefined;
    const { run } = await runAt((warn) => openRunner(enrolment, guests, warn, options), options);
    ending.interrupted = run.result.interrupted;
    const machines = guests.map((guest) => guest.result(scenario.network.time_scale));
    return { ...run, result: { ...run.result, machines } };
  } catch (error) {
    if (error instanceof Interrupted) return undefined;
    ending.problem = reasonOf(error);
    throw error instanceof ProtocolError
      ? new InputError({ source: 'lobby' }, error.message)
      : error;
  } finally {
    await reception.close(ending.interrupted, ending.problem);
    await stopMachineNode(node);
  }
}

async function openRunner(
  enrolment: Enrolment,
  guests: readonly Guest[],
  warn: (message: string) => void,
  { signal, patienceMs }: HostOptions,
): Promise<Runner> {
  let seated = 0;
  const handles = guests.flatMap((guest) =>
    guest.seat((seated += guest.peers) - guest.peers, warn),
  );
  const pace = {
    ...PACE,
    patienceMs: patienceMs + PROCESS_GRACE_MS,
    setupPatienceMs: patienceMs + SETUP_GRACE_MS,
  };
  const coordinator = new Coordinator(handles, pace, warn);
  const participants = await coordinator.holdLobby((applications, links) => {
    enrolment.lock(applications);
    return enrolment.close(links);
  }, signal);
  if (!participants) throw new Interrupted();
  return {
    participants,
    processes: handles.length,
    get backend() {
      return coordinator.backend;
    },
    async play(architecture, hooks): Promise<Played> {
      const before = guests.map(({ line }) => line.cutOffMs);
      const played = await coordinator.play(participants, architecture, hooks);
      let disturbed = false;
      guests.forEach(({ name, line }, i) => {
        const cutOffMs = (line.cutOffMs - before[i]) * participants.scenario.network.time_scale;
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
