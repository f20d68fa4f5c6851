// A provider that stalls, resets or sends rubbish, through each vendor's real SDK.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import sharp from 'sharp';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { type ProviderName, providers } from '../../agent/models.ts';
import { systemPrompt } from '../../agent/prompt.ts';
import { openConversation } from '../../agent/providers/index.ts';
import { type RetryOptions, sendWithRetries } from '../../agent/retry.ts';
import { typing } from '../agent/scripted.ts';
import { startModelServer, vendors } from '../providers/index.ts';

const pictureSize = { width: 1000, height: 500 };
const png = await sharp({ create: { ...pictureSize, channels: 3, background: 'red' } })
  .png()
  .toBuffer();

async function ask(vendor: ProviderName, { url, apiKey }: { url: string; apiKey: string }, retries?: RetryOptions) {
  const options = { model: providers[vendor].defaultModel, apiKey, baseUrl: url, system: systemPrompt, tools: [] };
  const conversation = await openConversation(vendor, {
    ...options,
    pictureSize,
    computer: true,
    coordinates: 'pixels',
    store: true,
  });
  conversation.say('Do the task.', { ...pictureSize, png });
  const notices: string[] = [];
  const report = async (notice: string) => void notices.push(notice);
  return { reply: await sendWithRetries(conversation, new AbortController().signal, report, retries), notices };
}

describe.concurrent.each(vendors)('%s', (vendor) => {
  test('gives the calls of one reply after a reset, rubbish and a stall', async () => {
    const faults = (['reset', 'rubbish', 'stall'] as const).map((fault) => ({ ...typing('lost'), fault }));
    await using server = await startModelServer(vendor, ({ turn }) => faults[turn - 1] ?? typing('kept'));
    const { reply, notices } = await ask(vendor, server, { attemptMs: 1500, totalMs: 100_000 });
    expect(reply.calls.flatMap(({ steps }) => steps)).toMatchObject([{ action: { type: 'type', text: 'kept' } }]);
    expect(notices).toContainEqual(expect.stringContaining('No whole reply came from the provider in 2 s'));
    expect(server.violations).toEqual([]);
  });

  test('gives up on a reply that never ends, and hangs up', async () => {
    let [open, arrived] = [0, 0];
    const contentType = vendor === 'anthropic' ? 'text/event-stream' : 'application/json';
    const server = createServer((_request, response) => {
      open++;
      arrived++;
      response
        .on('close', () => open--)
        .writeHead(200, { 'content-type': contentType })
        .write('\n');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    try {
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
      const asked = ask(vendor, { url, apiKey: 'any' }, { attemptMs: 1500, totalMs: 3000 });
      await expect(asked).rejects.toThrow('No whole reply came from the provider');
      await vi.waitUntil(() => arrived > 0 && open === 0, 30_000);
    } finally {
      server.close().closeAllConnections();
    }
  });
});

test("by default, a provider that never answers is given up within half of a run's hour", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const hungUp: AbortSignal[] = [];
  const silent = { send: (signal: AbortSignal) => new Promise<never>(() => hungUp.push(signal)) };
  const failed = vi.fn<(error: unknown) => void>();
  sendWithRetries(silent, new AbortController().signal, async () => undefined).catch(failed);
  await vi.advanceTimersByTimeAsync(15 * 60_000);
  // The pause before the second attempt is on the real clock.
  while (hungUp.length < 2) await setImmediate();
  await vi.advanceTimersByTimeAsync(14 * 60_000);
  expect(failed.mock.calls).toMatchObject([[{ message: expect.stringContaining('No whole reply') }]]);
  expect(hungUp.map(({ aborted }) => aborted)).toEqual([true, true]);
});
