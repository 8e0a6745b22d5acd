// Who flies which ship. The link's token gets a person a ship, and that ship's own key steers it.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { HumanInput } from '../../sim/participants/human-input.js';
import type { Boarding, Controls, InputMessage } from '../api.js';
import { Refusal } from '../server/refusal.js';

/** After so long without a word from its pilot, the computer flies a ship. */
export const SILENCE_MS = 2000;

interface Cockpit {
  peer: number;
  humanInput: HumanInput;
  key?: string;
  /** Runs while its pilot is there. */
  silence?: NodeJS.Timeout;
  /** When its pilot was last heard. */
  heardMs: number;
  /** Nobody else is given a ship that has cheated, or has been convicted. */
  spent: boolean;
}

export class PilotSeats {
  readonly token = secret();
  readonly humanInputs = new Map<number, HumanInput>();
  private readonly all: Cockpit[];
  private open = true;

  constructor(
    peers: readonly number[],
    private readonly changed: (piloted: number[]) => void,
  ) {
    this.all = peers.map((peer) => ({
      peer,
      humanInput: new HumanInput(),
      heardMs: 0,
      spent: false,
    }));
    for (const { peer, humanInput } of this.all) this.humanInputs.set(peer, humanInput);
  }

  get piloted(): number[] {
    return this.all.filter(({ humanInput }) => humanInput.sticks).map(({ peer }) => peer);
  }

  /** Gives out the ship that has been left longest, so that one who drops out can come back. */
  board(token: string): Boarding {
    if (!same(token, this.token))
      throw new Refusal(403, 'wrong-token', 'use the whole link that the command printed');
    this.checkOpen();
    const [cockpit] = this.all
      .filter(({ silence, spent }) => !silence && !spent)
      .sort((a, b) => a.heardMs - b.heardMs);
    if (this.all.length === 0)
      throw new Refusal(409, 'no-ship', 'this match has no ships for people; set humans');
    if (!cockpit) throw new Refusal(409, 'no-ship', 'no ship is free');
    cockpit.key = secret();
    this.steer(cockpit.key, {});
    return { peer: cockpit.peer, key: cockpit.key };
  }

  /** The computer flies on until a pilot who has come, or come back, first touches something. */
  steer(key: string, controls: Controls): InputMessage {
    const cockpit = this.cockpitOf(key);
    this.checkOpen();
    const { peer, humanInput } = cockpit;
    const { right = 0, forward = 0, up = 0, turn = 0, cheat = false } = controls;
    const takesOver = !humanInput.sticks && [right, forward, up, turn, cheat].some(Boolean);
    if (humanInput.sticks || takesOver) humanInput.sticks = { right, forward, up, turn };
    if (cheat) humanInput.cheatPressed = cockpit.spent = true;
    cockpit.heardMs = performance.now();
    clearTimeout(cockpit.silence);
    cockpit.silence = setTimeout(() => this.release(cockpit), SILENCE_MS).unref();
    if (takesOver) this.changed(this.piloted);
    return { type: 'helm', peer, heading: humanInput.heading };
  }

  /** The computer takes over. The key is good until someone else is given the ship. */
  leave(key: string): void {
    const cockpit = this.find(key);
    if (cockpit) this.release(cockpit);
  }

  /** Throws a Refusal if the key is no ship's. */
  check(key: string): void {
    this.cockpitOf(key);
  }

  retire(peer: number): void {
    for (const cockpit of this.all) if (cockpit.peer === peer) cockpit.spent = true;
  }

  close(): void {
    this.open = false;
    for (const cockpit of this.all) this.release(cockpit);
  }

  private release(cockpit: Cockpit): void {
    const { humanInput } = cockpit;
    clearTimeout(cockpit.silence);
    cockpit.silence = undefined;
    if (!humanInput.sticks) return;
    humanInput.sticks = undefined;
    this.changed(this.piloted);
  }

  private checkOpen(): void {
    if (!this.open) throw new Refusal(409, 'over', 'the flight is over');
  }

  private cockpitOf(key: string): Cockpit {
    const cockpit = this.find(key);
    if (cockpit) return cockpit;
    throw new Refusal(403, 'wrong-key', 'this key flies no ship; POST /api/pilots gives one');
  }

  private find(key: string): Cockpit | undefined {
    return this.all.find((cockpit) => cockpit.key !== undefined && same(key, cockpit.key));
  }
}

function secret(): string {
  return randomBytes(16).toString('base64url');
}

function same(given: string, known: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(known)];
  return a.length === b.length && timingSafeEqual(a, b);
}
