import { createLibp2p, type Libp2p } from 'libp2p';
import { randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../io/input-error.js';
import { reasonOf } from '../../io/reason.js';
import { keyFromSeed } from '../../net/crypto.js';
import { isLoopback, LOOPBACK } from '../../net/libp2p/address.js';
import type { ControlChannel } from '../../net/libp2p/control-channel.js';
import { nodeOptions } from '../../net/libp2p/node-options.js';

export const POLL_MS = 20;
const FLUSH_MS = 2000;
/** Anyone can connect to a host, so handshakes time out soon and connections are capped. */
const CONNECTION_LIMITS = {
  inboundUpgradeTimeout: 10_000,
  maxIncomingPendingConnections: 128,
  maxConnections: 512,
};

/** The libp2p node that carries a machine's control messages. It takes no part in the match. */
export async function createMachineNode(listen: string[]): Promise<Libp2p> {
  const key = await keyFromSeed(new Uint8Array(randomBytes(32)));
  const options = nodeOptions(key, () => true, listen);
  return createLibp2p({
    ...options,
    connectionManager: { ...options.connectionManager, ...CONNECTION_LIMITS },
  });
}

export async function stopMachineNode(node: Libp2p): Promise<void> {
  for (const connection of node.getConnections()) connection.abort(new Error('stopping'));
  await node.stop();
}

/** Gives the last message a moment to arrive. */
export async function closeControl(control: ControlChannel): Promise<void> {
  control.ping();
  for (let ms = 0; ms < FLUSH_MS && control.connected && !control.delivered; ms += POLL_MS)
    await sleep(POLL_MS);
  control.close();
}

/** Throws a short InputError if the address cannot be listened on. libp2p's own error is a page long. */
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
