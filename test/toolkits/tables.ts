// Tables that are hard to read whole, each with the rows that its fixture holds or the way in which it must be refused.
import { isDeepStrictEqual } from 'node:util';
import { errorInfo } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';
import type { Desktop, Extracted } from '../../index.ts';
import { chromium } from '../support/forms.ts';
import type { Outcome } from './outcome.ts';

/** `fails` fits the error's code and message. */
export type TableCase = { scene: string; about: string; next?: string; holds?: Extracted; fails?: RegExp };

export const tableOf = (columns: string[], rows: string[][]): Extracted => ({
  columns,
  rows: rows.map((cells) => Object.fromEntries(columns.map((name, at) => [name, cells[at] ?? '']))),
});

const partRows = (count: number): [string, string, string][] =>
  Array.from({ length: count }, (_, at) => [`Part ${at + 1}`, `${(at + 1) * 7}`, `Bin ${(at + 1) % 9}`]);
const ofParts = (rows: string[][]) => tableOf(['Part', 'Qty', 'Bin'], rows);
export const parts = (count: number) => ofParts(partRows(count));
export const listOf = (texts: string[]) =>
  tableOf(
    ['text'],
    texts.map((text) => [text]),
  );
const same = ['Same', '1', 'Bin 1'];
const withRun = (count: number) => ofParts(partRows(count).map((row, at) => (at >= 20 && at < 60 ? same : row)));

const gives = (scene: string, about: string, holds: Extracted, next?: string): TableCase => ({
  scene,
  about,
  holds,
  next,
});
const refuses = (scene: string, about: string, fails: RegExp, next?: string): TableCase => ({
  scene,
  about,
  fails,
  next,
});

const pageCases = [
  gives('between', 'far down a long page', parts(300)),
  gives(
    'cells',
    'odd headings, fields, white space, a password and a secret',
    tableOf(
      ['__proto__', 'Qty', 'Qty 2', 'Column 4', 'Pin'],
      [
        ['  a  b\nc', '007', 'true', 'Open it', ''],
        ['one\ntwo', 'B', 'false', 'key ${KEY}', ''],
      ],
    ),
  ),
  gives(
    'spans',
    'cells that span others, and a footer',
    tableOf(
      ['Part', 'Stock In', 'Stock Out'],
      [
        ['Nut', '1', '2'],
        ['Nut', '3', '4'],
        ['Total', '', '6'],
      ],
    ),
  ),
  gives(
    'even',
    'spans in rows of equal length',
    tableOf(
      ['Who', 'Score', 'Score 2'],
      [
        ['A', 'n/a', ''],
        ['A', '1', '2'],
      ],
    ),
  ),
  gives(
    'groups',
    "a group's heading as the first row, and a date field",
    tableOf(
      ['Part', 'Due'],
      [
        ['Nuts', ''],
        ['M4', '2027-03-04'],
      ],
    ),
  ),
  gives('items', 'a numbered list', listOf(['1. Nut', '2. Nut', '3. A bolt'])),
  gives('tree', 'an open tree', listOf(['Fruit', 'Lime', 'Pear', 'Tools'])),
  gives('empty', 'no rows', parts(0)),
  gives('none', 'a message in place of rows', parts(0)),
  gives('slow', 'rows that come late', parts(4)),
  refuses('short', 'fewer rows than it says', /^unseen.*has 12 rows, and showed 5/),
  refuses('restless', 'rows that keep moving', /^(unseen|changed_since)/),
  gives('endless', 'rows that are fetched at its end', parts(150)),
  gives('placed', 'equal virtual rows, told apart by their places', withRun(80)),
  gives('numbered', 'equal virtual rows, told apart by their numbers', withRun(80)),
  refuses('adrift', 'equal virtual rows that nothing tells apart', /^unseen.*many rows are equal/),
  gives('distinct', 'virtual rows with no places or numbers', parts(80)),
  gives('same', 'virtual rows that are all equal', ofParts(Array(80).fill(same))),
  gives('windowed', 'virtual rows that scroll with their page', withRun(200)),
  gives('pages', 'late pages, with Next disabled meanwhile', parts(12), 'Next'),
  gives('more', 'a button that adds rows', parts(12), 'Next'),
  refuses('pages', 'a misspelt Next', /^not_found.*Nxet/, 'Nxet'),
  refuses('stays', 'Next stays enabled', /^no_effect.*after page 3.*no new rows/, 'Next'),
  gives('staysCounted', 'Next stays enabled, beside a counter', parts(12), 'Next'),
  refuses('wraps', 'Next goes round', /^no_effect.*page 1 again/, 'Next'),
  refuses('twins', 'equal pages', /^no_effect.*after page 1.*no new rows/, 'Next'),
  gives('twinsCounted', 'equal pages, beside a counter', ofParts([...partRows(3), ...partRows(4)]), 'Next'),
  refuses('skips', 'Next skips a page', /^changed_since.*from 1 of 3 to 3 of 3/, 'Next'),
  refuses('midway', 'a start on the second page', /^unseen.*began at 2 of 3/, 'Next'),
  refuses('last', 'a start on the last page', /^unseen.*began at 3 of 3/, 'Next'),
  gives(
    'footed',
    'a footer that changes long before the rows',
    ofParts([0, 5, 10].flatMap((from, at) => [...partRows(12).slice(from, from + 5), [`Ready${'.'.repeat(at)}`]])),
    'Next',
  ),
  refuses('overlaps', 'pages that overlap', /^no_effect.*repeats rows/, 'Next'),
  refuses('never', 'a page that never comes', /^no_effect.*no new rows/, 'Next'),
  refuses('recolumned', 'columns that change', /^changed_since.*columns changed/, 'Next'),
];

