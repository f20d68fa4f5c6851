import { expect, test } from 'vitest';
import { selectNodes } from '../../desktop/find/select.ts';
import { labelFields } from '../../desktop/tree/labels.ts';
import { whole } from '../../protocol/targets.ts';

const at = (role: string, x: number, y: number, more = {}) => ({
  role,
  ref: `${x},${y}`,
  name: '',
  box: { x, y, width: 90, height: 20 },
  children: [],
  ...more,
});

function finder(...children: object[]) {
  const window = at('window', 0, 0, { children });
  labelFields(window);
  return (label: string, part?: string) =>
    selectNodes([{ node: window, window }], { label: whole(label), part }, false).map(({ node }) => node.ref);
}

test("a field that has only a tooltip or its group's title also goes by its caption", () => {
  const lent = { name: 'Window', label: 'Window' };
  const find = finder(
    at('text', 0, 0, { name: 'Device:' }),
    at('textbox', 100, 0, { label: 'Such as /dev/sr0', description: 'Such as\n/dev/sr0' }),
    at('group', 0, 100, {
      name: 'Window',
      children: [
        at('text', 0, 100, { name: 'Width' }),
        at('spinbutton', 100, 100, lent),
        at('spinbutton', 100, 200, lent),
      ],
    }),
  );
  expect(['Device', 'Such as /dev/sr0', 'Width', 'Window'].map((label) => find(label))).toEqual([
    ['100,0'],
    ['100,0'],
    ['100,100'],
    ['100,100', '100,200'],
  ]);
});

test('the words of an open menu name no field under it', () => {
  expect(finder(at('text', 0, 0, { name: 'Ctrl+F', inPopup: true }), at('textbox', 100, 0))('Ctrl+F')).toEqual([]);
});

test('where a box and its field have one name, the step tells which is meant', () => {
  const find = finder(at('checkbox', 0, 0, { name: 'Margin' }), at('spinbutton', 100, 0, { label: 'Margin' }));
  expect([find('Margin', 'field'), find('Margin', 'toggle'), find('Margin').length]).toEqual([['100,0'], ['0,0'], 2]);
});

test("a page's drop-down list goes by the cell before it, but not in a row of data", () => {
  const row = (y: number, name: string, ...more: object[]) => {
    const field = at('combobox', 100, y, { page: ['', ''] });
    const cell = at('cell', 99, y, { children: [field] });
    const own = at('row', 0, y, { children: [at('rowheader', 1, y, { name }), cell, ...more] });
    Object.assign(field, { parent: Object.assign(cell, { parent: own }) });
    return own;
  };
  const find = finder(row(0, 'Server'), row(30, 'INV-7', at('cell', 200, 30, { name: '12.50' })));
  expect([find('Server'), find('INV-7')]).toEqual([['100,0'], []]);
});
