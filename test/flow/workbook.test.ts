// @module-tag wide
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deskhand } from '../support/cli.ts';
import { fixture, jsonLines } from '../support/files.ts';
import { project } from './project.ts';

// LibreOffice wrote the workbook. June has a merged title, formulas, a hidden row and an unused column of errors.
test('the app stores what each sheet shows, and each row once', async () => {
  const cwd = project({
    'add.yaml': `secrets: [PASSWORD]
before:
  - open: [/usr/bin/python3, ${fixture('entry-gtk.py')}, "\${log}"]
  - fill: { label: Password, value: "\${PASSWORD}" }
steps:
  - fill: { label: Code, value: "\${invoice}" }
  - fill: { label: Amount, value: "\${amount}" }
  - click: { role: button, name: Save }
  - expect: { label: Receipt, value: "R-\${invoice}" }`,
  });
  const log = join(cwd, 'log.jsonl');
  copyFileSync(fixture('invoices.xlsx'), join(cwd, 'invoices.xlsx'));
  const run = (args: string) =>
    deskhand([...`test add.yaml --data invoices.xlsx --port 0 ${args}`.split(' '), '--var', `log=${log}`], {
      cwd,
      env: { PASSWORD: 'open sesame' },
    });

  expect(await run('--sheet June')).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/row 6 .*hidden/) });
  expect(await run('--sheet June --skip-row 6')).toMatchObject({ exitCode: 0 });
  expect(await run('--sheet May')).toMatchObject({ exitCode: 0 });
  expect(await run('--sheet June --resume')).toMatchObject({ exitCode: 0 });
  expect(jsonLines(log).map(({ code, amount }) => `${code} ${amount}`)).toEqual([
    '007 1,234.50',
    'Łódź 12.5%',
    '2027-03-04 0.3',
    'old 1',
  ]);
});
