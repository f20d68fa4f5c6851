// The adapters, through the vendors' real SDKs, against the strict servers. No desktop is needed.
import { inspect } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { type ProviderName, providers } from '../../agent/models.ts';
import { systemPrompt } from '../../agent/prompt.ts';
import type { Outcome, ToolSpec } from '../../agent/provider.ts';
import { replayOf } from '../../agent/providers/openai/replay.ts';
import { sendWithRetries } from '../../agent/retry.ts';
import { type ScriptedCall, type ScriptedReply, vendors } from '../providers/index.ts';
import { after, before, click, done, failed, never, ok, plain, skipped, start } from './conversation.ts';
import { translations, untranslatable } from './translations.ts';

describe.each(vendors)('%s', (vendor) => {
  it('sends the prompt, the task, the screen and give_up, and reads the answer', async () => {
    const { server, send } = await start(vendor, [{ text: 'It is 42.', reasoning: 'Six sevens.' }]);
    expect(await send()).toMatchObject({ kind: 'final', text: 'It is 42.', reasoning: 'Six sevens.', calls: [] });
    expect(server.requests.map(({ seen }) => seen)).toMatchObject([
      { system: systemPrompt, functions: ['give_up'], text: 'Do the task.', images: [before] },
    ]);
  });

  it.each(translations[vendor])('translates %s %j', async (name, input, ...actions) => {
    const { send } = await start(vendor, [{ calls: [{ type: 'raw', name, input }] }]);
    const { calls } = await send();
    expect(calls.map(({ steps }) => steps)).toEqual([actions.map((action) => ({ kind: 'action', action }))]);
  });

  it('has a translation for every action of the protocol', () => {
    const names = new Set(translations[vendor].map(([name]) => name));
    expect(names.size).toBe({ anthropic: 17, openai: 9, gemini: 17 }[vendor]);
  });

  it.each(untranslatable[vendor])('will not run %s %j', async (name, input, message) => {
    const { send } = await start(vendor, [{ calls: [{ type: 'raw', name, input }] }]);
    const { calls } = await send();
    expect(calls.map(({ steps }) => steps)).toEqual([[{ kind: 'invalid', message: expect.stringContaining(message) }]]);
  });

  it('tells our own function from one that does not exist', async () => {
    const input = { reason: 'No such app.' };
    const calls = ['give_up', 'format_disk'].map((name): ScriptedCall => ({ type: 'function', name, input }));
    const { send } = await start(vendor, [{ calls }]);
    expect((await send()).calls).toMatchObject([
      { steps: [{ kind: 'tool', name: 'give_up', input }] },
      { steps: [{ kind: 'invalid', message: expect.stringContaining('format_disk') }] },
    ]);
  });

  it('shows the new screen and our notes after each batch, turn after turn', async () => {
    const turn = { calls: [click, click], separate: true, reasoning: 'Click twice.' };
    const { send, answer } = await start(vendor, [turn, turn, turn, done]);
    await send();
    for (const picture of [after, before, after]) {
      const { seen } = await answer([ok, ok], ['Half a pair: \ud83d'], picture);
      expect(seen).toMatchObject({ picture, text: 'Half a pair: \ufffd' });
      expect(seen?.results.map(({ status }) => status)).toEqual(['ok', 'ok']);
    }
  });

  describe.each([true, false])('with computer %s', (computer) => {
    const shape = (required: string[]) => ({
      type: 'object',
      properties: { command: { type: 'string' }, mode: { type: 'string', enum: ['a', 'b'] } },
      required,
      additionalProperties: false,
    });
    const tools: ToolSpec[] = [
      { name: 'bash', description: 'Runs it.', parameters: shape(['command']), native: 'bash_20250124' },
      { name: 'exec_py', description: 'Runs it.', parameters: shape(['command', 'mode']) },
    ];
    const turn: ScriptedReply = { calls: [{ type: 'function', name: 'bash', input: { command: 'ls' } }] };

    it.each([ok, failed])('shows the pictures of a function that is $status, and the new screen', async (outcome) => {
      const pictures = [await plain('green', { width: 30, height: 20 })];
      const { send, answer } = await start(vendor, [turn, turn, done], { computer, tools });
      expect((await send()).calls).toMatchObject([{ steps: [{ kind: 'tool', name: 'bash' }] }]);
      const { seen, body } = await answer([{ ...outcome, pictures }]);
      expect(seen).toMatchObject({ functions: ['bash', 'exec_py'], picture: after, results: [outcome], text: '' });
      expect(seen?.images).toContainEqual(pictures[0]);
      const declared = JSON.stringify(body.tools);
      expect(declared.includes('computer')).toBe(computer);
      expect(declared.includes('bash_20250124')).toBe(vendor === 'anthropic');
      expect(declared.includes('"strict":true')).toBe(vendor === 'openai' && !computer);
      expect((await answer([outcome])).seen?.images).toHaveLength(vendor === 'gemini' && computer ? 1 : 0);
    });
  });

  it('gives no calls from a cut-off reply, and goes on without it', async () => {
    const { server, send } = await start(vendor, [{ calls: [click, click], stop: 'cut_off' }, done]);
    expect(await send()).toMatchObject({
      kind: 'again',
      calls: [],
      usage: { outputTokens: 100 },
      warnings: [expect.stringContaining('cut off')],
    });
    expect(await send()).toMatchObject({ kind: 'final' });
    expect(server.requests[1]?.seen).toMatchObject({ text: 'Do the task.', results: [] });
  });

  it.each<[string, ScriptedReply]>([
    ['half an answer', { text: 'The answer is', stop: 'cut_off' }],
    ['commentary', { text: 'Let me look.', stop: 'commentary' }],
    ['an empty reply', {}],
  ])('does not take %s for the answer', async (_name, reply) => {
    const { send } = await start(vendor, [reply, done]);
    expect(await send()).toMatchObject({ kind: 'again', calls: [] });
    expect(await send()).toMatchObject({ kind: 'final', text: 'Done.' });
  });

  it('reports a refusal with its reason, and none of its calls', async () => {
    const { send } = await start(vendor, [{ stop: 'refusal', text: 'Not that.', calls: [click] }]);
    expect(await send()).toMatchObject({ kind: 'refused', text: expect.stringContaining('Not that.'), calls: [] });
  });

  it('counts each token once', async () => {
    const cacheWriteTokens = vendor === 'gemini' ? 0 : 300;
    const usage = { inputTokens: 10, cacheReadTokens: 2000, cacheWriteTokens, outputTokens: 45 };
    const { send } = await start(vendor, [{ ...done, usage }]);
    expect((await send()).usage).toEqual(usage);
  });

  it('names the variable of a wrong key, and never quotes the key', async () => {
    const { failure } = await start(vendor, [], { apiKey: 'wrong-secret-123' });
    const error = await failure();
    expect(error).toMatchObject({ code: 'bad_key', retryable: false });
    expect(error.message).toContain(`Wrong key: [key]): set ${providers[vendor].keyVariable}`);
    expect(inspect(error)).not.toContain('wrong-secret-123');
  });

  it('blanks the key where another error quotes it', async () => {
    const script: ScriptedReply[] = [];
    const { server, failure } = await start(vendor, script);
    script.push({ error: { status: 400, message: `Bad header ${server.apiKey}` } });
    const error = await failure();
    expect(error.message).toContain('Bad header [key]');
    expect(inspect(error)).not.toContain(server.apiKey);
  });

  it('sends no credential but its key', async () => {
    for (const name of ['ANTHROPIC_AUTH_TOKEN', 'OPENAI_ADMIN_KEY', 'GOOGLE_API_KEY']) vi.stubEnv(name, 'unrelated');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { server, send } = await start(vendor, [done]);
    await send();
    expect(JSON.stringify(server.requests[0]?.headers)).not.toContain('unrelated');
  });

  it('says which model is unknown', async () => {
    const model = `${providers[vendor].defaultModel}-typo`;
    const { failure } = await start(vendor, [], { model });
    const message = expect.stringContaining(model);
    expect(await failure()).toMatchObject({ code: 'unknown_model', retryable: false, message });
  });

  const spent = { anthropic: 'enforced_spend_limit_reached', openai: 'insufficient_quota', gemini: 'quota_exceeded' };
  it.each([{ status: 400 }, { status: 403 }, { status: 413 }, { status: 429, code: spent[vendor] }])(
    'does not retry %j',
    async (error) => {
      const { server, conversation } = await start(vendor, [{ error }]);
      await expect(sendWithRetries(conversation, never, async () => {})).rejects.toThrow(String(error.status));
      expect(server.requests).toHaveLength(1);
    },
  );

  it.each<ScriptedReply>([
    { error: { status: 429 } },
    { error: { status: 500 } },
    { error: { status: 503 } },
    { error: { status: 529 } },
    { error: { status: 500, inBody: true }, calls: [click] },
    { fault: 'broken', calls: [click] },
    { fault: 'reset' },
    { fault: 'rubbish' },
  ])('can send the same request again after %j', async (trouble) => {
    const { server, conversation, send, failure } = await start(vendor, [{ calls: [click] }, trouble, done]);
    await send();
    conversation.answer({ outcomes: [ok], notes: [], picture: after });
    expect(await failure()).toMatchObject({ code: 'provider_error', retryable: true });
    expect(server.requests).toHaveLength(2);
    expect(await send()).toMatchObject({ kind: 'final' });
    expect(server.requests[2]?.body).toEqual(server.requests[1]?.body);
  });

  it('reads how long to wait', async () => {
    const { failure } = await start(vendor, [{ error: { status: 429, retryAfterSeconds: 7 } }]);
    expect((await failure()).retryAfterMs).toBe(7000);
  });

  it('stops after seven attempts, having reported each retry', async () => {
    const script = Array.from({ length: 7 }, () => ({ error: { status: 503, retryAfterSeconds: 0 } }));
    const { server, conversation } = await start(vendor, script);
    const reports: string[] = [];
    const sending = sendWithRetries(conversation, never, async (report) => void reports.push(report));
    await expect(sending).rejects.toThrow('503');
    expect([server.requests.length, reports.length]).toEqual([7, 6]);
  });

  it('stops waiting for a reply when it is cancelled', async () => {
    const { server, conversation } = await start(vendor, [{ fault: 'stall' }]);
    const cancel = new AbortController();
    const sending = conversation.send(cancel.signal);
    await expect.poll(() => server.requests[0]?.seen).toBeDefined();
    cancel.abort(new Error('Enough.'));
    await expect(sending).rejects.toThrow('Enough.');
  });
});

