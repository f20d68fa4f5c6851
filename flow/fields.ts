// The values that a flow can hold. Our parser gives every scalar as text and an editor's does not, so both are accepted.
import { z } from 'zod';
import { DeskhandError } from '../base/errors.ts';
import { quote } from '../base/text.ts';
import { limits } from '../protocol/actions.ts';
import { roleNames } from '../protocol/roles.ts';
import { secretNamePattern } from '../protocol/secrets.ts';
import type { WrittenTarget } from '../protocol/targets.ts';
import { Expression } from './expression/expression.ts';
import { expressionLimits } from './expression/syntax.ts';

export const namePattern = /^[\p{L}_][\p{L}\p{N}_ .-]*$/u;

export const text = z
  .union([z.string(), z.number(), z.boolean()], { error: 'must be text. If it starts with { or [, put it in quotes' })
  .transform(String);
export const words = text.refine((value) => value.trim() !== '', 'is empty. Give some text');
export const name = text
  .refine(
    (value) => namePattern.test(value),
    'must start with a letter or _, and hold only letters, digits, spaces and _ . -',
  )
  .transform((value) => value.normalize('NFC'));
export const secretName = z.string().regex(secretNamePattern, 'must be the name of an environment variable');
export const expression = words
  .refine(
    (source) => source.length <= expressionLimits.characters,
    `is longer than ${expressionLimits.characters} characters. Split it over several set steps`,
  )
  .transform((source) => new Expression(source));
const flag = z
  .union([z.boolean(), z.enum(['true', 'false', 'True', 'False', 'TRUE', 'FALSE'])], { error: 'must be true or false' })
  .transform((value) => String(value).toLowerCase() === 'true');

export function number(least: number, most: number, { whole = true } = {}) {
  const error = `must be a ${whole ? 'whole ' : ''}number from ${least} to ${most}`;
  return z
    .union([z.number(), z.string().regex(/^[-+]?(\d+\.?\d*|\.\d+)$/, error)], { error })
    .transform(Number)
    .refine((value) => value >= least && value <= most && (!whole || Number.isInteger(value)), error)
    .meta({ minimum: least, maximum: most });
}

const ticks = new Map([
  ...['true', 'yes', 'y', 'x', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'n', 'off', '0', ''].map((word) => [word, false] as const),
]);
const tickWords = 'must be true or false, yes or no, 1 or 0, or x or empty';

/** What people put in a column of ticks. */
export function isTicked(value: string): boolean {
  const tick = ticks.get(value.trim().toLowerCase());
  if (tick === undefined) throw new DeskhandError('wrong_kind', `checked ${tickWords}, not ${quote(value)}.`);
  return tick;
}

/** It may come from a variable. */
export const tick = text.refine(
  (value) => value.includes('${') || (value !== '' && ticks.has(value.toLowerCase())),
  'must be true, false or a variable',
);

const distance = number(-10_000, 10_000);
const pixels = number(0, 10_000);
export const notches = number(-limits.scrollNotches, limits.scrollNotches).optional();
export const argv = z.array(text, { error: 'must be a list of a program and its arguments, such as [ls, -l]' }).min(1);
export const homePath = words.refine(
  (path) => !/^\/|(^|\/)\.\.(\/|$)/.test(path),
  "must be within the desktop's home, such as ~/files/a.txt",
);
export const timed = {
  timeoutMs: number(0, 86_400_000)
    .optional()
    .describe(
      'How long the step may wait, in milliseconds. A step waits 10 s for its target unless this or --step-timeout says otherwise',
    ),
};
export const committing = {
  commits: flag
    .optional()
    .describe(
      'Marks the step that makes the app store a row of data or a call. You promise that no earlier step stores anything, so a row that fails before this step is safe to enter again',
    ),
};
export const skippable = {
  ...timed,
  optional: flag.optional().describe('Skip the step if its target is not found within 1 s, or within `timeoutMs`'),
};

const ownFields = {
  role: z.enum(roleNames).optional().describe('An ARIA role'),
  name: words.optional().describe('The whole accessible name'),
  label: words.optional().describe("A field's caption"),
  text: words.optional().describe('Text in the tree, or else on the screen'),
  description: words.optional().describe('The accessible description, or the tooltip'),
  id: words.optional().describe('The accessible id'),
  css: words.optional().describe("A selector, in the page that the desktop's browser has in front"),
  row: words.optional().describe('In the row that has a cell of exactly this text'),
  keyColumn: words
    .optional()
    .describe("With `row`: the heading of the column that must hold the row's text. By default any column counts"),
  column: words.optional().describe('Under this heading of a table'),
  by: z.enum(['pixels']).optional().describe('Ignore the tree, and go by what the screen shows'),
  offset: z
    .tuple([distance, distance], { error: 'must be [x, y]' })
    .optional()
    .describe("[x, y]: point this many pixels away from the target's centre"),
  image: words.optional().describe('The path of a PNG that was cut from a screenshot'),
  at: z
    .tuple([pixels, pixels], { error: 'must be [x, y]' })
    .optional()
    .describe('[x, y]: a point, in pixels from the top left corner of the screen, or of `window` if you give one'),
  window: words.optional().describe("The window's title"),
  nth: number(-10_000, 10_000).optional().describe('Which match, from 0 in reading order. -1 is the last'),
};

