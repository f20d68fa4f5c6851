// Declares the computer tool and our own functions to OpenAI.
import type { Tool } from 'openai/resources/responses/responses';
import { z } from 'zod';
import type { ConversationOptions } from '../../provider.ts';
import { declarationOf } from '../requests.ts';

const scalar = z.looseObject({
  type: z.enum(['string', 'number', 'integer', 'boolean']),
  default: z.never().optional(),
});

/** Strict mode takes a schema only if it is closed and has nothing optional. */
const strictSchema = z
  .object({
    properties: z.record(z.string(), scalar),
    required: z.array(z.string()),
    additionalProperties: z.literal(false),
  })
  .refine(({ properties, required }) => Object.keys(properties).every((name) => required.includes(name)));

export function declareTools({ tools, computer }: ConversationOptions): Tool[] {
  const functions = tools.map(declarationOf).map(({ name, description, parameters }): Tool => {
    const strict = !computer && strictSchema.safeParse(parameters).success;
    return { type: 'function', name, description, parameters, strict };
  });
  return computer ? [{ type: 'computer' }, ...functions] : functions;
}
