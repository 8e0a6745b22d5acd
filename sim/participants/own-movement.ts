// How a simulated peer moves, whatever its game.
import type { AnyMatch } from '../../games/open.js';
import type { PeerParts } from '../../peer/peer.js';
import type { Cheater } from '../adversaries/cheats.js';
import type { AdversaryContext } from '../adversaries/context.js';
import type { Predicting } from '../baselines/simulation.js';
import type { FlightRecording } from '../play/recorder.js';
import type { Watcher } from '../play/watcher.js';
import type { WorldStepper } from '../play/world-stepper.js';
import type { FlightLog } from '../score/flight-log.js';
import type { Participant, Participants } from './participants.js';

export interface OwnMovementParts<Match extends AnyMatch> {
  participants: Participants;
  participant: Participant;
  adversary: AdversaryContext<Match>;
  /** The participant's, unless the architecture leaves it no way to cheat in its movement. */
  cheat?: Cheater;
  authoritative: boolean;
  recording?: FlightRecording;
  watcher?: Watcher;
  /** Set in a match with surroundings, where a baseline simulates. */
  world?: WorldStepper;
}

export interface OwnMovement {
  /** For a node that signs its movement. */
  moverFor: PeerParts['moverFor'];
  /** For the client of an authoritative server, or a peer in lockstep. */
  predicting: () => Predicting;
  flightLog?: FlightLog;
}
