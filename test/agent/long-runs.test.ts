// Runs that outgrow the real budgets, through the real SDKs and the strict servers.
// @module-tag wide
import { expect, it } from 'vitest';
import { systemPrompt } from '../../agent/prompt.ts';
import { cachedShare, modes, task } from '../providers/long-run.ts';
import { note, start } from './histories.ts';

// The benchmark takes 500, also on the second chat server.
it.each(modes.slice(0, -1))('takes 300 turns on %s with store %s, in bounded requests', async (name, store) => {
  const { server, turns, budget, notices } = await start(name, { store });
  await turns(2, note);
  expect(await turns(298)).toMatchObject({ kind: 'calls' });
  const { requests } = server;
  expect(notices.length).toBeGreaterThanOrEqual(2);
  expect(notices.filter((notice) => !/compacted a history|from the model's summary/.test(notice))).toEqual([]);
  for (const { seen, count } of requests.slice(2)) {
    expect(seen).toMatchObject({ system: systemPrompt, picture: { width: 1280 } });
    expect([task, note].filter((words) => !seen?.context.includes(words))).toEqual([]);
    expect(Object.values(count ?? {}).reduce((sum, tokens) => sum + tokens)).toBeLessThan(budget.tokens + 3000);
  }
  // A request that replays the history is all that the client retains of it.
  const largest = (part: typeof requests): number => Math.max(...part.map(({ bytes }) => bytes));
  expect(largest(requests.slice(150))).toBeLessThan(largest(requests.slice(0, 150)) * 1.1);
  expect(cachedShare(requests)).toBeGreaterThan(0.9);
});
