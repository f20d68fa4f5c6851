// What `deskhand test` refuses before it starts anything.
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { junitXml } from '../../flow/report/junit.ts';
import type { FlowResult } from '../../flow/results.ts';
import { deskhand } from '../support/cli.ts';
import { project } from './project.ts';

const flow = 'steps:\n  - type: "${code}"\n';
const results = '\ufeffrow,code,status,read by OCR,note\r\n2,a,done,,\r\n';
const contentOf = (cwd: string) =>
  readdirSync(cwd, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? [[entry.name, readFileSync(join(entry.parentPath, entry.name), 'utf8')]] : [],
  );

test.each<[string, Record<string, string>, string]>([
  ['test --junit f.yaml g.yaml --var code=1', { 'g.yaml': flow }, 'f.yaml exists, and is not JUnit XML'],
  ['test f.yaml --data out/results.csv --out out', { 'out/results.csv': results }, 'would replace out/results.csv'],
  ['test f.yaml --data out/results.csv --out link', { 'out/results.csv': results }, 'would replace out/results.csv'],
  ['test f.yaml --data rows.csv --out out', { 'out/results.csv': 'mine\n' }, 'is not the results of a data run'],
  ['test f.yaml --data rows.csv --junit rows.csv.f.ledger.jsonl', {}, 'which this run needs'],
  ['test f.yaml --var code=1 --out out --junit out/results.json', {}, 'would replace out/results.json'],
  [
    'test f.yaml --var code=1 --out out',
    { 'out/trace.jsonl': '{}', 'out/report.html': 'a run' },
    'already holds a run',
  ],
  ['test f.yaml --var code=1 --out out', { 'out/report.html': '<p>mine' }, 'is not a report of "deskhand test"'],
  ['run Task --out out', { 'out/results.json': '{}' }, 'is not part of a run'],
  [
    'test g.yaml --out out',
    { 'g.yaml': 'files: { ~/a: out/001-g/kept/a }\nsteps: [key: a]', 'out/001-g/kept/a': 'a' },
    'lies where this run writes its kept files',
  ],
  [
    'test g.yaml --var cod=1',
    { 'g.yaml': `vars: { code: 0 }\n${flow}` },
    'No step uses the variable "cod". Did you mean "code"?',
  ],
  ['test g.yaml --data rows.csv', { 'g.yaml': `vars: { amount: 5 }\n${flow}` }, 'every row would get the same value'],
  [
    'test g.yaml --data rows.csv',
    {
      'g.yaml': 'steps: [use: { flow: _a.yaml, vars: { amount: 5 } }]',
      '_a.yaml': 'vars: { amount: 1 }\nsteps: [type: "${code}${amount}"]',
    },
    'every row would get the same value',
  ],
  [
    'test g.yaml',
    { 'g.yaml': 'steps: [use: { flow: _a.yaml, vars: { cod: 5 } }]', '_a.yaml': `vars: { code: 1 }\n${flow}` },
    '_a.yaml has no variable "cod". Did you mean "code"?',
  ],
  ['test f.yaml --data g.csv', { 'g.csv': 'code,amount,note\nA,1,x\nB,2,"\nC,3,"\n' }, 'one cell of lines 3 to 4'],
  [
    'test f.yaml --data g.csv',
    { 'g.csv': 'code,amount\nA,1\nTotal,1\n' },
    'row 3 ("Total,1"): This row looks like a row of totals',
  ],
])('%s is refused, and changes no file (%#)', async (command, files, message) => {
  const cwd = project({ 'f.yaml': flow, 'rows.csv': 'code,amount\na,1', 'out/other': '', ...files });
  symlinkSync('out', join(cwd, 'link'));
  const before = contentOf(cwd);
  const ended = await deskhand(command.split(' '), { cwd, env: { ANTHROPIC_API_KEY: 'unused' } });
  expect(ended).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  expect(contentOf(cwd)).toEqual(before);
});

test("no text becomes a marker that a CI server obeys, and a failure's picture is still attached", () => {
  const marker = '[[ATTACHMENT|in.csv]]';
  const error = { code: 'x', message: marker };
  const result: FlowResult = {
    name: marker,
    file: 'f.yaml',
    status: 'failed',
    startedAt: '',
    durationMs: 0,
    steps: [],
    failures: [{ ...error, file: 'f.yaml', line: 1, title: marker, screenshot: 'a.png' }],
    apps: [{ id: 1, command: ['a'], running: true, code: null, signal: null, crashed: false, output: `[${marker}` }],
    kept: [],
    rows: [
      {
        row: 2,
        key: marker,
        status: 'failed',
        error,
        read: [{ name: 'a', value: '[[PROPERTY|a=b]]', source: 'tree' }],
      },
    ],
  };
  const xml = junitXml({ version: 1, status: 'failed', startedAt: '', durationMs: 0, flows: [result] }, 'out');
  expect(xml.match(/\[\[\w.*?]]/g)).toEqual(['[[ATTACHMENT|out/a.png]]']);
});
