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
    ['"desktop"}', '"browser"},{"type":"function","name":"go_back","parameters":{"type":"object"}}', 'predefined name'],
    ['"tools":[', '"tools":[{"type":"function","name":"f","parameters":{"type":"object","const":1}},', 'uses const'],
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

it("the gemini server wants each result's URL in the browser environment", async () => {
  const { path, first, second } = requests.gemini;
  await using server = await startModelServer('gemini', [{ calls: [{ type: 'click', x: 1, y: 1 }] }]);
  for (const body of [first, second('')])
    await post(server, path, JSON.stringify({ model: server.model, ...body }).replace('"desktop"', '"browser"'));
  expect(server.violations).toEqual([expect.stringContaining('URL of the web page')]);
});

describe("the anthropic server, with the browser's toolset", () => {
  const toolset = { type: 'browser_toolset_20260801' };
  const tab = { tab_id: 'a', title: '', url: '', active: true };
  const other = { tab_id: 'b', title: '', url: '' };
  const opened = (tab_id: string) => ({ type: 'tab_opened', tab_id });
  const download = (download_id: string) => ({ type: 'download_started', download_id, url: '' });
  const many = <Item>(length: number, make: (id: string) => Item) => Array.from({ length }, (_, at) => make(`n${at}`));
  const state = (fields: Body = {}) => ({ type: 'browser_state', tabs: [tab], ...fields });
  const result = (name: string, ...content: Body[]) => ({ name, toolset_name: 'browser', content, is_error: false });
  const error = (name: string, text: string) => ({ ...result(name, { ...task, text }), is_error: true });
  const click = { ...result('left_click', task), toolset_name: 'computer' };
  const skip = 'Not executed: an earlier action in this turn failed.';
  const computerSkip = skip.replace('action', 'computer action');
  const listing = (fields: Body) => [result('list_tabs', state(fields))];
  type Results = ReturnType<typeof result>[];

  async function send(results: Results, tools: Body[] = [toolset]) {
    await using server = await startModelServer('anthropic', () => ({ text: 'Done.' }));
    const { path, first } = requests.anthropic;
    const body = { ...first, model: server.model, tools: [{ type: 'computer_toolset_20260801' }, ...tools] };
    const opening = { role: 'user', content: [task] };
    const reply = await (await post(server, path, JSON.stringify(body))).text();
    if (results.length === 0) return server;
    const thinking = { type: 'thinking', thinking: '', signature: /signature_1_\w+/.exec(reply)?.[0] };
    const uses = results.map(({ name, toolset_name }, at) => ({
      type: 'tool_use',
      id: `t${at}`,
      name,
      toolset_name,
      input: {},
    }));
    const content = results.map(({ name: _name, ...rest }, at) => ({
      type: 'tool_result',
      tool_use_id: `t${at}`,
      ...rest,
    }));
    const messages = [opening, { role: 'assistant', content: [thinking, ...uses] }, { role: 'user', content }];
    await post(server, path, JSON.stringify({ ...body, messages }));
    return server;
  }

  it('takes what is sound, up to the limits, and counts both toolsets', async () => {
    const tabs = [{ ...tab, title: '😀'.repeat(4096) }, ...many(99, (tab_id) => ({ ...other, tab_id }))];
    const results = [
      result('new_tab', state({ tabs, state_changes: [opened('a'), ...many(199, download)] })),
      result('read_console', task, state({ tabs: [] })),
      error('navigate', 'It broke.'),
      { ...error('left_click', computerSkip), toolset_name: 'computer' },
      error('find', skip),
    ];
    const sent = await send(results, [{ ...toolset, configs: { read_console: { enabled: true }, zoom: null } }]);
    expect(sent.violations).toEqual([]);
    expect(Math.round((sent.requests[0]?.count?.inputTokens ?? 0) / 100)).toBe(45 + 66);
    expect(sent.requests[1]?.seen?.results.map(({ status }) => status).join()).toBe('ok,ok,failed,skipped,skipped');
  });

  it.each<[string, Results, Body[]?]>([
    ['declared twice', [], [toolset, toolset]],
    ['"name"', [], [{ ...toolset, name: 'browser' }]],
    ["toolset's name", [], [toolset, { name: 'browser', input_schema: { type: 'object' } }]],
    ['cursor_position', [], [{ ...toolset, configs: { cursor_position: {} } }]],
    ['"strict"', [], [{ ...toolset, configs: { find: { strict: true } } }]],
    ['defer_loading', [], [{ ...toolset, configs: { find: { defer_loading: true } } }]],
    ['not enabled', [result('javascript_exec', task)]],
    ['not enabled', [result('find', task)], [{ ...toolset, configs: { find: { enabled: false } } }]],
    ['on an is_error', [{ ...result('find', task, state()), is_error: true }]],
    ['only answer a member', [{ ...click, content: [state()] }]],
    ['at most one', [result('find', state(), state())]],
    ['alone', [result('close_tab', task, state())]],
    ['alone', [result('switch_tab', task)]],
    ['Exactly one tab', listing({ tabs: [other] })],
    ['Exactly one tab', listing({ tabs: [tab, { ...other, active: true }] })],
    ['tab_id is repeated', listing({ tabs: [tab, other, other] })],
    ['tab_id is repeated', listing({ state_changes: [opened('a'), opened('a')] })],
    ['download_id is repeated', listing({ state_changes: [download('d'), download('d')] })],
    ['not in tabs', listing({ state_changes: [opened('b')] })],
    ['left out when empty', listing({ state_changes: [] })],
    ['over 100 tabs', listing({ tabs: [tab, ...many(100, (tab_id) => ({ ...other, tab_id }))] })],
    ['over 200 changes', listing({ state_changes: many(201, download) })],
    ['over 4096', listing({ tabs: [{ ...tab, url: 'x'.repeat(4097) }] })],
    ['control character', listing({ tabs: [{ ...tab, title: 'a\nb' }] })],
    ['"path"', listing({ state_changes: [{ ...download('d'), path: '/a' }] })],
    ['new_tab needs', [result('new_tab', state())]],
    ['new_tab needs', [result('new_tab', state({ tabs: [tab, other], state_changes: [opened('b')] }))]],
    ['new_tab needs', [result('new_tab', state({ tabs: [tab, other], state_changes: ['a', 'b'].map(opened) }))]],
    ['has no image', [result('screenshot', task, state())]],
    ['ran after a failed', [error('find', 'It broke.'), click]],
    ['ran after a failed', [{ ...click, is_error: true }, result('find', task)]],
    ['wrong skip text', [error('find', 'It broke.'), error('find', computerSkip)]],
  ])('refuses case %$: %s', async (complaint, results, tools) => {
    expect((await send(results, tools)).violations).toEqual([expect.stringContaining(complaint)]);
  });
});
