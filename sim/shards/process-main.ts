// What each further process runs. Its first message is its brief, and the rest are orders.
import { STOP_SIGNALS } from '../../io/stop-signals.js';
import type { Order } from './messages.js';
import { Shard, type ShardConfig } from './shard.js';

let shard: Shard | undefined;
process.on('message', (message) => {
  if (shard) shard.take(message as Order);
  else
    shard = new Shard(
      message as ShardConfig,
      (message) => void process.send!(message, () => undefined),
    );
});
// A job's manager signals every process. The parent gets the signal too, and asks for a last report.
for (const signal of STOP_SIGNALS) process.on(signal, () => undefined);
// However its parent ends, it does not stay behind.
process.on('disconnect', () => process.exit());
if (!process.connected) process.exit();
