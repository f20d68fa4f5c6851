import { expect, test } from 'vitest';
import { type Action, describeAction } from '../../protocol/actions.ts';
import { controlsIn, type PointedAt } from '../../protocol/context.ts';
import { summarise } from '../../protocol/questions.ts';

const from = { x: 1, y: 2 };
const click: Action = { type: 'click', ...from };
const drag: Action = { type: 'drag', path: [from, { x: 3, y: 4 }] };
const thing = (role: string, name: string, target = {}): PointedAt => ({ window: 1, role, name, target });
const file = thing('listitem', 'a.txt');

test.each<[string, Action, PointedAt[]]>([
  ['double click the list item "a.txt"', { ...click, count: 2 }, [file]],
  ['click the field "City"', click, [thing('textbox', '', { label: 'City' })]],
  ['click the button "Two\\nlines"', click, [thing('button', 'Two\nlines')]],
  ['click the text "Print"', click, [thing('canvas', 'Drawing', { text: 'Print' })]],
  ['click at (1, 2)', click, [thing('document', 'Invoice', { at: [1, 2] })]],
  ['click at (1, 2)', click, [thing('button', '')]],
  ['click at (1, 2)', click, [{ on: 'desktop', target: {} }]],
  ['drag from the list item "a.txt" to (3, 4)', drag, [file, thing('list', 'Files')]],
  ['drag from (1, 2) to (3, 4)', drag, [file, file]],
])('%s', (words, action, points) => {
  expect(describeAction(action, controlsIn({ points }))).toBe(words);
});

test('an approval names only the control of its first action', () => {
  expect(summarise({ actions: [click, click], controls: ['the button "Next"'] })).toBe(
    'click the button "Next", then click at (1, 2)',
  );
});
