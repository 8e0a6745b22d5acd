import { fork } from 'node:child_process';
import type { Backend } from '../../backends/backend.js';
import { packageFile } from '../../io/package-file.js';
import { heapLimitMib } from '../play/footprint.js';
import type { Port, ShardMessage } from './messages.js';
import { Shard, type ShardConfig } from './shard.js';

/** The first runs in this process, with `backend` if one is given, and each other in a new one. */
export function openShards(
  count: number,
  config: ShardConfig,
  hear: (shard: number, message: ShardMessage) => void,
  backend?: Backend,
): Port[] {
  return Array.from({ length: count }, (_, shard) => {
    const say = (message: ShardMessage): void => hear(shard, message);
    return shard === 0 ? new Shard(config, say, backend) : forkShard(config, say);
  });
}

function forkShard(config: ShardConfig, say: (message: ShardMessage) => void): Port {
  const child = fork(packageFile('dist', 'sim', 'shards', 'process-main.js'), {
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    execArgv: [`--max-old-space-size=${heapLimitMib()}`],
    // Out of the terminal's reach, so that on Ctrl-C it can still hand in what it has played.
    detached: process.platform !== 'win32',
  });
  let closing = false;
  const ended = new Promise<string>((resolve) => {
    child.on('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
    child.on('error', ({ message }) => resolve(message));
  }).then((how) => {
    if (!closing) say({ type: 'ended', why: `it ended with ${how}, perhaps for want of memory` });
  });
  // A message is lost only if the process has ended, which says more.
  const send = (message: object): void => void child.send(message, () => undefined);
  child.on('message', say);
  send(config);
  return {
    take: send,
    close() {
      closing = true;
      child.kill('SIGKILL');
      return ended;
    },
  };
}