const other = z.lazy((): z.ZodType<WrittenTarget> => target).optional();
const targetFields = {
  ...ownFields,
  within: other.describe('Look only inside this other target'),
  rightOf: other.describe('The nearest match to the right of this other target'),
  leftOf: other.describe('The nearest match to the left of this other target'),
  above: other.describe('The nearest match above this other target'),
  below: other.describe('The nearest match below this other target'),
};

/** A mapping, or in its place just the value of one of its keys. */
export function orJust<Full extends z.ZodType>(key: string, short: z.ZodType, full: Full) {
  return z.union([short.transform((value) => ({ [key]: value }) as z.output<Full>), full]);
}

export const aimed = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject({ ...targetFields, ...shape });
export const target: z.ZodType<WrittenTarget> = orJust('text', words, aimed({})).meta({ id: 'target' });
export const inFocus = {
  in: target
    .optional()
    .describe('Wait until this target has the focus, and send no key otherwise. It never moves the focus'),
};
export const variables = z.record(z.string(), text);

export const expectation = aimed({
  visible: flag
    .optional()
    .describe('Whether the target is on the screen. A check that gives only a target means `visible: true`'),
  value: text.optional().describe('The value that the field must hold'),
  exact: flag
    .optional()
    .describe('With true, `text` must be all that the target shows. By default it matches any run of whole words'),
  matches: words.optional().describe("A regular expression that the target's text must fit"),
  anywhere: flag.optional().describe('Whether a match that is scrolled out of view counts too'),
  checked: tick.optional().describe('Whether the checkbox or radio button is ticked: true, false or a variable'),
  selected: flag.optional().describe('Whether the item, row or tab is selected'),
  expanded: flag.optional().describe('Whether the branch or section is open'),
  focused: flag.optional().describe("Whether the target has the keyboard's focus"),
  enabled: flag.optional().describe('Whether the target can be used'),
  count: number(0, 100_000).optional().describe('How many matches there must be'),
  file: homePath.optional().describe("The path of a file in the desktop's home, such as ~/files/a.txt"),
  command: argv.optional().describe('A program and its arguments. It must exit with 0, and may be run many times'),
  request: words
    .optional()
    .describe("A request that --block or --hold has caught, such as 'POST shop.example/checkout'"),
  fields: variables.optional().describe('The names and values that the request must carry, in its body or its query'),
  contains: words.optional().describe('Text that must be in the file, or in what the command prints to stdout'),
  equals: text.optional().describe('The whole text of the file'),
  exists: flag.optional().describe('Whether the file exists'),
  screenshot: words
    .optional()
    .describe('The path of a PNG that the screen, or the target, must look like. --update-snapshots writes it'),
  mask: z
    .array(z.union([target, z.tuple([pixels, pixels, pixels, pixels])]))
    .optional()
    .describe('Areas to leave out of the comparison, each a target or [x, y, width, height]'),
  threshold: number(0, 1, { whole: false })
    .optional()
    .describe("How far a pixel's colour may differ and still count as the same (default: 0.2)"),
  maxDiffPixels: number(0, 100_000_000).optional().describe('How many pixels may differ. By default none may'),
  maxDiffPixelRatio: number(0, 1, { whole: false }).optional().describe('What share of the pixels may differ'),
  snapshot: words
    .optional()
    .describe(
      'Lines of the accessibility tree that must appear in this order and nesting, or the path of a file that holds them',
    ),
  expr: expression.optional().describe("A JSONata expression over the flow's variables, which must give true"),
  judge: words
    .optional()
    .describe('A statement that a model must find true of the screen. A pass does not make the flow count as verified'),
  ...timed,
}).meta({ id: 'check' });

export type Check = z.output<typeof expectation>;

export const loopLimits = { passes: 100, mostPasses: 100_000 } as const;

/** The key that stands beside `if`. */
export const branchFields = {
  usually: orJust('text', words, expectation)
    .optional()
    .describe(
      'What the app usually shows after the last input. The `if` stops waiting as soon as this or its own target shows',
    ),
};

/** The keys that stand beside `repeat` and `each`. */
export const loopFields = {
  until: orJust('text', words, expectation).describe('The check that ends the `repeat`. It is tried before each pass'),
  max: number(1, loopLimits.mostPasses)
    .optional()
    .describe(`The \`repeat\` fails after this many passes (default: ${loopLimits.passes})`),
  as: name.describe('The variable that holds the current item of the `each`'),
};
