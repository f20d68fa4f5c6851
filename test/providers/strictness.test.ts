// The servers are worth only what they reject. Each case spoils a hand-made request in one way.
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import type { ProviderName } from '../../agent/models.ts';
import { type ModelServer, startModelServer, vendors } from './index.ts';

type Body = Record<string, unknown>;
type Requests = { path: string; first: Body; second: (firstReply: string) => Body };
/** Text to replace in the JSON of the second request, its replacement, and part of the complaint. */
type Spoiler = [from: string | RegExp, to: string, complaint: string];

async function png(width: number, height: number): Promise<string> {
  const image = sharp({ create: { width, height, channels: 3, background: 'red' } });
  return (await image.png().toBuffer()).toString('base64');
}

const [data, huge] = [await png(80, 60), await png(2600, 60)];
const task = { type: 'text', text: 'Task' };

function anthropic(): Requests {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
  const member = { toolset_name: 'computer' };
  const opening = { role: 'user', content: [task] };
  const first = { max_tokens: 100, stream: true, tools: [{ type: 'computer_toolset_20260801' }], messages: [opening] };
  const use = { type: 'tool_use', id: 'toolu_1_0', name: 'left_click', input: { coordinate: [1, 1] }, ...member };
  const result = { type: 'tool_result', ...member, tool_use_id: use.id, content: [image] };
  const second = (reply: string) => {
    const thinking = { type: 'thinking', thinking: '', signature: /signature_1_\w+/.exec(reply)?.[0] };
    const added = [
      { role: 'assistant', content: [thinking, use] },
      { role: 'user', content: [result] },
    ];
    return { ...first, messages: [opening, ...added] };
  };
  return { path: '/v1/messages', first, second };
}

function openai(): Requests {
  const first = {
    tools: [{ type: 'computer' }],
    input: [{ role: 'user', content: [{ ...task, type: 'input_text' }] }],
  };
  const output = { type: 'computer_screenshot', image_url: `data:image/png;base64,${data}`, detail: 'original' };
  const input = [{ type: 'computer_call_output', call_id: 'call_resp_1_0', output }];
  return { path: '/responses', first, second: () => ({ ...first, previous_response_id: 'resp_1', input }) };
}

function gemini(): Requests {
  const tools = [{ type: 'computer_use', environment: 'desktop' }];
  const first = { tools, system_instruction: 'Prompt', input: [{ type: 'user_input', content: [task] }] };
  const result = [
    { type: 'image', mime_type: 'image/png', data },
    { type: 'text', text: '{}' },
  ];
  const input = [{ type: 'function_result', call_id: 'call_interaction_1_0', name: 'click', result }];
  const second = () => ({ ...first, previous_interaction_id: 'interaction_1', input });
  return { path: '/v1/interactions', first, second };
}

const requests = { anthropic: anthropic(), openai: openai(), gemini: gemini() };
const sampling: Spoiler = ['"tools"', '"temperature":0,"tools"', 'temperature'];
const wrongType: Spoiler = ['image/png', 'image/jpeg', 'image/'];
const messageImage = `{"type":"input_image","image_url":"data:image/png;base64,${data}","detail":"original"}`;

