import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Space } from '../../agent/space.ts';
import { contains } from '../../base/geometry.ts';
import { nodesOf } from '../../desktop/browser/node.ts';
import { type AriaNode, outlineOf } from '../../desktop/browser/outline.ts';
import { Privacy } from '../../desktop/browser/privacy.ts';
import { Refs } from '../../desktop/browser/refs.ts';
import { renderTree, textOf } from '../../desktop/browser/render.ts';
import { search } from '../../desktop/browser/search.ts';
import { Secrets } from '../../desktop/guard/secrets.ts';
import { webAddress } from '../../protocol/browser.ts';
import { formOf, isoOf, numbersOf, type Unit } from '../../protocol/segments.ts';

fc.configureGlobal({ seed: 20_261_231, numRuns: 200 });

function read(snapshot: AriaNode[], passwords: string[] = []) {
  const privacy = new Privacy(new Secrets());
  for (const password of passwords) privacy.notePassword(password, password);
  let count = 0;
  const nodes = outlineOf(snapshot, {
    privacy,
    passwords,
    size: { width: 800, height: 600 },
    url: 'https://a.example/x/',
  });
  return { nodes, refs: new Refs(() => `ref_${++count}`) };
}

test.each([
  ['example.com/a b', 'https://example.com/a%20b'],
  ['localhost:8080', 'https://localhost:8080/'],
  [' HTTP://example.com ', 'http://example.com/'],
])('the address %j is %s', (given, whole) => expect(webAddress(given)).toBe(whole));

test('whatever is given, an address is http or https, or is refused', async () => {
  const scheme = fc.constantFrom(
    '',
    'file:',
    'java\tscript:',
    '\u0001data:',
    'view-source:http://',
    'blob:https://',
    '//',
  );
  await fc.assert(
    fc.property(scheme, fc.string(), (start, rest) => {
      let outcome: string;
      try {
        outcome = webAddress(start + rest);
      } catch (error) {
        outcome = String(error);
      }
      expect(outcome).toMatch(/^https?:\/\/|^DeskhandError: Cannot go to/);
    }),
  );
});

test('a password is in no reading, however the page repeats it', async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^Zq[\w"\\&% é]{0,12}9$/), (password) => {
      const echoes: AriaNode[] = [
        { role: 'link', name: `Hi ${password}`, url: `?q=${encodeURIComponent(password)}`, ref: 'e2' },
        { role: 'paragraph', text: `${'x'.repeat(1995)}${password}`, ref: 'e3' },
      ];
      const field = { role: 'textbox', name: 'Password', text: password, ref: 'e1' };
      const { nodes, refs } = read([field, ...(password.length >= 4 ? echoes : [])], [password]);
      expect(
        [renderTree(nodes, refs, { as: 'tree' }), textOf(nodes), search(nodes, refs, 'field link')].join(),
      ).not.toContain('Zq');
    }),
  );
});

test('a cookie that could log in is hidden everywhere, and a plain word only beside its name', () => {
  const privacy = new Privacy(new Secrets());
  const cookies = { sid: 'a1b2%2Fc3d4', theme: 'standard', page: '1' };
  privacy.noteCookies(Object.entries(cookies).map(([name, value]) => ({ name, value, httpOnly: false })));
  expect(privacy.scrub('a1b2/c3d4, standard, theme=standard; page=1; page=12')).toBe(
    '****, standard, theme=****; page=****; page=12',
  );
  expect(privacy.scrubUrl('https://ada:pw@a.example/?id=7&apiKey=k#access_token=t')).toBe(
    'https://a.example/?id=7&apiKey=****#access_token=****',
  );
});

