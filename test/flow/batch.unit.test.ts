// What joins a batch's flow, what a batch refuses, and what it may spend.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Stored } from '../../flow/batch/briefing.ts';
import { dialogSigns } from '../../flow/batch/dialog-sign.ts';
import { isDoubled } from '../../flow/batch/finishing.ts';
import { planJoin, stopAt } from '../../flow/batch/join.ts';
import type { Signs } from '../../flow/batch/signs.ts';
import type { Sketch } from '../../flow/batch/sketch.ts';
import { Spending } from '../../flow/batch/spending.ts';
import { withJoin } from '../../flow/batch/splice.ts';
import { type BatchRequest, loadBatchTask, loadSavedFlow } from '../../flow/batch/task.ts';
import { parseFlow, type Step } from '../../flow/parse.ts';
import { describeStep } from '../../flow/steps.ts';
import { stepsIn } from '../../flow/tree.ts';
import type { InputContext } from '../../protocol/context.ts';
import type { ShownText } from '../../protocol/shown.ts';
import { noUsage, type RunResult } from '../../trace/events.ts';
import { project } from './project.ts';

const [pick, note, save] = [
  'click: { row: "${who}", column: Name }',
  'fill: { label: Note, value: "${note}" }',
  'key: Enter',
];
const check = 'expect: { file: book, contains: "${note}" }';
const textOf = (steps: string[]) => `steps:\n${steps.map((step) => `  - ${step}\n`).join('')}`;
const outline = (steps: Step[]): unknown[] =>
  steps.map((step) =>
    step.bodies ? [describeStep(step), ...Object.values(step.bodies).map(outline)] : describeStep(step),
  );

/** The flow's steps once the model has done `own` after the one that starts with `at`, or why they stay as they are. */
async function joined(steps: string[], at: string, own: string[], signs: Partial<Signs>, stored: Stored = 'no') {
  const text = textOf([...steps, check]);
  const flow = parseFlow(text, 'flow.yaml');
  const failed = stepsIn(flow.steps).find((step) => describeStep(step).startsWith(at));
  const part = { recorded: [], flow: parseFlow(textOf(own), 'steps.yaml') } as unknown as Sketch;
  const plan = await planJoin({
    flow,
    stop: stopAt(failed, flow, flow.steps.slice(-1)),
    signs: { texts: [], ...signs },
    stored,
    part,
    end: { windows: [] } as unknown as InputContext,
    holding: [],
    columns: ['who', 'note'],
  });
  if (typeof plan === 'string') return plan;
  return outline(parseFlow(withJoin(text, plan, textOf(own), 'Row\n- key: Delete'), 'flow.yaml').steps.slice(0, -1));
}

const noRecord = { missing: { check: { row: '${who}', column: 'Name' }, isOfDialog: false } };
const question = { dialog: { id: 1, check: { text: 'Sure?' } } };
const shownAs = (role: string, text: string, more = {}): ShownText => ({ role, text, window: 1, ref: '', ...more });
const newText = (role: string, text: string) => ({ check: { text, exact: true }, shown: shownAs(role, text) });

test('a record that is missing gives two ways, which meet where the model did as the flow does', async () => {
  expect(
    await joined(['click: List', pick, note, save], 'click: { row', ['click: Add', note, 'key: Return'], noRecord),
  ).toEqual(['click: List', ['if: { row: "${who}", column: Name }', [pick], ['click: Add']], note, save]);
});

test('an empty cell is told by its value', async () => {
  expect(await joined([pick, note, save], 'fill', [save], { empty: 'note' })).toEqual([
    pick,
    [expect.stringMatching(/^if: .*`note` = /), [], [note]],
    save,
  ]);
});

test('a dialog that the flow looks for elsewhere gets an if here too', async () => {
  const known = '{ if: { text: Sure? }, then: [click: Yes] }';
  const steps = await joined([known, pick, note, save], 'fill', ['type: "${who}"', note, save], question);
  expect(steps).toHaveLength(5);
});

test.each<[string, Parameters<typeof joined>]>([
  ['has a doubt: Why?', [[pick, note, save], 'fill', ['{ type: "7", doubt: Why? }', note, save], question]],
  ['do not use the column "note"', [[pick, note, save], 'fill', ['click: Skip', save], question]],
  ['Nothing on the screen tells', [[pick, note, save], 'fill', ['click: Other', note, save], {}]],
  // An if would do away with the check that the right record shows.
  [
    'Nothing on the screen tells',
    [[pick, 'expect: { row: "${who}", column: Name }', note], 'expect', [note], noRecord],
  ],
  // The row may be missing because it was stored wrongly.
  ['Nothing on the screen tells', [[note, save, pick], 'click', ['click: Add'], noRecord, 'maybe']],
  [
    'already has a branch',
    [['{ if: { text: Sure? }, then: [click: Yes] }', note], 'fill', ['click: No', note], question],
  ],
  ['within a whenever, a loop', [[`{ repeat: [click: Next], until: End }`], 'click', ['click: Back'], question]],
])('what the model did is left out: %s (%#)', async (reason, args) => {
  expect(await joined(...args)).toContain(reason);
});

