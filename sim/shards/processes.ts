import { fork } from 'node:child_process';
import type { Backend } from '../../backends/backend.js';
import { packageFile } from '../../io/package-file.js';
import { heapLimitMib } from '../play/footprint.js';
import type { Port, ShardMessage } from './messages.js';
import { Shard, type ShardConfig } from './shard.js';

/** The first shard runs in this process, with `backends` if they are given, and each other in a new one. */
export function openShards(
  count: number,
  config: ShardConfig,
  receive: (shard: number, message: ShardMessage) => void,
  backends?: readonly Backend[],
): Port[] {
  return Array.from({ length: count }, (_, shard) => {
    const emit = (message: ShardMessage): void => receive(shard, message);
    return shard === 0 ? new Shard(config, emit, backends) : forkShard(config, emit);
  });
}

function forkShard(config: ShardConfig, emit: (message: ShardMessage) => void): Port {
  const child = fork(packageFile('dist', 'sim', 'shards', 'process-main.js'), {
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    execArgv: [`--max-old-space-size=${heapLimitMib()}`],
    // Detached from the terminal, so that after Ctrl-C the child can still send its last report.
    detached: process.platform !== 'win32',
  });
  let closing = false;
  const ended = new Promise<string>((resolve) => {
    child.on('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
    child.on('error', ({ message }) => resolve(message));
  }).then((how) => {
    if (!closing) emit({ type: 'ended', why: `it ended with ${how}, perhaps for want of memory` });
  });
  // A send fails only if the child has ended, and that is reported above.
  const send = (message: object): void => void child.send(message, () => undefined);
  child.on('message', emit);
  send(config);
  return {
    submit: send,
    close() {
      closing = true;
      child.kill('SIGKILL');
      return ended;
    },
  };
}
