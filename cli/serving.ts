// What the commands that serve something share.
import { isIP } from 'node:net';
import { InvalidArgumentError, Option } from 'commander';
import { wholeNumber } from './flags.js';

export interface ServingFlags {
  port?: number;
  listen?: string;
}

export function portOption(served = 'the viewer'): Option {
  return new Option('--port <n>', `${served}'s port (default: 0, any that is free)`).argParser(
    wholeNumber(0, 65535),
  );
}

export function listenOption(served = 'the viewer'): Option {
  return new Option(
    '--listen <ip>',
    `where other machines reach ${served} (default: 127.0.0.1, this machine only)`,
  ).argParser((text) => {
    if (isIP(text)) return text;
    throw new InvalidArgumentError('Give an IP address of this machine, as in 192.0.2.7.');
  });
}
