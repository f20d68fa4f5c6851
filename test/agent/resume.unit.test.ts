// Going on with a run: its record, its terms and its refusals, on a form in memory.
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { readDossier } from '../../agent/judge/dossier.ts';
import { evidenceIn } from '../../agent/resume/evidence.ts';
import { openStopped } from '../../agent/resume/stopped.ts';
import { assertGuardsKept, openOf, passwordsIn, underRecordedTerms, varsOf } from '../../agent/resume/terms.ts';
import { runTask, type TaskOptions } from '../../agent/task.ts';
import { stepsOfRun } from '../../flow/record/from-run.ts';
import type { Desktop } from '../../library/desktop.ts';
import type { Computer } from '../../protocol/computer.ts';
import { keptChecks } from '../../runs/kept-checks.ts';
import { TraceReader, withOneEnding } from '../../trace/reader.ts';
import { type Script, startModelServer } from '../providers/index.ts';
import { fixture, tempFolder } from '../support/files.ts';
import { MemoryComputer } from '../support/memory-computer.ts';

afterEach(() => vi.unstubAllEnvs());

const task = 'Book it.';
const done = { text: 'Done.' };
const click = { calls: [{ type: 'click' as const, x: 5, y: 5 }] };
const traceOf = (folder: string) => join(folder, 'trace.jsonl');
const textIn = (folder: string, name = 'trace.jsonl') => readFileSync(join(folder, name), 'utf8');

function form(id = 'one', has: object = {}) {
  const computer = new MemoryComputer({ role: 'button', name: 'Book' });
  const { query } = computer;
  computer.query = (async (name, args, signal) => {
    const answer = await query(name, args, signal);
    const desktop = { id, startedAt: new Date(0).toISOString(), inputMark: String(computer.received.length) };
    return name === 'guards' ? { ...(answer as object), desktop, ...has } : answer;
  }) as Computer['query'];
  return computer;
}

async function run(computer: Computer, script: Script, options: TaskOptions, words = task) {
  await using server = await startModelServer('anthropic', script);
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  const result = await runTask({ computer } as Desktop, words, { model: server.model, ...options });
  expect(server.violations).toEqual([]);
  return { ...result, told: server.requests[0]?.seen?.text ?? '' };
}

async function stoppedRun(computer: Computer = form(), options: TaskOptions = {}) {
  const out = tempFolder();
  await run(computer, [click], { out, maxTurns: 1, ...options });
  return out;
}

/** Leaves what kill -9 does: the trace up to the middle of its last line of this type, and no result. */
function killDuring(folder: string, type: string) {
  const trace = textIn(folder);
  writeFileSync(traceOf(folder), trace.slice(0, trace.lastIndexOf(`{"type":"${type}"`) + 30));
  rmSync(join(folder, 'result.json'));
}

function releaseOne(edit = (trace: string) => trace) {
  const folder = tempFolder();
  cpSync(fixture('stopped-0.1.0'), folder, { recursive: true });
  writeFileSync(traceOf(folder), edit(textIn(folder)));
  return folder;
}

test('three parts make one record, one sum and one flow, and the cost limit is for all', async () => {
  const computer = form();
  const resume = await stoppedRun(computer, { maxCostUsd: 0.005, pixelsOnly: true, schema: { type: 'string' } });
  const first = textIn(resume);
  const second = await run(computer, [click], { resume });
  expect(second).toMatchObject({ status: 'limit', turns: 2, actions: 2, costUsd: 0.006 });
  expect(second.told).toMatch(/> click.*"Book".*: done\n[^]*This is the same desktop[^]*Book it\./);
  expect(second.told).not.toContain('in doubt');

  await expect(run(computer, [], { resume })).rejects.toThrow(/spent \$0.0060.*\$0.005.*--max-cost above/);
  const third = await run(computer, [{ text: '"Booked"' }], { resume, maxCostUsd: 1 });
  expect(third).toMatchObject({ status: 'done', output: 'Booked', turns: 3, actions: 2, costUsd: 0.009 });
  expect(third.usage.inputTokens).toBe(3000);
  expect(computer.received).toHaveLength(2);
  expect(textIn(resume).startsWith(first)).toBe(true);
  expect(textIn(resume).match(/"pixelsOnly":true/g)).toHaveLength(3);
  expect(JSON.parse(textIn(resume, 'result.json')).costUsd).toBe(0.009);
  expect(textIn(resume, 'report.html')).toMatch(/Turn 1[^]*resumed on the same desktop[^]*Turn 3/);
  expect((await stepsOfRun(resume)).steps.filter(({ kind }) => kind === 'click')).not.toEqual([]);
  const endings: string[] = [];
  for await (const event of withOneEnding(new TraceReader(resume).events()))
    if (event?.type === 'run.ended') endings.push(event.result.status);
  expect(endings).toEqual(['done']);
  await expect(run(computer, [], { resume })).rejects.toThrow('is done, so there is nothing to resume');
});

