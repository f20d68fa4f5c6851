// An adapter's conversation with a strict server. No desktop is needed.
import { inspect } from 'node:util';
import sharp from 'sharp';
import { expect, onTestFinished } from 'vitest';
import type { ProviderName } from '../../agent/models.ts';
import { systemPrompt } from '../../agent/prompt.ts';
import { type ConversationOptions, type Outcome, ProviderError } from '../../agent/provider.ts';
import { openConversation } from '../../agent/providers/index.ts';
import { peopleTools } from '../../agent/tools/people.ts';
import type { Picture } from '../../protocol/computer.ts';
import { type ScriptedCall, type ScriptedReply, type ServerOptions, startModelServer } from '../providers/index.ts';

const pictureSize = { width: 1000, height: 500 };
export const never = new AbortController().signal;

export async function plain(background: string, size = pictureSize): Promise<Picture> {
  const image = sharp({ create: { ...size, channels: 3, background } });
  return { ...size, png: await image.png().toBuffer() };
}

export const [before, after] = [await plain('red'), await plain('blue')];
export const click: ScriptedCall = { type: 'click', x: 10, y: 20 };
export const done: ScriptedReply = { text: 'Done.' };
export const ok: Outcome = { status: 'ok', text: 'OK' };
export const failed: Outcome = { status: 'failed', text: 'It broke.' };
export const skipped: Outcome = { status: 'skipped', text: 'Not executed.' };

/** A conversation that has been given its task. The test fails if it breaks one of the server's rules. */
export async function start(
  vendor: ProviderName,
  script: ScriptedReply[],
  options: Partial<ConversationOptions> = {},
  serverOptions: ServerOptions = {},
) {
  const server = await startModelServer(vendor, script, serverOptions);
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  const { model, apiKey, url: baseUrl } = server;
  const settings = {
    model,
    apiKey,
    baseUrl,
    system: systemPrompt,
    tools: peopleTools.slice(0, 1).map(({ spec }) => spec),
    pictureSize,
    computer: true,
    coordinates: 'pixels' as const,
    store: true,
    effort: 'low',
    ...options,
  };
  const conversation = await openConversation(vendor, settings);
  conversation.say('Do the task.', before);
  const send = () => conversation.send(never);
  return {
    server,
    conversation,
    send,
    failure: async (): Promise<ProviderError> => {
      const error = await send().catch((thrown: unknown) => thrown);
      if (error instanceof ProviderError) return error;
      throw new Error(`Expected a ProviderError, and got ${inspect(error)}`);
    },
    answer: async (outcomes: Outcome[], notes: string[] = [], picture = after) => {
      conversation.answer({ outcomes, notes, picture });
      await send();
      const { body = {}, seen } = server.requests.at(-1) ?? {};
      return { body, seen };
    },
  };
}
