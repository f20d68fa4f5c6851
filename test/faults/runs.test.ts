// Things break while a model is at work.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { done, type Move, scriptedModel, traceIn, typing } from '../agent/scripted.ts';
import type { ScriptedReply } from '../providers/index.ts';
import { deskhand, startServe, tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { isRunning, Probe } from '../support/probe.ts';
import { kill, watchLeftovers } from './processes.ts';

const stall: ScriptedReply = { fault: 'stall' };
const longWait: ScriptedReply = { calls: [{ type: 'wait', seconds: 300 }] };

/** A run that opens the probe and types "a". The model's next moves wait until its desktop has been noted. */
async function startRun(moves: Move[], { probe = new Probe(), url = '', controller = 0 } = {}) {
  const noted = Promise.withResolvers<() => string[]>();
  const first: Move = () => {
    noted.resolve(watchLeftovers(controller || pid));
    return typing('a');
  };
  const server = await scriptedModel('anthropic', [first, ...moves]);
  const out = tempFolder();
  const args = ['run', 'Type.', '--open', probe.command.join(' '), '--out', out, url ? `--url=${url}` : '--port=0'];
  const child = deskhand(args, { env: { ...server.env, DESKHAND_TOKEN: tokens.driver } });
  const pid = child.pid ?? Number.NaN;
  onTestFinished(() => void child.kill('SIGKILL'));
  const leftovers = await noted.promise;
  await vi.waitUntil(() => server.requests.length >= 2, 60_000);
  return { pid, ended: () => child.then((result) => result), out, probe, leftovers };
}

function expectWholeTrace(out: string, result: object) {
  const { events, all } = traceIn(out);
  expect(events.at(-1)).toMatchObject({ type: 'run.ended', result });
  expect(all('action.ended')).toHaveLength(all('action.started').length);
  expect(JSON.parse(readFileSync(join(out, 'result.json'), 'utf8'))).toMatchObject(result);
  expect(existsSync(join(out, 'report.html'))).toBe(true);
}

test.each([
  { part: 'Xvfb', during: 'a request', reply: stall, actions: 2, reason: 'Xvfb' },
  { part: 'Xvfb', during: 'an action', reply: longWait, actions: 3, reason: 'Xvfb' },
  { part: 'keeper', during: 'a request', reply: stall, actions: 2, reason: 'supervisor has ended' },
] as const)(
  'run exits 4 when $part is killed during $during',
  { tags: ['wide'] },
  async ({ part, reply, actions, reason }) => {
    const { pid, ended, out, probe, leftovers } = await startRun([reply]);
    await expect.poll(() => traceIn(out).all('action.started')).toHaveLength(actions);
    kill(pid, part);
    expect(await ended()).toMatchObject({ exitCode: 4, stderr: expect.stringContaining(reason) });
    expectWholeTrace(out, { status: 'error', reason: expect.stringContaining(reason) });
    expect(probe.keys()).toEqual(['a']);
    await expect.poll(leftovers).toEqual([]);
  },
);

test('serve, and a run that uses it, exit 4 when Xvfb is killed', { tags: ['wide'] }, async () => {
  await using served = await startServe();
  const { ended, out, leftovers } = await startRun([stall], { url: served.url, controller: served.pid });
  kill(served.pid, 'Xvfb');
  const health = () =>
    fetch(`${served.url}/healthz`).then(
      ({ status }) => status,
      () => 'closed',
    );
  await expect.poll(health).toBeOneOf([503, 'closed']);
  const stderr = expect.stringContaining("The desktop's Xvfb was ended by SIGKILL");
  expect(await served.ended()).toMatchObject({ exitCode: 4, stderr });
  expect(await ended()).toMatchObject({ exitCode: 4 });
  expectWholeTrace(out, { status: 'error' });
  await expect.poll(leftovers).toEqual([]);
});

test.each(['SIGTERM', 'SIGKILL'] as const)('a run leaves its trace and nothing else on %s', async (signal) => {
  const { pid, ended, out, probe, leftovers } = await startRun([longWait]);
  await expect.poll(() => traceIn(out).all('action.started')).toHaveLength(3);
  process.kill(pid, signal);
  expect(await ended()).toMatchObject(signal === 'SIGTERM' ? { exitCode: 143 } : { signal });
  if (signal === 'SIGTERM') expectWholeTrace(out, { status: 'cancelled' });
  else expect(traceIn(out).events.at(-1)).toMatchObject({ type: 'action.started', action: { type: 'wait' } });
  expect(probe.keys()).toEqual(['a']);
  await expect.poll(leftovers).toEqual([]);
});

test('a run outlasts an app that hangs, and the app is ended with the desktop', { tags: ['wide'] }, async () => {
  const probe = new Probe();
  const signalThen = (signal: NodeJS.Signals, reply: ScriptedReply) => () => process.kill(probe.pid, signal) && reply;
  const moves = [signalThen('SIGSTOP', typing('b')), signalThen('SIGCONT', typing('c')), signalThen('SIGSTOP', done)];
  const { ended, out, leftovers } = await startRun(moves, { probe });
  expect(await ended()).toMatchObject({ exitCode: 0 });
  expectWholeTrace(out, { status: 'done' });
  expect(traceIn(out).all('action.ended')[2]).toMatchObject({ screen: 'busy' });
  expect(probe.keys()).toEqual(['a', 'b', 'c']);
  await expect.poll(leftovers).toEqual([]);
});

test('a run outlasts an app that crashes', async () => {
  const probe = new Probe();
  const crash: Move = async () => {
    process.kill(probe.pid, 'SIGKILL');
    await vi.waitUntil(() => !isRunning(probe.pid), 30_000);
    return typing('b');
  };
  const { ended, out, leftovers } = await startRun([crash, done], { probe });
  expect(await ended()).toMatchObject({ exitCode: 0 });
  expectWholeTrace(out, { status: 'done', actions: 3 });
  expect(probe.keys()).toEqual(['a']);
  await expect.poll(leftovers).toEqual([]);
});

test('a full disk ends the run with the reason, and no action goes unrecorded', async () => {
  const started = Promise.withResolvers<number>();
  // The limit leaves room for result.json, and for a part of this reply's line in the trace.
  const fill: Move = async () => {
    await execa('prlimit', [`--pid=${await started.promise}`, '--fsize=50000']);
    return { ...typing('b'), text: 'word '.repeat(12_000) };
  };
  const { pid, ended, out, probe, leftovers } = await startRun([fill, done]);
  started.resolve(pid);
  expect(await ended()).toMatchObject({
    exitCode: 4,
    stderr: expect.stringMatching(/Cannot write .*trace\.jsonl.*has room/),
  });
  expect(probe.keys()).toEqual(['a']);
  expect(traceIn(out).all('action.ended')).toHaveLength(2);
  expect(JSON.parse(readFileSync(join(out, 'result.json'), 'utf8'))).toMatchObject({ status: 'error' });
  expect(readdirSync(out).filter((name) => name.endsWith('.partial'))).toEqual([]);
  await expect.poll(leftovers).toEqual([]);
  expect(await deskhand(['report', out])).toMatchObject({ exitCode: 0 });
});