test('a half-written line leaves its action in doubt, for the model and the judge, and gives no flow', async () => {
  const resume = await stoppedRun();
  killDuring(resume, 'action.ended');
  const first = textIn(resume);
  const computer = form('two');
  const failed = await run(computer, [{ error: { status: 401 } }], { resume });
  expect(failed.status).toBe('error');
  const { told, ...result } = await run(computer, [done], { resume });
  expect(failed.told).toContain('This is a new desktop. The apps that you used were closed');
  expect(told).toMatch(/These steps are in doubt.*\n> click.*"Book"/);
  expect(result).toMatchObject({ status: 'done', turns: 2, actions: 1, costUsd: 0.006 });
  expect(computer.received).toEqual([]);
  expect(textIn(resume).startsWith(`${first}\n`)).toBe(true);
  const { entries, status } = await readDossier(resume);
  expect([status, entries.filter((entry) => entry.status === 'cut off').length]).toEqual(['done', 1]);
  await expect(stepsOfRun(resume)).rejects.toThrow('cannot be saved as a flow: it goes on with a new desktop');
});

test('typing that has no line yet is in doubt, and input between the parts gives no flow', async () => {
  const killed = await stoppedRun();
  killDuring(killed, 'action.started');
  expect((await run(form(), [done], { resume: killed })).told).toMatch(/in doubt.*\n> any typing/);

  const computer = form();
  const resume = await stoppedRun(computer);
  await computer.act({ actions: [{ type: 'key', keys: 'a' }] });
  await run(computer, [done], { resume });
  await expect(stepsOfRun(resume)).rejects.toThrow('may have been used between its parts');
});

test("a run that is killed after its judge's reply keeps that cost, and its judge", async () => {
  const resume = tempFolder();
  const { costUsd } = await run(form(), [done, done, { error: { status: 401 } }], { out: resume, judge: true });
  killDuring(resume, 'run.ended');
  await using stopped = await openStopped(resume);
  expect([costUsd, stopped.spent.costUsd, underRecordedTerms(stopped, {}).judge]).toEqual([0.006, 0.006, true]);
});

test('guards, secrets, the task and the schema are kept, and a refusal changes nothing', async () => {
  const has = { guards: { confirm: 'pay' }, secrets: ['PIN'] };
  const resume = await stoppedRun(form('one', has), { schema: { type: 'string' } });
  const before = [textIn(resume), textIn(resume, 'result.json')];
  const refusal = (lacks: object, options: TaskOptions = {}, words = task) =>
    run(form('two', { ...has, ...lacks }), [], { resume, ...options }, words).then(String, String);
  expect(await refusal({ secrets: [] })).toContain('began under --secret PIN');
  expect(await refusal({ guards: { confirm: 'delete' } })).toContain("began under --confirm 'pay'");
  expect(await refusal({}, {}, 'Book another.')).toContain('has another task');
  expect(await refusal({}, { schema: {} })).toContain('another schema');
  expect(await refusal({}, { out: tempFolder() })).toContain('Drop --out');
  expect([textIn(resume), textIn(resume, 'result.json')]).toEqual(before);
  expect(existsSync(join(resume, '.running'))).toBe(false);
});

