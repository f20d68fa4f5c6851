// The pieces of a generated page.
import { z } from 'zod';

export type Schema = z.core.JSONSchema.JSONSchema;

export const code = (text: unknown): string => `\`${String(text)}\``;

export const link = (heading: string, text = code(heading)): string =>
  `[${text}](#${heading
    .toLowerCase()
    .replaceAll(/[^\w -]/g, '')
    .replaceAll(' ', '-')})`;

export const either = (items: string[]): string => new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(items);
export const all = (items: string[]): string => new Intl.ListFormat('en-GB').format(items);

/** What is code already, and what a terminal's plain text leaves bare: flags, variables, paths, patterns and addresses. */
const literals =
  /`[^`]*`|(?<!\w)'[^']+'(?!\w)|--[a-z-]+|\$\{\w+\}|<\w+>|\b[A-Z]+[_@=]\w+|(~\/|\*\.|https?:\/\/)([^\s,;]*[\w/])?/g;

/** A table's description as Markdown, with a capital and a full stop. */
export function sentence(text: string): string {
  const marked = text.replaceAll(literals, (found) => (found.startsWith('`') ? found : code(found)));
  return marked.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/\.?$/, '.');
}

export function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length === 0 ? '' : [line(headings), `|${'---|'.repeat(headings.length)}`, ...rows.map(line)].join('\n');
}

export function page(title: string, source: string, blocks: (string | false | undefined)[]): string {
  const note = `<!-- Generated from ${source}. Edit that, and run: node scripts/reference.ts -->`;
  return `${[note, `# ${title}`, ...blocks].filter(Boolean).join('\n\n')}\n`;
}

export const jsonSchemaOf = (schema: z.ZodType): Schema =>
  z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });

const named: Record<string, string> = {
  target: link('Targets', 'target'),
  check: link('Checks', 'check'),
  steps: 'list of steps',
};
const types: Record<string, string> = {
  string: 'text',
  boolean: 'true or false',
  integer: 'whole number',
  array: 'list',
};

function valueOf(field: Schema): string {
  const { $ref, minimum, maximum, type } = field;
  const forms = field.anyOf ?? field.allOf ?? [];
  const reference = $ref ?? forms.find((form) => form.$ref)?.$ref;
  if (reference) return named[reference.split('/').at(-1) ?? ''] ?? 'object';
  if (minimum !== undefined && maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER)
    return `${minimum.toLocaleString('en')} to ${maximum.toLocaleString('en')}`;
  const choices = field.const === undefined ? field.enum : [field.const];
  if (choices) return choices.length > 10 ? link('Roles', 'role') : either([...new Set(choices.map(code))]);
  // A flow's numbers and flags can also be written as text. The first form is the one that is meant.
  if (forms[0]) return valueOf(forms[0]);
  const [first = 'any'] = [type ?? []].flat();
  return types[first] ?? first;
}

/** zod moves a schema that contains itself into `$defs`, under a name of its own making, with its description. */
function inlined(field: Schema, definitions: Schema['$defs']): Schema {
  const { $ref, ...own } = field;
  const moved = definitions?.[/__schema\d+$/.exec($ref ?? '')?.[0] ?? ''];
  return moved ? inlined({ ...moved, ...own }, definitions) : field;
}

/** The fields of an object, or those of them that are in `keys`. Each must have a description. */
export function fieldTable(
  heading: string,
  { properties = {}, required = [], $defs }: Schema,
  keys = Object.keys(properties),
): string {
  const rows = keys.map((key) => {
    const field = inlined(properties[key] as Schema, $defs);
    if (!field.description)
      throw new Error(
        `${key}, among ${Object.keys(properties).join(', ')}, has no description. Add .describe() to its schema.`,
      );
    return [code(key) + (required.includes(key) ? ' (required)' : ''), valueOf(field), sentence(field.description)];
  });
  return table([heading, 'Value', 'Meaning'], rows);
}
