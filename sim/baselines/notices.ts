import type { Outbox } from '../../peer/machine.js';
import { encodePacket } from '../../protocol/codec.js';

/** A trusted node's list of convictions, which is resent to each client until the client echoes it. */
export class Notices {
  /** How many convictions each client has said that it knows of. */
  private readonly acknowledged: number[];

  constructor(
    clients: number,
    private readonly outbox: Outbox,
  ) {
    this.acknowledged = new Array<number>(clients).fill(0);
  }

  acknowledge(client: number, convicted: readonly number[]): void {
    this.acknowledged[client] = Math.max(this.acknowledged[client], convicted.length);
  }

  /** Tells each of `clients` that has yet to acknowledge every conviction. False if there is none. */
  send(convicted: number[], clients: readonly number[]): boolean {
    const bytes = encodePacket({ notice: { convicted } });
    const behind = clients.filter((client) => this.acknowledged[client] < convicted.length);
    for (const to of behind) this.outbox.push({ type: 'send', to, bytes });
    return behind.length > 0;
  }
}
