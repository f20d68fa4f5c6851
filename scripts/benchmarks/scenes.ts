// Varied work in four real apps. Each scene ends as it began, so that it can run twice.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Action } from '../../protocol/actions.ts';

export type Scene = { name: string; command: string[]; window: string; actions: Action[] };

const keys = (...chords: string[]): Action[] => chords.map((chord) => ({ type: 'key', keys: chord }));
const type = (text: string): Action => ({ type: 'type', text });
const click = (x: number, y: number, more: { count?: number; button?: 'right' } = {}): Action => ({
  type: 'click',
  x,
  y,
  ...more,
});
const scroll = (x: number, y: number, dy: number): Action => ({ type: 'scroll', x, y, dy });

export function writeSceneFiles(folder: string): void {
  const rows = Array.from({ length: 300 }, (_, row) => [`Item ${row}`, (row * 37) % 101, `Note ${row % 7}`]);
  const table = rows.map((cells) => `<tr><td>${cells.join('<td>')}`).join('');
  const form = '<h1>Orders</h1><p><label>Supplier <input></label> <button>Save</button> <a href="other.html">Other</a>';
  const cell = (value: string | number): string => `<table:table-cell><text:p>${value}</text:p></table:table-cell>`;
  const namespaces = ['office', 'table', 'text'].map(
    (name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`,
  );
  const sheet = rows.map((cells) => `<table:table-row>${cells.map(cell).join('')}</table:table-row>`).join('');
  const files = {
    'notes.txt': rows.map((cells) => cells.join(' ')).join('\n'),
    'page.html': `<!doctype html><title>Orders</title>${form}<table border=1 width=100%>${table}</table>`,
    'other.html': '<!doctype html><title>Other</title><body style="background:#cde"><h1>Another page</h1>',
    'sheet.fods': `<?xml version="1.0"?><office:document ${namespaces.join(' ')} office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet><table:table table:name="Orders">${sheet}</table:table></office:spreadsheet></office:body></office:document>`,
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  mkdirSync(join(folder, 'archive'));
  for (let index = 0; index < 120; index++) writeFileSync(join(folder, `archive/report-${index}.txt`), '');
}

export const scenes: Scene[] = [
  {
    name: 'editor',
    command: ['mousepad', '~/files/notes.txt'],
    window: 'notes.txt',
    actions: [
      ...keys(
        'ctrl+o',
        'Escape',
        'ctrl+shift+s',
        'Escape',
        'ctrl+r',
        'Escape',
        'alt+f',
        'Escape',
        'ctrl+n',
        'ctrl+w',
        'ctrl+a',
      ),
      click(500, 400),
      scroll(700, 450, 10),
      click(600, 300, { button: 'right' }),
      ...keys('Escape', 'ctrl+End'),
      type('\nOne more line'),
      ...keys('ctrl+Home', 'ctrl+o'),
      type('~/files/other.html\n'),
      ...keys('ctrl+w'),
    ],
  },
  {
    name: 'file manager',
    command: ['pcmanfm', '~/files'],
    window: 'files',
    actions: [
      ...keys('ctrl+1', 'ctrl+4', 'ctrl+t', 'ctrl+w', 'ctrl+l'),
      type('~/files/archive\n'),
      scroll(700, 450, 5),
      ...keys('ctrl+a', 'alt+Left', 'ctrl+shift+n', 'Escape'),
      click(800, 550, { button: 'right' }),
      ...keys('Escape', 'alt+v', 'Escape', 'F9', 'F9'),
    ],
  },
  {
    name: 'Calc',
    command: ['soffice', '--calc', '~/files/sheet.fods'],
    window: 'sheet.fods',
    actions: [
      click(500, 300),
      type('=6*7\n'),
      ...keys('ctrl+z', 'ctrl+1', 'Escape', 'ctrl+h', 'Escape', 'Next', 'ctrl+End', 'ctrl+Home', 'ctrl+a'),
      click(300, 400, { button: 'right' }),
      ...keys('Escape', 'ctrl+F2', 'Escape'),
      scroll(700, 450, 10),
      ...keys('ctrl+o', 'Escape', 'ctrl+Home'),
    ],
  },
  {
    name: 'Firefox',
    command: ['firefox-esr', '~/files/page.html'],
    window: 'Orders',
    actions: [
      scroll(700, 450, 10),
      ...keys('End', 'Home', 'ctrl+plus', 'ctrl+0', 'ctrl+f'),
      type('Item 250'),
      ...keys('Escape', 'ctrl+t'),
      type('about:about\n'),
      ...keys('ctrl+w'),
      click(900, 300, { button: 'right' }),
      ...keys('Escape', 'F5', 'ctrl+o', 'Escape', 'ctrl+h', 'ctrl+h'),
      click(400, 500, { count: 2 }),
      ...keys('Home'),
    ],
  },
];
