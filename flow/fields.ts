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
    `is longer than ${expressionLimits.characters} characters. Split it`,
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
    .refine((value) => value >= least && value <= most && (!whole || Number.isInteger(value)), error);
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
export const timed = { timeoutMs: number(0, 86_400_000).optional().describe('How long the step may wait') };
export const committing = {
  commits: flag.optional().describe('This step stores a row of data, and none before it does'),
};
export const skippable = { ...timed, optional: flag.optional().describe('Skip the step if its target is not found') };

const ownFields = {
  role: z.enum(roleNames).optional().describe('An ARIA role'),
  name: words.optional().describe('The whole accessible name'),
  label: words.optional().describe("A field's caption"),
  text: words.optional().describe('Text in the tree, or else on the screen'),
  description: words.optional().describe('The accessible description, or the tooltip'),
  id: words.optional().describe('The accessible id'),
  css: words.optional().describe("A selector, in the page that the desktop's browser has in front"),
  row: words.optional().describe('In the row that has a cell of exactly this text'),
  keyColumn: words.optional().describe('The heading of the only column in which row is looked for'),
  column: words.optional().describe('Under this heading of a table'),
  by: z.enum(['pixels']).optional().describe('Ignore the tree, and go by what the screen shows'),
  offset: z.tuple([distance, distance], { error: 'must be [x, y]' }).optional().describe("From the target's centre"),
  image: words.optional().describe('A PNG cut from a screenshot'),
  at: z
    .tuple([pixels, pixels], { error: 'must be [x, y]' })
    .optional()
    .describe("From the screen's corner, or the window's"),
  window: words.optional().describe("The window's title"),
  nth: number(-10_000, 10_000).optional().describe('From 0, in reading order. -1 is the last'),
};

const other = z.lazy((): z.ZodType<WrittenTarget> => target).optional();
const targetFields = { ...ownFields, within: other, rightOf: other, leftOf: other, above: other, below: other };

/** A mapping, or in its place just the value of one of its keys. */
export function orJust<Full extends z.ZodType>(key: string, short: z.ZodType, full: Full) {
  return z.union([short.transform((value) => ({ [key]: value }) as z.output<Full>), full]);
}

export const aimed = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject({ ...targetFields, ...shape });
export const target: z.ZodType<WrittenTarget> = orJust('text', words, aimed({})).meta({ id: 'target' });
export const inFocus = { in: target.optional().describe('What must have the focus') };
export const variables = z.record(z.string(), text);

export const expectation = aimed({
  visible: flag.optional(),
  value: text.optional(),
  exact: flag.optional().describe('The text must be all that the target shows'),
  matches: words.optional().describe("A regular expression that the target's text must fit"),
  anywhere: flag.optional().describe('Whether what is scrolled away counts too'),
  checked: tick.optional(),
  selected: flag.optional(),
  expanded: flag.optional(),
  focused: flag.optional(),
  enabled: flag.optional(),
  count: number(0, 100_000).optional(),
  file: homePath.optional().describe("A file in the desktop's home"),
  command: argv.optional().describe('A program that must exit with 0'),
  request: words
    .optional()
    .describe("A request that --block or --hold has caught, such as 'POST shop.example/checkout'"),
  fields: variables.optional().describe('Values that the request must carry'),
  contains: words.optional(),
  equals: text.optional(),
  exists: flag.optional(),
  screenshot: words.optional().describe('A PNG that the screen, or the target, must look like'),
  mask: z
    .array(z.union([target, z.tuple([pixels, pixels, pixels, pixels])]))
    .optional()
    .describe('Targets, or [x, y, width, height]'),
  threshold: number(0, 1, { whole: false }).optional(),
  maxDiffPixels: number(0, 100_000_000).optional(),
  maxDiffPixelRatio: number(0, 1, { whole: false }).optional(),
  snapshot: words.optional().describe('Lines of the tree, or a file of them'),
  expr: expression.optional().describe('JSONata over the variables, which must give true'),
  judge: words.optional().describe('What a model must find true of the screen. Its word verifies nothing'),
  ...timed,
}).meta({ id: 'check' });

export type Check = z.output<typeof expectation>;

export const loopLimits = { passes: 100, mostPasses: 100_000 } as const;

/** The key that stands beside `if`. */
export const branchFields = {
  usually: orJust('text', words, expectation)
    .optional()
    .describe("The app's usual answer to the last input. An if waits until this or its own target shows"),
};

/** The keys that stand beside `repeat` and `each`. */
export const loopFields = {
  until: orJust('text', words, expectation).describe('The check that ends a repeat. It comes before each pass'),
  max: number(1, loopLimits.mostPasses).optional().describe('After so many passes, a repeat fails'),
  as: name.describe('The variable that holds an item of an each'),
};