test('a password is hidden in every part, whichever of them typed it', async () => {
  const words = 'Sign in with hunter2-x.';
  const login = () => {
    const computer = form();
    const { query } = computer;
    const focus = { window: 1, target: {}, passwordLength: 0 };
    computer.query = (async (name, args, signal) => {
      if (name === 'typedPassword') return undefined;
      const answer = await query(name, args, signal);
      return name === 'context' ? { ...(answer as object), focus } : answer;
    }) as Computer['query'];
    return computer;
  };
  const resume = tempFolder();
  await run(login(), [{ ...click, text: words }], { out: resume, maxTurns: 1 }, words);
  await run(login(), [{ calls: [{ type: 'type', text: 'hunter2-x' }] }], { resume }, words);
  expect(textIn(resume)).not.toContain('hunter2');
  {
    await using stopped = await openStopped(resume);
    expect(() => underRecordedTerms(stopped, {})).toThrow('Give the same task again');
  }
  expect((await run(login(), [{ text: words }], { resume }, words)).told).toContain(words);
  for (const name of ['trace.jsonl', 'result.json', 'report.html'])
    expect(textIn(resume, name)).not.toContain('hunter2');
});

test("a script's password is asked for, a stopped script is in doubt, and only the run's own work is evidence", async () => {
  const at = '2020-01-01T10:00:00Z';
  const record = (folder: string, ...events: object[]) => {
    mkdirSync(folder);
    writeFileSync(traceOf(folder), events.map((event) => `${JSON.stringify({ ...event, at })}\n`).join(''));
  };
  const start = {
    type: 'run.started',
    version: 1,
    task: 'Sign in with ****.',
    runId: 'a',
    setup: { open: [['app', '--pass=****']] },
  };
  const request = (outcome: string) => ({ type: 'request', outcome, rule: 'POST *', fields: [] });
  const tool = (name: string, output: string) => [
    { type: 'tool.started', name, summary: name },
    { type: 'tool.ended', name, status: 'failed', output },
  ];
  const runs = tempFolder();
  record(join(runs, 'first'), start, request('sent'));
  record(
    join(runs, 'second'),
    { ...start, follows: 'first' },
    request('denied'),
    request('blocked'),
    ...tool('bash', 'Exit code 1.'),
    ...tool('bash', 'The shell was stopped after 120 s.'),
    ...tool('exec_js', 'TimeoutError'),
  );
  await using stopped = await openStopped(join(runs, 'second'));
  expect(() => underRecordedTerms(stopped, {})).toThrow('Give the same task again');
  expect(() => openOf(stopped)).toThrow('Give each --open again');
  expect(passwordsIn(stopped, { task: start.task, open: [['app', '--pass=hunter2']] })).toEqual(['hunter2']);
  expect(stopped.earlier.inDoubt).toEqual(['bash', 'exec_js']);
  const { requests, wasAtWork } = evidenceIn(stopped);
  expect(requests.map(({ outcome }) => outcome)).toEqual(['sent', 'blocked']);
  expect([-1, 1, 60].map((minutes) => wasAtWork(Date.parse(at) + minutes * 60_000))).toEqual([false, true, false]);
});

test('what is no run, is newer, is damaged or was followed up is refused', async () => {
  const refusal = (folder: string) => openStopped(folder).then(() => '', String);
  expect(await refusal(tempFolder())).toContain('holds no trace.jsonl');
  expect(await refusal(join(tempFolder(), 'none'))).toContain('does not exist');
  expect(await refusal(releaseOne(() => ''))).toContain('lacks the line that starts a run');
  expect(await refusal(releaseOne((trace) => trace.replace('"version":1', '"version":2')))).toContain('newer deskhand');
  expect(await refusal(releaseOne((trace) => trace.replace('"id":2,', '"id')))).toContain(':5: This line is damaged');
  expect(await refusal(releaseOne((trace) => trace.replace('"task"', '"setup":{},"task"')))).toContain(
    'part of a flow',
  );

  const [earlier, later] = ['20270101-090000-aaaa', '20270101-090500-bbbb'];
  const runs = tempFolder();
  cpSync(releaseOne(), join(runs, earlier), { recursive: true });
  mkdirSync(join(runs, later));
  writeFileSync(
    traceOf(join(runs, later)),
    `${JSON.stringify({ type: 'run.started', version: 1, follows: earlier })}\n`,
  );
  expect(await refusal(join(runs, earlier))).toContain(`followed up in ${join(runs, later)}`);
});

