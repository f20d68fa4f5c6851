// What is particular to open models on a chat-completions server.
import * as fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { chooseModel } from '../../agent/models.ts';
import type { ConversationOptions, Outcome } from '../../agent/provider.ts';
import { parseContent } from '../../agent/providers/chat/content.ts';
import { openConversation } from '../../agent/providers/index.ts';
import { peopleTools } from '../../agent/tools/people.ts';
import type { Action } from '../../protocol/actions.ts';
import { type ScriptedCall, type ScriptedReply, type ServerOptions, startModelServer } from '../providers/index.ts';

const size = { width: 100, height: 50 };
const image = sharp({ create: { ...size, channels: 3, background: 'red' } });
const picture = { ...size, png: await image.png().toBuffer() };
const done = { text: 'Done.' };
const raw = (name: string, input?: Record<string, unknown>): ScriptedCall => ({ type: 'raw', name, input });

async function start(script: ScriptedReply[], given: Partial<ConversationOptions> = {}, serving?: ServerOptions) {
  const server = await startModelServer('chat-grid', script, serving);
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  const { model, ...access } = chooseModel(server.model, { ...process.env, ...server.env }, { baseUrl: server.url });
  const conversation = await openConversation(model.provider, {
    ...access,
    model: model.id,
    coordinates: model.coordinates,
    system: 'Prompt',
    tools: peopleTools.map(({ spec }) => spec),
    computer: true,
    store: true,
    pictureSize: size,
    ...given,
  });
  conversation.say('Do the task.', picture);
  const send = () => conversation.send(new AbortController().signal);
  const answer = async (...outcomes: Outcome[]) => {
    conversation.answer({ outcomes, notes: [], picture });
    await send();
    return server.requests.at(-1)?.seen;
  };
  return { server, send, answer };
}

const [at, coordinate] = [{ x: 10, y: 20 }, [10, 20]];

it.each<[string, Record<string, unknown>, Action]>([
  ['key', { keys: ['CTRL', 'A'] }, { type: 'key', keys: 'CTRL+a' }],
  ['key', { keys: 'ctrl+s' }, { type: 'key', keys: 'ctrl+s' }],
  ['left_click', { start_coordinate: null, text: null }, { type: 'click' }],
  ['type', { coordinate: null, text: 'a' }, { type: 'type', text: 'a' }],
  ['triple_click', { coordinate }, { type: 'click', ...at, count: 3 }],
  ['left_click_drag', { start_coordinate: [1, 2], coordinate }, { type: 'drag', path: [{ x: 1, y: 2 }, at] }],
  ['scroll', { pixels: 300 }, { type: 'scroll', dy: -3 }],
  ['scroll', { pixels: -5, coordinate }, { type: 'scroll', ...at, dy: 5 }],
  ['hscroll', { pixels: 200 }, { type: 'scroll', dx: 2 }],
  ['wait', { time: 2 }, { type: 'wait', ms: 2000 }],
])('translates %s %j', async (name, input, action) => {
  const { send } = await start([{ calls: [raw(name, input)] }]);
  expect((await send()).calls.map(({ steps }) => steps)).toEqual([[{ kind: 'action', action }]]);
});

it.each<[string, ScriptedReply]>([
  ['coordinates', { calls: [raw('left_click', { coordinates: coordinate })] }],
  ['coordinate: must be [x, y]', { calls: [raw('left_click', { coordinate: null })] }],
  ['coordinate: must be [x, y]', { calls: [raw('scroll', { coordinate: null, pixels: 3 })] }],
  ['start_coordinate: must be', { calls: [raw('left_click_drag', { start_coordinate: null, coordinate })] }],
  ['"x", "y"', { calls: [raw('scroll', { ...at, pixels: 3 })] }],
  ['no action "teleport"', { calls: [raw('teleport')] }],
  ['success or failure', { calls: [raw('terminate', { status: 'maybe' })] }],
  ['could not be read', { text: '<tool_call>{"name": "computer_use", "arguments": {"action": </tool_call>' }],
])('runs nothing, says "%s", and goes on', async (message, reply) => {
  const { send, answer } = await start([reply, done]);
  expect((await send()).calls).toMatchObject([
    { steps: [{ kind: 'invalid', message: expect.stringContaining(message) }] },
  ]);
  expect((await answer({ status: 'failed', text: 'No.' }))?.results).toEqual([{ status: 'failed', text: 'No.' }]);
});

it.each<[ScriptedCall[], object]>([
  [[raw('answer', { text: '42' })], { kind: 'final', text: '42' }],
  [[raw('terminate', { status: 'success' })], { kind: 'final', text: 'Done.' }],
  [[raw('terminate', { status: 'failure' })], { calls: [{ steps: [{ kind: 'tool', name: 'give_up' }] }] }],
  [
    [raw('screenshot'), raw('terminate', { status: 'success' })],
    { calls: [{ steps: [{ kind: 'action' }] }, { steps: [{ kind: 'invalid' }] }] },
  ],
])('ends as the model says: %j', async (calls, reply) => {
  expect(await (await start([{ calls }])).send()).toMatchObject(reply);
});

