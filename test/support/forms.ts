import { packagePath } from '../../base/package.ts';

// Benchmarks use this file too, so it must not load the test runner.
const fixture = (name: string) => packagePath(`test/fixtures/${name}`);

const python = (...args: string[]) => ['/usr/bin/python3', '-B', ...args];
const quiet =
  '--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run --disable-gpu --password-store=basic';

export const chromium = (url: string) => [
  'chromium',
  ...quiet.split(' '),
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  `--app=${url}`,
];

/** One supplier form in each toolkit. Save puts `Saved NAME|PASSWORD LENGTH|ACTIVE|COUNTRY` in its status line. */
export const forms = {
  gtk3: python(fixture('form-gtk.py'), '3'),
  gtk4: python(fixture('form-gtk.py'), '4'),
  qt: python(fixture('form-qt.py')),
  swing: ['java', fixture('Form.java')],
  firefox: ['firefox-esr', fixture('form.html')],
  chromium: chromium(`file://${fixture('form.html')}`),
};

export const noTreeApp = python(fixture('no-tree.py'));