describe.each(['openai', 'gemini'] as const)('%s', (vendor) => {
  it.each([true, false])(
    'with store %s, passes a safety check on, and acknowledges only what a person approved',
    async (store) => {
      const calls = [click, { ...click, confirm: 'It pays.' }, { ...click, confirm: 'It sends.' }];
      const { send, answer } = await start(vendor, [{ calls }, done], { store });
      expect((await send()).calls.map(({ confirmation }) => confirmation)).toEqual([
        undefined,
        'It pays.',
        'It sends.',
      ]);
      const { seen, body } = await answer([ok, { ...failed, approved: true }, skipped]);
      expect(body.store).toBe(store);
      expect(seen?.results.map(({ acknowledged }) => acknowledged)).toEqual([undefined, true, false]);
    },
  );
});

async function answerMixedBatch(vendor: ProviderName) {
  const { send, answer } = await start(vendor, [{ calls: [click, click, click], separate: true }, done]);
  const ids = (await send()).calls.map(({ id }) => id);
  return { ids, ...(await answer([ok, failed, skipped])) };
}

function lastContent(body: Record<string, unknown>): unknown {
  return (body.messages as { content: unknown }[]).at(-1)?.content;
}

const data = after.png.toString('base64');

describe('the form of Anthropic', () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
  const words = (text: string) => [{ type: 'text', text }];

  it('has text-only errors, the exact skip sentence, and the screen after the results', async () => {
    const { ids, body } = await answerMixedBatch('anthropic');
    const result = (index: number) => ({ type: 'tool_result', tool_use_id: ids[index], toolset_name: 'computer' });
    expect(lastContent(body)).toEqual([
      { ...result(0), content: words('OK') },
      { ...result(1), is_error: true, content: words('It broke.') },
      { ...result(2), is_error: true, content: words('Not executed: an earlier computer action in this turn failed.') },
      { ...image, transformations: { oversized_image: 'error' } },
    ]);
  });

  it.each<[ScriptedCall, Outcome]>([
    [click, ok],
    [{ type: 'screenshot' }, { ...ok, picture: after }],
  ])('ends a batch of %j with one screenshot, in its last result', async (call, outcome) => {
    const { send, answer } = await start('anthropic', [{ calls: [click, call] }, done]);
    await send();
    const { body } = await answer([ok, outcome]);
    expect(lastContent(body)).toMatchObject([{ content: words('OK') }, { content: [...words('OK'), image] }]);
  });

  it('answers a zoom of a still screen with the zoom alone', async () => {
    const zoom = await plain('green', { width: 500, height: 500 });
    const calls: ScriptedCall[] = [{ type: 'raw', name: 'zoom', input: { region: [0, 0, 50, 50] } }];
    const { send, answer } = await start('anthropic', [{ calls }, done]);
    await send();
    expect((await answer([{ ...ok, picture: zoom }], [], before)).seen?.images).toEqual([zoom]);
  });

  it('runs none of a batch that came as one call named computer', async () => {
    const calls: ScriptedCall[] = [{ type: 'function', name: 'computer', input: { action: 'left_click' } }, click];
    const { send, answer } = await start('anthropic', [{ calls }, done]);
    expect((await send()).calls[0]?.steps).toMatchObject([{ kind: 'invalid' }]);
    expect((await answer([failed, skipped])).seen?.results).toMatchObject([
      { status: 'failed' },
      { status: 'skipped' },
    ]);
  });

  it('marks the prompt, the end of the previous request and its own end for caching', async () => {
    const { send, answer } = await start('anthropic', [{ calls: [click] }, { calls: [click] }, done]);
    await send();
    await answer([ok]);
    const { body } = await answer([ok]);
    const marked = { cache_control: { type: 'ephemeral' } };
    expect(body).toMatchObject({ ...marked, system: [marked], messages: [{}, {}, { content: [marked] }, {}, {}] });
    expect(JSON.stringify(body).match(/cache_control/g)).toHaveLength(3);
  });

  it('allows more output after a cut-off reply', async () => {
    const { server, send } = await start('anthropic', [{ calls: [click], stop: 'cut_off' }, done]);
    await send();
    await send();
    expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([16_000, 32_000]);
  });
});

