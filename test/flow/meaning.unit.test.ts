// What a recording makes of steps, given the words that were in view.
import { expect, test } from 'vitest';
import { draftOf } from '../../flow/record/draft.ts';
import type { RecordedStep } from '../../flow/record/recorded-step.ts';
import type { ControlFacts, InputContext } from '../../protocol/context.ts';
import type { ShownText } from '../../protocol/shown.ts';

const main = { id: 1, title: 'Books', isDialog: false, active: true, command: [] };
const words = (text: string, more: Partial<ShownText> = {}): ShownText => ({
  text,
  window: 1,
  ref: text,
  role: 'text',
  ...more,
});
const field = (label: string): ControlFacts => ({
  window: 1,
  ref: label,
  role: 'textbox',
  editable: true,
  target: { label },
});

function step(kind: string, args: unknown, control: ControlFacts, shown: ShownText[], after = shown): RecordedStep {
  const context = (texts: ShownText[]): InputContext => ({ windows: [main], points: [control], shown: texts });
  return { kind, args, scene: { before: context(shown), after: context(after) } };
}

const fill = (label: string, value: string, shown: ShownText[] = []) =>
  step('fill', { label, value }, field(label), shown);
const press = (name: string, shown: ShownText[] = [], after = shown) =>
  step(
    'click',
    { role: 'button', name },
    { window: 1, role: 'button', name, target: { role: 'button', name } },
    shown,
    after,
  );
const linesOf = (name: string, vars: Record<string, string>, ...steps: RecordedStep[]) =>
  draftOf({ name, vars, steps }, { imageFolder: '' }).steps.map((line) => line.step);
const doubtsOf = (...args: Parameters<typeof linesOf>) => linesOf(...args).flatMap(({ doubt }) => (doubt as string) ?? []);

test.each([
  [
    'a value that was worked out',
    { qty: '300' },
    [fill('Count', '300'), fill('Sum', '750.00')],
    'Every replay enters "750.00"',
  ],
  ['a part of a variable', { name: 'Acme Trading' }, [fill('First', 'Acme')], 'It has a part of name in it'],
  [
    'two variables with one value',
    { net: '100', gross: '100' },
    [fill('One', '100'), fill('Two', '100')],
    'had the same value',
  ],
  [
    'a variable that was empty',
    { payee: 'Acme', note: '' },
    [fill('Payee', 'Acme')],
    'No step uses note, which was empty',
  ],
])('%s is in doubt', (_what, vars, steps, doubt) => {
  expect(doubtsOf('Enter it', vars, ...steps).join()).toContain(doubt);
});

test('captions tell two variables with one value apart, and the words of the task are no doubt', () => {
  const steps = [fill('Net', '100'), fill('Gross', '100'), fill('Account', 'Office costs'), press('Save')];
  expect(linesOf('Book 100 and 100 as office costs', { gross: '100', net: '100' }, ...steps).slice(0, 4)).toEqual([
    { fill: { label: 'Net', value: '${net}' } },
    { fill: { label: 'Gross', value: '${gross}' } },
    { fill: { label: 'Account', value: 'Office costs' } },
    { click: { role: 'button', name: 'Save', commits: true } },
  ]);
});

test('a figure that two places showed is read from both, and they must agree', () => {
  const shown = [
    words('Net:'),
    words('80.00', { left: 'Net:' }),
    words('Due:'),
    words('80.00', { ref: 'due', left: 'Due:' }),
  ];
  const lines = linesOf('Pay it', { payee: 'Acme' }, fill('Payee', 'Acme', shown), fill('Sum', '80.00', shown));
  expect(lines).toEqual(
    expect.arrayContaining([
      { read: { rightOf: 'Net', as: 'net' } },
      { read: { rightOf: 'Due', as: 'due' } },
      { expect: { expr: expect.stringMatching(/^(net = due|due = net)$/) } },
    ]),
  );
});

test('a cell that goes by its place is named by the variable in its row, or else is in doubt', () => {
  const row = { row: 'r', inList: true } as const;
  const shown = [words('Cedar', { ...row, role: 'cell', column: 'Name' })];
  const target = { role: 'cell', nth: 23 };
  const inRow = { ...row, column: 'Note', byKey: [{ key: 'Cedar', target: { column: 'Note' } }] };
  const click = step('click', target, { window: 1, role: 'cell', target, inRow }, shown);
  expect(linesOf('Mark it', { customer: 'Cedar' }, click)).toEqual([{ click: { column: 'Note', row: '${customer}' } }]);
  expect(doubtsOf('Mark it', { customer: 'Birch' }, click).join()).toContain('It goes by its place among rows');
});

test('a mistake that is corrected is dropped, and a confirmation keeps its variable but not its number', () => {
  const saved = press('Save', [], [words('Bill 7031 saved for Acme')]);
  expect(
    linesOf('Save a bill for Acme', { payee: 'Acme' }, fill('Payee', 'Amce'), fill('Payee', 'Acme'), saved),
  ).toEqual([
    { fill: { label: 'Payee', value: '${payee}' } },
    { click: { role: 'button', name: 'Save', commits: true } },
    { expect: { text: 'saved for ${payee}', matches: '^Bill.*saved for ${payee}$' } },
  ]);
});
