import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DeskhandError } from '../../base/errors.ts';
import type { Call } from '../../flow/service/call.ts';
import { plainNameAmong } from '../../server/mcp/names.ts';
import type { Serving } from '../../server/mcp/served.ts';
import { connectionTo } from '../../server/mcp/server.ts';
import { clientOn } from './mcp-client.ts';

const flows = [{ name: 'add', title: 'Add', vars: ['idempotency_key', 'Größe', '__proto__'], outputs: [] }];
const pending: Call = { id: 'c1', flow: 'add', status: 'pending', outputs: {}, inDoubt: false };

/** With a desktop that never finishes starting. */
async function connect(ended: () => Promise<Call>, isCaller = false) {
  const accept = vi.fn<NonNullable<Serving['calls']>['accept']>(async () => ({ call: pending, ended: ended() }));
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await connectionTo(new Promise(() => undefined), '.', { calls: { flows, accept }, isCaller }).server.connect(ours);
  const mcp = await clientOn(theirs);
  onTestFinished(() => mcp.client.close());
  const names = (await mcp.client.listTools()).tools[0]?.inputSchema.required ?? [];
  return { ...mcp, accept, args: Object.fromEntries(names.map((name, at) => [name, `${at}`])) };
}

test('any names become plain ones that differ, and a new name never takes over an old spelling', async () => {
  const name = fc.oneof(fc.string({ unit: 'grapheme', size: 'large' }), fc.stringMatching(/^[aé_ .1-]{0,4}$/));
  await fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 1 }), (names) => {
      const plain = names.map(plainNameAmong(names, ['a']));
      expect(new Set([...plain, 'a']).size).toBe(names.length + 1);
      for (const each of plain) expect(each).toMatch(/^[A-Za-z]\w{0,47}$/);
      expect(names.slice(1).map(plainNameAmong(names.slice(1), ['a']))).not.toContain(plain[0]);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('a call passes a desktop tool that hangs, reports progress, and keeps its key apart from its variables', async () => {
  const end = Promise.withResolvers<Call>();
  const { client, accept, args } = await connect(() => end.promise);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  client.callTool({ name: 'screenshot' }).catch(() => undefined);
  const options = { onprogress: vi.fn(), timeout: 15_000, resetTimeoutOnProgress: true };
  const answer = client.callTool(
    { name: 'flow_add', arguments: { ...args, idempotency_key: 'k' } },
    undefined,
    options,
  );
  await vi.advanceTimersByTimeAsync(35_000);
  end.resolve({ ...pending, status: 'done' });
  expect((await answer).structuredContent).toMatchObject({ status: 'done' });
  const [, vars, { key } = {}] = accept.mock.calls[0] ?? [];
  expect([JSON.stringify(vars), key]).toEqual(['{"idempotency_key":"0","Größe":"1","__proto__":"2"}', 'k']);
});

test.each([
  [{ status: 'uncertain', inDoubt: true }, /^uncertain: .*Do not send it again/],
  [{ status: 'failed', inDoubt: false }, /^failed: Nothing was stored/],
  [new DeskhandError('not_ready', 'The server is stopping.'), /^not_ready: .*\nKeep its key/],
  [new Error('It showed Balance 7'), /^internal: .*\n.*Do not send it again/],
] as const)('a caller is told what to do after %o', async (end, advice) => {
  const ended = async () => (end instanceof Error ? Promise.reject(end) : { ...pending, ...end });
  const { call, args } = await connect(ended, true);
  const { isError, text } = await call('flow_add', args);
  expect([isError, text]).toEqual([true, expect.stringMatching(advice)]);
  expect(text).not.toContain('Balance');
});
