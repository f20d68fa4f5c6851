// The rows of the table of steps that work on variables and on other steps, and not on the app.
import { z } from 'zod';
import {
  branchFields,
  type Check,
  expectation,
  expression,
  loopFields,
  name,
  namePattern,
  number,
  orJust,
  text,
  timed,
  words,
} from './fields.ts';
import { conditionFaults, usualFaults } from './rules.ts';
import { row } from './step-traits.ts';

const logic = { effect: 'none', heals: false, isLogic: true } as const;
const inApp = (check: Check): Check | undefined => (check.expr ? undefined : check);
const assigned = z.union([text, z.strictObject({ expr: expression.describe('JSONata over the variables') })]);
const waitMs = number(0, 86_400_000).describe('How long to wait, in milliseconds');

export const logicKinds = {
  set: row(z.strictObject({ as: name, value: assigned }), {
    ...logic,
    sets: 'as',
    isNamedByKey: true,
    givesFields: true,
    takes: z
      .record(name, assigned, {
        error: ({ code }) => (code === 'invalid_key' ? 'cannot name a variable. Start it with a letter' : undefined),
      })
      .refine((values) => Object.keys(values).length > 0, 'is empty. Give a name and its value'),
    about: 'Set variables, in order. Each gets a text, or with `expr` the value of a JSONata expression',
    example: 'set: { greeting: "Dear ${who}", total: { expr: $count(rows) } }',
  }),
  wait: row(z.strictObject({ ms: waitMs }), {
    ...logic,
    short: ['ms', waitMs],
    about: 'Wait for a fixed time. An `expect` of what you are waiting for is faster and surer',
    example: 'wait: 500',
  }),
  if: row(expectation.extend(branchFields), {
    ...logic,
    takes: orJust('text', words, expectation),
    beside: ['usually'],
    bodies: ['then', 'else'],
    needs: ['then'],
    goesBy: ({ usually: _usually, ...check }) => inApp(check),
    faults: ({ usually, ...check }) => [...conditionFaults(check), ...(usually ? usualFaults(usually) : [])],
    about:
      'Run the steps of `then` if a check holds, and the steps of `else` if it does not. If deskhand cannot tell, the step fails',
    example: 'if: { text: does not exist }\nthen:\n  - click: Create',
  }),
  repeat: row(z.strictObject({ until: loopFields.until, max: loopFields.max, ...timed }), {
    ...logic,
    beside: ['until', 'max'],
    bodies: ['repeat'],
    needs: ['until'],
    about: 'Run a list of steps again and again, until a check holds',
    example: 'repeat:\n  - click: Next\nuntil: { text: Last page }',
    goesBy: ({ until, timeoutMs }) => inApp({ timeoutMs, ...until }),
    faults: ({ until }) => conditionFaults(until),
  }),
  each: row(z.strictObject({ list: name, as: name }), {
    ...logic,
    takes: z
      .string('takes the name of a variable that holds a list')
      .regex(namePattern, 'takes the name of a variable, without ${ }')
      .transform((list) => ({ list: list.normalize('NFC') })),
    givesFields: true,
    beside: ['as'],
    bodies: ['steps'],
    needs: ['as', 'steps'],
    about: 'Run steps once for each item of a list. Give the name of the variable that holds the list',
    example: 'each: parts\nas: part\nsteps:\n  - fill: { label: Quantity, value: "${part.Qty}" }',
  }),
};
