import { isRace, type AnyMatch } from '../../games/open.js';
import { honestAuthor } from '../../peer/author.js';
import type { Machine } from '../../peer/machine.js';
import type { Stored } from '../../peer/mover.js';
import { Peer } from '../../peer/peer.js';
import { cheatingMachine, retimed } from '../adversaries/cheating.js';
import { behaviourOf } from '../adversaries/cheats.js';
import type { AdversaryContext } from '../adversaries/context.js';
import { intercept } from '../adversaries/intercept.js';
import { Liar } from '../adversaries/liar.js';
import { LIES } from '../adversaries/lies.js';
import { notRelaying } from '../adversaries/relaying.js';
import { strategicMachine } from '../adversaries/strategy.js';
import { claiming, selfDeceiving, type Claims } from '../adversaries/trusted.js';
import { baselineOf, hasServer, isLockstep } from '../baselines/architectures.js';
import { viaServer } from '../baselines/routes.js';
import type { Predicting } from '../baselines/simulation.js';
import { misclocked } from '../play/clock.js';
import { crashing, spanOf } from '../play/faults.js';
import type { Recorder } from '../play/recorder.js';
import type { MatchSetup } from '../play/setup.js';
import { leaving, visiting } from '../play/visit.js';
import type { Watcher } from '../play/watcher.js';
import type { WorldStepper } from '../play/world-stepper.js';
import { fliesPromptly } from '../scenario/humans.js';
import { spreadOf } from '../scenario/transport.js';
import type { FlightLog } from '../score/flight-log.js';
import { adversaryContextFor } from './flights.js';
import { contactsOf } from './matchmaker.js';
import { moduleMovement } from './module-player.js';
import { cadenceOf, podiumSizeOf, type Participant } from './participants.js';
import { raceMovement } from './race-player.js';

export interface Player {
  machine: Machine;
  flightLog?: FlightLog;
  claims?: Claims;
}

/** Builds one peer: the honest machine, wrapped in the scenario's faults, lie and cheat. */
export function assemble(
  setup: MatchSetup,
  participant: Participant,
  match: AnyMatch,
  {
    recorder,
    watcher,
    world,
  }: { recorder?: Recorder; watcher?: Watcher; world?: WorldStepper } = {},
): Player {
  const { identity, cheating, lying, stay } = participant;
  const { participants, architecture, layout, truth } = setup;
  const { scenario } = participants;
  const baseline = baselineOf(architecture);
  const authoritative = baseline?.simulates ?? false;
  const clock = { nowMs: 0 };
  let hasCheated = false;
  // A peer whose clock is ahead acts before the time that its misbehaviour is stamped with.
  const record: AdversaryContext['record'] = (misbehaviour) => {
    hasCheated = true;
    truth.record({
      peer: identity.index,
      ...misbehaviour,
      atMs: Math.min(misbehaviour.atMs, clock.nowMs),
    });
  };
  const recording = recorder?.recording(match, identity.index);
  const adversary = adversaryContextFor(participants, participant, match, record, recording, clock);

  // Where the server plays the inputs, a client can cheat in its movement only if the server lets it.
  // In lockstep it can, but only in its own copy of the world.
  const lockstep = isLockstep(architecture);
  const believed = lockstep || (authoritative && scenario.server.lie === 'acquit');
  const claims: Claims | undefined = cheating && believed ? new Map() : undefined;
  const cheat = claims || !authoritative ? cheating : undefined;
  const parts = { participants, participant, cheat, authoritative, recording, watcher, world };
  const { moverFor, predicting, flightLog } = isRace(match)
    ? raceMovement({ ...parts, adversary: { ...adversary, match } })
    : moduleMovement({ ...parts, adversary: { ...adversary, match } });
  const claimed = (): Predicting => {
    const honest = predicting();
    if (!claims) return honest;
    const prediction = claiming(honest.prediction, claims, () => hasCheated);
    const simulation = selfDeceiving(honest.simulation, identity.index, claims);
    return { ...honest, prediction, ...(lockstep && { simulation }) };
  };

  // Under a baseline nobody votes, so nobody can lie.
  const liar = lying && !baseline ? new Liar(lying, adversary, LIES[lying.lie]) : undefined;
  const author = liar?.author(honestAuthor(match, identity)) ?? honestAuthor(match, identity);

  const relayed = baseline?.topology === 'relay';
  const possible = cheating && !authoritative && !(relayed && behaviourOf(cheating).needsMesh);

  const honest = (stored?: Stored): Machine => {
    const parts = {
      match,
      identity,
      author,
      moverFor,
      cadence: cadenceOf(scenario),
      prompt: fliesPromptly(scenario),
      relayed: spreadOf(scenario) === 'relayed',
      podium: podiumSizeOf(scenario),
      stored,
      contacts:
        scenario.churn &&
        contactsOf(participants.roster, match, identity.index, participant.stay.joinMs),
    };
    if (baseline) return baseline.client(parts, claimed);
    const { budget } = scenario.referees;
    return new Peer({ budget: budget === 'unlimited' ? undefined : budget, ...parts });
  };
  const boot = (stored?: Stored): Machine => {
    let machine = leaving(honest(stored), stay);
    if (liar) machine = liar.machine(machine);
    if (liar?.lying.relay === false) machine = intercept(machine, notRelaying(liar));
    return possible ? retimed(machine, cheating, adversary) : machine;
  };
  const machine = visiting(() => {
    let machine = withFaults(boot, participant, setup.horizonMs);
    if (possible) machine = cheatingMachine(machine, cheating, adversary, !hasServer(architecture));
    if (cheating && !authoritative) machine = strategicMachine(machine, cheating, adversary);
    return relayed ? viaServer(machine, match.peers, layout.gateways![identity.index]) : machine;
  }, stay);
  return {
    machine: { handle: (event, nowMs) => machine.handle(event, (clock.nowMs = nowMs)) },
    flightLog,
    claims,
  };
}

function withFaults(
  boot: (stored?: Stored) => Machine,
  { faults }: Participant,
  horizonMs: number,
): Machine {
  const clocked = (stored?: Stored): Machine =>
    faults.reduce((machine, fault) => {
      if (fault.fault === 'clock-skew')
        return misclocked(machine, spanOf(fault, horizonMs), 1000 * fault.offset, 1);
      return fault.fault === 'clock-drift'
        ? misclocked(machine, spanOf(fault, horizonMs), 0, fault.factor)
        : machine;
    }, boot(stored));
  const crashes = faults
    .filter(({ fault }) => fault === 'crash')
    .map((fault) => spanOf(fault, horizonMs));
  return crashes.length > 0 ? crashing(clocked, crashes) : clocked();
}
