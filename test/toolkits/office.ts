// LibreOffice cannot be made to show the stock desk, so its own dialogs stand in, and the saved document is the judge.
import { extracts, type Scenario } from './scenarios.ts';
import { tableOf } from './tables.ts';

export const document = 'desk.fodt';
const spaces = ['office', 'text'].map((name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`);
const marks = Array.from({ length: 40 }, (_, at) => `Mark ${at + 10}`);
export const blank = `<?xml version="1.0" encoding="UTF-8"?>\n<office:document ${spaces.join(' ')} office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text><text:p>${marks.map((name) => `<text:bookmark text:name="${name}"/>x`).join('')}</text:p></office:text></office:body></office:document>`;

const settings = {
  title: /<dc:title>(.*?)</,
  keyword: /<meta:keyword>(.*?)</,
  comments: /<dc:description>(.*?)</s,
  width: /fo:page-width="([\d.]+)/,
  left: /<style:page-layout-properties[^>]*fo:margin-left="([\d.]+)/,
  header: /(<style:header)>/,
  font: /style:name="P1".*?style:font-name="(.*?)"/s,
  columns: /fo:column-count="([2-9])/,
};

export const settingsIn = (xml: string) =>
  Object.fromEntries(Object.entries(settings).map(([key, pattern]) => [key, pattern.exec(xml)?.[1] ?? '']));

const inDialog = (menu: string, tab: string, steps: string) => `- menu: [${menu}]
- select: { role: tablist, within: { role: dialog }, option: ${tab} }
${steps}
- click: { role: button, name: OK }
- expect: { role: dialog, visible: false }
- key: ctrl+s`;
const onPage = (tab: string, steps: string) => inDialog('Format, Page Style', tab, steps);

export const officeScenarios: Scenario[] = [
  {
    kind: 'Text',
    name: 'keys after a fill reach the field',
    steps: inDialog(
      'File, Properties',
      'Description',
      '- fill: { label: Title, value: Zoë van }\n- type: " Dam"\n- fill: { label: Keywords, value: a }\n- type: b',
    ),
    stored: { title: 'Zoë van Dam', keyword: 'ab' },
  },
  {
    kind: 'Number',
    name: 'with a unit',
    steps: onPage('Page', '- fill: { label: Left, value: "1.5" }\n- fill: { label: Width, value: "9" }'),
    stored: { left: '1.5', width: '9' },
  },
  {
    kind: 'Number',
    name: 'beyond its range',
    steps: onPage('Page', '- fill: { label: Left, value: "250", timeoutMs: 2000 }'),
    fails: 'no_effect',
  },
  {
    kind: 'Drop-down',
    name: 'an option',
    steps: onPage('Page', '- select: { label: Format, option: Tabloid }'),
    stored: { width: '11' },
  },
  {
    kind: 'Checkbox',
    name: 'from a variable',
    steps: onPage('Header', '- check: { label: Header on, checked: "${urgent}" }'),
    stored: { header: '<style:header' },
  },
  {
    kind: 'Targets',
    name: 'by its neighbour',
    steps: onPage('Columns', '- fill: { rightOf: { role: text, name: Columns }, value: "3" }'),
    stored: { columns: '3' },
  },
  {
    kind: 'Tabs',
    name: 'tell which is in front',
    steps: onPage('Area', '- expect: { role: tab, name: Area, selected: true }'),
    stored: {},
  },
  {
    kind: 'List',
    name: 'a far item',
    // With nothing selected, a font is only for what is typed next, and is not saved.
    steps: `- key: ctrl+a\n${inDialog('Format, Character', 'Font', '- select: { role: treegrid, option: DejaVu Sans Mono }')}`,
    stored: { font: 'DejaVu Sans Mono' },
  },
  {
    kind: 'Absence',
    name: 'an item that is scrolled away',
    steps: inDialog(
      'Format, Character',
      'Font',
      '- expect: { role: cell, name: Liberation Serif, within: { role: treegrid }, count: 0, timeoutMs: 500 }',
    ),
    fails: 'expect_failed',
  },
  extracts(
    'every row of a table',
    { role: 'treegrid', within: { role: 'dialog' } },
    tableOf(
      ['Page', 'Name', 'Text', 'Hidden', 'Condition'],
      marks.map((name, at) => ['1', name, 'x'.repeat(marks.length - at), 'No', '']),
    ),
    { steps: '- menu: [Insert, Bookmark]' },
  ),
];
