import type { RedisConnection } from 'bullmq';
import type { QueueConnection } from './connection.js';

/**
 * BullMQ waits for events and for jobs on a second connection, and hangs with no error if that one
 * is lost. This reopens it until its `owner` closes. Redis counts as lost if that fails.
 */
export function keepConnected(
  connection: QueueConnection,
  owner: { readonly closing?: Promise<void> },
  blocking: RedisConnection,
  onReconnect?: () => Promise<unknown>,
): void {
  let cause: Error | undefined;
  let reconnecting = false;
  const fail = (error: unknown): void => connection.fail(cause ?? error);
  blocking.on('ready', () => {
    cause = undefined;
    if (reconnecting) onReconnect?.().catch(fail);
    reconnecting = false;
  });
  blocking.on('close', () => {
    if (owner.closing) return;
    if (reconnecting) return fail('it closed the connection');
    reconnecting = true;
    connection.withTimeout(blocking.reconnect()).catch(fail);
  });
  // Listen on the client: BullMQ removes its own listener as it closes, and ioredis would then log errors.
  connection
    .withTimeout(blocking.client)
    .then((client) => client.on('error', (error: Error) => (cause = error)), fail);
}
