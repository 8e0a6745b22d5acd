import { RaceMover } from '../../games/race/mover.js';
import type { RaceMatch } from '../../games/race/race.js';
import { honestAuthor } from '../../peer/author.js';
import type { Machine } from '../../peer/machine.js';
import type { Mover, MoverContext } from '../../peer/mover.js';
import { Peer } from '../../peer/peer.js';
import type { Stored } from '../../peer/mover.js';
import { cheatingFlight, cheatingMachine, citedBy, retimed } from '../adversaries/cheating.js';
import { behaviourOf } from '../adversaries/cheats.js';
import type { AdversaryContext } from '../adversaries/context.js';
import { intercept } from '../adversaries/intercept.js';
import { Liar } from '../adversaries/liar.js';
import { LIES } from '../adversaries/lies.js';
import { notRelaying } from '../adversaries/relaying.js';
import { strategicMachine } from '../adversaries/strategy.js';
import { claiming, uncorrected, type Claims } from '../adversaries/trusted.js';
import { baselineOf } from '../baselines/architectures.js';
import { predictorFor } from '../baselines/predictor.js';
import { viaServer } from '../baselines/routes.js';
import { misclocked } from '../play/clock.js';
import { crashing, spanOf } from '../play/faults.js';
import type { Recorder } from '../play/recorder.js';
import type { MatchSetup } from '../play/setup.js';
import { watched, type Watcher } from '../play/watcher.js';
import { fliesPromptly } from '../scenario/humans.js';
import { spreadOf } from '../scenario/transport.js';
import { FlightLog } from '../score/flight-log.js';
import { adversaryContextFor, ownFlight } from './flights.js';
import { humanFlight } from './human-input.js';
import { cadenceOf, podiumSizeOf, type Participant } from './participants.js';

export interface Player {
  machine: Machine;
  flightLog?: FlightLog;
  claims?: Claims;
}

/** Builds one peer: the honest machine, wrapped in the scenario's faults, lie and cheat. */
export function assemble(
  setup: MatchSetup,
  participant: Participant,
  match: RaceMatch,
  { recorder, watcher }: { recorder?: Recorder; watcher?: Watcher } = {},
): Player {
  const { identity, cheating, lying } = participant;
  const { participants, architecture, layout, truth } = setup;
  const { scenario } = participants;
  const baseline = baselineOf(architecture);
  const authoritative = baseline?.simulates;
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
  const adversary = adversaryContextFor(participants, participant, match, record, recording);

  const humanInput = watcher?.humanInputs.get(identity.index);
  const { flight: own, pilot } = humanInput
    ? humanFlight(participants, participant, adversary, humanInput)
    : ownFlight(participant, adversary, recording);
  let flight = own;
  // Where the server flies the ships, a client can cheat in its flight only if the server lets it.
  const claims: Claims | undefined =
    cheating && authoritative && scenario.server.lie === 'acquit' ? new Map() : undefined;
  if (cheating && (claims || !authoritative)) flight = cheatingFlight(flight, cheating, adversary);
  let predictor =
    authoritative && match.game.surroundings
      ? predictorFor(match, identity.index, pilot!)
      : undefined;
  if (claims) flight = claiming(flight, claims, () => hasCheated);
  if (claims && predictor) predictor = uncorrected(predictor, () => hasCheated);
  if (recording) flight = recording.around(flight);
  if (watcher) flight = watched(flight, identity.index, watcher);
  const flightLog = pilot && new FlightLog(match.game.course(identity.index));
  // A prediction can be wrong, so with a predictor the server writes the flight log.
  if (flightLog && !predictor) flight = flightLog.around(flight);

  // Under a server nobody referees, so nobody can lie.
  const liar = lying && !baseline ? new Liar(lying, adversary, LIES[lying.lie]) : undefined;
  const author = liar?.author(honestAuthor(match, identity)) ?? honestAuthor(match, identity);

  const relayed = baseline?.topology === 'relay';
  const possible = cheating && !authoritative && !(relayed && behaviourOf(cheating).needsMesh);

  const moverFor = (context: MoverContext): Mover => {
    const { citable } = context;
    if (!cheating || !citable) return new RaceMover(match, identity.index, flight, context);
    const mover: RaceMover = new RaceMover(match, identity.index, flight, {
      ...context,
      citable: (cited) =>
        citedBy(cheating, adversary, citable(cited), {
          epoch: cited + match.game.citationLag!,
          ship: mover.ship,
          targetsReached: pilot!.targetsReached,
        }),
    });
    return mover;
  };
  const honest = (stored?: Stored): Machine => {
    const parts = {
      match,
      identity,
      flight,
      author,
      moverFor,
      cadence: cadenceOf(scenario),
      prompt: fliesPromptly(scenario),
      relayed: spreadOf(scenario) === 'relayed',
      stored,
    };
    if (baseline) return baseline.client(parts, predictor);
    const { budget } = scenario.referees;
    const podium = podiumSizeOf(scenario);
    return new Peer({ ...parts, podium, budget: budget === 'unlimited' ? undefined : budget });
  };
  const boot = (stored?: Stored): Machine => {
    let machine = honest(stored);
    if (liar) machine = liar.machine(machine);
    if (liar?.lying.relay === false) machine = intercept(machine, notRelaying(liar));
    return possible ? retimed(machine, cheating, adversary) : machine;
  };
  let machine = withFaults(boot, participant, setup.horizonMs);
  if (possible) machine = cheatingMachine(machine, cheating, adversary, !baseline);
  if (cheating && !authoritative) machine = strategicMachine(machine, cheating, adversary);
  if (relayed) machine = viaServer(machine, match.peers, layout.gateways![identity.index]);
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
