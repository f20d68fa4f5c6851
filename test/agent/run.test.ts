// Limits, the run's folder, and the `run` command, on one served desktop.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import sharp from 'sharp';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import type { ProviderName } from '../../agent/models.ts';
import { RemoteComputer } from '../../protocol/remote.ts';
import type { ScriptedReply } from '../providers/index.ts';
import { compileCache, deskhand, mainScript, type Served, startServe, tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { act, isRunning, Probe } from '../support/probe.ts';
import { clickTarget, done, type Move, runScript, scriptedModel, traceIn, typing } from './scripted.ts';

let served: Served;
let computer: RemoteComputer;
let probe: Probe;

beforeAll(async () => {
  served = await startServe();
  computer = await RemoteComputer.connect(served.url, tokens.driver);
  probe = await Probe.open(computer);
});
afterAll(async () => {
  await computer?.close();
  await served?.stop();
});
beforeEach(async () => {
  if (probe.text()) await act(computer, { type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'BackSpace' });
  probe.forget();
});

const savedResult = (folder: string) => JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8'));
const holdShift: ScriptedReply = { calls: [{ type: 'raw', name: 'key_down', input: { key: 'shift' } }] };
const shiftEvents = () => probe.events('keydown', 'keyup').map(({ kind, key }) => `${kind} ${key}`);

describe('a run', () => {
  it('leaves a trace, its screens and a result with the totals', async () => {
    const usage = { inputTokens: 1000, cacheReadTokens: 10_000, cacheWriteTokens: 2000, outputTokens: 100 };
    const first: Move = (target) => ({ ...clickTarget(target), reasoning: 'Press it.', usage });
    const { result, out, trace } = await runScript(computer, 'anthropic', [first, typing('hi'), done]);

    // At $2 in, $0.10 cached, $2.50 written to the cache and $10 out, for a million.
    expect(trace.all('turn').map(({ costUsd }) => costUsd)).toEqual([0.009, 0.003, 0.003]);
    expect(result).toEqual({
      version: 1,
      status: 'done',
      verified: null,
      answer: 'Done.',
      turns: 3,
      actions: 2,
      usage: { ...usage, inputTokens: 3000, outputTokens: 300 },
      costUsd: 0.015,
    });
    expect(savedResult(out)).toEqual(result);
    expect(trace.events).toMatchObject([
      { type: 'run.started', version: 1, task: 'Do the task.', size: { width: 1280, height: 800 } },
      { type: 'screen' },
      { type: 'turn.started' },
      { type: 'turn', turn: 1, reasoning: 'Press it.', usage },
      { type: 'action.started', id: 1, action: { type: 'click' } },
      { type: 'action.ended', id: 1, status: 'ok', screen: 'changed' },
      { type: 'turn.started' },
      { type: 'turn', turn: 2 },
      { type: 'action.started', id: 2, action: { type: 'type', text: 'hi' } },
      { type: 'action.ended', id: 2, status: 'ok', screen: 'changed' },
      { type: 'turn.started' },
      { type: 'turn', turn: 3, text: 'Done.' },
      { type: 'context' },
      { type: 'run.ended', result },
    ]);
    const screens = trace.events.flatMap((event) => ('screenshot' in event ? [event.screenshot ?? ''] : []));
    expect(readdirSync(join(out, 'screens')).map((name) => `screens/${name}`)).toEqual(screens);
    for (const path of screens) expect(await sharp(join(out, path)).metadata()).toMatchObject(computer.size);
  });

  it('works with a model that is not in the table, at an unknown price', async () => {
    const { result } = await runScript(computer, 'openai', [typing('a'), done], { modelId: 'gpt-9' });
    expect(result).toMatchObject({ status: 'done', costUsd: null });
    expect(probe.text()).toBe('a');
  });

  it('tells the model when its actions changed nothing', async () => {
    const { seen } = await runScript(computer, 'gemini', [{ calls: [{ type: 'key', keys: 'F9' }] }, done]);
    expect(seen[1]?.text).toContain('did not change');
  });

  it('does not click where the screen changed while the model was thinking', async () => {
    const slow: Move = async () => {
      await act(computer, { type: 'type', text: 'Something new has appeared here' });
      return {
        calls: [
          { type: 'click', x: 60, y: 10 },
          { type: 'type', text: '!' },
        ],
      };
    };
    const { result, seen } = await runScript(computer, 'anthropic', [slow, done]);
    expect(result).toMatchObject({ status: 'done', actions: 0 });
    expect(seen[1]?.results).toMatchObject([{ text: expect.stringContaining('aim again') }, { status: 'skipped' }]);
    expect(probe.text()).toBe('Something new has appeared here');
  });

  it('stops a model that keeps sending nothing', async () => {
    const { result } = await runScript(computer, 'openai', [{}, {}, {}, {}, {}]);
    expect(result).toMatchObject({ status: 'limit', turns: 5 });
  });

  it('keeps a key down between turns, and lets go of it at the end', async () => {
    await runScript(computer, 'gemini', [holdShift, clickTarget, done]);
    expect(probe.events('press')).toMatchObject([{ held: ['shift'] }]);
    await expect.poll(shiftEvents).toEqual(['keydown Shift_L', 'keyup Shift_L']);
  });
});

/** What `deskhand run` needs to use the served desktop and a scripted model. */
async function prepare(vendor: ProviderName, moves: Move[]) {
  const server = await scriptedModel(vendor, moves);
  const out = join(tempFolder(), 'run');
  const args = ['run', 'Do the task.', '--url', served.url, '--out', out];
  return { server, out, args, env: { ...server.env, DESKHAND_TOKEN: tokens.driver } };
}

async function command(vendor: ProviderName, moves: Move[], ...flags: string[]) {
  const { server, out, args, env } = await prepare(vendor, moves);
  const { exitCode, stdout, stderr } = await deskhand([...args, ...flags], { env });
  return { server, out, exitCode, stdout, stderr };
}

const quoted = (words: string[]) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');

/** Runs the command on a pseudo-terminal, where Ctrl-C reaches its whole process group. */
function atTerminal(args: string[], env: Record<string, string>) {
  const line = `exec ${quoted([process.execPath, mainScript, ...args])}`;
  const child = execa('script', ['--quiet', '--return', '--command', line, '/dev/null'], {
    cwd: tempFolder(),
    env: { PATH: process.env.PATH, ...compileCache, ...env },
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => void child.kill());
  let shown = '';
  child.stdout.on('data', (chunk) => {
    shown += chunk;
  });
  return {
    shown: () => shown,
    type: (keys: string) => child.stdin.write(keys),
    exitCode: async () => (await child).exitCode,
  };
}

describe('deskhand run', () => {
  it('starts a desktop, opens the app, prints the answer alone on stdout, and ends the desktop', async () => {
    const own = new Probe();
    const server = await scriptedModel('anthropic', [clickTarget, typing('hello'), { text: 'It says hello.' }]);
    const cwd = tempFolder();
    const args = ['run', 'Say hello.', '--port', '0', '--open', quoted(own.command)];
    const { exitCode, stdout, stderr } = await deskhand(args, { cwd, env: server.env });

    expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: 'It says hello.' });
    expect(own.events('press')).toMatchObject([{ onTarget: true }]);
    expect(own.text()).toBe('hello');
    expect(isRunning(own.pid)).toBe(false);
    expect(stderr).toMatch(
      /^Watch: http:.*1\. open .*2\. click at .*3\. type "hello".*Status: done.* 3 turns, 3 actions/ms,
    );
    const out = join(cwd, /^Record: (.*)$/m.exec(String(stderr))?.[1] ?? '');
    expect(savedResult(out)).toMatchObject({ status: 'done', answer: 'It says hello.' });
    expect(`${String(stderr)}${readFileSync(join(out, 'trace.jsonl'), 'utf8')}`).not.toContain(server.apiKey);
  });

  it('drives a served desktop with --url, and prints result.json with --json', async () => {
    const { exitCode, stdout, out, server } = await command(
      'openai',
      [clickTarget, done],
      '--json',
      '--model',
      'gpt-6-luna',
    );
    expect(exitCode).toBe(0);
    expect(JSON.parse(String(stdout))).toEqual(savedResult(out));
    expect(server.requests[0]?.body.model).toBe('gpt-6-luna');
    expect(probe.events('press')).toMatchObject([{ onTarget: true }]);
  });

  it('loads only the SDK of the chosen model', { tags: ['wide'] }, async () => {
    const { args, env } = await prepare('openai', [done]);
    const { stderr } = await deskhand(args, { env: { ...env, NODE_DEBUG: 'esm' } });
    const loaded = String(stderr).match(/(?<=node_modules\/)(openai|@anthropic-ai|@google)(?=\/)/g);
    expect([...new Set(loaded)]).toEqual(['openai']);
  });

  it('ends its own desktop after Ctrl-C at a terminal, with the trace whole', async () => {
    const own = new Probe();
    const { env } = await scriptedModel('gemini', [{ calls: [{ type: 'wait', seconds: 300 }] }]);
    const out = tempFolder();
    const terminal = atTerminal(['run', 'Wait.', '--port', '0', '--out', out, '--open', quoted(own.command)], env);
    await expect.poll(() => traceIn(out).all('action.started')).toHaveLength(2);
    terminal.type('\u0003');

    expect(await terminal.exitCode()).toBe(130);
    expect(traceIn(out).events.slice(-2)).toMatchObject([
      { type: 'action.ended', error: { code: 'cancelled' } },
      { type: 'run.ended', result: { status: 'cancelled' } },
    ]);
    expect(isRunning(own.pid)).toBe(false);
  });

  it('exits 4 with a whole trace when the desktop goes away', { tags: ['wide'] }, async () => {
    await using doomed = await startServe();
    const { env, out } = await prepare('openai', [
      { calls: Array.from({ length: 300 }, () => ({ type: 'wait', seconds: 1 })) },
    ]);
    const child = deskhand(['run', 'Wait.', '--url', doomed.url, '--out', out], { env });
    await expect.poll(() => traceIn(out).all('action.started')).not.toEqual([]);
    await doomed.stop();

    expect((await child).exitCode).toBe(4);
    expect(traceIn(out).events.at(-1)).toMatchObject({ type: 'run.ended', result: { status: 'error' } });
  });

  it('exits 1 when the model gives up', async () => {
    const giveUp: Move = { calls: [{ type: 'function', name: 'give_up', input: { reason: 'No such app.' } }] };
    const stderr = expect.stringContaining('The model gave up: No such app.');
    expect(await command('gemini', [giveUp])).toMatchObject({ exitCode: 1, stdout: '', stderr });
  });

  // Each of these turns costs $0.003.
  it.each([
    ['--max-turns', '2'],
    ['--max-cost', '0.005'],
  ])('exits 3 at %s %s', async (flag, value) => {
    const { exitCode, out, server } = await command('anthropic', ['a', 'b', 'c'].map(typing), flag, value);
    expect(exitCode).toBe(3);
    expect(savedResult(out)).toMatchObject({ status: 'limit', costUsd: 0.006, reason: expect.stringContaining(flag) });
    expect(server.requests).toHaveLength(2);
    expect(probe.text()).toBe('ab');
  });

  it.each<[string, ScriptedReply]>([
    ['a reply', { fault: 'stall' }],
    ['an action', { calls: [{ type: 'wait', seconds: 300 }] }],
  ])('exits 3 at --timeout while waiting for %s', async (_name, reply) => {
    const { exitCode, out } = await command('anthropic', [reply], '--timeout', '1500ms');
    expect(exitCode).toBe(3);
    expect(savedResult(out)).toMatchObject({ status: 'limit', reason: expect.stringContaining('--timeout') });
  });

  it('exits 2 before it starts when --max-cost cannot be kept', async () => {
    const { exitCode, stderr, server } = await command('openai', [], '--model', 'gpt-9', '--max-cost', '1');
    expect({ exitCode, stderr }).toEqual({
      exitCode: 2,
      stderr: expect.stringMatching(/^The price of gpt-9 is unknown.*$/),
    });
    expect(server.requests).toEqual([]);
  });

  it('exits 4 on a wrong key, with the fix and without the key', async () => {
    const { args, env, out, server } = await prepare('openai', []);
    const { exitCode, stdout, stderr } = await deskhand(args, { env: { ...env, OPENAI_API_KEY: 'wrong-secret' } });
    expect({ exitCode, stdout }).toEqual({ exitCode: 4, stdout: '' });
    expect(stderr).toMatch(/OpenAI rejected the API key \(401 .*\): set OPENAI_API_KEY to a valid key/);
    expect(`${String(stderr)}${JSON.stringify(traceIn(out).events)}`).not.toContain('wrong-secret');
    expect(server.requests).toHaveLength(1);
  });

  it.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const)('lets go of its keys and leaves a whole trace on %s', async (signal, code) => {
    const { args, env, out } = await prepare('gemini', [holdShift, { calls: [{ type: 'wait', seconds: 300 }] }]);
    const child = deskhand(args, { env });
    await expect.poll(() => traceIn(out).all('action.started')).toHaveLength(2);
    expect(shiftEvents()).toEqual(['keydown Shift_L']);
    child.kill(signal);

    expect((await child).exitCode).toBe(code);
    await expect.poll(shiftEvents).toEqual(['keydown Shift_L', 'keyup Shift_L']);
    const reason = `The run was interrupted by ${signal === 'SIGINT' ? 'Ctrl-C' : 'signal 15'}.`;
    expect(savedResult(out)).toMatchObject({ status: 'cancelled', reason });
    expect(traceIn(out).events.slice(-2)).toMatchObject([
      { type: 'action.ended', id: 2, status: 'failed' },
      { type: 'run.ended', result: savedResult(out) },
    ]);
  });
});

