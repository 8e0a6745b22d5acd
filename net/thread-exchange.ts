// How threads share one virtual network. No packet arrives within the least latency of being sent, so each
// thread can play that far past the soonest event of any, and only then needs the others' packets.
import { MessageChannel, receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { pack, unpack, type Parcel } from './parcel.js';
import type { Delivery, OtherThreads } from './virtual.js';

/** The words of `Wiring.control`. */
const [ARRIVED, ROUND, STOP] = [0, 1, 2];

/** One thread's ends of what joins them all. */
export interface Wiring {
  thread: number;
  /** By thread, with none to itself. */
  ports: (MessagePort | undefined)[];
  control: Int32Array;
  /** By thread, for even rounds and then for odd ones: its soonest event, or NaN to stop. */
  soonestMs: Float64Array;
  windowMs: number;
}

export function threadOf(node: number, threads: number): number {
  return node % threads;
}

export function wire(threads: number, windowMs: number): { wirings: Wiring[]; stop: () => void } {
  const control = new Int32Array(new SharedArrayBuffer(4 * 3));
  const soonestMs = new Float64Array(new SharedArrayBuffer(8 * 2 * threads));
  const wirings = Array.from({ length: threads }, (_, thread): Wiring => {
    const ports = new Array<undefined>(threads).fill(undefined);
    return { thread, ports, control, soonestMs, windowMs };
  });
  for (const a of wirings) {
    for (const b of wirings.slice(0, a.thread))
      ({ port1: a.ports[b.thread], port2: b.ports[a.thread] } = new MessageChannel());
  }
  return { wirings, stop: () => void Atomics.store(control, STOP, 1) };
}

export class ThreadExchange implements OtherThreads {
  private readonly threads: number;
  private readonly outgoing: Delivery[][];
  private soonestPostedMs = Infinity;
  private rounds = 0;

  constructor(
    private readonly wiring: Wiring,
    /** Told, before each window, that this thread has played all that comes before its start. */
    private readonly reached: (atMs: number) => void,
  ) {
    this.threads = wiring.ports.length;
    this.outgoing = wiring.ports.map(() => []);
  }

  isHere(node: number): boolean {
    return threadOf(node, this.threads) === this.wiring.thread;
  }

  post(delivery: Delivery): void {
    this.outgoing[threadOf(delivery.node, this.threads)].push(delivery);
    this.soonestPostedMs = Math.min(this.soonestPostedMs, delivery.atMs);
  }

  nextWindow(soonestMs: number, take: (delivery: Delivery) => void): number | undefined {
    const { threads, wiring } = this;
    this.outgoing.forEach((deliveries, thread) => {
      if (deliveries.length === 0) return;
      const parcel = pack(deliveries.splice(0));
      wiring.ports[thread]!.postMessage(parcel, [parcel.deliveries.buffer, parcel.packets.buffer]);
    });
    // A quick thread may write the next round's while a slow one still reads these.
    const first = (this.rounds++ % 2) * threads;
    const stopped = Atomics.load(wiring.control, STOP) === 1;
    wiring.soonestMs[first + wiring.thread] = stopped
      ? NaN
      : Math.min(soonestMs, this.soonestPostedMs);
    this.soonestPostedMs = Infinity;
    this.awaitAll();
    const startMs = Math.min(...wiring.soonestMs.subarray(first, first + threads));
    if (!Number.isFinite(startMs)) return undefined;
    for (const port of wiring.ports) {
      for (let mail; port && (mail = receiveMessageOnPort(port));)
        unpack(mail.message as Parcel, take);
    }
    this.reached(startMs);
    return startMs + wiring.windowMs;
  }

  close(): void {
    for (const port of this.wiring.ports) port?.close();
  }

  private awaitAll(): void {
    const { control } = this.wiring;
    const round = Atomics.load(control, ROUND);
    if (Atomics.add(control, ARRIVED, 1) + 1 < this.threads) {
      while (Atomics.load(control, ROUND) === round) Atomics.wait(control, ROUND, round);
      return;
    }
    Atomics.store(control, ARRIVED, 0);
    Atomics.add(control, ROUND, 1);
    Atomics.notify(control, ROUND);
  }
}
