import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFlow } from '../../flow/parse.ts';
import { distil } from '../../flow/record/distil.ts';
import { toMoves } from '../../flow/record/moves.ts';
import { Recorder } from '../../flow/record/recorder.ts';
import { inline } from '../../base/inline.ts';
import { withVariables } from '../../flow/record/with-variables.ts';
import { substitute } from '../../flow/variables.ts';
import type { Action } from '../../protocol/actions.ts';
import type { ControlFacts } from '../../protocol/context.ts';

const awkward = fc.string({
  unit: fc.oneof(
    fc.constantFrom(
      '$',
      '{',
      '}',
      '${',
      'Acme',
      '1',
      ' ',
      ': ',
      ' #',
      '\n',
      '"',
      ',',
      'no',
      '~',
      '\u0085',
      '\u00a0',
      '\u3000',
    ),
    fc.string({ unit: 'grapheme', maxLength: 1 }),
  ),
});

test('whatever was typed is what the written flow types', async () => {
  const vars = { who: 'Acme', count: '1' };
  await fc.assert(
    fc.property(awkward, (typed) => {
      const text = `steps:\n  - fill: ${inline({ label: 'a', value: withVariables(typed, vars) })}`;
      const [step] = parseFlow(text, 'flow.yaml').steps;
      expect(substitute(step?.kind === 'fill' ? step.args.value : '', new Map(Object.entries(vars)))).toBe(typed);
      expect(parseFlow(`vars:\n  a: ${inline(typed)}\nsteps: []`, 'flow.yaml').vars.a).toBe(typed);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('only whole values become variables', () => {
  expect(withVariables('1 of 10, 1.50 or 2.1 for Acme Ltd, Acmes', { n: '1', short: 'Acme', long: 'Acme Ltd' })).toBe(
    '${n} of 10, 1.50 or 2.1 for ${long}, Acmes',
  );
});

test('a hover over a menu item is no step, and a Tab in a text stays', () => {
  const windows = [{ id: 1, title: 'App', isDialog: false, active: true, command: [] }];
  const item = (name: string, inPopup = true): ControlFacts => ({
    window: 1,
    role: 'menuitem',
    name,
    inPopup,
    menus: [name, 'File'],
    target: { role: 'menuitem', name },
  });
  const editor: ControlFacts = {
    window: 1,
    role: 'textbox',
    multiLine: true,
    editable: true,
    target: { role: 'textbox' },
  };
  const save: ControlFacts = { window: 1, role: 'button', name: 'Save', target: { role: 'button', name: 'Save' } };
  const on = (action: Action, ...points: ControlFacts[]) => ({ action, before: { windows, points, focus: editor } });
  const observed = [
    on({ type: 'click' }, item('File', false)),
    on({ type: 'move', x: 0, y: 0 }, item('New')),
    on({ type: 'click' }, item('Save')),
    on({ type: 'key', keys: 'Tab' }),
    on({ type: 'click' }, save),
  ];
  expect(distil(toMoves(observed, { windows, points: [] })).slice(-3)).toMatchObject([
    { kind: 'menu', args: ['File', 'Save'] },
    { kind: 'key', args: 'Tab' },
    { kind: 'click', args: save.target },
  ]);
});

test('an app that was open already gets an open step after a command, but not after a person', () => {
  const windows = [{ id: 1, title: 'App', isDialog: false, active: true, command: ['app'] }];
  const kindsAfter = (begin: (recorder: Recorder) => void) => {
    const recorder = new Recorder();
    begin(recorder);
    recorder.add({ type: 'key', keys: 'F5' }, { windows, points: [] });
    return recorder.steps().map(({ kind }) => kind);
  };
  expect(kindsAfter((recorder) => recorder.addStep({ kind: 'run', args: ['ls'] }))).toEqual(['run', 'open', 'key']);
  expect(kindsAfter((recorder) => recorder.addTakeover())).toEqual(['ask', 'activate', 'key']);
});
