// Who flies which ship. The link's token gets a person a ship, and that ship's own key steers it.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { HumanInput } from '../../sim/participants/human-input.js';
import type { Boarding, Controls, InputMessage } from '../api.js';
import { HttpError } from '../server/refusal.js';

/** The computer takes over a ship whose pilot has sent nothing for this long. */
export const SILENCE_MS = 2000;

interface PilotSeat {
  peer: number;
  humanInput: HumanInput;
  key?: string;
  /** The timer that releases the ship. It is set only while a pilot is connected. */
  silenceTimer?: NodeJS.Timeout;
  /** When its pilot was last heard. */
  heardMs: number;
  /** Nobody else is given a ship that has cheated, or has been convicted. */
  retired: boolean;
}

export class PilotSeats {
  readonly token = secret();
  readonly humanInputs = new Map<number, HumanInput>();
  private readonly all: PilotSeat[];
  private open = true;
  /** Told of a key whose ship has been given to someone else. */
  onRevoked?: (key: string, refusal: HttpError) => void;

  constructor(
    peers: readonly number[],
    private readonly changed: (piloted: number[]) => void,
  ) {
    this.all = peers.map((peer) => ({
      peer,
      humanInput: new HumanInput(),
      heardMs: 0,
      retired: false,
    }));
    for (const { peer, humanInput } of this.all) this.humanInputs.set(peer, humanInput);
  }

  get piloted(): number[] {
    return this.all.filter(({ humanInput }) => humanInput.sticks).map(({ peer }) => peer);
  }

  /** Gives out the ship that has been free longest, so that a pilot who drops out can come back. */
  board(token: string): Boarding {
    if (!same(token, this.token))
      throw new HttpError(403, 'wrong-token', 'use the whole link that the command printed');
    this.checkOpen();
    const [seat] = this.all
      .filter(({ silenceTimer, retired }) => !silenceTimer && !retired)
      .sort((a, b) => a.heardMs - b.heardMs);
    if (this.all.length === 0)
      throw new HttpError(409, 'no-ship', 'this match has no ships for people; set humans');
    if (!seat) throw new HttpError(409, 'no-ship', 'no ship is free');
    const revoked = seat.key;
    seat.key = secret();
    if (revoked) this.onRevoked?.(revoked, wrongKey());
    this.steer(seat.key, {});
    return { peer: seat.peer, key: seat.key };
  }

  /** The computer keeps flying until a new or returning pilot first moves a control. */
  steer(key: string, controls: Controls): InputMessage {
    const seat = this.seatOf(key);
    this.checkOpen();
    const { peer, humanInput } = seat;
    const { right = 0, forward = 0, up = 0, turn = 0, cheat = false } = controls;
    const takesOver = !humanInput.sticks && [right, forward, up, turn, cheat].some(Boolean);
    if (humanInput.sticks || takesOver) humanInput.sticks = { right, forward, up, turn };
    if (cheat) humanInput.cheatPressed = seat.retired = true;
    seat.heardMs = performance.now();
    clearTimeout(seat.silenceTimer);
    seat.silenceTimer = setTimeout(() => this.release(seat), SILENCE_MS).unref();
    if (takesOver) this.changed(this.piloted);
    return { type: 'helm', peer, heading: humanInput.heading };
  }

  /** The computer takes over. The key is good until someone else is given the ship. */
  leave(key: string): void {
    const seat = this.find(key);
    if (seat) this.release(seat);
  }

  /** Throws a HttpError if the key is no ship's. */
  check(key: string): void {
    this.seatOf(key);
  }

  retire(peer: number): void {
    for (const seat of this.all) if (seat.peer === peer) seat.retired = true;
  }

  close(): void {
    this.open = false;
    for (const seat of this.all) this.release(seat);
  }

  private release(seat: PilotSeat): void {
    const { humanInput } = seat;
    clearTimeout(seat.silenceTimer);
    seat.silenceTimer = undefined;
    if (!humanInput.sticks) return;
    humanInput.sticks = undefined;
    this.changed(this.piloted);
  }

  private checkOpen(): void {
    if (!this.open) throw new HttpError(409, 'over', 'the flight is over');
  }

  private seatOf(key: string): PilotSeat {
    const seat = this.find(key);
    if (seat) return seat;
    throw wrongKey();
  }

  private find(key: string): PilotSeat | undefined {
    return this.all.find((seat) => seat.key !== undefined && same(key, seat.key));
  }
}

function wrongKey(): HttpError {
  return new HttpError(403, 'wrong-key', 'this key flies no ship; POST /api/pilots gives one');
}

function secret(): string {
  return randomBytes(16).toString('base64url');
}

function same(given: string, known: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(known)];
  return a.length === b.length && timingSafeEqual(a, b);
}
