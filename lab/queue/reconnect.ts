import type { RedisConnection } from 'bullmq';
import type { QueueConnection } from './connection.js';

/**
 * BullMQ waits for events and for jobs on a second connection, and stays silent for ever if that one
 * drops for good. This opens it again until its `owner` closes. Redis counts as lost if that fails.
 */
export function keepConnected(
  link: QueueConnection,
  owner: { readonly closing?: Promise<void> },
  connection: RedisConnection,
  onBack?: () => Promise<unknown>,
): void {
  let cause: Error | undefined;
  let mending = false;
  const fail = (error: unknown): void => link.fail(cause ?? error);
  connection.on('ready', () => {
    cause = undefined;
    if (mending) onBack?.().catch(fail);
    mending = false;
  });
  connection.on('close', () => {
    if (owner.closing) return;
    if (mending) return fail('it closed the connection');
    mending = true;
    link.inTime(connection.reconnect()).catch(fail);
  });
  // On the client, because the connection stops listening as it closes, and ioredis would then print.
  link
    .inTime(connection.client)
    .then((client) => client.on('error', (error: Error) => (cause = error)), fail);
}
