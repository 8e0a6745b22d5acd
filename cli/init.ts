import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { Command, Option } from 'commander';
import { parse } from 'yaml';
import { isModuleName, NAME_RULE } from '../games/module-keys.js';
import { packageFile } from '../io/package-file.js';
import { asJson } from '../report/files.js';
import { inert } from '../report/terminal.js';
import { jsonSchema } from '../sim/scenario/json-schema.js';
import { InputError } from '../io/input-error.js';
import { onFile } from '../io/files.js';
import { Output } from '../io/output.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';
import type { Terminal } from './terminal.js';

const SCHEMA_FILE = 'scrutineer.schema.json';

const SCHEMA_LINE = `# yaml-language-server: $schema=./${SCHEMA_FILE}`;
const EXAMPLE = 'kart';

const STARTER = `${SCHEMA_LINE}
# Every key is optional. \`scrutineer run FILE --show-config\` prints them all.
seed: 1
peers: 12
duration: 15 s # a bare number is in SI units

network:
  transport: virtual # fast and repeatable; libp2p uses real sockets
  latency: 40 ms # one way
  loss: 1%

referees:
  seats: 5 # public referees for each mover and epoch
  sample_rate: 50% # the chance that a segment is audited

cheaters:
  - { count: 1, cheat: thrust-boost, factor: 1.5, start: 2 s }
  - { count: 1, cheat: teleport, distance: 20 m, every: 1 s }

corrupt_referees:
  - { count: 25%, lie: acquit } # they cover for the cheaters

expect: # if one fails, the exit code is 1
  - detection_rate == 1
  - false_convictions == 0
`;

export function command(): Command {
  return new Command('init')
    .description('write a scenario to start from, and a JSON Schema for your editor')
    .argument(
      '[file]',
      'a new YAML, JSON or INI file (default: scenario.yaml, or kart.yaml for a game)',
    )
    .option('--game', 'also write a game for it to play, and a test, both named after the file')
    .addOption(new Option('--schema', 'instead, print the JSON Schema').conflicts('game'));
}

export async function action(
  { terminal }: Context,
  given: string | undefined,
  flags: { schema?: boolean; game?: boolean },
): Promise<number> {
  const schema = asJson(jsonSchema());
  if (flags.schema) {
    await terminal.print(schema);
    return EXIT.fine;
  }
  const file = flags.game ? scenarioFor(given ?? EXAMPLE) : (given ?? 'scenario.yaml');
  const extension = extname(file).toLowerCase();
  const files = flags.game ? gameStarter(file) : { [basename(file)]: starter(extension) };
  const written = Object.keys(files).map((name) => join(dirname(file), name));
  const taken = [file, ...written].find((path) => existsSync(path));
  if (taken) throw new InputError({ source: taken }, 'this exists already; name a new file');
  const schemaPath = join(dirname(file), SCHEMA_FILE);
  if (extension !== '.ini' && lacksSchema(terminal, schemaPath, schema))
    files[SCHEMA_FILE] ??= schema;
  // Another `init` may write the same schema meanwhile.
  const names = Object.keys(files).map((name) => ({
    name,
    head: name === SCHEMA_FILE ? /"Scrutineer scenario"/ : undefined,
  }));
  const output = new Output(dirname(file), { command: '`init`', files: names });
  try {
    for (const [name, text] of Object.entries(files)) output.write(name, text);
    output.keep(true);
  } finally {
    output.close();
  }
  if (names.length > written.length)
    terminal.say(`Wrote ${inert(schemaPath)}, for completion in editors.`);
  const argument = /^[\w./-]+$/.test(file) ? file : `"${file}"`;
  terminal.say(
    inert(
      `Wrote ${[file, ...written.slice(1)].join(', ')}. Play it with: scrutineer run ${argument}`,
    ),
  );
  return EXIT.fine;
}

/** The name may be the game's, with no extension or with a module's. */
function scenarioFor(name: string): string {
  if (/\.ya?ml$/i.test(name)) return name;
  if (!/\.(json|ini)$/i.test(name)) return `${name.replace(/\.m?js$/i, '')}.yaml`;
  throw new InputError(
    { source: name },
    "a game's scenario is written in YAML; end its name in .yaml",
  );
}

/** The example's three files, under the scenario's own name. */
function gameStarter(scenario: string): Record<string, string> {
  const stem = basename(scenario, extname(scenario));
  if (!isModuleName(stem))
    throw new InputError({ source: scenario }, `this also names the game, so use ${NAME_RULE}`);
  const copy = (extension: string): string =>
    readFileSync(packageFile('examples', 'games', EXAMPLE + extension), 'utf8')
      .replaceAll(`${EXAMPLE}.yaml`, basename(scenario))
      .replaceAll(`${EXAMPLE}.mjs`, `${stem}.mjs`)
      .replace(`name: '${EXAMPLE}'`, `name: '${stem}'`);
  return {
    [basename(scenario)]: `${SCHEMA_LINE}\n${copy('.yaml')}`,
    [`${stem}.mjs`]: copy('.mjs'),
    [`${stem}.test.mjs`]: copy('.test.mjs'),
  };
}

function starter(extension: string): string {
  if (extension === '.ini') return readFileSync(packageFile('scenarios', 'myrseth.ini'), 'utf8');
  if (extension !== '.json') return STARTER;
  return asJson({ $schema: `./${SCHEMA_FILE}`, ...(parse(STARTER) as object) });
}

function lacksSchema(terminal: Terminal, path: string, schema: string): boolean {
  if (!existsSync(path)) return true;
  if (onFile(path, () => readFileSync(path, 'utf8')) !== schema)
    terminal.warn(
      `${path} is not this version's, and was left alone; "init --schema" prints the new one`,
    );
  return false;
}
