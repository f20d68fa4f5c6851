import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../flow/project.ts';
import { startModelServer } from '../providers/index.ts';
import { deskhand } from '../support/cli.ts';
import { record, rules } from './judging.ts';

test('the command leaves the record as it is, escapes the verdict, and overrules no check', async () => {
  const [good, unchecked] = await Promise.all([record(2), record(2, { status: 'failed', verified: false })]);
  const before = readFileSync(join(good, 'trace.jsonl'));
  const results = { version: 1, status: 'done', startedAt: new Date().toISOString(), durationMs: 0, flows: [] };
  await using server = await startModelServer('anthropic', rules('pass', 'F2'));
  const folders = [good, unchecked, project({ 'results.json': JSON.stringify(results) })];
  const [passed, overruled, flows] = await Promise.all(
    folders.map((each) => deskhand(['judge', each], { env: server.env })),
  );
  expect([passed?.exitCode, overruled?.exitCode, flows?.exitCode]).toEqual([0, 1, 2]);
  expect(passed?.stdout).toMatch(/^Judge: pass \(.*1 turn, \$0.0030\)\n {2}- <i>Four<\/i> \\u001b\[2J bars.\n {2}F2 /);
  expect([overruled?.stderr, flows?.stderr]).toEqual([
    expect.stringContaining('has not passed its checks'),
    expect.stringContaining('no agent step'),
  ]);
  const [own = '', ...rest] = readdirSync(good);
  expect([rest, readFileSync(join(good, 'trace.jsonl'))]).toEqual([['screens', 'trace.jsonl'], before]);
  expect(readdirSync(join(good, own), { recursive: true })).toEqual([
    'judgement.json',
    'report.html',
    'screens',
    'screens/0002.png',
  ]);
  expect(readFileSync(join(good, own, 'report.html'), 'utf8')).not.toMatch(/<[ib]>(Four|bars)/);
});
