import { randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { nodeOptions } from '../../net/libp2p/node-options.js';
import { createLibp2p, type Libp2p } from 'libp2p';
import { reasonOf } from '../../io/reason.js';
import { keyFromSeed } from '../../net/crypto.js';
import { isLoopback, LOOPBACK } from '../../net/libp2p/address.js';
import type { ControlChannel } from '../../net/libp2p/control-channel.js';
import { InputError } from '../../io/input-error.js';

export const POLL_MS = 20;
const FAREWELL_MS = 2000;
/** Anyone can knock at a host, so its patience with a handshake, and its room, are small. */
const DOOR = {
  inboundUpgradeTimeout: 10_000,
  maxIncomingPendingConnections: 128,
  maxConnections: 512,
};

/** The node over which a machine speaks for itself. It takes no part in the match. */
export async function createMachineNode(listen: string[]): Promise<Libp2p> {
  const key = await keyFromSeed(new Uint8Array(randomBytes(32)));
  const options = nodeOptions(key, () => true, listen);
  return createLibp2p({ ...options, connectionManager: { ...options.connectionManager, ...DOOR } });
}

export async function stopMachineNode(node: Libp2p): Promise<void> {
  for (const connection of node.getConnections()) connection.abort(new Error('stopping'));
  await node.stop();
}

/** Gives the last message a moment to arrive. */
export async function closeLine(line: ControlChannel): Promise<void> {
  line.ping();
  for (let ms = 0; ms < FAREWELL_MS && line.connected && !line.delivered; ms += POLL_MS)
    await sleep(POLL_MS);
  line.close();
}

/** libp2p's own complaint is a page long. Throws an InputError. */
export async function checkListening(ip: string, port = 0): Promise<void> {
  const server = createServer().listen(port, ip);
  try {
    await once(server, 'listening');
  } catch (error) {
    const problem = {
      EADDRINUSE: `port ${port} is in use; name another, or none`,
      EADDRNOTAVAIL: `${ip} is not an address of this machine`,
    }[(error as NodeJS.ErrnoException).code ?? ''];
    throw new InputError({ source: '--listen' }, problem ?? reasonOf(error));
  }
  await once(server.close(), 'close');
}

/** This machine's address on its way to `ip`. Nothing is sent. */
export async function addressTowards(ip: string): Promise<string> {
  if (isLoopback(ip)) return isIPv6(ip) ? ip : LOOPBACK;
  const socket = createSocket(isIPv6(ip) ? 'udp6' : 'udp4');
  try {
    socket.connect(9, ip);
    await once(socket, 'connect');
    return socket.address().address;
  } catch (error) {
    throw new InputError({ source: 'address' }, `there is no route to ${ip} (${reasonOf(error)})`);
  } finally {
    socket.close();
  }
}
