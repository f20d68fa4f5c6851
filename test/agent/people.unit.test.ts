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
