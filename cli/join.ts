import { Command, InvalidArgumentError } from 'commander';
import { isIP } from 'node:net';
import { MAX_PEERS } from '../games/settings.js';
import { plural } from '../report/figures.js';
import { inert } from '../report/terminal.js';
import { readAddress } from '../sim/hosting/invitation.js';
import { MOST_PROCESSES } from '../sim/scenario/schema.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';
import { wholeNumber } from './flags.js';

const LAST_WORDS = {
  played: 'The match is over, and the host has the result',
  stopped: 'The host has stopped the match',
  left: 'Left the match',
};

interface Flags {
  peers?: number;
  processes?: number;
  listen?: string;
  allow?: string[];
}

export function command(): Command {
  return new Command('join')
    .description("run some of the peers of another machine's match")
    .argument('<address>', 'what `scrutineer host` printed, with its invitation')
    .option(
      '--peers <n>',
      'how many to run (default: an equal share)',
      wholeNumber(1, MAX_PEERS.libp2p),
    )
    .option(
      '--processes <n>',
      'over how many processes (default: by size and cores)',
      wholeNumber(1, MOST_PROCESSES),
    )
    .option(
      '--listen <ip>',
      'where its peers listen (default: the address that leads to the host)',
      oneIp,
    )
    .option(
      '--allow <files...>',
      'your copies of the tracks, latency table, plug-ins and game that it may use',
    );
}

function oneIp(text: string): string {
  if (isIP(text) && !/^[0.:]+$|%/.test(text)) return text;
  throw new InvalidArgumentError(
    'Give the one IP address at which the other machines reach this one.',
  );
}

export async function action(
  { terminal, interruption }: Context,
  address: string,
  { listen, ...flags }: Flags,
): Promise<number> {
  // Before libp2p is loaded, so that a refusal comes sooner.
  readAddress(address);
  const { joinMatch } = await import('../sim/hosting/join.js');
  const ending = await joinMatch(address, {
    ...flags,
    ip: listen,
    signal: interruption(),
    onAdmitted: ({ scenario, peers, processes, ip }) =>
      terminal.say(
        `Joined ${inert(scenario.name)}, to run ${peers} of its ${plural(scenario.peers, 'peer')} at ${ip}, in ${processes === 1 ? 'one process' : `${processes} processes`}`,
      ),
    onNews: terminal.say,
  });
  terminal.say(LAST_WORDS[ending]);
  return ending === 'played' ? EXIT.fine : EXIT.interrupted;
}