const qtCases = [
  gives('empty', 'no rows', parts(0)),
  gives('lazy', 'a model that fetches more', listOf(partRows(400).map(([part]) => part))),
  gives(
    'arranged',
    'hidden rows, and hidden, moved and far columns',
    tableOf(
      ['Bin', 'Part'],
      partRows(5)
        .slice(1)
        .map(([part, , bin]) => [bin, part]),
    ),
  ),
  gives('blank', 'equal rows, empty cells and white space', ofParts(Array(2).fill(['Nut', '', ' a\nb ']))),
  refuses('embedded', 'widgets that are not in the tree', /^no_tree.*column 2/),
  refuses('farWidgets', 'such widgets, scrolled away', /^no_tree.*column 2/),
  gives(
    'farBoxes',
    'boxes with no tick and an empty column, scrolled away',
    ofParts([
      ['Part 1', 'false', ''],
      ['Part 2', 'false', ''],
    ]),
  ),
  refuses('some', 'a widget in one cell', /^no_tree.*column 2/),
  gives(
    'named',
    'rows with headings',
    tableOf(
      ['Column 1', 'Part', 'Qty', 'Bin'],
      partRows(2).map((row, at) => [['North', 'South'][at] ?? '', ...row]),
    ),
  ),
  gives(
    'tree',
    'an open tree of two columns',
    tableOf(
      ['Part', 'Qty'],
      [
        ['Nuts', '2'],
        ['M4', '1'],
      ],
    ),
  ),
  refuses('restless', 'rows that keep moving', /^(unseen|changed_since)/),
  gives('pages', 'late pages', parts(12), 'Next'),
];

const titleOf = (scene: string) => `Tables: ${scene.split(' ')[0]}.`;

function inBrowser(command: (url: string) => string[]) {
  const show = async (desktop: Desktop, scene: string) => {
    if ((await desktop.windows()).length === 0)
      await desktop.open(command(`file://${packagePath('test/fixtures/tables.html')}`), { window: 'Tables' });
    await desktop.getByLabel('Scene').fill(scene);
    await desktop.keyboard.press('Enter');
    await desktop.window(titleOf(scene)).read();
  };
  return { cases: pageCases, show };
}

const gtkCases = {
  filtered: [2, 20].map((step) =>
    gives(
      `filtered ${step}`,
      `filtered to one row in ${step}`,
      listOf(partRows(60).flatMap(([part], at) => (at % step === 0 ? part : []))),
    ),
  ),
  covert: gives(
    'covert',
    'sorted, with hidden parts',
    tableOf(
      ['Part', 'Qty'],
      [
        ['Bolt', '2'],
        ['Bolt', '2'],
        ['Nut', '1'],
      ],
    ),
  ),
  equal: gives('equal', 'equal virtual rows', listOf(withRun(230).rows.map(({ Part = '' }) => Part))),
};

function native(script: string, version: string, cases: TableCase[]) {
  const show = async (desktop: Desktop, scene: string) => {
    await desktop.reset();
    await desktop.open(
      ['/usr/bin/python3', '-B', packagePath(`test/fixtures/${script}`), version, ...scene.split(' ')],
      { window: titleOf(scene) },
    );
  };
  return { cases, show };
}

export const tableApps = {
  firefox: inBrowser((url) => ['firefox-esr', url]),
  chromium: inBrowser(chromium),
  qt5: native('tables-qt.py', '5', qtCases),
  qt6: native('tables-qt.py', '6', qtCases),
  gtk3: native('tables-gtk.py', '3', [...gtkCases.filtered, gtkCases.covert]),
  gtk4: native('tables-gtk.py', '4', [...gtkCases.filtered, gtkCases.equal]),
};

export async function judgeTable(
  { holds, fails }: Pick<TableCase, 'holds' | 'fails'>,
  extract: () => Promise<Extracted>,
): Promise<Outcome> {
  try {
    const got = await extract();
    if (isDeepStrictEqual(got, holds)) return { verdict: 'right', detail: '' };
    return { verdict: 'wrong pass', detail: `${got.rows.length} rows: ${JSON.stringify(got).slice(0, 600)}` };
  } catch (error) {
    const { code, message } = errorInfo(error);
    const detail = `${code}: ${message.replaceAll('\n', ' ')}`;
    return fails?.test(detail) ? { verdict: 'right', detail: '' } : { verdict: 'stopped', detail };
  }
}

export async function tryTable(desktop: Desktop, app: keyof typeof tableApps, tried: TableCase): Promise<Outcome> {
  const { scene, next, fails } = tried;
  await desktop.query('declare', { name: 'KEY', value: 'sesame-4711' });
  await tableApps[app].show(desktop, scene);
  const table = desktop.getByLabel('Parts');
  await table.read();
  // These wait out their whole time.
  const timeout = fails || scene.startsWith('twins') ? 3000 : undefined;
  return judgeTable(tried, () => table.extract({ next, timeout }));
}
