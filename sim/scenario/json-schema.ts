// The JSON Schema that editors complete scenarios from. All but its words comes from schema.ts.
import { formOf } from '../../io/form.js';
import { keys, text, type Form } from '../../io/values.js';
import { GAME_CHEAT_KEYS } from '../adversaries/cheats.js';
import { DESCRIPTIONS } from './descriptions.js';
import { RACE } from './module-name.js';
import { schema } from './schema.js';

const GAME_CHEAT = { cheat: text, ...GAME_CHEAT_KEYS };

export function jsonSchema(): Form {
  // Through JSON, since keys with one reader share one form, and each gets its own words.
  const form = JSON.parse(JSON.stringify(formOf(schema))) as Form;
  const anyCheat = JSON.parse(JSON.stringify(formOf(keys(GAME_CHEAT)))) as Form;
  // Only running a game would tell of its cheats, so with a module any name passes.
  const cheaters = form.properties!.cheaters as Form;
  const ofRace = structuredClone(cheaters);
  const list = [cheaters, ...(cheaters.anyOf ?? [])].find(({ items }) => items)!;
  list.items = { anyOf: [list.items as Form, anyCheat] };
  describe(form, []);
  const module = { required: ['module'], properties: { module: { not: { const: RACE } } } };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Scrutineer scenario',
    ...form,
    properties: {
      $schema: { type: 'string', description: 'For editors: the path of this schema.' },
      ...form.properties,
    },
    if: { required: ['game'], properties: { game: { type: 'object', ...module } } },
    else: { properties: { cheaters: ofRace } },
  };
}

function describe(form: Form, path: readonly string[]): void {
  for (const [key, inner] of Object.entries(form.properties ?? {}) as [string, Form][]) {
    inner.description ??= DESCRIPTIONS[[...path, key].join('.')];
    describe(inner, [...path, key]);
  }
  for (const inner of [form.items, form.anyOf, form.oneOf, form.allOf].flat())
    if (typeof inner === 'object') describe(inner, path);
}
