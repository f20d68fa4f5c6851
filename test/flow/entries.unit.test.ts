// Ways of entering a value that would leave another record's value, or a password, where it does not belong.
import { expect, test } from 'vitest';
import { BarePasswords } from '../../desktop/find/bare-passwords.ts';
import type { UiNode, UiWindow } from '../../desktop/tree/node.ts';
import { draftOf } from '../../flow/record/draft.ts';
import type { RecordedStep } from '../../flow/record/recorded-step.ts';
import type { Action } from '../../protocol/actions.ts';
import type { ControlFacts } from '../../protocol/context.ts';
import { holding, key, type Scene, stepsOf } from './recorded-inputs.ts';

const click: Action = { type: 'click' };
const typing = (text: string): Action => ({ type: 'type', text });
const control = (label: string, more: Partial<ControlFacts> = {}): ControlFacts => ({
  window: 1,
  ref: label,
  role: 'textbox',
  editable: true,
  value: '',
  target: { label },
  ...more,
});
const showing = (label: string, text: string): Scene => ({
  shown: [{ window: 1, ref: label, role: 'textbox', label, text }],
});
const drafted = (steps: RecordedStep[], vars: Record<string, string>): string =>
  JSON.stringify(draftOf({ name: 'Enter it', steps, vars }, { imageFolder: '' }).steps);

function copied(whole: string, text: string): RecordedStep[] {
  const [from, to, shown] = [control('Customer', { value: whole }), control('Memo'), showing('Customer', whole)];
  return stepsOf(
    [
      [
        { type: 'click', count: 2 },
        { ...shown, points: [from] },
      ],
      [key('ctrl+c'), { ...shown, focus: from }],
      [click, { ...shown, focus: from, points: [to] }],
      [key('ctrl+v'), { ...shown, focus: to, pasted: { pieces: [{ text }], isSentIn: false } }],
    ],
    { ...shown, focus: to, watched: { value: text } },
  );
}

test('a whole text that was copied is read and filled, and a part of one is in doubt', () => {
  const whole = copied('Cedar', 'Cedar');
  expect(whole).toMatchObject([{ kind: 'fill', args: { label: 'Memo', value: 'Cedar' } }]);
  expect(drafted(whole, { order: '1003' })).toContain('"read":{"label":"Customer"');
  const part = copied('Cedar Foods', 'Cedar');
  expect(drafted(part, { order: '1003' })).toContain('the copy may take only a part');
  expect(drafted(part, {})).not.toContain('the copy may take only a part');
});

test.each([
  [{ label: 'Note' }, ['fill']],
  [{ role: 'textbox' }, ['type', 'key', 'type']],
])('typing into the empty text %o gives %o', (target, kinds) => {
  const note = (text: string): Scene => ({
    ...showing('Note', text),
    focus: control('Note', { multiLine: true, target, value: text && '…' }),
  });
  const steps = stepsOf(
    [
      [typing('Call'), note('')],
      [key('Enter'), note('Call')],
      [typing('back'), note('Call')],
    ],
    note('Call\nback'),
  );
  expect(steps.map(({ kind }) => kind)).toEqual(kinds);
});

test('keys on a drop-down list select the option that they ended on', () => {
  const focus = control('Centre', { role: 'combobox', editable: undefined, value: 'None' });
  const steps = stepsOf([[typing('Pl'), { focus }]], { focus, watched: { value: 'Plant' } });
  expect(steps).toMatchObject([{ kind: 'select', args: { label: 'Centre', option: 'Plant' } }]);
});

test("a page's suggestion must be picked, unless a check would show a wrong pick", () => {
  const target = { role: 'option', name: 'Yorktown' };
  const inRow = { inList: true as const, byKey: [{ key: 'Yorktown', target: {} }] };
  const points = [{ window: 1, ref: 'e2', ...target, target, inRow }];
  const steps = stepsOf(
    [
      [typing('York'), holding('')],
      [click, { ...holding('York'), points }],
    ],
    holding('Yorktown'),
  );
  expect(drafted(steps, { town: 'Yorktown' })).toMatch(/"role":"option","name":".{town}"[,}](?!"optional)/);
  const checks = { file: 'checks.yaml', text: 'steps: [expect: "Saved ${town}"]' };
  const checked = draftOf({ name: '', steps, vars: { town: 'Yorktown' }, checks }, { imageFolder: '' });
  expect(checked.steps.at(-1)?.step.click).toMatchObject({ role: 'option', optional: true });
});

test('typing into a sheet that is not read back is listed for review', () => {
  const focus = control('Sheet', { role: 'table', inRow: { inSheet: true, byKey: [] } });
  expect(drafted(stepsOf([[typing('X77\n'), { focus }]]), { code: 'X77' })).toContain('not read back');
});

function looked(passwords: BarePasswords, facts: Partial<UiNode>): Partial<UiNode> {
  const box = { x: 0, y: 0, width: 90, height: 20 };
  const node = { ref: 'e1', role: 'textbox', editable: true, name: '', value: 'tulip', box, children: [], ...facts };
  passwords.mask([{ id: 1, children: [node] } as unknown as UiWindow]);
  return node;
}

test.each([
  ['Password:', undefined],
  ['New passphrase (again)', undefined],
  ['Card PIN *', undefined],
  ['Password hint', 'tulip'],
  ['Spin', 'tulip'],
])('a recording sees in the field %s the value %s', (label, value) => {
  const passwords = new BarePasswords();
  expect(looked(passwords, { label }).value).toBe(value);
  expect(passwords.isShowing).toBe(value === undefined);
});

test('a field that was masked stays a password, unlike another that takes its place', () => {
  const passwords = new BarePasswords();
  looked(passwords, { name: 'Kennwort', value: undefined, passwordLength: 0 });
  expect(looked(passwords, { ref: 'e2' })).toMatchObject({ value: undefined, passwordLength: 5 });
  expect(looked(passwords, { ref: 'e3', name: 'Payee' }).value).toBe('tulip');
});

test('a field that moves up to where a password field was is none, while that one is still there', () => {
  const passwords = new BarePasswords();
  const password = looked(passwords, { value: undefined, passwordLength: 0 }) as UiNode;
  const next = { ...password, ref: 'e2', value: 'shop.db', passwordLength: undefined };
  passwords.mask([
    { id: 1, children: [{ ...password, box: { ...password.box, y: -20 } }, next] } as unknown as UiWindow,
  ]);
  expect(next.value).toBe('shop.db');
});