test('one process at a time works on a run, also across containers', async () => {
  const out = tempFolder();
  let whileRunning = '';
  const script = async () => {
    whileRunning = await openStopped(out).then(() => '', String);
    return click;
  };
  await run(form(), script, { out, maxTurns: 1 });
  expect(whileRunning).toContain('Another process is working on the run');

  const both = await Promise.allSettled([openStopped(out), openStopped(out)]);
  expect(both.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected']);
  for (const each of both) if (each.status === 'fulfilled') await each.value[Symbol.asyncDispose]();

  writeFileSync(join(out, '.running'), 'another container\n');
  const beat = setInterval(() => appendFileSync(join(out, '.running'), '.'), 20);
  onTestFinished(() => clearInterval(beat));
  await expect(openStopped(out)).rejects.toThrow('Another process');
});

test('a process that finds its run taken over sends and writes nothing more', async () => {
  const [out, computer] = [tempFolder(), form()];
  const script = () => {
    appendFileSync(traceOf(out), '{"type":"run.resumed","version":1}\n');
    return click;
  };
  await expect(run(computer, script, { out })).rejects.toThrow('Another process');
  expect(computer.received).toEqual([]);
  expect(textIn(out).endsWith('"run.resumed","version":1}\n')).toBe(true);
  expect(existsSync(join(out, 'result.json'))).toBe(false);
});

test("release 1's record keeps its checks, its cost limit, and the guards that it shows", async () => {
  await using stopped = await openStopped(releaseOne());
  expect(() => underRecordedTerms(stopped, {})).toThrow('its limit of $0.005 is for all its parts');
  expect(() => varsOf(stopped, { supplier: 'Globex' })).toThrow('another value of supplier');
  const vars = varsOf(stopped);
  expect((await keptChecks(stopped, undefined, vars))?.flow.steps).toHaveLength(1);
  const file = join(tempFolder(), 'checks.yaml');
  writeFileSync(file, 'steps:\n  - expect: { text: Acme }\n');
  await expect(keptChecks(stopped, file, vars)).rejects.toThrow('lacks a check that the run began with');
  appendFileSync(file, '  - expect: { contains: "${supplier}", file: ~/files/note.txt, timeoutMs: 9000 }\n');
  expect((await keptChecks(stopped, file, vars))?.flow.steps).toHaveLength(2);
  await expect(run(form(), [], { resume: releaseOne() })).rejects.toThrow('has checks, which runTask cannot run');

  const lines = [
    { type: 'action.started', id: 4, action: { type: 'type', secret: 'PIN' } },
    { type: 'approval.asked', reason: 'It may use the button "Pay", which --confirm guards.' },
    { type: 'refusal', host: 'ads.example', message: 'Refused.' },
    { type: 'request', rule: 'POST shop.example/*', outcome: 'blocked' },
  ].map((line) => `${JSON.stringify(line)}\n`);
  await using guarded = await openStopped(
    releaseOne((trace) =>
      trace.replace(/"checks":\{.*?"\},/, '').replace('{"type":"run.ended"', `${lines.join('')}$&`),
    ),
  );
  await expect(keptChecks(guarded, undefined, vars)).rejects.toThrow('Give them again with --expect');
  const guards = { confirm: 'pay', offline: true, block: ['POST shop.example/*'] };
  const keeping =
    (lacks: object, secrets = ['PIN']) =>
    () =>
      assertGuardsKept(guarded, { guards: { ...guards, ...lacks }, secrets });
  expect(keeping({})).not.toThrow();
  expect(keeping({}, [])).toThrow('--secret PIN');
  expect(keeping({ confirm: undefined })).toThrow('--confirm');
  expect(keeping({ offline: false })).toThrow('--allow-host or --offline');
  expect(keeping({ block: [] })).toThrow("--block 'POST shop.example/*'");
});
