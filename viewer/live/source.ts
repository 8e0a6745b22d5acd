import { isRace, type AnyMatch } from '../../games/open.js';
import { batchOf } from '../../games/race/kernels/kernel.js';
import type { MatchSetup } from '../../sim/play/setup.js';
import { positionLimits } from '../../sim/play/trail.js';
import { fliesPromptly } from '../../sim/scenario/humans.js';
import type {
  Explanation,
  Mark,
  MatchInfo,
  Place,
  State,
  StreamMessage,
  Truth,
  VerdictSummary,
} from '../api.js';
import type { MatchSource } from '../source.js';
import { standingsAt } from '../standings.js';
import { presenceAt } from '../stays.js';
import { Explainer } from '../story/explain.js';
import { frameFloats, motionOf, putShip, putTickAndBodies, skyOf } from '../story/frame.js';
import { MatchHistory } from '../story/history.js';
import { infoOf, misbehavioursOf, truthOf } from '../story/match-info.js';
import { FrameBuffer, type Snapshot } from './frame-buffer.js';
import { PilotSeats } from './pilot-seats.js';
import { TickAligner } from './tick-aligner.js';

/** How long a tick waits for a ship that is late with it. */
const LATE_SHIP_WAIT_MS = 250;

type Listener = (message: StreamMessage | Float32Array) => void;

/** A match that is being played, as the harness sees it. */
export class LiveSource implements MatchSource {
  readonly info: MatchInfo;
  readonly history: MatchHistory;
  readonly aligner: TickAligner;
  readonly pilotSeats: PilotSeats;
  /** Set once the match is over. */
  ending?: StreamMessage;
  private readonly explainer: Explainer;
  private readonly frameBuffer: FrameBuffer;
  private readonly listeners = new Set<Listener>();
  /** How long after its time every ship has flown a tick. */
  private readonly lagMs: number;
  private misbehavioursSent = 0;
  private places: Place[] = [];

  constructor(
    private readonly setup: MatchSetup,
    private readonly match: AnyMatch,
  ) {
    const { participants } = setup;
    this.info = infoOf(participants, match, true);
    this.history = new MatchHistory(participants, match);
    this.explainer = new Explainer(this.history, setup.truth.misbehaviours, (peer, first, to) => {
      const flight = this.frameBuffer.flight(peer, first, to);
      const limits = isRace(match) ? match.game.limitsOf(peer) : positionLimits(match);
      return flight && batchOf(limits, flight);
    });
    const { convictions } = this.history;
    this.aligner = new TickAligner(
      match,
      (peer, tick) =>
        (match.rules.eject && convictions.has(peer)) ||
        presenceAt(this.info.ships[peer], tick) === 'left',
    );
    this.frameBuffer = new FrameBuffer(this.aligner.snapshot(0));
    this.pilotSeats = new PilotSeats(
      participants.roster.flatMap(({ human }, peer) => (human ? peer : [])),
      (piloted) => this.emit({ type: 'pilots', piloted }),
    );
    this.lagMs = fliesPromptly(participants.scenario) ? 0 : match.schedule.epochMs;
  }

  get newestTick(): number {
    return this.frameBuffer.newest.tick;
  }

  /** Sends every tick that is ready by `nowMs`. */
  advance(nowMs: number): void {
    for (;;) {
      const tick = this.newestTick + 1;
      const lateMs = nowMs - this.lagMs - this.match.schedule.tickMs(tick);
      if (lateMs < 0 || (lateMs < LATE_SHIP_WAIT_MS && this.aligner.lacks(tick))) break;
      this.show(tick);
    }
    this.emitMarks();
  }

  /** `completed` is false if the match was interrupted. */
  end(completed: boolean, podium: Place[]): void {
    this.places = podium;
    const last = completed ? Math.max(this.info.end_tick, this.history.newestTick) : 0;
    while (this.newestTick < last) this.show(this.newestTick + 1);
    this.emitMarks();
    this.pilotSeats.close();
    this.emit((this.ending = { type: 'end', interrupted: !completed, podium }));
  }

  frames(from: number, count: number, step: number): Float32Array {
    const size = frameFloats(this.info);
    const floats = new Float32Array(count * size);
    for (let i = 0; i < count; i++)
      this.fill(floats.subarray(i * size), this.frameBuffer.at(from + i * step));
    return floats;
  }

  state(wanted: number): State {
    const { rules, peers } = this.match;
    const snapshot = this.frameBuffer.at(wanted);
    const piloted = snapshot === this.frameBuffer.newest ? this.pilotSeats.piloted : [];
    return {
      tick: snapshot.tick,
      peers: standingsAt(this.marks(), peers, snapshot.tick).map((standing, index) => ({
        index,
        id: this.info.ships[index].id,
        ...motionOf(snapshot.shipState(index), rules.tickRate),
        standing,
        ejected: rules.eject && standing === 'convicted',
        piloted: piloted.includes(index),
      })),
    };
  }

  marks(): Mark[] {
    return this.history.marks();
  }

  truth(): Truth {
    return truthOf(this.setup.participants, this.match, this.setup.truth.misbehaviours);
  }

  podium(): Place[] {
    return this.places;
  }

  verdicts(): VerdictSummary[] {
    return this.explainer.verdicts();
  }

  explain(peer: number): Explanation | undefined {
    const verdict = this.explainer.explain(peer);
    return verdict && { ...verdict, has_proof: this.proof(peer) !== undefined };
  }

  proof(peer: number): object | undefined {
    return this.explainer.proof(peer);
  }

  subscribe(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private show(tick: number): void {
    this.frameBuffer.add(this.aligner.snapshot(tick));
    this.history.advanceTo(tick);
    if (tick === this.info.ticks) this.pilotSeats.close();
    this.emit(this.frames(tick, 1, 1));
  }

  private fill(frame: Float32Array, snapshot: Snapshot): void {
    putTickAndBodies(frame, snapshot.tick, this.match.peers, skyOf(this.match));
    for (let peer = 0; peer < this.match.peers; peer++)
      putShip(frame, peer, snapshot.shipState(peer));
  }

  private emitMarks(): void {
    const marks = this.history.takeNewMarks();
    const deeds = misbehavioursOf(
      this.match,
      this.setup.truth.misbehaviours.slice(this.misbehavioursSent),
    );
    this.misbehavioursSent += deeds.length;
    for (const { kind, peer } of marks) if (kind === 'conviction') this.pilotSeats.retire(peer);
    if (marks.length + deeds.length > 0) this.emit({ type: 'marks', marks, deeds });
  }

  private emit(message: StreamMessage | Float32Array): void {
    for (const listener of this.listeners) listener(message);
  }
}
