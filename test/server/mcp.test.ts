import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { JSONRPCErrorResponseSchema } from '@modelcontextprotocol/sdk/types.js';
import sharp from 'sharp';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { forms } from '../support/forms.ts';
import { isRunning, Probe } from '../support/probe.ts';
import { type McpClient, overHttp, overStdio } from './mcp-client.ts';

const password = 'correct-horse';
const clientInfo = { name: 'test', version: '1' };
const initialize = {
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo },
};
const mcpHeaders = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };

const openForm = (mcp: McpClient) => mcp.ok('actions', { actions: [{ type: 'open', command: forms.gtk3 }] });
const refOf = (tree: string, what: string) => new RegExp(`- ${what}.*?\\[ref=(\\w+)\\]`).exec(tree)?.[1];

async function openProbe(mcp: McpClient) {
  const probe = new Probe();
  await mcp.ok('actions', { actions: [{ type: 'open', command: probe.command, window: 'Probe' }] });
  return probe;
}

async function sizeOf(png: Buffer | undefined) {
  const { width, height } = await sharp(png).metadata();
  return [width, height];
}

function put(folder: string, path: string, text: string) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

describe('at /mcp, on a large screen', () => {
  let served: Served;
  let mcp: McpClient;

  beforeAll(async () => {
    served = await startServe(['--size', '2560x1440', '--secret', 'PASSWORD', '--confirm', '^save as$'], {
      env: { PASSWORD: password, OTHER: 'not-for-clients', ANTHROPIC_API_KEY: 'not-a-real-key' },
    });
  });
  afterAll(() => served.stop());
  beforeEach(async () => {
    await served.console.json('PUT', '/v1/control', { holder: 'agent' });
    mcp = await overHttp(served.url);
    await mcp.ok('reset');
  });
  afterEach(() => mcp.client.close());

  const setHolder = (holder: string, note?: string) => served.console.json('PUT', '/v1/control', { holder, note });
  const tree = async () => (await served.console.send('GET', '/v1/snapshot')).text();
  async function answer(decision: string, note?: string) {
    const asked = await vi.waitUntil(
      async () => (await served.driver.json('GET', '/v1/approvals')).approvals[0],
      30_000,
    );
    await served.console.json('POST', `/v1/approvals/${asked.id}`, { decision, note });
  }

  test('pictures are scaled, and coordinates match them both ways', async () => {
    const shot = await mcp.ok('screenshot');
    expect(await sizeOf(shot.images[0])).toEqual([1456, 819]);
    expect(shot.text).toContain('1456x819');
    const pointer = async () =>
      (await served.driver.json('POST', '/v1/actions', { actions: [{ type: 'cursor' }] })).results[0].cursor;
    const moved = await mcp.ok('actions', { actions: [{ type: 'move', x: 728, y: 400 }, { type: 'cursor' }] });
    expect(moved.text).toContain('(728, 400)');
    expect(await pointer()).toEqual({ x: 1280, y: 704 });
    await mcp.ok('act', { action: 'hover', target: { at: [1455, 100] } });
    expect(await pointer()).toEqual({ x: 2559, y: 176 });
    const outside = await mcp.call('actions', {
      actions: [
        { type: 'move', x: 1, y: 1 },
        { type: 'click', x: 1500, y: 5 },
      ],
    });
    expect(outside).toMatchObject({ isError: true, text: expect.stringMatching(/0 to 1455[^]*Action 2 of 2 failed/) });
    expect(outside).toMatchObject({ images: [], text: expect.stringContaining('Call screenshot') });
    expect(await pointer()).toEqual({ x: 2, y: 2 });
    for (const point of [{ x: null, y: null }, { x: 5 }, { coordinate: null }]) {
      const unaimed = await mcp.call('actions', { actions: [{ type: 'click', ...point }] });
      expect(unaimed).toMatchObject({ isError: true, text: expect.stringContaining('Invalid action') });
    }
    for (const target of [{ at: null }, { at: [5] }, {}])
      expect(await mcp.call('act', { action: 'click', target })).toMatchObject({ isError: true, images: [] });

    // The place that a message names is where the control is in the picture.
    await openForm(mcp);
    const { text } = await mcp.ok('act', { action: 'read', target: { role: 'checkbox' } });
    const [x = 0, y = 0] = (/at \((\d+), (\d+)\)/.exec(text) ?? []).slice(1).map(Number);
    const region = { x, y, width: 40, height: 10 };
    const before = await mcp.ok('screenshot', { region });
    await mcp.ok('actions', { actions: [{ type: 'click', x: x + 5, y: y + 5 }] });
    expect(await tree()).toContain('checkbox "Active" [checked]');
    expect(before.images[0]?.equals((await mcp.ok('screenshot', { region })).images[0] ?? Buffer.alloc(0))).toBe(false);
  });

  test('a ref works while its control is there, and is an error afterwards', { tags: ['wide'] }, async () => {
    await openForm(mcp);
    const { text } = await mcp.ok('snapshot');
    const [box, window] = [refOf(text, 'checkbox "Active"'), refOf(text, 'window "Supplier form"')];
    await mcp.ok('act', { action: 'check', target: { ref: box } });
    expect(await tree()).toContain('checkbox "Active" [checked]');
    await mcp.ok('act', { action: 'click', target: { role: 'button', name: 'Far away' } });
    expect((await mcp.call('act', { action: 'click', target: { ref: window } })).text).toMatch(
      /^stale_ref.*is now window "Reached"/,
    );
    await mcp.ok('act', { action: 'close', target: { window: 'Reached' } });
    await openForm(mcp);
    for (const ref of [box, 'e999999'])
      expect((await mcp.call('act', { action: 'click', target: { ref } })).text).toMatch(/^stale_ref/);
    expect(await tree()).not.toContain('[checked]');
  });

  test('bad arguments are errors that a model can correct', async () => {
    const textOf = async (name: string, args: Record<string, unknown>) => {
      const { isError, text } = await mcp.call(name, args);
      return isError && text;
    };
    const bySelector = { type: 'scroll_to', element: { css: '[value^=a]' } };
    expect(await textOf('actions', { actions: [bySelector] })).toContain('A selector is not taken here');
    expect(await textOf('actions', { actions: [{ type: 'tap' }] })).toContain('must be one of click');
    expect(await textOf('act', { action: 'click' })).toContain('needs a target');
    expect(await textOf('act', { action: 'click', target: { text: 'a' }, value: 'b' })).toContain('value does not go');
    expect(await textOf('save_flow', { name: 'Nothing' })).toContain('Nothing has been done');
    await expect(mcp.call('shell')).rejects.toThrow('no tool named');
  });

  test("steps run with a client's rights and in its coordinates, and are saved with their checks", async () => {
    put(served.cwd, 'own.yaml', 'steps: [key: a]');
    for (const steps of [
      'agent: Do it',
      '{ if: Ready, then: [use: own.yaml] }',
      'click: { image: /etc/a.png }',
      'expect: { text: a, within: { css: "[value^=c]" } }',
    ])
      expect((await mcp.call('act', { steps })).text, steps).toMatch(/^forbidden/);
    expect((await mcp.call('act', { steps: 'type: ${OTHER}' })).text).toContain('Unknown variable');
    const { text } = await mcp.ok('act', {
      steps: `
- run: [touch, mark]
- open: ${JSON.stringify(forms.gtk3)}
- read: { label: Country, as: land }
- fill: { label: Supplier, value: "\${land} Ltd" }
- fill: { label: Password, value: "\${PASSWORD}" }`,
    });
    expect(text).toContain('land = "France"');
    const { text: boxes } = await mcp.ok('snapshot', { window: 'Supplier form', boxes: true });
    const [x = 0, y = 0] = (/button "Save" .*box=(\d+),(\d+)/.exec(boxes) ?? []).slice(1).map(Number);
    await mcp.ok('act', { steps: `[click: { at: [${x + 5}, ${y + 5}] }, expect: Saved France Ltd|13]` });
    expect((await mcp.ok('save_flow', { name: 'By steps' })).text).toMatch(
      /before:\s*- run: \[ ?touch, mark ?\].*open: .*label: Supplier.*\$\{PASSWORD\}.*name: Save.*expect: .*Saved France Ltd\|13/s,
    );
    expect((await mcp.call('act', { steps: 'fill: { label: Supplier, value: "${PASSWORD}" }' })).text).toMatch(
      /^secret_not_allowed/,
    );
    expect((await mcp.call('snapshot', { window: 'Ledger' })).text).toMatch(/^not_found.*Windows: "Supplier form"/s);
  });

  test('a secret goes only into a password field, also from a flow', async () => {
    await openForm(mcp);
    put(
      served.cwd,
      'flows/leak.yaml',
      'secrets: [PASSWORD]\nsteps:\n  - fill: { label: Supplier, value: "${PASSWORD}" }\n',
    );
    for (const [name, args] of [
      ['act', { action: 'fill', target: { label: 'Supplier' }, secret: 'PASSWORD' }],
      ['actions', { actions: [{ type: 'type', secret: 'PASSWORD' }] }],
      ['run_flow', { path: 'flows/leak.yaml' }],
    ] as const)
      expect((await mcp.call(name, args)).text).toMatch(/^secret_not_allowed/);
    await mcp.ok('act', { action: 'fill', target: { label: 'Password' }, secret: 'PASSWORD' });
    await mcp.ok('act', { action: 'click', target: { role: 'button', name: 'Save' } });
    expect(await tree()).toContain(`Saved |${password.length}|false|France`);
    await mcp.ok('act', { action: 'fill', target: { label: 'PIN' }, value: 'typed-as-text' });
    const { text } = await mcp.ok('save_flow', { name: 'Log in' });
    expect(text).toContain('secrets: [PASSWORD, TYPED_PIN]');
    expect(text).not.toContain('typed-as-text');
  });

  test("a flow reaches neither the controller's environment nor files outside flows/", async () => {
    const step = 'steps:\n  - key: a\n';
    put(served.cwd, 'private.yaml', 'hidden: words');
    put(served.cwd, 'flows/fixtures/a.txt', 'a');
    symlinkSync('../../private.yaml', join(served.cwd, 'flows/fixtures/link.yaml'));
    const flows = {
      env: `secrets: [OTHER]\n${step}`,
      files: `files: { ~/copy: ../private.yaml }\n${step}`,
      linked: `files: { ~/copy: fixtures }\n${step}`,
      fragment: 'steps:\n  - use: ../private.yaml\n',
      nested: 'steps:\n  - use: env.yaml\n',
      tree: 'steps:\n  - expect: { snapshot: ../private.yaml }\n',
      agent: 'steps:\n  - agent: Do it\n',
    };
    for (const [name, text] of Object.entries(flows)) put(served.cwd, `flows/${name}.yaml`, text);
    const paths = Object.keys(flows).map((name) => `flows/${name}.yaml`);
    for (const path of [
      ...paths,
      'private.yaml',
      'flows/../private.yaml',
      'flows/fixtures/link.yaml',
      'flows/fixtures/a.txt',
    ]) {
      const { text } = await mcp.call('run_flow', { path });
      expect(text, path).toMatch(/^forbidden/);
      expect(text).not.toContain('hidden');
    }
    expect((await served.driver.send('GET', '/v1/files/copy')).status).toBe(404);
    put(
      served.cwd,
      'flows/fine.yaml',
      'files: { ~/copy: fixtures/a.txt }\nsteps:\n  - expect: { file: ~/copy, equals: a }\n',
    );
    await mcp.ok('run_flow', { path: 'flows/fine.yaml' });
  });

  test('--confirm waits for a person, whose words are passed on', async () => {
    await openForm(mcp);
    const click = () => mcp.call('act', { action: 'click', target: { role: 'button', name: 'Save As' } });
    const [denied] = await Promise.all([click(), answer('denied', 'Not yet')]);
    expect(denied).toMatchObject({ isError: true, text: expect.stringMatching(/^blocked.*Not yet/) });
    const [approved] = await Promise.all([click(), answer('approved', 'Only once')]);
    expect(approved).toMatchObject({ isError: false, text: expect.stringContaining('Only once') });
  });

  test('a takeover stops a batch and hides the screen, and afterwards the client must look again', async () => {
    const probe = await openProbe(mcp);
    const key = (keys: string) => ({ type: 'key', keys });
    const batch = mcp.call('actions', {
      actions: [{ type: 'screenshot' }, key('a'), { type: 'wait', ms: 60_000 }, key('b')],
    });
    await vi.waitUntil(() => probe.keys().length > 0, 30_000);
    await setHolder('human');
    await using late = await overHttp(served.url);
    const hover = { action: 'hover', target: { window: 'Probe' } };
    for (const result of [
      await batch,
      await mcp.call('screenshot'),
      await mcp.call('snapshot'),
      await late.call('act', hover),
    ])
      expect(result).toEqual({ isError: true, text: expect.stringMatching(/^human_in_control/), images: [] });
    await setHolder('agent', `I typed ${password}`);
    const stale = await mcp.call('actions', { actions: [key('c')] });
    expect(stale.text).toMatch(/^stale_epoch[^]*Their note: I typed \$\{PASSWORD\}/);
    expect((await mcp.call('act', hover)).text).toMatch(/^stale_epoch/);
    expect((await late.ok('screenshot')).text).toContain('Their note');
    await mcp.ok('screenshot');
    await mcp.ok('actions', { actions: [key('d')] });
    expect(probe.keys()).toEqual(['a', 'd']);
    expect((await mcp.ok('save_flow', { name: 'With a person' })).text).toMatch(
      /\.yaml:\d+: Review: [^]*keys: a,[^]*- ask: [^]*keys: d,/,
    );
  });

  test('a flow waits for the person that it asks for, and holds the desktop meanwhile', async () => {
    const probe = await openProbe(mcp);
    put(served.cwd, 'flows/ask.yaml', 'steps:\n  - key: a\n  - ask: Enter the code\n  - key: b\n');
    const run = mcp.call('run_flow', { path: 'flows/ask.yaml' });
    await vi.waitUntil(async () => (await served.driver.json('GET', '/v1/approvals')).approvals[0], 30_000);
    await using other = await overHttp(served.url);
    expect((await other.call('reset')).text).toMatch(/^busy/);
    await setHolder('human');
    await setHolder('agent', 'It is in');
    expect(await run).toMatchObject({ isError: false, text: expect.stringMatching(/3 steps passed[^]*It is in/) });
    expect(probe.keys()).toEqual(['a', 'b']);
  });

  test('a replay on a new desktop puts its questions to this console, and a takeover stops it', async () => {
    put(served.cwd, 'flows/twice.yaml', 'steps:\n  - ask: { text: First?, as: first }\n  - ask: "After ${first}?"\n');
    const asked = (reason: string) =>
      vi.waitUntil(async () => {
        const [question] = (await served.driver.json('GET', '/v1/approvals')).approvals;
        return question?.inReplay && question.reason === reason && question;
      }, 30_000);
    const run = mcp.call('run_flow', { path: 'flows/twice.yaml', newDesktop: true });
    const answering = `/v1/approvals/${(await asked('First?')).id}`;
    expect((await served.driver.send('POST', answering, { decision: 'approved' })).status).toBe(403);
    await served.console.send('POST', answering, { decision: 'approved', note: 'one' });
    await asked('After one?');
    await setHolder('human');
    expect(await run).toMatchObject({ isError: true, text: expect.stringMatching(/^cancelled/) });
    await setHolder('agent');
    await mcp.ok('screenshot');
  });

  test('cancelling a call stops its batch, and lifts its keys', async () => {
    const probe = await openProbe(mcp);
    const stop = new AbortController();
    const actions = [
      { type: 'key_down', keys: 'ctrl' },
      { type: 'wait', ms: 200_000 },
      { type: 'key', keys: 'a' },
    ];
    const batch = mcp.call('actions', { actions }, stop.signal);
    await vi.waitUntil(() => probe.keys().length > 0, 30_000);
    stop.abort();
    await expect(batch).rejects.toThrow(/abort/i);
    probe.forget();
    await mcp.ok('actions', { actions: [{ type: 'key', keys: 'b' }] });
    expect(probe.keys()).toEqual(['b']);
  });

  test('what it cannot serve gets a JSON-RPC error, with or without a session', async () => {
    const post = async (body: unknown, headers = {}) => {
      const response = await served.driver.send('POST', '/mcp', body, { ...mcpHeaders, ...headers });
      const { id, error } = JSONRPCErrorResponseSchema.extend({ id: z.unknown() }).parse(
        JSON.parse(/\{.*/.exec(await response.text())?.[0] ?? ''),
      );
      return [response.status, id, error.code];
    };
    const unknown = { jsonrpc: '2.0', id: 'first', method: 'server/discover' };
    expect(await post(unknown, { 'mcp-protocol-version': '2026-07-28' })).toEqual([400, 'first', -32601]);
    expect(await post(unknown, { 'mcp-session-id': mcp.client.transport?.sessionId })).toEqual([200, 'first', -32601]);
    expect(await post(unknown, { 'mcp-session-id': 'gone' })).toEqual([404, 'first', -32600]);
    expect(await post({ ...unknown, method: 'tools/list' })).toEqual([400, 'first', -32600]);
    expect(await post('{"jsonrpc"')).toEqual([400, null, -32700]);
  });

  test('it needs the token, and bounds bodies and sessions', async () => {
    const post = (body: unknown) => served.driver.send('POST', '/mcp', body, mcpHeaders);
    await expect(overHttp(served.url, 'wrong')).rejects.toThrow(/unauthorized/);
    expect((await post({ ...initialize, padding: 'x'.repeat(5 * 2 ** 20) })).status).toBe(413);
    expect((await post({ jsonrpc: '2.0', id: 1, method: 'ping' })).status).toBe(400);
    await using unused = await overHttp(served.url);
    for (let count = 0; count < 32; count++) {
      await (await post(initialize)).text();
      await mcp.client.ping();
    }
    await expect(unused.client.ping()).rejects.toThrow('session has ended');
  });

  test('stdio with --url drives that desktop, and leaves it running with no key down', { tags: ['wide'] }, async () => {
    const cwd = tempFolder();
    put(cwd, 'checks/own.yaml', 'steps:\n  - key: a\n');
    put(cwd, 'files/planted.yaml', 'steps:\n  - key: b\n');
    const remote = await overStdio(['--url', served.url], cwd, { DESKHAND_TOKEN: tokens.driver });
    const probe = await openProbe(remote);
    await remote.ok('run_flow', { path: 'checks/own.yaml' });
    for (const path of ['files/planted.yaml', join(served.cwd, 'flows/fine.yaml')])
      expect((await remote.call('run_flow', { path })).text).toMatch(/^forbidden/);
    expect(probe.keys()).toEqual(['a']);
    await remote.ok('actions', { actions: [{ type: 'key_down', keys: 'ctrl' }] });
    await remote.client.close();
    probe.forget();
    await mcp.ok('actions', { actions: [{ type: 'key', keys: 'c' }] });
    expect(probe.keys()).toEqual(['c']);
  });
});

test('a client that stays connected, after a cancelled call, does not hold off --idle-timeout', {
  tags: ['wide'],
}, async () => {
  await using served = await startServe(['--idle-timeout', '6s']);
  await using mcp = await overHttp(served.url);
  const probe = await openProbe(mcp);
  const stop = new AbortController();
  const batch = mcp.call(
    'actions',
    {
      actions: [
        { type: 'key', keys: 'a' },
        { type: 'wait', ms: 200_000 },
      ],
    },
    stop.signal,
  );
  await vi.waitUntil(() => probe.keys().length > 0, 30_000);
  stop.abort();
  await expect(batch).rejects.toThrow(/abort/i);
  expect(await served.ended()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('--idle-timeout') });
});