describe('the form of OpenAI', () => {
  it('has a screenshot for each call, then a message that says what went wrong', async () => {
    const { ids, body } = await answerMixedBatch('openai');
    const output = { type: 'computer_screenshot', image_url: `data:image/png;base64,${data}`, detail: 'original' };
    const texts = ['Call 2 of 3 failed: It broke.', 'Call 3 of 3 was skipped: Not executed.'];
    expect(body.previous_response_id).toBe('resp_1');
    expect(body.input).toEqual([
      ...ids.map((call_id) => ({ type: 'computer_call_output', call_id, output })),
      { type: 'message', role: 'user', content: texts.map((text) => ({ type: 'input_text', text })) },
    ]);
  });

  it('keeps the actions of one call together and in order', async () => {
    const { send } = await start('openai', [{ calls: [click, { type: 'type', text: 'a' }] }]);
    expect((await send()).calls).toMatchObject([{ steps: [{ action: click }, { action: { type: 'type' } }] }]);
  });

  it('gives no calls when one is unfinished in a finished response', async () => {
    const output = [{ type: 'computer_call', call_id: 'c', status: 'incomplete', actions: [click] }];
    const { send } = await start('openai', [{ patch: { output } }]);
    expect(await send()).toMatchObject({ kind: 'again', calls: [] });
  });

  it('replays calls without what the API refuses back, and drops one with no actions', async () => {
    const call = { type: 'computer_call', call_id: 'c', status: 'completed', pending_safety_checks: [] };
    const output = [{ ...call, action: click, created_by: 'model' }];
    expect(replayOf({ output })).toEqual([{ ...call, pending_safety_checks: undefined, actions: [click] }]);
    const { send } = await start('openai', [{ patch: { output: [call] } }, done], { store: false });
    expect([(await send()).kind, (await send()).kind]).toEqual(['again', 'final']);
  });

  it("goes on without the images in functions' results where they are not allowed", async () => {
    const calls: ScriptedCall[] = [{ type: 'function', name: 'give_up', input: {} }];
    const error = { status: 400, message: 'Computer tool cannot use multiple image inputs.' };
    const { server, send, answer } = await start('openai', [{ calls }, { error }, done]);
    await send();
    expect((await answer([ok])).seen?.images).toEqual([after]);
    expect((await send()).kind).toBe('final');
    expect(server.requests[2]?.seen).toMatchObject({ results: [ok], images: [] });
    expect(JSON.stringify(server.requests[2]?.body)).toContain('Take a screenshot');
  });

  it('ends for good when safety monitoring steps in', async () => {
    const { failure } = await start('openai', [{ error: { status: 403, code: 'misalignment_policy_violation' } }]);
    expect(await failure()).toMatchObject({ retryable: false, message: expect.stringContaining('safety monitoring') });
  });

  it('goes on without summaries where they are not allowed', async () => {
    const { server, send } = await start('openai', [{ error: { status: 400, param: 'reasoning.summary' } }, done]);
    expect([(await send()).kind, (await send()).kind]).toEqual(['again', 'final']);
    expect(server.requests[1]?.body.reasoning).toEqual({ effort: 'low' });
  });
});

