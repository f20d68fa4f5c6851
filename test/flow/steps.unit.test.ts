// Running and healing steps, on a form in memory.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runTask } from '../../agent/task.ts';
import { Healer } from '../../flow/heal.ts';

import { runFlow } from '../../flow/run.ts';
import { namesSet, walk } from '../../flow/tree.ts';
import { substitute } from '../../flow/variables.ts';
import { Desktop } from '../../library/desktop.ts';
import type { ScriptedReply } from '../providers/index.ts';
import { readIfThere } from '../support/files.ts';
import { MemoryComputer, type Widget } from '../support/memory-computer.ts';
import { modelThat, start } from './in-memory.ts';
import { project } from './project.ts';

const nested = {
  'flow.yaml': 'vars: { who: Acme }\nsteps:\n  - use: _outer.yaml\n  - fill: { label: Copy, value: "${got}" }',
  '_outer.yaml':
    'steps:\n  - use: { flow: _inner.yaml, vars: { name: "${who} Ltd" } }\n  - click: { text: Tip, optional: true, timeoutMs: 0 }',
  '_inner.yaml': 'steps:\n  - fill: { label: Name, value: "${name}" }\n  - read: { label: Name, as: got }',
};

test('variables go down into fragments, and what those read comes back up', async () => {
  const copy: Widget = { role: 'textbox', label: 'Copy' };
  const { flow, run } = await start(nested, new MemoryComputer({ role: 'textbox', label: 'Name' }, copy));
  const { results } = await run();
  expect(copy.value).toBe('Acme Ltd');
  expect(results.map(({ depth, kind, status }) => `${depth} ${kind} ${status}`)).toEqual([
    '0 use ok',
    '1 use ok',
    '2 fill ok',
    '2 read ok',
    '1 click skipped',
    '0 fill ok',
  ]);
  expect(Array.from(walk(flow.steps), ({ step }) => step.place.path)).toEqual(results.map(({ path }) => path));
  expect(namesSet(flow.steps)).toEqual(['got']);
});

test('a failure within a fragment is named by its own place, and nothing runs after it', async () => {
  const computer = new MemoryComputer({ role: 'textbox', label: 'Copy' });
  const { folder, run } = await start(nested, computer);
  expect((await run()).failed).toMatchObject({
    step: { place: { file: join(folder, '_inner.yaml'), line: 2 } },
    error: { code: 'not_found' },
  });
  expect(computer.received).toEqual([]);
});

test('fragments that use each other are refused as a circle, from whichever is used first', async () => {
  const files = {
    'flow.yaml': 'steps: [use: _a.yaml, use: _b.yaml]',
    '_a.yaml': 'steps: [use: _b.yaml]',
    '_b.yaml': 'steps: [use: _a.yaml]',
  };
  await expect(start(files, new MemoryComputer())).rejects.toMatchObject({
    problems: [expect.stringContaining('circle'), expect.stringContaining('circle')],
  });
});

test('a variable can hold a record, of which only a single value is text', () => {
  const variables = new Map<string, object | string>([
    ['part', { Qty: 3, tags: ['a'] }],
    ['part.no', '007'],
  ]);
  expect(substitute('${part.Qty} ${part.tags.0} ${part.no}', variables)).toBe('3 a 007');
  expect(() => substitute('${part}', variables)).toThrow('holds several values');
  expect(() => substitute('${part.constructor}', variables)).toThrow('has no value');
});

const clickFirst: ScriptedReply = { calls: [{ type: 'click', x: 5, y: 5 }] };

test('a renamed button is healed once, and the next run needs no model', async () => {
  const onClick = vi.fn<() => void>();
  const model = await modelThat(clickFirst);
  const { flow, folder, run } = await start(
    { 'flow.yaml': 'steps: [click: Save]' },
    new MemoryComputer({ role: 'button', name: 'Book', onClick }),
  );
  const healer = new Healer(flow, { out: folder, heal: true });
  for (const clicks of [1, 2]) {
    expect(await run({ healer })).toMatchObject({ results: [{ status: 'ok', healed: true }] });
    expect([onClick.mock.calls.length, model.requests.length]).toEqual([clicks, 2]);
  }
  expect(healer.healings).toMatchObject([{ steps: ['click: { role: button, name: Book }'] }]);
});

test('a healing that picks another record than the variable names fails', async () => {
  await modelThat(clickFirst);
  const files = { 'flow.yaml': 'vars: { who: Acme }\nsteps: [click: "${who}"]' };
  const { flow, folder, run } = await start(files, new MemoryComputer({ role: 'button', name: 'Globex' }));
  expect((await run({ healer: new Healer(flow, { out: folder, heal: true }) })).failed?.error.code).toBe('not_healed');
});

test('a check that fails is never handed to a model', async () => {
  const model = await modelThat();
  const { flow, folder, run } = await start({ 'flow.yaml': 'steps: [expect: Saved]' }, new MemoryComputer());
  expect([
    (await run({ healer: new Healer(flow, { out: folder, heal: true }) })).failed?.error.code,
    model.requests,
  ]).toEqual(['expect_failed', []]);
});

test('the library refuses a limit on cost that it could not keep', async () => {
  const model = await modelThat();
  const options = { model: 'claude-of-no-known-price', maxCostUsd: 1, out: join(project({}), 'out') };
  await expect(runTask(await Desktop.on(new MemoryComputer()), 'Save', options)).rejects.toThrow('price');
  expect(model.requests).toEqual([]);
});

test('an interruption during the last rest still lets the app save before its files are kept', async () => {
  const computer = new MemoryComputer({ role: 'button', name: 'Save' });
  const { flow, folder } = await start({ 'flow.yaml': 'keep: [~/a.txt]\nsteps: [click: Save]' }, computer);
  const [stop, usual] = [new AbortController(), computer.query];
  const entries: object[] = [];
  computer.query = async (name, args, signal) => {
    if (name === 'rest' && !stop.signal.aborted) stop.abort();
    signal?.throwIfAborted();
    if (name === 'rest') entries.push({ name: 'a.txt', type: 'file' });
    if (name === 'readFile') return args.path === '~/' ? { entries } : { base64: btoa('saved') };
    return name === 'rest' || name === 'makeFolder' ? 'at rest' : usual(name, args, signal);
  };
  const result = await runFlow(flow, await Desktop.on(computer), { out: folder, id: 'one', signal: stop.signal });
  expect([result.status, readIfThere(join(folder, 'one/kept/a.txt'))]).toEqual(['cancelled', 'saved']);
});
