import type { RedisConnection } from 'bullmq';
import type { QueueConnection } from './connection.js';

/**
 * BullMQ waits for events and for jobs on a second connection, and stays silent for ever if that one
 * drops for good. This opens it again until its `owner` closes. Redis counts as lost if that fails.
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
  // On the client, because the connection stops listening as it closes, and ioredis would then print.
  connection
    .withTimeout(blocking.client)
    .then((client) => client.on('error', (error: Error) => (cause = error)), fail);
}
