// The entry point of a shard's child process. The first message is its config, and the rest are orders.
import { STOP_SIGNALS } from '../../io/stop-signals.js';
import type { Order } from './messages.js';
import { Shard, type ShardConfig } from './shard.js';

let shard: Shard | undefined;
process.on('message', (message) => {
  if (shard) shard.submit(message as Order);
  else
    shard = new Shard(
      message as ShardConfig,
      (message) => void process.send!(message, () => undefined),
    );
});
// A job scheduler signals every process. The parent gets the signal too, and asks for a last report.
for (const signal of STOP_SIGNALS) process.on(signal, () => undefined);
// The child exits with its parent, however that ends.
process.on('disconnect', () => process.exit());
if (!process.connected) process.exit();
