import { z } from 'zod';
import type { Form } from './values.js';

/** The JSON Schema of what `schema` takes, in the draft that editors know best. */
export function formOf(schema: z.ZodType): Form {
  const form: Form = z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    // zod drops a default that follows a transform. Ours are in SI, and so are good input too.
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
    },
  });
  delete form.$schema;
  return form;
}
