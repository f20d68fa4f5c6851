// Tool schemas in the plain form that every MCP client takes: each node has one type, with no union, reference or tuple.
import { z } from 'zod';
import { actionSchema } from '../../protocol/actions.ts';

export type PlainSchema = {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: PlainSchema;
  properties?: Record<string, PlainSchema>;
  required?: string[];
  additionalProperties?: PlainSchema;
};

type FullSchema = Omit<PlainSchema, 'type' | 'items' | 'properties' | 'additionalProperties'> & {
  type?: string | string[];
  const?: unknown;
  anyOf?: FullSchema[];
  oneOf?: FullSchema[];
  prefixItems?: FullSchema[];
  items?: FullSchema | false;
  properties?: Record<string, FullSchema>;
  additionalProperties?: FullSchema | false;
};

const fullSchema = (schema: z.ZodType): FullSchema => z.toJSONSchema(schema, { io: 'input' }) as FullSchema;

/** Limits are left out, and of a union only the first form is offered. The zod schema still checks all of it. */
function simplify(full: FullSchema): PlainSchema {
  const [first] = full.anyOf ?? [];
  if (first) return simplify({ ...first, description: full.description });
  const { type, description, properties, required, additionalProperties } = full;
  const items = full.prefixItems?.[0] ?? full.items;
  return {
    type: [type].flat()[0],
    description,
    enum: full.enum,
    items: items ? simplify(items) : undefined,
    properties: properties && Object.fromEntries(Object.entries(properties).map(([key, of]) => [key, simplify(of)])),
    required,
    additionalProperties: additionalProperties ? simplify(additionalProperties) : undefined,
  };
}

export const plainSchema = (schema: z.ZodType): PlainSchema => simplify(fullSchema(schema));

/** A client pays for each description with every request, so only the fields that a model cannot guess have theirs. */
const explained = new Set(['keys', 'hold', 'command', 'cwd', 'window', 'url', 'title', 'files']);

function terse(node: PlainSchema, key = ''): PlainSchema {
  const { description, items, properties } = node;
  return {
    ...node,
    description: explained.has(key) ? description : undefined,
    items: items && terse(items),
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([name, of]) => [name, terse(of, name)])),
  };
}

/** All kinds of action as one object, with the fields of each kind listed beside `type`. */
export function plainAction(): PlainSchema {
  const kinds = (fullSchema(actionSchema).oneOf ?? []).map((variant) => {
    const { properties: { type: _type, ...fields } = {}, required = [] } = terse(simplify(variant));
    const name = String(variant.properties?.type?.const);
    const listed = Object.keys(fields).map((key) => (required.includes(key) ? key : `${key}?`));
    return { name, fields, usage: `${name}(${listed.join(', ')})` };
  });
  const description = `The fields of each: ${kinds.map(({ usage }) => usage).join(' ')}`;
  return {
    type: 'object',
    properties: Object.assign(
      { type: { type: 'string', enum: kinds.map(({ name }) => name), description } },
      ...kinds.map(({ fields }) => fields),
    ),
    required: ['type'],
  };
}
