// `run --resume` on real desktops, judged by what the app received and stored.
import { cpSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { deskhand, startServe, tokens } from '../support/cli.ts';
import { fixture, tempFolder } from '../support/files.ts';
import { Probe } from '../support/probe.ts';
import { done, type Move, scriptedModel, typing } from './scripted.ts';

async function run(cwd: string, moves: Move[], args: string[]) {
  const server = await scriptedModel('anthropic', moves);
  const child = deskhand(['run', ...args], { cwd, env: { ...server.env, DESKHAND_TOKEN: tokens.driver } });
  return { child, told: () => server.requests[0]?.seen?.text ?? '' };
}

test('after kill -9 in the middle of typing, the same desktop gets nothing twice, and its console has one run', async () => {
  await using served = await startServe();
  const [cwd, probe, url] = [tempFolder(), new Probe(), ['--url', served.url]];
  const slowly: Move = {
    calls: [
      { type: 'type', text: 'one ' },
      { type: 'raw', name: 'hold_key', input: { text: 'shift', duration: 60 } },
      { type: 'type', text: 'never' },
    ],
  };
  const first = await run(cwd, [slowly], ['Count.', ...url, '--out', 'run', '--open', probe.command.join(' ')]);
  await vi.waitUntil(() => probe.text() === 'one ' && probe.keys().some((key) => key.includes('Shift')), 60_000);
  const early = await (await run(cwd, [], ['--resume', 'run', ...url])).child;
  expect([early.exitCode, early.stderr]).toEqual([2, expect.stringContaining('Another process is working')]);
  first.child.kill('SIGKILL');
  await first.child;
  const runs = async () => (await served.driver.json('GET', '/v1/runs')).runs;
  await expect.poll(runs).toMatchObject([{ state: 'interrupted' }]);

  const second = await run(cwd, [typing('two')], ['--resume', 'run', ...url, '--max-turns', '1']);
  expect((await second.child).stderr).toContain(`To go on: deskhand run --resume run --url ${served.url}`);
  expect(second.told()).toMatch(/> type "one ".*: done\n[^]*in doubt.*\n> hold shift[^]*This is the same desktop/);
  const third = await (await run(cwd, [done], ['--resume', 'run', ...url, '--json'])).child;
  const result = { status: 'done', turns: 3, actions: 4, costUsd: 0.009 };
  expect(JSON.parse(third.stdout)).toMatchObject(result);
  expect(probe.text()).toBe('one two');
  const [only, ...others] = await runs();
  expect([only.result, others]).toMatchObject([result, []]);
  const stream = await (await served.driver.send('GET', `/v1/runs/${only.id}/events`)).text();
  expect(stream.match(/(?<="type":"run\.)\w+/g)).toEqual(['started', 'resumed', 'resumed', 'ended']);
});

test("release 1's run goes on with a new desktop, where only a file that the run wrote passes its check", async () => {
  const cwd = tempFolder();
  const note = join(cwd, 'files/note.txt');
  cpSync(fixture('stopped-0.1.0'), join(cwd, 'run'), { recursive: true });
  // The record is moved to the past, so that the desktop and the file's second writing come after it.
  const trace = readFileSync(join(cwd, 'run/trace.jsonl'), 'utf8').replaceAll(/(?<="at":")\d{4}/g, '2020');
  writeFileSync(join(cwd, 'run/trace.jsonl'), trace.replace('\\" }\\n"', '\\", timeoutMs: 200 }\\n"'));
  mkdirSync(join(cwd, 'files'));
  writeFileSync(note, 'Call Acme');
  utimesSync(note, new Date('2021-06-01'), new Date('2021-06-01'));
  const resume = ['--resume', 'run', '--port', '0', '--json'];

  const stale = await run(cwd, [done], [...resume, '--max-cost', '0.008']);
  const { stdout, stderr } = await stale.child;
  expect(JSON.parse(stdout)).toMatchObject({ status: 'limit', verified: false, checks: [{ passed: false }] });
  expect(stderr).toContain('4. open mousepad');
  expect(stderr).toContain('deskhand run --resume run --max-cost 0.018');
  expect(stale.told()).toMatch(/> type "Call Acme".*: done\n[^]*This is a new desktop[^]*Write "Call Acme"/);

  writeFileSync(note, 'Call Acme');
  const last = await (await run(cwd, [done], [...resume, '--max-cost', '0.018'])).child;
  expect(JSON.parse(last.stdout)).toMatchObject({ status: 'done', verified: true, turns: 4, costUsd: 0.012 });
});