describe('a confirmation', () => {
  const risky: Move = (target) => ({ calls: [{ type: 'click', ...target, confirm: 'It pays.' }] });

  it('is not given by a pipe', async () => {
    const { args, env, out } = await prepare('gemini', [risky]);
    expect(
      (await deskhand([...args, '--approval-timeout', '300ms'], { env, stdin: 'pipe', input: 'y\n' })).exitCode,
    ).toBe(3);
    expect(savedResult(out).status).toBe('blocked');
    expect(probe.events('press')).toEqual([]);
  });

  it.each([
    { keys: 'y\n', exitCode: 0, status: 'done', presses: 1 },
    { keys: '\n', exitCode: 3, status: 'blocked', presses: 0 },
    { keys: '\u0003', exitCode: 130, status: 'cancelled', presses: 0 },
  ])('at a terminal, ends as $status, whatever was typed ahead', async ({ keys, exitCode, status, presses }) => {
    const { args, env, out } = await prepare('openai', [risky, done]);
    const terminal = atTerminal(args, env);
    terminal.type('y\n');
    await expect.poll(terminal.shown).toMatch(/It pays\..*Allow it to click at .*\[y\/N\]/s);
    expect(probe.events('press')).toEqual([]);
    terminal.type(keys);

    expect(await terminal.exitCode()).toBe(exitCode);
    expect(savedResult(out).status).toBe(status);
    expect(probe.events('press')).toHaveLength(presses);
  });
});

