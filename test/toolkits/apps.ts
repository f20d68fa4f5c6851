// The stock desk, as each toolkit builds it. `lacks` names the controls that a toolkit does not have.
import { packagePath } from '../../base/package.ts';
import { chromium } from '../support/forms.ts';
import { document, officeScenarios } from './office.ts';
import { scenarios } from './scenarios.ts';
import { bySight } from './sight.ts';

export const logFile = 'log.jsonl';

const source = (name: string) => packagePath(`test/fixtures/desk/${name}`);
const python = (script: string, ...more: string[]) => ['/usr/bin/python3', '-B', source(script), logFile, ...more];

/** With `sight`, it is worked as a person would: `only` if it has no tree, and `by` where that is to be ignored. */
export type App = {
  title: string;
  command: string[];
  lacks: string[];
  isOffice?: boolean;
  sight?: 'only' | 'by';
  /** Its table's role, if that is not `table`. */
  tableRole?: string;
};

export const scenariosOf = ({ lacks, isOffice, sight }: App) =>
  (isOffice ? officeScenarios : sight ? bySight(sight === 'by') : scenarios).filter(
    ({ needs = '' }) => !lacks.includes(needs),
  );

export const apps: Record<string, App> = {
  gtk3: { title: 'GTK 3', command: python('gtk3.py'), lacks: ['mask', 'date'] },
  gtk4: { title: 'GTK 4 with libadwaita', command: python('gtk4.py'), lacks: ['mask', 'date'], tableRole: 'treegrid' },
  qt5: { title: 'Qt 5', command: python('qt.py', '5'), lacks: [] },
  qt6: { title: 'Qt 6', command: python('qt.py', '6'), lacks: [] },
  qml: { title: 'QML', command: python('quick.py'), lacks: ['date', 'tree', 'suggestions'] },
  swing: { title: 'Swing', command: ['java', source('Desk.java'), logFile], lacks: ['suggestions'] },
  wx: { title: 'wxWidgets', command: python('wxwidgets.py'), lacks: ['mask', 'unit'] },
  firefox: { title: 'Firefox', command: python('web.py', 'firefox-esr', 'URL'), lacks: [] },
  chromium: { title: 'Chromium', command: python('web.py', ...chromium('URL')), lacks: [] },
  tk: {
    title: 'Tk, which has no tree',
    command: python('tkdesk.py'),
    lacks: ['mask', 'date', 'suggestions', 'cells'],
    sight: 'only',
  },
  pixels: { title: 'GTK 3 with `by: pixels`', command: python('gtk3.py'), lacks: ['mask', 'date'], sight: 'by' },
  office: {
    title: "LibreOffice's dialogs",
    command: ['soffice', '--writer', `~/${document}`],
    lacks: [],
    isOffice: true,
  },
};
