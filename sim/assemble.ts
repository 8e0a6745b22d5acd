import { honestAuthor } from '../peer/author.js';
import type { Stored } from '../peer/journal.js';
import type { Machine } from '../peer/machine.js';
import { Peer } from '../peer/peer.js';
import type { Match } from '../protocol/match.js';
import { Liar } from './adversaries/lies.js';
import { cheatingMachine, uncitedShips } from './adversaries/messages.js';
import { cheatingFlight } from './adversaries/movement.js';
import type { Plot } from './adversaries/plot.js';
import { claiming, uncorrected, type Claims } from './adversaries/trusted.js';
import { AuthoritativeClient } from './baselines/authoritative-client.js';
import { Client } from './baselines/client.js';
import type { Layout } from './baselines/layout.js';
import { predictorFor } from './baselines/predictor.js';
import { viaServer } from './baselines/routes.js';
import { cadenceOf, type Actor, type Cast } from './cast.js';
import { crashing, misclocked, spanOf } from './faults.js';
import { ownFlight, plotFor } from './flights.js';
import { Logbook } from './gains.js';
import { humanFlight } from './helm.js';
import type { Lockstep } from './lockstep.js';
import type { Recorder } from './recorder.js';
import { fliesPromptly } from './scenario/humans.js';
import type { BaselineName } from './scenario/schema.js';
import type { Truth } from './truth.js';
import { watched, type Watcher } from './watcher.js';

export type Architecture = 'peers' | BaselineName;

/** For a message. */
export function matchName(architecture: Architecture): string {
  return architecture === 'peers' ? 'match' : `${architecture} baseline`;
}

export interface Stage {
  cast: Cast;
  architecture: Architecture;
  layout: Layout;
  truth: Truth;
  horizonMs: number;
  recorder?: Recorder;
  world?: Lockstep;
  watcher?: Watcher;
}

export interface Player {
  machine: Machine;
  logbook?: Logbook;
  claims?: Claims;
}

/** Builds one peer: the honest machine, and around it whatever the scenario has in store for it. */
export function assemble(stage: Stage, actor: Actor, match: Match): Player {
  const { identity, cheating, lying } = actor;
  const { cast, architecture, layout, truth } = stage;
  const { scenario } = cast;
  const authoritative = architecture === 'authoritative';
  const clock = { nowMs: 0 };
  let confessed = false;
  // A peer whose clock is ahead acts before the time that its deed is stamped with.
  const confess: Plot['confess'] = (deed) => {
    confessed = true;
    truth.record({ ...deed, peer: identity.index, atMs: Math.min(deed.atMs, clock.nowMs) });
  };
  const tape = stage.recorder?.tape(match, identity.index);
  const plot = plotFor(cast, actor, match, confess, tape);

  const helm = stage.watcher?.helms.get(identity.index);
  const { flight: own, pilot } = helm
    ? humanFlight(cast, actor, plot, helm)
    : ownFlight(actor, plot, tape);
  let flight = own;
  // Where the server flies the ships, a client can bend its flight only if the server lets it.
  const claims: Claims | undefined =
    cheating && authoritative && scenario.server.lie === 'acquit' ? new Map() : undefined;
  if (cheating && (claims || !authoritative)) flight = cheatingFlight(flight, cheating, plot);
  let predictor =
    authoritative && match.surroundings ? predictorFor(match, identity.index, pilot!) : undefined;
  if (claims) flight = claiming(flight, claims, () => confessed);
  if (claims && predictor) predictor = uncorrected(predictor, () => confessed);
  if (tape) flight = tape.around(flight);
  if (stage.watcher) flight = watched(flight, identity.index, stage.watcher);
  const logbook = pilot && new Logbook(match.course(identity.index));
  // A prediction can be wrong, so there the logbook is kept from what the server flies.
  if (logbook && !predictor) flight = logbook.around(flight);

  // Under a server nobody referees, so nobody can lie.
  const liar = lying && architecture === 'peers' ? new Liar(lying, plot) : undefined;
  const author = liar?.author(honestAuthor(match, identity)) ?? honestAuthor(match, identity);

  const boot = (stored?: Stored): Machine => {
    const parts = {
      match,
      identity,
      flight,
      author,
      among: cheating && uncitedShips(cheating, plot),
      cadence: cadenceOf(scenario),
      prompt: fliesPromptly(scenario),
      stored,
    };
    if (authoritative) return new AuthoritativeClient(parts, predictor);
    if (architecture !== 'peers') return new Client(parts, layout.overlay.gossip);
    const { budget } = scenario.referees;
    return new Peer({ ...parts, budget: budget === 'unlimited' ? undefined : budget });
  };
  let machine = withFaults(boot, actor, stage.horizonMs);
  if (liar) machine = liar.machine(machine);
  // A server relays to everyone, so a client has no way to leave some opponents out.
  const central = architecture === 'central';
  const possible = cheating && !authoritative && !(central && cheating.cheat === 'blind-opponent');
  if (possible) machine = cheatingMachine(machine, cheating, plot);
  if (central) machine = viaServer(machine, match.peers, layout.gateways![identity.index]);
  return {
    machine: { handle: (event, nowMs) => machine.handle(event, (clock.nowMs = nowMs)) },
    logbook,
    claims,
  };
}

function withFaults(
  boot: (stored?: Stored) => Machine,
  { faults }: Actor,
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