const spoilers: Record<ProviderName, Spoiler[]> = {
  anthropic: [
    sampling,
    wrongType,
    ['20260801"', '20260801","display_width_px":80', 'display_width_px'],
    ['computer_toolset_20260801', 'computer_20251124', 'tools.0'],
    ['"tools"', '"thinking":{"type":"disabled"},"tools"', 'thinking'],
    ['"tool_use_id":"toolu_1_0"', '"tool_use_id":"other"', 'ids were found without'],
    ['"tool_result","toolset_name":"computer"', '"tool_result"', 'toolset_name'],
    ['"tool_result"', '"tool_result","is_error":true', 'text only'],
    ['{"type":"tool_result"', '{"type":"text","text":"Hi"},{"type":"tool_result"', 'must come before'],
    [data, huge, "over the model's limit"],
    ['"thinking":""', '"thinking":"Edited"', 'cannot be modified'],
    ['signature_1_', 'forged_', 'Invalid `signature`'],
    ['"Task"', '"Another task"', 'bound to a different conversation'],
    ['"Task"', '"\\ud83d"', 'lone surrogate'],
  ],
  openai: [
    sampling,
    wrongType,
    ['"computer"', '"computer","display_width":80', 'display_width'],
    ['"computer"', '"computer_use_preview"', 'tools.0'],
    ['{"type":"computer"}', '', 'must be declared'],
    ['call_resp_1_0', 'other', 'No tool output found for computer call'],
    [',"detail":"original"', '', 'detail'],
    ['"detail"', '"error":"It broke","detail"', 'error'],
    ['"output"', '"acknowledged_safety_checks":[],"output"', 'acknowledged_safety_checks'],
    ['"output"', '"acknowledged_safety_checks":[{"id":"a"}],"output"', 'invented'],
    ['"input":[', `"input":[{"role":"user","content":[${messageImage},${messageImage}]},`, 'multiple image inputs'],
    ['"resp_1"', '"resp_9"', 'previous_response_not_found'],
  ],
  gemini: [
    sampling,
    wrongType,
    ['system_instruction', 'systemInstruction', 'systemInstruction'],
    ['"desktop"', '"ENVIRONMENT_DESKTOP"', 'environment'],
    ['"tools":[', '"tools":[{"type":"function","name":"click","parameters":{"type":"object"}},', 'predefined name'],
    [/"input":\[(.*)\],/, '"input":[$1,$1],', 'number of function response parts'],
    ['"name":"click"', '"name":"move"', 'must be the result of click'],
    ['"result":[', '"result":[{"type":"text","text":"{}"},', 'to contain an image'],
    ['"{}"', '"{\\"safety_acknowledgement\\":true}"', 'Nobody asked'],
    ['"Prompt"', '"Another prompt"', 'changed'],
    ['"tools"', '"generation_config":{"thinking_level":"minimal"},"tools"', 'minimal'],
    ['"data":"', '"data":"data:image/png;base64,', 'bare base64'],
    ['"interaction_1"', '"interaction_9"', 'not found'],
  ],
};

function post(server: ModelServer, path: string, body: string, key = server.apiKey): Promise<Response> {
  const keys = { 'x-api-key': key, authorization: `Bearer ${key}`, 'x-goog-api-key': key };
  return fetch(server.url + path, { method: 'POST', body, headers: { ...keys, 'anthropic-version': '2026-10-21' } });
}

describe.each(vendors)('the %s server', (vendor) => {
  const { path, first, second } = requests[vendor];
  const script = () => ({ calls: [{ type: 'click', x: 1, y: 1 } as const] });

  it.each(spoilers[vendor])('rejects spoiled request %$', async (from, to, complaint) => {
    await using server = await startModelServer(vendor, script);
    const { model } = server;
    const reply = await post(server, path, JSON.stringify({ model, ...first }));
    const sound = JSON.stringify({ model, ...second(await reply.text()) });
    expect((await post(server, path, sound)).status).toBe(200);
    expect(server.violations).toEqual([]);

    const rejection = await post(server, path, sound.replace(from, to));
    expect([400, 404]).toContain(rejection.status);
    expect(await rejection.text()).toContain(complaint);
    expect(server.violations).toHaveLength(1);
  });

  it('rejects a wrong key and an unknown model', async () => {
    await using server = await startModelServer(vendor, script);
    expect((await post(server, path, JSON.stringify({ model: server.model, ...first }), 'wrong')).status).toBe(401);
    expect((await post(server, path, JSON.stringify({ model: 'unknown', ...first }))).status).toBe(404);
  });
});

it.each(['openai', 'gemini'] as const)('the %s server wants a safety check acknowledged', async (vendor) => {
  const { path, first, second } = requests[vendor];
  await using server = await startModelServer(vendor, [
    { calls: [{ type: 'click', x: 1, y: 1, confirm: 'It pays.' }] },
  ]);
  for (const body of [first, second('')]) await post(server, path, JSON.stringify({ model: server.model, ...body }));
  expect(server.violations).toEqual([expect.stringContaining('acknowledged')]);
});
