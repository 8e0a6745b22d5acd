// The JSON Schema that editors complete scenarios from. All but its words comes from schema.ts.
import { formOf } from '../../io/form.js';
import type { Form } from '../../io/values.js';
import { DESCRIPTIONS } from './descriptions.js';
import { schema } from './schema.js';

export function jsonSchema(): Form {
  // Through JSON, since keys with one reader share one form, and each gets its own words.
  const form = JSON.parse(JSON.stringify(formOf(schema))) as Form;
  describe(form, []);
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Scrutineer scenario',
    ...form,
    properties: {
      $schema: { type: 'string', description: 'For editors: the path of this schema.' },
      ...form.properties,
    },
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
