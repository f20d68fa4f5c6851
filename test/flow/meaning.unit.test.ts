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
const doubtsOf = (...args: Parameters<typeof linesOf>) =>
  linesOf(...args).flatMap(({ doubt }) => (doubt as string) ?? []);

test.each([
  [
    'a value that was worked out',
    { qty: '300' },
    [fill('Count', '300'), fill('Sum', '750.00')],
    'Every replay enters "750.00"',
  ],
  ['a part of a variable', { name: 'Acme Trading' }, [fill('First', 'Acme')], 'The value contains a part of name'],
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
  expect(doubtsOf('Mark it', { customer: 'Birch' }, click).join()).toContain(
    'finds its target by its place among rows',
  );
});

test('a mistake that is corrected is dropped, and a confirmation keeps its variable but not its number', () => {
  const saved = press('Save', [], [words('Bill 7031 saved for Acme')]);
  expect(
    linesOf('Save a bill for Acme', { payee: 'Acme' }, fill('Payee', 'Amce'), fill('Payee', 'Acme'), saved),
  ).toEqual([
    { fill: { label: 'Payee', value: '${payee}' } },
    { click: { role: 'button', name: 'Save', commits: true } },
    { expect: { text: 'saved for ${payee}', matches: String.raw`^Bill \S*[1-9]\S* saved for ${'${payee}'}$` } },
  ]);
});

test.each([
  ['Invoice 1042 saved', 'Invoice INV-7 saved', 'Invoice could not be saved'],
  ['1 row updated', '12 rows updated', '0 rows updated'],
  ['Added Acme (K-19)', 'Added Bolt (K-2)', 'Added Bolt Ltd (K-2)'],
  ['Order for Acme in size XL saved', 'Order for Bolt in size M saved', 'Order for Bolt in size M not saved'],
])('after "%s", the check holds for "%s" and not for "%s"', (said, good, bad) => {
  const steps = [fill('Payee', 'Acme'), fill('Size', 'XL'), press('Save', [], [words(said)])];
  const { matches } = linesOf('Save it', { payee: 'Acme', size: 'XL' }, ...steps).flatMap(
    (line) => line.expect ?? [],
  )[0] as { matches: string };
  const pattern = new RegExp(matches.replace('${payee}', 'Bolt'));
  expect([pattern.test(good), pattern.test(bad)]).toEqual([true, false]);
});

test('a button that sounds like a way on may store what was entered', () => {
  const steps = [fill('Holder', 'Acme'), press('Open account'), press('OK')];
  expect(linesOf('Open one', { holder: 'Acme' }, ...steps)[1]).toMatchObject({ click: { commits: true } });
});

test('a save that was turned down is dropped, and one that may have been is in doubt', () => {
  const held = [words('1,5', { ref: 'Sum', role: 'textbox', editable: true })];
  const after = (...said: ShownText[]) => [
    fill('Sum', '1,5'),
    press('Save', held, [...held, ...said]),
    fill('Sum', '1.50'),
    press('Save'),
  ];
  const lines = linesOf('Book it', { sum: '1.50' }, ...after(words('Invalid amount')));
  expect(lines.filter((line) => !line.expect)).toEqual([
    { fill: { label: 'Sum', value: '${sum}' } },
    { click: { role: 'button', name: 'Save', commits: true } },
  ]);
  expect(doubtsOf('Book it', { sum: '1.50' }, ...after()).join()).toContain('a row may be stored twice');
});

test('a search must show the record that it was for', () => {
  const found = [words('C-103', { role: 'textbox', label: 'Number' })];
  const steps = (shown: ShownText[]) => [
    fill('Find', 'C-103'),
    press('Search', [], shown),
    fill('Phone', '555-0199'),
    press('Save'),
  ];
  const vars = { customer: 'C-103', phone: '555-0199' };
  expect(linesOf('Change it', vars, ...steps(found))[2]).toEqual({ expect: { label: 'Number', value: '${customer}' } });
  expect(doubtsOf('Change it', vars, ...steps([])).join()).toContain(
    'Nothing shows that the search has found customer',
  );
});

test('figures that were equal by chance each come from their own place', () => {
  const shown = ['Ordered:', 'Delivered:'].flatMap((left) => [
    words(left),
    words('250', { ref: `${left} value`, left }),
  ]);
  const steps = [fill('Units ordered', '250', shown), fill('Units delivered', '250', shown)];
  expect(linesOf('Enter it', {}, ...steps).flatMap((line) => line.fill ?? [])).toEqual([
    { label: 'Units ordered', value: '${ordered}' },
    { label: 'Units delivered', value: '${delivered}' },
  ]);
});

const box = (name: string, shown: ShownText[]) =>
  step(
    'check',
    { role: 'checkbox', name },
    { window: 1, role: 'checkbox', name, target: { role: 'checkbox', name } },
    shown,
  );

test('a yes or no decides about its own box, and about no other box or button', () => {
  const shown = ['Send newsletter', 'Send invoice'].map((text) => words(text, { role: 'checkbox' }));
  const steps = [box('Send newsletter', shown), box('Send invoice', shown), press('Yes')];
  expect(linesOf('Add it', { send_newsletter: 'Yes' }, ...steps).slice(0, 3)).toEqual([
    { check: { role: 'checkbox', name: 'Send newsletter', checked: '${send_newsletter}' } },
    { check: { role: 'checkbox', name: 'Send invoice' } },
    { click: { role: 'button', name: 'Yes', commits: true } },
  ]);
});

test('controls that had their values already are set all the same', () => {
  const shown = [
    words('Express', { role: 'checkbox' }),
    words('1', { role: 'textbox', label: 'Quantity', editable: true }),
  ];
  const steps = [fill('Payee', 'Acme', shown), press('Save', shown)];
  expect(linesOf('Add it', { payee: 'Acme', express: 'no', quantity: '1' }, ...steps).slice(1, 3)).toEqual([
    { check: { role: 'checkbox', name: 'Express', checked: '${express}' } },
    { fill: { label: 'Quantity', value: '${quantity}' } },
  ]);
});

test('a name that the task says twice, and a date in a sentence, stay variables', () => {
  const vars = { firm: 'Acme', due: '2027-03-14' };
  const lines = linesOf(
    'Remind Acme that Acme must pay by 2027-03-14',
    vars,
    fill('Text', 'Acme must pay by 14 March 2027'),
  );
  expect(lines.slice(0, 2)).toEqual([
    { set: { due_in_app: { expr: '$date(due, "YYYY-MM-DD", "D MMMM YYYY")' } } },
    { fill: { label: 'Text', value: '${firm} must pay by ${due_in_app}' } },
  ]);
});
