// `test --debug` on a form in memory: what runs after each move and each edit.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assertDebuggable } from '../../cli/debug.ts';
import { Debugger } from '../../flow/debug/debugger.ts';
import { loadFlow } from '../../flow/load.ts';
import { Desktop } from '../../library/desktop.ts';
import type { Computer } from '../../protocol/computer.ts';
import type { Move, Stop } from '../../protocol/questions.ts';
import { MemoryComputer } from '../support/memory-computer.ts';
import { start } from './in-memory.ts';

type Files = Record<string, string>;
/** A move, after any edits. A number is a line to jump to. */
type Turn = Move['to'] | number | Files;

/** Each word is a click on the button of that name. There is no button X. */
const clicks = (words: string, indent = '  ') =>
  words
    .split(' ')
    .map((name) => `${indent}- click: { role: button, name: "${name}" }\n`)
    .join('');
const flowOf = (words: string) => ({ 'flow.yaml': `steps:\n${clicks(words)}` });

async function debug(files: Files, ...turns: Turn[]) {
  const [pressed, stops]: [string[], Stop[]] = [[], []];
  const computer = new MemoryComputer(
    ...'A B C D 1 2'.split(' ').map((name) => ({ role: 'button', name, onClick: () => void pressed.push(name) })),
  );
  const { flow, folder, run } = await start(files, computer);
  const ask: Computer['ask'] = async ({ stop }) => {
    stops.push(stop as Stop);
    let turn = turns.shift();
    for (; typeof turn === 'object'; turn = turns.shift())
      for (const [name, text] of Object.entries(turn)) writeFileSync(join(folder, name), text);
    pressed.push('|');
    return {
      decision: 'approved',
      move: typeof turn === 'number' ? { to: 'jump', line: turn } : { to: turn ?? 'stop' },
    };
  };
  Object.assign(computer, { ask });
  const { failed } = await run({ debugger: new Debugger(flow, loadFlow) });
  expect(turns).toEqual([]);
  return { did: pressed.join(''), code: failed?.error.code, stops };
}

// Each | is a stop.
test.each<[string, string, Turn[], string, string?]>([
  ['a step that still fails stops again', 'A X B', ['step', 'continue', 'stop'], 'A|||', 'not_found'],
  ['stepping stops before each step, and at the end', 'A X B', ['skip', 'step', 'continue'], 'A||B|'],
  ['a stop at a pause fails the flow', 'X A B', ['skip', 'step', 'stop'], '||A|', 'stopped'],
  ['a corrected step runs', 'A X B', [flowOf('A C B'), 'continue'], 'A|CB'],
  ['so does one put in just above', 'A X B', [flowOf('A D C B'), 'continue'], 'A|DCB'],
  ['a removed step does not', 'A X B', [flowOf('A B'), 'continue'], 'A|B'],
  ['equal steps are not run twice', 'A A X A', [flowOf('A A A A'), 'continue'], 'AA|AA'],
  ['lines further up do not run, and are confirmed', 'A B X', [flowOf('D A B C'), 'continue', 'continue'], 'AB||C'],
  ['nor does a changed step that has run', 'A B X A', [flowOf('A D C A'), 'continue', 'continue'], 'AB||CA'],
  ['nor one after a removed one', 'A B X', [flowOf('B C'), 'continue', 'continue'], 'AB||C'],
  ['a jump goes back', 'A B X', [3, 'step', flowOf('A B C'), 'continue'], 'AB||B|C'],
  ['steps can be added at the end', 'A X', ['skip', 'step', flowOf('A X B'), 'step', 'continue'], 'A|||B|'],
])('%s', async (_title, words, turns, did, code) => {
  expect(await debug(flowOf(words), ...turns)).toMatchObject({ did, code });
});

test('in a fragment in a loop: a bad file loses nothing, the loop is kept, and every pass has the edit', async () => {
  const loop = (head: string, list = 'items') =>
    `${head}steps:\n  - set: { items: { expr: "['1', '2']" }, more: { expr: "['1']" } }\n  - each: ${list}\n    as: item\n    steps: [use: _part.yaml]\n`;
  const part = (words: string) => ({ '_part.yaml': `steps:\n${clicks(words)}` });
  const { did, code, stops } = await debug(
    { 'flow.yaml': loop(''), ...part('${item} X') },
    { '_part.yaml': 'steps: [' },
    'continue',
    { 'flow.yaml': loop('', 'more'), ...part('${item} A') },
    'continue',
    { 'flow.yaml': loop('# Moved down\nvars: { last: B }\n'), ...part('${item} ${last}') },
    'continue',
  );
  expect([did, code]).toEqual(['1|||B2B', undefined]);
  expect(stops).toMatchObject([
    { place: expect.stringMatching(/_part.yaml:3 \(pass 1\)$/), problems: [] },
    { line: 3, problems: [expect.stringContaining('_part.yaml:1: ')] },
    {
      title: expect.stringContaining('X'),
      problems: [expect.stringContaining('flow.yaml:3: This each step is under way')],
    },
  ]);
  expect(stops[0]?.variables).toContainEqual({ name: 'item', value: '1' });
});

test('a step of whenever can be mended too', async () => {
  const flow = (name: string) => ({
    'flow.yaml': `whenever:\n  - if: { role: button, name: D }\n    then:\n${clicks(name, '      ')}steps:\n${clicks('A')}`,
  });
  const { stops } = await debug(flow('X'), flow('B'), 'continue', 'continue', 'stop');
  expect(stops.map(({ line }) => line)).toEqual([4, 4, 6]);
});

test('a takeover keeps a flow from passing, also where no step has failed', async () => {
  const computer = new MemoryComputer({ role: 'button', name: 'A' });
  const { flow, run, variables, folder } = await start(flowOf('A A'), computer);
  const context = { desktop: await Desktop.on(computer), variables, folder, secrets: [] };
  for (const isHelped of [false, true]) {
    const watcher = new Debugger(flow, loadFlow);
    const afterStep = isHelped ? () => computer.control.take().then(() => computer.control.handBack()) : undefined;
    expect((await run({ debugger: watcher, afterStep })).failed).toBeUndefined();
    expect(await watcher.blemishes(context)).toMatchObject(isHelped ? [{ code: 'debugged', line: 2 }] : []);
  }
});

test.each([{ workers: 2 }, { data: 'rows.csv' }, { heal: true }, { assist: true }])(
  'it is refused with %j',
  (flags) => {
    expect(() => assertDebuggable(flags)).toThrow(`--${Object.keys(flags)[0]}`);
  },
);
