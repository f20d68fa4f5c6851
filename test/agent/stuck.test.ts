import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { stuckWarning } from '../../agent/stuck.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { Desktop } from '../../library/desktop.ts';
import type { ScriptedCall, Seen } from '../providers/index.ts';
import { replies, runReplies } from './calls.ts';

let computer: LocalComputer;
let desktop: Desktop;
beforeAll(async () => {
  computer = await LocalComputer.launch();
  desktop = await Desktop.on(computer);
});
afterAll(() => computer.close());
beforeEach(() => desktop.reset());

const key = (keys: string): ScriptedCall => ({ type: 'key', keys });
const turns = (count: number, make: (turn: number) => ScriptedCall) =>
  Array.from({ length: count }, (_, turn) => replies(make(turn)));
const warnings = (seen: Seen[]) => seen.filter(({ text }) => text.includes(stuckWarning)).length;

async function openLongText() {
  await desktop.writeFile('~/long.txt', Array.from({ length: 2000 }, (_, index) => `line ${index}`).join('\n'));
  await desktop.open(['mousepad', '~/long.txt']);
}

test('clicking about one dead spot is told once, and then ends as a limit', async () => {
  const script = turns(30, (turn) => ({ type: 'click', x: 300 + (turn % 3), y: 200 }));
  const { result, seen } = await runReplies(computer, 'openai', script, { approvalTimeoutMs: 1 });
  expect(result).toMatchObject({ status: 'limit', reason: expect.stringContaining('stuck'), turns: 8 });
  expect(warnings(seen)).toBe(1);
});

test('a cycle of screens calls a person, whose hint reaches the model', async () => {
  await openLongText();
  const script = turns(12, (turn) => key(turn % 2 ? 'ctrl+Home' : 'ctrl+End'));
  const alsoAsk = async () => ({ decision: 'approved' as const, note: 'Use Find.' });
  const { result, seen, trace } = await runReplies(computer, 'anthropic', script, { alsoAsk });
  expect(trace.all('approval.asked')).toMatchObject([{ kind: 'help' }]);
  expect(seen.filter(({ text }) => text.includes('Use Find.'))).toHaveLength(1);
  expect(result.status).toBe('done');
});

test('paging through a document is not stuck', async () => {
  await openLongText();
  const { result, seen } = await runReplies(
    computer,
    'gemini',
    turns(12, () => key('Page_Down')),
    { approvalTimeoutMs: 1 },
  );
  expect([result.status, warnings(seen)]).toEqual(['done', 0]);
});
