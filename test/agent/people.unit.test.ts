import { afterEach, expect, test, vi } from 'vitest';
import { Budget } from '../../agent/budget.ts';
import { findModel } from '../../agent/models.ts';
import { sourceOf } from '../../desktop/guard/provenance.ts';

afterEach(() => vi.useRealTimers());

test.each([
  ['ACME ltd\n', 'task'],
  ['100\tacme', 'task'],
  ['東京', 'task'],
  ['555-0199', 'person'],
  ['Acme\t555 0199', 'person'],
  ['10', 'unknown'],
  ['Acme\t555-0100', 'unknown'],
])('%j came from: %s', (text, source) => {
  expect(sourceOf(text, { task: ['Pay Acme Ltd. $100 in 東京都'], person: ['Use (555) 0199'] })).toBe(source);
});

test.each([
  ['200', 'Pay 1,200.'],
  ['200', "Pay 1'200."],
  ['200', 'Pay 1\u202f200.'],
  ['200', 'Pay 200.50.'],
  ['50', 'Pay .50.'],
  ['200', 'Book -200.'],
  ['200', 'Book −$200.'],
  ['200', 'Book 200- today.'],
  ['-200', 'Book 200.'],
  ['1.200', 'Pay 1,200.'],
  ['€200', 'Pay $200.'],
  ['200円', '1,200円を払う'],
  ['INV-7', 'Pay INV-7-2.'],
  ['Ann', 'Pay Anna.'],
  ['Ann', 'Pay Ann-Marie.'],
  ['ann@shop.example', 'Write to jo.ann@shop.example.'],
  ['12/03', 'Due 12/03/2027.'],
  ['-', 'Pay 200.'],
])('%j is not from the task %j', (text, task) => {
  expect(sourceOf(text, { task: [task], person: [] })).toBe('unknown');
});

test.each(['1,200', '-200.50', 'INV-7-2', 'Ann', 'ann@shop.example', 'Bolt', '7', '300'])(
  '%j is whole in its task',
  (text) => {
    const task = 'Pay Ann’s "INV-7-2" ($1,200), book -200.50, and tell ann@shop.example.\nAcme,Bolt,7\n300円';
    expect(sourceOf(text, { task: [task], person: [] })).toBe('task');
  },
);

test("waiting for a person stops the run's clock", async () => {
  vi.useFakeTimers();
  const budget = new Budget({ timeoutMs: 1000 }, findModel('claude-sonnet-5-6'));
  budget.startClock();
  vi.advanceTimersByTime(600);
  await budget.offTheClock(async () => vi.advanceTimersByTime(60_000));
  vi.advanceTimersByTime(399);
  expect(budget.signal.aborted).toBe(false);
  vi.advanceTimersByTime(1);
  expect(budget.signal.reason).toMatchObject({ status: 'limit' });
});
