// What is recorded from moves that a flow could get wrong.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Secrets } from '../../desktop/guard/secrets.ts';
import { distil } from '../../flow/record/distil.ts';
import { toMoves, withHovers } from '../../flow/record/moves.ts';
import { freePath, writeFlow } from '../../flow/record/write.ts';
import type { Action } from '../../protocol/actions.ts';
import type { ControlFacts, InputContext } from '../../protocol/context.ts';
import { tempFolder } from '../support/files.ts';

const windows = [{ id: 1, title: 'App', isDialog: false, active: true, command: [] }];
const thing = (role: string, name: string, more: Partial<ControlFacts> = {}): ControlFacts => ({
  window: 1,
  ref: name,
  role,
  name,
  target: { role, name },
  ...more,
});
const on = (action: Action, point?: ControlFacts, more: Partial<InputContext> = {}) => ({
  action,
  before: { windows, points: point ? [point] : [], ...more },
});
const click = (point: ControlFacts) => on({ type: 'click' }, point);
const movesOf = (observed: ReturnType<typeof on>[], last: Partial<InputContext> = {}) =>
  toMoves(observed, { windows, points: [], ...last });
const stepsOf = (moves: ReturnType<typeof movesOf>) =>
  distil(moves, new Set()).filter(({ kind }) => kind !== 'activate');

test('replacing what a field held is a fill, and adding to it is not', () => {
  const focus = thing('textbox', 'Note', { editable: true, value: 'Acme order' });
  const edit = (keys: string, value: string) =>
    stepsOf(
      movesOf(
        [
          click(focus),
          on({ type: 'key', keys }, undefined, { focus }),
          on({ type: 'type', text: 'paid' }, undefined, { focus }),
        ],
        { watched: { value } },
      ),
    );
  expect(edit('ctrl+a', 'paid')).toMatchObject([{ kind: 'fill', args: { value: 'paid' } }]);
  expect(edit('End', 'Acme orderpaid')).toMatchObject([{ kind: 'click' }, { args: 'End' }, { args: 'paid' }]);
});

test('a value that the app only reformats is a fill of what was typed, and one that it changes is not', () => {
  const focus = thing('spinbutton', 'Left', { editable: true, value: '0.79″' });
  const edits = [
    on({ type: 'key', keys: 'ctrl+a' }, undefined, { focus }),
    on({ type: 'type', text: '1.2' }, undefined, { focus }),
  ];
  const endingAs = (value: string) => stepsOf(movesOf(edits, { watched: { value } }));
  expect(endingAs('1.20″')).toMatchObject([{ kind: 'fill', args: { value: '1.2' } }]);
  expect(endingAs('11.25″')).toMatchObject([{ args: 'ctrl+a' }, { args: '1.2' }]);
});

test('a wheel that sets a value stays, and one that only leads to a button goes', () => {
  const over = (role: string) =>
    stepsOf(movesOf([on({ type: 'scroll', dy: -4 }, thing(role, 'Count')), click(thing('button', 'Save'))]));
  expect(over('spinbutton')).toMatchObject([{ kind: 'scroll', args: { name: 'Count', dy: -4 } }, { kind: 'click' }]);
  expect(over('list')).toMatchObject([{ kind: 'click' }]);
});

test('the submenus that a person opened by hovering are in the flow', () => {
  const item = (...menus: string[]) => thing('menuitem', menus[0] ?? '', { inPopup: true, menus });
  const taught = (...observed: ReturnType<typeof on>[]) => stepsOf(withHovers(movesOf(observed)));
  expect(taught(click(thing('menuitem', 'Format')), click(item('Bold', 'Text', 'Format')))).toMatchObject([
    { kind: 'menu', args: ['Format', 'Text', 'Bold'] },
  ]);
  expect(
    taught(on({ type: 'click', button: 'right' }, thing('cell', 'A1')), click(item('Folder', 'New'))),
  ).toMatchObject([
    { kind: 'click' },
    { kind: 'hover', args: { name: 'New' } },
    { kind: 'click', args: { name: 'Folder' } },
  ]);
});

test('passwords typed as text are in no part of the flow, and each has a name of its own', async () => {
  const logIn = (ref: string, text: string) => {
    const focus = thing('textbox', 'Password', { ref, passwordLength: 0 });
    return [click(focus), on({ type: 'type', text }, undefined, { focus }), click(thing('button', 'Log in'))];
  };
  const steps = stepsOf(movesOf([...logIn('a', 'hunter2'), ...logIn('b', 'sesame'), ...logIn('c', 'hunter2')]));
  const recording = { name: 'Log in with hunter2, then sesame', steps, vars: { pw: 'hunter2', PASSWORD: 'sesame' } };
  const { text } = await writeFlow(join(tempFolder(), 'a.yaml'), recording);
  expect(text).not.toMatch(/hunter2|sesame|vars:/);
  expect(text.match(/(?<=\$\{)\w+/g)).toEqual(['PASSWORD', 'PASSWORD_2', 'PASSWORD']);
});

test('nor is one that was typed twice, and it does not take the name of a declared secret', async () => {
  const focus = thing('textbox', 'Password', { passwordLength: 0 });
  const actions: Action[] = [
    { type: 'type', text: 'hunter2' },
    { type: 'key', keys: 'ctrl+a' },
    { type: 'type', text: 'hunter2' },
  ];
  const typed = stepsOf(movesOf(actions.map((action) => on(action, undefined, { focus }))));
  const steps = [...typed, { kind: 'type', args: '', secret: 'PASSWORD' }];
  const { text } = await writeFlow(join(tempFolder(), 'a.yaml'), { name: 'Log in with hunter2', steps });
  expect(text).toContain('name: Log in with …\nsecrets: [PASSWORD_2, PASSWORD]');
});

test("typed text comes apart at each secret's value", () => {
  const secrets = new Secrets();
  secrets.declare('SHORT', 'abcd');
  secrets.declare('LONG', 'abcdef');
  expect(secrets.split('x abcdefabcd y')).toEqual([
    { text: 'x ' },
    { secret: 'LONG' },
    { secret: 'SHORT' },
    { text: ' y' },
  ]);
});

test('a name that is taken gets a number', async () => {
  const path = join(tempFolder(), 'note.yaml');
  writeFileSync(path, '');
  expect(await freePath(path)).toBe(path.replace('note.yaml', 'note-2.yaml'));
});