describe('the form of Gemini', () => {
  it('has a PNG first in every result, then a JSON report', async () => {
    const { ids, body } = await answerMixedBatch('gemini');
    const result = (index: number, report: object) => ({
      type: 'function_result',
      call_id: ids[index],
      name: 'click',
      result: [
        { type: 'image', mime_type: 'image/png', data },
        { type: 'text', text: JSON.stringify({ url: 'about:desktop', ...report }) },
      ],
    });
    expect(body.previous_interaction_id).toBe('interaction_1');
    expect(body.input).toEqual([
      result(0, { output: 'OK' }),
      { ...result(1, { error: 'It broke.' }), is_error: true },
      { ...result(2, { error: 'Not executed.', skipped: true }), is_error: true },
    ]);
  });

  it('tries again after a malformed call, though it comes as a 400', async () => {
    const { failure } = await start('gemini', [{ error: { status: 400, code: 'malformed_tool_call' } }]);
    expect((await failure()).retryable).toBe(true);
  });

  it('takes a blocked request as a refusal', async () => {
    const { send } = await start('gemini', [{ error: { status: 400, code: 'prohibited_content' } }]);
    expect((await send()).kind).toBe('refused');
  });

  it('knows a wrong key that comes as a 400', async () => {
    const { failure } = await start('gemini', [{ error: { status: 400, message: 'API key not valid.' } }]);
    expect((await failure()).code).toBe('bad_key');
  });
});