describe('what the model is told about the screen', () => {
  it('a batch whose target has changed meanwhile is skipped, and a fresh screenshot is sent', async () => {
    const text = { x: 60, y: 10 };
    const late: Move = async () => {
      await act(computer, { type: 'type', text: 'Something else is here now' });
      return {
        calls: [
          { type: 'click', ...text },
          { type: 'type', text: '!' },
        ],
      };
    };
    const { seen, result } = await runScript(computer, 'anthropic', [late, done]);
    expect(seen[1]?.results).toMatchObject([
      { status: 'failed', text: expect.stringContaining('the screen changed around the target') },
      { status: 'skipped' },
    ]);
    expect(seen[1]?.picture.png.equals(seen[0]?.picture.png ?? Buffer.alloc(0))).toBe(false);
    expect([result.actions, probe.text()]).toEqual([0, 'Something else is here now']);
  });

  it('a change elsewhere does not hold a click up', async () => {
    const late: Move = async (target) => {
      await act(computer, { type: 'type', text: 'Elsewhere' });
      return clickTarget(target);
    };
    await runScript(computer, 'anthropic', [late, done]);
    expect(probe.events('press')).toMatchObject([{ onTarget: true }]);
  });

  it.each(['anthropic', 'openai', 'gemini'] as const)(
    '%s hears of an unchanged and of a busy screen',
    async (vendor) => {
      const idle: ScriptedReply = { calls: [{ type: 'key', keys: 'shift' }] };
      const freeze: Move = () => process.kill(probe.pid, 'SIGSTOP') && idle;
      onTestFinished(() => void process.kill(probe.pid, 'SIGCONT'));
      const { seen } = await runScript(computer, vendor, [typing('a'), idle, freeze, done]);
      const told = seen.map(({ text, results }) => [text, ...results.map((result) => result.text)].join());
      expect(told[1]).not.toContain('The screen');
      expect(told[2]).toContain('The screen did not change');
      expect(told[3]).toContain('the app is not answering');
    },
  );
});