test("a frame's elements are in view by where the frame is, and a long page is cut with advice", () => {
  const button = (name: string, y: number): AriaNode => ({
    role: 'button',
    name,
    ref: name,
    box: { x: 0, y, width: 9, height: 9 },
  });
  const frame = {
    role: 'iframe',
    box: { x: 0, y: 500, width: 300, height: 300 },
    children: [button('In', 50), button('Out', 150)],
  };
  const { nodes, refs } = read([frame, ...Array.from({ length: 3000 }, (_, at) => button(`Button ${at}`, 700))]);
  expect(renderTree(nodes, refs, { as: 'tree' })).toMatch(
    /^iframe\n {2}button "In" \[ref_1]\n\(3001 more are out of view/,
  );
  const all = renderTree(nodes, refs, { as: 'tree', filter: 'all' });
  expect(all.length).toBeLessThanOrEqual(50_000);
  expect(all).toMatch(/]\n\(Cut at \d+ of \d+ characters. Read a part/);
  expect(search(nodes, refs, 'button 299').split('\n')[0]).toMatch(/^button "Button 299" \[ref_\d+] \(out of view\)$/);
});

const box = (role: string, ...children: (AriaNode | string)[]): AriaNode => ({ role, children });
const remove = (ref: string): AriaNode => ({ role: 'button', name: 'Remove', ref });

test.each<[string, (record: string, ref: string) => AriaNode]>([
  ['a card', (record, ref) => box('generic', record, box('generic', '9.50', remove(ref)))],
  ['a long row', (record, ref) => box('row', 'Terms. '.repeat(500), record, remove(ref))],
  ["a row's menu", (record, ref) => box('row', record, box('list', box('listitem', remove(ref))))],
  ['a row that a button names', (name, ref) => box('row', { role: 'button', name }, remove(ref))],
  ['a link', (record, ref) => ({ role: 'link', name: 'Open', url: record, ref })],
])('a ref in %s lasts as long as its own record does', (_what, item) => {
  const refsFor = (...records: string[]) => {
    const { nodes } = read([box('generic', ...records.map((record, at) => item(record, `e${at}`)))]);
    return nodesOf(nodes)
      .flatMap((node) => (node.handle ? [refs.of(node)] : []))
      .toArray();
  };
  const { refs } = read([]);
  expect(refsFor('Ada', 'Bea')).toEqual(['ref_1', 'ref_2']);
  expect(refsFor('Ada', 'Cy')).toEqual(['ref_1', 'ref_3']);
});

test('a point of the page comes back from the screen as it was, and stays within the page', async () => {
  const screen = new Space(
    { width: 3840, height: 2160 },
    { imageLimits: { maxSide: 2000, patchSize: 28, maxPatches: 4784 }, coordinates: 'pixels' },
  );
  const side = fc.integer({ min: 200, max: 3000 });
  await fc.assert(
    fc.property(
      fc.record({ x: fc.nat(800), y: fc.nat(200), width: side, height: side }),
      fc.nat(),
      fc.nat(),
      (page, a, b) => {
        const space = screen.within(page);
        const point = { x: a % space.pictureSize.width, y: b % space.pictureSize.height };
        expect(contains(page, space.pointToScreen(point))).toBe(true);
        expect(space.pointToModel(space.pointToScreen(point))).toEqual(point);
      },
    ),
  );
});

test('a date and a time go into their pieces and come back, on either clock', async () => {
  const moments = fc.date({ min: new Date('0100-01-01'), max: new Date('9999-01-01'), noInvalidDate: true });
  await fc.assert(
    fc.property(moments, fc.boolean(), (moment, hasHalves) => {
      const units: Unit[] = ['month', 'day', 'year', 'hour', 'minute', ...(hasHalves ? (['half'] as const) : [])];
      const text = moment.toISOString().slice(0, 16);
      expect(isoOf(formOf(units)!, numbersOf(text, units)!)).toBe(text);
    }),
  );
  expect(numbersOf('2027-02-29', ['year', 'month', 'day'])).toBeUndefined();
  expect(numbersOf('00:30', ['hour', 'minute', 'half'])).toEqual({ hour: 12, minute: 30, half: 1 });
});
