import type { AnyMatch } from '../../games/open.js';
import type { Links } from '../../net/links.js';
import type { NetworkOutcome } from '../../net/network.js';
import type { Participants, RosterEntry } from '../participants/participants.js';
import type { MatchSetup } from '../play/setup.js';
import type { FlightSummary } from './flight-log.js';
import type { Observations } from './observations.js';

/** A finished match: all that the scorer reads. */
export interface Played<Who extends RosterEntry = RosterEntry> extends MatchSetup {
  participants: Participants<Who>;
  match: AnyMatch;
  players: { flightLog?: FlightSummary }[];
  observations: Observations;
  links: Links;
  outcome: NetworkOutcome;
  interrupted: boolean;
  /** A real machine was lost or cut off, which is no fault that the scenario names. */
  disturbed?: boolean;
  /** Of a hosted match: the machine whose timers ran latest. */
  slowest?: string;
}
