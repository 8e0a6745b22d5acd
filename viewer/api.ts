// What the viewer's server says, and what its pages read. Lengths are metres, and z is up. Peers are
// numbered by their place in the roster.

// `npm run build` bundles the pages into one flat folder, dist/viewer/public/. Its index.html is
// served at `/`, its pilot.html at `/pilot`, and every other file at `/NAME`.

/** A header of every reply. Its value is new each time that a server starts, and so for each match. */
export const SERVER_HEADER = 'scrutineer-server';

export type Point = [x: number, y: number, z: number];
export type Standing = 'clear' | 'suspected' | 'convicted';

/** A box, by its centre and its whole size, or a sphere. */
export type Shape = { position: Point; size: Point } | { position: Point; radius: number };

/** `GET /api/match`: all that never changes. */
export interface MatchInfo {
  format: 1;
  name: string;
  /** Whether it is being played now. */
  live: boolean;
  /** Set in the replay of a match that was stopped early. */
  interrupted?: boolean;
  tick_rate: number;
  epoch_ticks: number;
  /** The last tick of flight. */
  ticks: number;
  /** Verdicts go on for a few epochs after that, up to this tick. */
  end_tick: number;
  /** The arena's size, about the origin. Null for tracks and modules, which have none. */
  bounds: Point | null;
  target_radius: number;
  /** Each a lap of targets. */
  courses: Point[][];
  ships: {
    id: string;
    radius: number;
    course: number | null;
    human: boolean;
    /** For one that joins in mid-match: the tick at which it spawns. */
    first_tick?: number;
    /** For one that leaves in mid-match: the tick at which it does. */
    last_tick?: number;
  }[];
  bodies: { kind: 'well' | 'asteroid'; radius: number }[];
  /** Only for a game from a module, whose ships' `targets` are their scores. */
  level?: Shape[];
}

/**
 * `GET /api/frames?from=TICK&count=N&step=TICKS` gives `count` frames as little-endian 32-bit floats,
 * or fewer where there are no more yet. A frame is its tick, these for each ship, and then x, y and z
 * for each body. `main` is from 0 to 1, and `pitch` (up) and `yaw` (left) from −1 to 1. `flying` is 0
 * before a ship has joined, and once it has stopped for good.
 */
// prettier-ignore
export const SHIP_FLOATS = [
  'x', 'y', 'z', 'qw', 'qx', 'qy', 'qz', 'main', 'pitch', 'yaw', 'targets', 'flying',
] as const;

/** One of `GET /api/peers`, as of a tick. */
export interface PeerState {
  index: number;
  id: string;
  position: Point;
  velocity: Point;
  orientation: [w: number, x: number, y: number, z: number];
  targets_reached: number;
  standing: Standing;
  ejected: boolean;
  /** Whether a person is flying it now. */
  piloted: boolean;
}

/** `GET /api/state`, or `?tick=N`. Without a tick: the newest of a live match, the last of a replay. */
export interface State {
  tick: number;
  peers: PeerState[];
}

/** One of `GET /api/marks`, in order of tick: what the honest peers saw. */
export type Mark =
  | { kind: 'dispute'; tick: number; peer: number; epoch: number }
  | { kind: 'suspicion'; tick: number; peer: number; until_tick: number; reason: string }
  | { kind: 'conviction'; tick: number; peer: number };

/** `GET /api/truth`: the injector's record, which no peer sees. */
export interface Truth {
  peers: {
    role: 'honest' | 'cheater' | 'corrupt-referee';
    cheat: string | null;
    lie: string | null;
  }[];
  deeds: { kind: 'cheat' | 'lie' | 'mischief'; tick: number; peer: number; what: string }[];
}

/** One of `GET /api/podium`, the best first. There is none until the match has ended. */
export interface Place {
  peer: number;
  score: number;
}

/** One of `GET /api/verdicts`. The proof itself is `GET /api/proofs/PEER`. */
export interface VerdictSummary {
  peer: number;
  /** When the first honest peer convicted it. */
  tick: number;
  /** Null for a majority's verdict, which has no proof. */
  offence: string | null;
  /** One sentence: who, when, and how far from the rules. */
  detail: string;
}

/**
 * Why a seat cast no vote: no audit was called; it abstained for want of `budget` or of the `segment`;
 * it was convicted itself; the mover's verdict came first; its vote is not due yet; or it was silent.
 */
export const SILENCES = [
  'uncalled',
  'budget',
  'segment',
  'convicted',
  'overtaken',
  'pending',
  'silent',
] as const;

/** What came of a segment: no audit, no vote in it, only votes of "clean", or one of "violation" too. */
export const FATES = ['unaudited', 'unanswered', 'passed', 'accused'] as const;

/** `GET /api/verdicts/PEER`. */
export interface Explanation extends VerdictSummary {
  /** Whether `GET /api/proofs/PEER` has one to give. */
  has_proof: boolean;
  /** By the ground truth: how many of its earlier segments cheated, by what came of them. */
  earlier?: Partial<Record<(typeof FATES)[number], number>>;
  /** Only for a `false-update` whose proof holds the update: its tick. */
  update_tick?: number;
  /** The segment that the verdict turns on, if it turns on one. For a liar it is another peer's. */
  segment: {
    mover: number;
    epoch: number;
    /** The tick of each path's first point. */
    first_tick: number;
    /** As a true vote names it. In a stepped segment that is the first checkpoint to fail. */
    first_bad_tick: number | null;
    /** In a stepped segment: the very tick at which the recorded ship left the replay. */
    strayed_tick?: number | null;
    claimed: Point[];
    /** The same controls, flown by the rules. Null where there are none. */
    lawful: Point[] | null;
    /** In a majority's verdict: the honest referee whose vote is taken as the true one, if any is. */
    recounted_by?: number;
    committee: {
      peer: number;
      seat: 'public' | 'hidden';
      /** Only where it gave no vote. */
      silence?: (typeof SILENCES)[number];
      /** Null if it gave none. */
      vote: {
        outcome: 'clean' | 'violation';
        first_bad_tick: number | null;
        true: boolean;
        /** Only in a majority's verdict: whether it was in the count. */
        counted?: boolean;
      } | null;
    }[];
  } | null;
}

/** Each from −1 to 1. */
export interface Sticks {
  /** Where to fly, seen from behind the ship. */
  right: number;
  forward: number;
  up: number;
  turn: number;
}

/** What the WebSocket at `/api/stream` sends as text. A binary message is one frame. */
export type StreamMessage =
  | { type: 'marks'; marks: Mark[]; deeds: Truth['deeds'] }
  | { type: 'pilots'; piloted: number[] }
  | ({ type: 'error' } & ApiError)
  | InputMessage
  /** After a second with nothing else to send. */
  | { type: 'idle' }
  | { type: 'end'; interrupted: boolean; podium: Place[] };

/** With any status but 200. */
export interface ApiError {
  error: { code: string; message: string };
}

/** `POST /api/pilots`, with the link's token as a bearer token. `key` then stands for this ship. */
export interface Boarding {
  peer: number;
  key: string;
}

/** For `POST /api/controls`, or a message on `/api/stream?key=KEY`. A stick left out is centred. */
export interface Controls extends Partial<Sticks> {
  cheat?: boolean;
}

/** The answer to each `Controls`. */
export interface InputMessage {
  type: 'helm';
  peer: number;
  /** Where `forward` is: radians anticlockwise from +x. */
  heading: number;
}