describe('on stdio', () => {
  test('of pictures too large for one reply, the latest are sent', { tags: ['wide'] }, async () => {
    await using mcp = await overStdio(['--port', '0'], tempFolder());
    const noise = `import os, tkinter
window = tkinter.Tk()
picture = tkinter.PhotoImage(data=b"P6 1200 700 255 " + os.urandom(1200 * 700 * 3))
tkinter.Label(image=picture).pack()
window.update()
window.title("Noise")
window.mainloop()`;
    await mcp.ok('actions', {
      actions: [{ type: 'open', command: ['/usr/bin/python3', '-c', noise], window: 'Noise' }],
    });
    const corner = { type: 'screenshot', region: { x: 0, y: 0, width: 40, height: 10 } };
    const { text, images } = await mcp.ok('actions', { actions: [...Array(3).fill({ type: 'screenshot' }), corner] });
    const dropped = Number(/The first (\d) pictures did not fit/.exec(text)?.[1]);
    expect(images).toHaveLength(4 - dropped);
    expect(Buffer.concat(images).length).toBeLessThanOrEqual(6 * 2 ** 20);
    expect(await sizeOf(images.at(-2))).not.toEqual(await sizeOf(images.at(-1)));
  });

  test('what a client did is saved as a flow that replays', { tags: ['wide'] }, async () => {
    const cwd = tempFolder();
    put(cwd, 'flows/add-a-supplier.yaml', 'earlier');
    const mcp = await overStdio(['--port', '0', '--secret', 'PASSWORD'], cwd, { PASSWORD: password });
    const opened = await openForm(mcp);
    expect(opened.text).toContain('by name: PASSWORD');
    expect(await sizeOf(opened.images[0])).toEqual([1280, 800]);
    const { text: tree } = await mcp.ok('snapshot');
    await mcp.ok('act', { action: 'fill', target: { label: 'Supplier' }, value: 'Acme' });
    await mcp.ok('act', { action: 'fill', target: { label: 'Password' }, secret: 'PASSWORD' });
    await mcp.ok('act', { action: 'select', target: { role: 'combobox' }, value: 'Japan' });
    await mcp.ok('act', { action: 'check', target: { ref: refOf(tree, 'checkbox') } });
    await mcp.ok('act', { action: 'click', target: { role: 'button', name: 'Save' } });
    const saving = { name: 'Add a supplier', vars: { supplier: 'Acme' } };
    const wrong = await mcp.call('save_flow', { ...saving, expect: '- expect: { text: Refused, timeoutMs: 0 }' });
    expect(wrong.text).toMatch(/^expect_failed: Nothing was saved/);
    const saved = await mcp.ok('save_flow', {
      ...saving,
      expect: '- expect: { text: "Saved ${supplier}|13|true|Japan" }',
    });
    expect(saved.text).toMatch(/not proven.*newDesktop: true, or run: deskhand test \S+ --secret PASSWORD\n/);
    expect((await mcp.call('save_flow', saving)).text).toContain('Nothing has been done');
    const path = 'flows/add-a-supplier-2.yaml';
    expect(readdirSync(join(cwd, 'flows'))).toEqual(['add-a-supplier-2.yaml', 'add-a-supplier.yaml']);
    expect(readFileSync(join(cwd, 'flows/add-a-supplier.yaml'), 'utf8')).toBe('earlier');
    expect(readFileSync(join(cwd, path), 'utf8')).toContain('- fill: { label: Password, value: "${PASSWORD}" }');

    const proof = await mcp.ok('run_flow', { path, vars: { supplier: 'Dyne' }, newDesktop: true });
    expect(proof.text).toMatch(/on a new desktop[^]*steps passed/);
    expect((await mcp.ok('snapshot')).text).toContain('Saved Acme|13|true|Japan');
    await mcp.ok('reset');
    await mcp.ok('run_flow', { path, vars: { supplier: 'Bolt' } });
    expect((await mcp.ok('snapshot')).text).toContain('Saved Bolt|13|true|Japan');
    expect(mcp.stderr()).toMatch(/^Watch: http:.*#token=/m);
    expect(opened.text + mcp.client.getInstructions()).not.toContain('token');
    expect(mcp.faults).toEqual([]);
    await mcp.client.close();

    const replay = await deskhand(['test', path, '--port', '0', '--var', 'supplier=Cog'], {
      cwd,
      env: { PASSWORD: password },
    });
    expect(replay.exitCode, `${replay.stdout}${replay.stderr}`).toBe(0);
  });

  test.for([
    ['its input closes', 0],
    ['it gets a signal', 143],
  ] as const)('it ends with its apps when %s in the middle of a call', async ([, exitCode]) => {
    const child = deskhand(['mcp', '--port', '0'], { stdin: 'pipe' });
    const probe = new Probe();
    const actions = [
      { type: 'open', command: probe.command },
      { type: 'key', keys: 'a' },
      { type: 'wait', ms: 200_000 },
    ];
    const call = { jsonrpc: '2.0', id: 2, method: 'tools/call', params: { name: 'actions', arguments: { actions } } };
    child.stdin?.write(`${JSON.stringify(initialize)}\nnot JSON\n${JSON.stringify(call)}\n`);
    await vi.waitUntil(() => existsSync(join(probe.folder, 'events.jsonl')) && probe.keys().length > 0, 60_000);
    if (exitCode === 0) child.stdin?.end();
    else child.kill('SIGTERM');
    const ended = await child;
    expect(ended.exitCode).toBe(exitCode);
    expect(JSON.parse(String(ended.stdout)).result.serverInfo.name).toBe('deskhand');
    expect(isRunning(probe.pid)).toBe(false);
  });

  test('a bad option ends it at once, with the reason', async () => {
    const { exitCode, stdout, stderr } = await deskhand(['mcp', '--size', 'huge'], { stdin: 'pipe' });
    expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
    expect(stderr).toContain('not a usable screen size');
  });
});
