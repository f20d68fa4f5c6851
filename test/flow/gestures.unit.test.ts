// What is recorded from moves whose effect depends on the record, the clipboard or the time.
import { expect, test } from 'vitest';
import { Echoes } from '../../desktop/screen/echo.ts';
import { draftOf } from '../../flow/record/draft.ts';
import type { Action } from '../../protocol/actions.ts';
import { isUnechoed } from '../../protocol/echo.ts';
import { holding, key, type Scene, stepsOf } from './recorded-inputs.ts';

test.each([
  ['Tab', 'York'],
  ['Escape', 'York'],
  ['Tab', 'Yorktown'],
])('a %s that only deals with suggestions is part of the fill of %s', (keys, value) => {
  const typing: Action = { type: 'type', text: 'York' };
  const steps = stepsOf(
    [
      [typing, holding('')],
      [key(keys), holding('York')],
    ],
    holding(value),
  );
  expect(steps).toMatchObject([{ kind: 'fill', args: { value } }]);
});

test('a suggestion that also changes something else is still clicked', () => {
  const suggestion = { window: 1, ref: 'e2', name: 'Yorktown', inPopup: true, target: { text: 'Yorktown' } };
  const steps = stepsOf(
    [
      [{ type: 'type', text: 'York' }, holding('')],
      [{ type: 'click' }, { ...holding('York'), points: [suggestion] }],
    ],
    { ...holding('Yorktown'), shown: [{ text: 'Virginia', window: 1, ref: 'e3', role: 'textbox' }] },
  );
  expect(steps).toMatchObject([{ kind: 'fill' }, { kind: 'click' }]);
});

test('a selection that is made after typing is kept for the key that needs it', () => {
  const steps = stepsOf([
    [{ type: 'type', text: 'York' }, holding('')],
    [key('ctrl+a'), holding('York')],
    [key('ctrl+c'), holding('York')],
  ]);
  expect(steps).toMatchObject([{ kind: 'fill' }, { args: 'ctrl+a' }, { args: 'ctrl+c' }]);
});

test('a number that was stepped, and is no variable, is in doubt even when a person taught it', () => {
  const steps = stepsOf([[key('Up'), holding('5', 'spinbutton')]], holding('6', 'spinbutton'));
  const draft = draftOf({ name: 'Add one', steps, vars: { part: 'Bolt' }, isTaught: true }, { imageFolder: '' });
  expect(draft.steps[0]?.step.doubt).toContain('reached in steps from "5"');
});

test('a paste stays one after a copy, and stops the replay if its text is not known', () => {
  expect(
    stepsOf([
      [key('ctrl+c'), {}],
      [key('ctrl+v'), {}],
    ]),
  ).toMatchObject([{ args: 'ctrl+c' }, { args: 'ctrl+v' }]);
  expect(stepsOf([[key('ctrl+v'), {}]])).toMatchObject([{ kind: 'ask' }]);
});

test('a key that is held keeps its time, and goes with what is typed or scrolled meanwhile', () => {
  const around = (keys: string, ...inner: Action[]) =>
    stepsOf(
      [{ type: 'key_down', keys } as const, ...inner, { type: 'key_up', keys } as const].map((each) => [each, {}]),
    );
  expect(around('Right')).toMatchObject([{ args: { keys: 'Right', holdMs: 1000 } }]);
  expect(around('ctrl', { type: 'type', text: 's' })).toMatchObject([{ kind: 'key', args: 'ctrl+s' }]);
  expect(around('ctrl', { type: 'scroll', dy: 2 })).toMatchObject([{ args: { dy: 2, hold: ['ctrl'] } }]);
});

test('text that a window did not show is one secret, however often it was corrected', () => {
  const silent = (since: number): Scene => ({ echoMark: since + 1, echo: { since, columns: 0, repeats: 0 } });
  const steps = stepsOf(
    [
      [{ type: 'type', text: 'hunter-2x' }, silent(0)],
      [key('Backspace'), silent(1)],
      [{ type: 'type', text: '2' }, silent(2)],
    ],
    silent(3),
  );
  expect(steps).toMatchObject([{ kind: 'type', args: '', secret: 'PASSWORD' }]);
});

test.each([
  ['nothing', 'hunter-22', '', true],
  ['a caret', 'y', '#', true],
  ['a digit of a clock', 'hunter-22', 'a', true],
  ['dots', 'hunter-22', 'aaaaaaaaa', true],
  ['the text', 'hunter-22', 'abcdefghh', false],
  ['a text that repeats itself', '1000000', 'abbbbbb', false],
])('a window that draws %s', (_what, text, marks, isHidden) => {
  const [size, markWidth] = [{ width: 100, height: 8 }, 7];
  const [blank, drawn] = [Buffer.alloc(size.width * size.height * 3), Buffer.alloc(size.width * size.height * 3)];
  for (const [at, mark] of Array.from(marks).entries())
    for (let pixel = 0; pixel < markWidth * size.height; pixel++) {
      const [x, y] = [at * markWidth + (pixel % markWidth), Math.floor(pixel / markWidth)];
      drawn[(y * size.width + x) * 3] = mark === '#' ? 255 : mark.charCodeAt(0) + pixel;
    }
  const echoes = new Echoes();
  const echoMark = echoes.mark({ ...size, rgb: blank }, { x: 0, y: 0, ...size });
  const echo = echoes.since(echoMark ?? 0, { ...size, rgb: drawn });
  const scene = { windows: [], points: [] };
  expect(isUnechoed({ type: 'type', text }, { ...scene, echoMark }, { ...scene, echo })).toBe(isHidden);
});