it.each([
  '{"name": "computer_use", "arguments": {"action": "type", "text": "007"}}',
  '<function=computer_use>\n<parameter=action>\ntype\n</parameter>\n<parameter=text>\n007\n</parameter>\n</function>',
])('runs a call that the server left in the text: %j', async (call) => {
  const text = `<think>Or <tool_call>${call}</tool_call> twice?</think>Typing.\n<tool_call>\n${call}\n</tool_call>`;
  const { send, answer } = await start([{ text }, done]);
  expect(await send()).toMatchObject({
    text: 'Typing.',
    calls: [{ steps: [{ action: { type: 'type', text: '007' } }] }],
  });
  expect((await answer({ status: 'ok', text: 'OK' }))?.images).toEqual([picture]);
});

it("shows a function's pictures in a user's message, also with no computer function", async () => {
  const calls: ScriptedCall[] = [{ type: 'function', name: 'ask_person', input: {} }];
  const { server, send, answer } = await start([{ calls }, done], { computer: false, effort: 'low' });
  await send();
  expect((await answer({ status: 'failed', text: 'No.', pictures: [picture] }))?.images).toEqual([picture]);
  expect(JSON.stringify(server.requests[0]?.body)).not.toContain('computer_use');
  expect(server.requests[0]?.body.reasoning_effort).toBe('low');
});

it.each(['', 'own-key'])("sends the key %j, and nothing of OpenAI's", async (apiKey) => {
  for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'unrelated');
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'api-key: unrelated');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { server, send } = await start([done], {}, { apiKey });
  await send();
  expect(server.requests[0]?.headers.authorization).toBe(apiKey ? `Bearer ${apiKey}` : undefined);
  expect(JSON.stringify(server.requests[0]?.headers)).not.toContain('unrelated');
});

it.each<[Partial<ConversationOptions>, ScriptedReply, RegExp]>([
  [
    { apiKey: 'wrong' },
    done,
    /^The model server rejected the API key \(401.*Wrong key: \[key\]\): set DESKHAND_MODEL_KEY/,
  ],
  [{ model: 'typo' }, done, /^The model server has no model typo \(404.*\): give --model/],
  [{}, { error: { status: 400, code: 'exceed_context_size_error' } }, /too large/],
  [{}, { error: { status: 400, message: 'At most 4 image(s) may be provided in one request.' } }, /too large/],
  [{}, { fault: 'rubbish' }, /not in the model server's format: check --base-url/],
])('names the fix for %j %j', async (options, reply, message) => {
  await expect((await start([reply], options)).send()).rejects.toThrow(message);
});

it('takes a second cut-off reply in a row for a full context', async () => {
  const { send } = await start([{ stop: 'cut_off' }, { stop: 'cut_off' }]);
  expect((await send()).kind).toBe('again');
  await expect(send()).rejects.toMatchObject({ trouble: 'overflow' });
});

describe('calls in text', () => {
  const tags = [
    '<tool_call>',
    '</tool_call>',
    '<think>',
    '</think>',
    '<function=a>',
    '</function>',
    '<parameter=b>',
    '</parameter>',
  ];
  const rough = fc
    .array(fc.oneof(fc.constantFrom(...tags, '{"name":"a"}', '"', '\n'), fc.string()), { maxLength: 8 })
    .map((parts) => parts.join(''));
  const name = fc.stringMatching(/^[a-z_]{1,12}$/);
  const prose = fc.stringMatching(/^[\w ,.\n]*$/);
  const check = <Values>(property: fc.IProperty<Values>) => fc.assert(property, { seed: 7, numRuns: 300 });

  it('come back as written in JSON, whatever their arguments hold', async () => {
    const call = fc.record({ name, input: fc.record({ text: rough, count: fc.integer() }) });
    await check(
      fc.property(
        prose,
        prose,
        fc.array(call, { minLength: 1, maxLength: 3 }),
        fc.boolean(),
        (thoughts, text, calls, isClosed) => {
          const blocks = calls.map(
            (each) => `<tool_call>\n${JSON.stringify({ name: each.name, arguments: each.input })}\n`,
          );
          const content = `<think>${thoughts}</think>${text}${blocks.join('</tool_call>')}${isClosed ? '</tool_call>' : ''}`;
          expect(parseContent(content, () => false)).toEqual({ thoughts: thoughts.trim(), text: text.trim(), calls });
        },
      ),
    );
  });

  it('come back as written in XML, with the types of their schema', async () => {
    await check(
      fc.property(name, prose, fc.array(fc.integer()), (called, text, point) => {
        const parameters = `<parameter=text>\n${text}\n</parameter>\n<parameter=point>\n${JSON.stringify(point)}\n</parameter>`;
        const content = `<tool_call>\n<function=${called}>\n${parameters}\n</function>\n</tool_call>`;
        expect(parseContent(content, (_, key) => key === 'text').calls).toEqual([
          { name: called, input: { text, point } },
        ]);
      }),
    );
  });

  it('never pass for an answer, however broken', async () => {
    await check(
      fc.property(rough, rough, (before, after) => {
        const { calls, thoughts } = parseContent(`${before}<tool_call>${after}`, () => true);
        expect(calls.length > 0 || thoughts.includes('<tool_call>')).toBe(true);
      }),
    );
  });
});