test('a button that comes with a message is no sign, as it may come with another', async () => {
  const texts = [newText('button', 'Continue'), newText('paragraph', 'This customer is new.')];
  const steps = await joined([note, save], 'key', ['click: { role: button, name: Continue }', save], { texts });
  expect(steps[1]).toEqual([expect.stringContaining('This customer is new.'), expect.anything()]);
});

test('a flow with no commits gains none, and a way round its commits gets one', async () => {
  const confirm = 'click: { name: Confirm, commits: true }';
  const [, gained] = await joined([note, save], 'key', [confirm, save], question);
  expect(gained).toEqual(['if: { text: Sure? }', ['click: { name: Confirm }']]);
  const [, other] = await joined([note, confirm], 'click', ['click: Transfer'], question);
  expect(other).toEqual(['if: { text: Sure? }', ['click: { text: Transfer, commits: true }'], [confirm]]);
});

function signsOfDialog(...shown: ShownText[]) {
  const text = shown.map((each) => each.text).join('\n');
  return dialogSigns({ title: 'Orders', text, shown }, { who: 'Acme' }, () => true);
}

test('a dialog is known by all of its words, those of a list too', async () => {
  const said = [shownAs('text', 'Is Acme new?'), shownAs('cell', 'Acne 12', { inList: true })];
  const dialog = signsOfDialog(...said, shownAs('button', 'No'), shownAs('button', 'Yes'));
  expect(dialog.check).toEqual({ role: 'dialog', name: 'Orders', text: 'Is ${who} new? Acne 12 No Yes', exact: true });
  expect(String(await joined([note, save], 'key', ['click: Yes', save], { dialog }))).toContain('Acne 12');
  expect(String(await joined([note, save], 'key', [pick, save], { dialog }))).not.toContain('Acne 12');
});

test.each([
  ['12 of 12 lines saved, 0 errors. OK', true],
  ['11 of 12 lines saved, 0 errors. OK', false],
  ['0 of 0 lines saved, 0 errors. OK', false],
  ['3 of 3 lines saved, 2 errors. OK', false],
  ['3 of 3 lines saved, 0 errors. The total was cut. OK', false],
])('a notice with other figures, "%s", is the same: %s', (text, isSame) => {
  const { check } = signsOfDialog(shownAs('text', '3 of 3 lines saved, 0 errors.'), shownAs('button', 'OK'));
  expect(new RegExp(check?.matches ?? '', 'u').test(text)).toBe(isSame);
});

test.each([
  [[1, 2, 2], false, true],
  [[1, 1, 2], false, false],
  [[1, 1, 2], true, true],
  [[1, 1, 1], true, false],
])(
  'with the finds %j of a message and two files, and a repeated step (%s), a row is there twice: %s',
  (gains, isRepeated, isTwice) => {
    const { steps } = parseFlow(textOf(['expect: Saved', check, check]), 'checks.yaml');
    expect(isDoubled(steps, gains, [1, 1, 1], isRepeated)).toBe(isTwice);
  },
);

const flowText = `name: Note \${note}\nbefore: [open: [book, a.db]]\n${textOf([note, check])}`;

test.each<[Partial<BatchRequest>, string, string]>([
  [{ text: 'Note it' }, flowText, 'The task names no column'],
  [{ given: { note: 'x' } }, flowText, 'The task names no column'],
  [{ text: 'Delete ${note}' }, flowText, 'is for another task'],
  [{ open: [['book', 'b.db']] }, flowText, 'opens its own apps, and not book b.db'],
  [{}, flowText.replace('file: book', 'file: other'), 'do not end with the checks'],
])('a command that differs from its flow is refused (%#)', async (changes, flow, message) => {
  const folder = project({ 'checks.yaml': textOf([check]), 'flow.yaml': flow, 'same.yaml': flowText });
  const same = {
    text: 'Note\n${ note }',
    expect: join(folder, 'checks.yaml'),
    given: {},
    secrets: [],
    open: [['book', 'a.db']],
  };
  await loadSavedFlow(await loadBatchTask({ ...same, file: join(folder, 'same.yaml') }));
  const loading = loadBatchTask({ ...same, file: join(folder, 'flow.yaml'), ...changes }).then(loadSavedFlow);
  await expect(loading).rejects.toThrow(message);
});

test('limits are for all rows together, and a row of the flow needs no turns', () => {
  const spending = new Spending({ maxTurns: 10, maxCostUsd: 1 });
  const run = { turns: 4, actions: 9, usage: noUsage, costUsd: 0.5 } as RunResult;
  spending.add('first', run);
  expect([spending.left, spending.lack({ needsModel: true })]).toEqual([{ maxTurns: 6, maxCostUsd: 0.5 }, undefined]);
  spending.add('finished', run);
  expect(spending.lack({ needsModel: true })?.message).toBe('Spent $1.0000 of $1: raise --max-cost.');
  expect(spending.lack({ needsModel: false })).toBeUndefined();
});
