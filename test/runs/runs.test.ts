// Runs, approvals and takeovers through the API, with a model whose every reply the test hands over.
import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import sharp from 'sharp';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { colours, find, traceIn, typing } from '../agent/scripted.ts';
import { type ModelServer, type ScriptedReply, type Seen, startModelServer } from '../providers/index.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { Probe } from '../support/probe.ts';
import { openViewer } from '../support/viewer.ts';

let served: Served;
let model: ModelServer;
const probe = new Probe();
const turns: { seen: Seen; reply: (reply: ScriptedReply) => void }[] = [];
const notifications: unknown[] = [];
const webhook = createServer(
  (request, response) => void json(request).then((body) => response.end(String(notifications.push(body)))),
);

const act = (...actions: unknown[]) => served.driver.json('POST', '/v1/actions', { actions });
const control = (holder: string, note?: string) => served.console.json('PUT', '/v1/control', { holder, note });
const nextTurn = () => vi.waitUntil(() => turns.shift(), 30_000);
const told = ({ text, results }: Seen) => [text, ...results.map((result) => result.text)].join('\n');
const start = async (task = 'Enter Acme Ltd.', more = {}) =>
  (await served.driver.json('POST', '/v1/runs', { task, ...more })).id;
const folderOf = (id: string) => join(served.cwd, 'deskhand-runs', id);
const resultOf = (id: string) =>
  vi.waitUntil(async () => (await served.driver.json('GET', `/v1/runs/${id}`)).result, 30_000);
const question = () =>
  vi.waitUntil(async () => (await served.driver.json('GET', '/v1/approvals')).approvals[0], 30_000);
const answer = (id: string, decision: string, note?: string) =>
  served.console.json('POST', `/v1/approvals/${id}`, { decision, note });

beforeAll(async () => {
  model = await startModelServer('gemini', (seen) => new Promise((reply) => turns.push({ seen, reply })));
  await once(webhook.listen(0, '127.0.0.1'), 'listening');
  served = await startServe(['--notify', `http://127.0.0.1:${(webhook.address() as { port: number }).port}`], {
    env: model.env,
  });
  await act({ type: 'open', command: probe.command });
});
afterAll(async () => {
  await served.stop();
  await model.close();
  webhook.close();
});
beforeEach(async () => {
  await act({ type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'Delete' });
  probe.forget();
  turns.length = 0;
});
afterEach(async () => {
  await control('agent');
  const [latest] = (await served.driver.json('GET', '/v1/runs')).runs;
  if (latest) await served.driver.json('POST', `/v1/runs/${latest.id}/cancel`);
  expect(model.violations).toEqual([]);
});

test('a run is followed live, resumed by Last-Event-ID, and followed up in the same conversation', async () => {
  const id = await start();
  const live = await served.driver.send('GET', `/v1/runs/${id}/events`);
  (await nextTurn()).reply(typing('Acme'));
  (await nextTurn()).reply({ text: 'Entered.' });
  const frames = (await live.text()).trim().split('\n\n');
  const { events } = traceIn(folderOf(id));
  expect(frames).toEqual(events.map((event, index) => `id: ${index + 1}\ndata: ${JSON.stringify(event)}`));
  const resumed = await served.driver.send('GET', `/v1/runs/${id}/events`, undefined, { 'last-event-id': '3' });
  expect((await resumed.text()).trim().split('\n\n')).toEqual(frames.slice(3));
  await expect
    .poll(() => notifications.at(-1))
    .toMatchObject({ event: 'run.ended', text: 'The run is done: Entered.' });

  const report = await (await served.console.send('GET', `/internal/console/runs/${id}/report`)).text();
  const screen = /src="(screens[^"]+)"/.exec(report)?.[1];
  expect(report).toContain('Entered.');
  expect((await served.console.send('GET', `/internal/console/runs/${id}/${screen}`)).status).toBe(200);

  const next = await served.driver.json('POST', `/v1/runs/${id}/messages`, { text: 'Add Ltd.' });
  const { seen, reply } = await nextTurn();
  expect([next.follows, seen.text]).toEqual([id, 'Add Ltd.']);
  expect(model.requests.at(-1)?.body.previous_interaction_id).toBeTypeOf('string');
  reply({ text: 'Added.' });
  await resultOf(next.id);
  expect((await served.driver.json('GET', '/v1/runs')).runs).toMatchObject([
    { task: 'Add Ltd.', state: 'ended', result: { answer: 'Added.' } },
    { id, result: { answer: 'Entered.' } },
  ]);
});

test('a busy desktop refuses a second run, also from --url; a cancelled run is followed up from a recap', async () => {
  const id = await start();
  await nextTurn();
  const second = await served.driver.send('POST', '/v1/runs', { task: 'Another' });
  expect([second.status, await second.json()]).toMatchObject([409, { error: { code: 'busy' } }]);
  const remote = await deskhand(['run', 'Another', '--url', served.url], {
    env: { ...model.env, DESKHAND_TOKEN: tokens.driver },
  });
  expect(remote).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Another run is using this desktop') });

  await served.driver.json('POST', `/v1/runs/${id}/messages`, { text: 'In capitals.' });
  expect(await served.driver.json('POST', `/v1/runs/${id}/cancel`)).toMatchObject({ result: { status: 'cancelled' } });
  const next = await served.driver.json('POST', `/v1/runs/${id}/messages`, { text: 'Try again.' });
  await nextTurn();
  await served.driver.json('POST', `/v1/runs/${next.id}/cancel`);
  await served.driver.json('POST', `/v1/runs/${next.id}/messages`, { text: 'Go on.' });
  expect((await nextTurn()).seen.text).toMatch(
    /A program stopped the run through the API.*Enter Acme Ltd\..*In capitals\..*Try again\..*Go on\./s,
  );
});

test('a message drops what the model had planned, and keeps a final reply from ending the run', async () => {
  const id = await start();
  for (const [text, planned] of [
    ['Not Acme!', typing('Acme')],
    ['One more thing.', { text: 'Done.' }],
  ] as const) {
    const { reply } = await vi.waitUntil(() => turns[0], 30_000);
    turns.shift();
    await served.driver.json('POST', `/v1/runs/${id}/messages`, { text });
    reply(planned);
    expect(told((await vi.waitUntil(() => turns[0], 30_000)).seen)).toContain(text);
  }
  expect(probe.keys()).toEqual([]);
});

test('a paused run does nothing until it is resumed', async () => {
  const id = await start();
  const { reply } = await nextTurn();
  const pause = (paused: boolean) => served.console.json('PUT', `/internal/console/runs/${id}/paused`, { paused });
  await pause(true);
  reply(typing('b'));
  await expect.poll(() => traceIn(folderOf(id)).all('turn')).toHaveLength(1);
  await act({ type: 'type', text: 'a' });
  expect(await served.driver.json('GET', `/v1/runs/${id}`)).toMatchObject({ state: 'paused' });
  await pause(false);
  await nextTurn();
  expect(probe.text()).toBe('ab');
});

test.each(['hosted', '--url'])(
  'a takeover drops the plan of a %s run, is not recorded, and ends with a fresh screenshot and the note',
  async (how) => {
    const out = join(served.cwd, `remote-run`);
    const remote =
      how === '--url'
        ? deskhand(['run', 'Log in', '--url', served.url, '--out', out], {
            env: { ...model.env, DESKHAND_TOKEN: tokens.driver },
          })
        : undefined;
    const folder = remote ? out : folderOf(await start());
    const first = await nextTurn();
    await control('human');
    first.reply(typing('planned'));
    await expect.poll(() => traceIn(folder).all('control')).toMatchObject([{ holder: 'human' }]);
    using viewer = await openViewer(served.url);
    await viewer.type('hunter2');
    await expect.poll(() => probe.text()).toBe('hunter2');
    expect([readdirSync(join(folder, 'screens')), turns]).toEqual([['0001.png'], []]);
    await control('agent', 'I have logged in.');

    const { seen, reply } = await nextTurn();
    expect(told(seen)).toMatch(/I have logged in\..*Not executed: a person stepped in/s);
    expect(seen.picture.png.equals(first.seen.picture.png)).toBe(false);
    reply(typing('!'));
    (await nextTurn()).reply({ text: 'Done.' });
    expect(probe.text()).toBe('hunter2!');
    expect(JSON.stringify(traceIn(folder).events)).not.toContain('hunter2');
    if (remote) expect((await remote).exitCode).toBe(0);
  },
);

async function askToPay(point?: { x: number; y: number }) {
  const id = await start('Enter Acme Ltd, and pay.');
  const { seen, reply } = await nextTurn();
  const target = point ?? (await find(seen.picture, colours.target));
  reply({
    calls: [
      { type: 'type', text: 'ACME ltd' },
      { type: 'type', text: '555-0100' },
      { type: 'click', ...target, confirm: 'It <pays>.' },
    ],
  });
  return { id, asked: await question() };
}

test('an approval shows the action, its target and what was typed, and only a person can give it', async () => {
  const { id, asked } = await askToPay();
  expect(asked).toMatchObject({
    kind: 'approval',
    reason: 'It <pays>.',
    summary: expect.stringMatching(/^click at/),
    typed: [
      { text: 'ACME ltd', source: 'task' },
      { text: '555-0100', source: 'unknown' },
    ],
  });
  const { screenshot } = await served.console.json('GET', `/v1/approvals/${asked.id}`);
  const png = Buffer.from(screenshot.data, 'base64');
  const ring = await find({ png, ...(await sharp(png).metadata()) }, [0xe1, 0x1d, 0x48]);
  expect(Math.hypot(ring.x - asked.actions[0].x, ring.y - asked.actions[0].y)).toBeLessThan(2);
  await expect
    .poll(() => notifications.at(-1))
    .toMatchObject({ event: 'approval', text: expect.stringContaining('It &lt;pays&gt;.') });

  expect((await served.driver.send('POST', `/v1/approvals/${asked.id}`, { decision: 'approved' })).status).toBe(403);
  expect(probe.events('press')).toEqual([]);
  await answer(asked.id, 'approved', 'Go on.');
  expect(told((await nextTurn()).seen)).toContain('Go on.');
  expect(probe.events('press')).toMatchObject([{ onTarget: true }]);
  expect(traceIn(folderOf(id)).all('approval')).toMatchObject([{ decision: 'approved', note: 'Go on.' }]);
  expect(await answer(asked.id, 'denied')).toMatchObject({ error: { code: 'not_found' } });
});

test('a denial ends the run as blocked', async () => {
  const { id, asked } = await askToPay();
  await answer(asked.id, 'denied', 'Wrong number.');
  expect(await resultOf(id)).toMatchObject({
    status: 'blocked',
    reason: expect.stringContaining('said no: Wrong number.'),
  });
  expect(probe.events('press')).toEqual([]);
});

test('an approved action does not run if the screen around its target has changed', async () => {
  const { id, asked } = await askToPay({ x: 200, y: 10 });
  await act({ type: 'type', text: ' and a much larger sum of money' });
  await answer(asked.id, 'approved');
  expect(told((await nextTurn()).seen)).toContain('the screen changed while a person was being asked');
  expect(
    traceIn(folderOf(id))
      .all('action.started')
      .map(({ action }) => action.type),
  ).toEqual(['type', 'type']);
  expect(traceIn(folderOf(id)).all('approval')).toMatchObject([{ decision: 'stale' }]);
});

test('a call for help is met by an answer, whose values are then the person’s, or by a takeover', async () => {
  await start();
  const call = (reason: string): ScriptedReply => ({
    calls: [{ type: 'function', name: 'ask_person', input: { reason } }],
  });
  (await nextTurn()).reply(call('Which number?'));
  await answer((await question()).id, 'approved', 'Use 555 0199.');
  const second = await nextTurn();
  expect(told(second.seen)).toContain('The person answered: Use 555 0199.');
  second.reply(typing('555-0199'));
  (await nextTurn()).reply(call('Please log in.'));
  expect(await question()).toMatchObject({ kind: 'help', reason: 'Please log in.', typed: [{ source: 'person' }] });
  await control('human');
  await control('agent');
  expect(told((await nextTurn()).seen)).toContain('The person has dealt with it.');
});

test('/openapi.json describes every public route from its schema', async () => {
  const { paths } = await served.driver.json('GET', '/openapi.json');
  expect(Object.keys(paths)).toEqual(
    expect.arrayContaining([
      '/v1/actions',
      '/v1/control',
      '/v1/runs/{id}/events',
      '/v1/approvals/{id}',
      '/v1/files/{path}',
      '/v1/clipboard',
    ]),
  );
  expect(Object.keys(paths).join()).not.toContain('internal');
  const { actions } = paths['/v1/actions'].post.requestBody.content['application/json'].schema.properties;
  expect(
    actions.items.oneOf.map((variant: { properties: { type: { const: string } } }) => variant.properties.type.const),
  ).toContain('drag');
});

test('a takeover withdraws a question, and is never reported to the vendor as a yes', async () => {
  await askToPay();
  await control('human');
  await expect.poll(() => served.driver.json('GET', '/v1/approvals')).toEqual({ approvals: [] });
  await control('agent');
  expect((await nextTurn()).seen.results.at(-1)).toMatchObject({ status: 'failed', acknowledged: false });
  expect(probe.events('press')).toEqual([]);
});

test('a follow-up is saved with all that the stopped run before it did', async () => {
  const id = await start();
  (await nextTurn()).reply(typing('Acme'));
  await nextTurn();
  await served.driver.json('POST', `/v1/runs/${id}/cancel`);
  const next = await served.driver.json('POST', `/v1/runs/${id}/messages`, { text: 'Go on.' });
  (await nextTurn()).reply(typing(' Ltd'));
  (await nextTurn()).reply({ text: 'Entered.' });
  await resultOf(next.id);
  const { text } = await served.console.json('POST', `/internal/console/runs/${next.id}/flow`, {});
  expect(text).toMatch(/name: Enter Acme Ltd.*type: \{ text: Acme,.*type: \{ text: " Ltd"/s);
});

const followUp = async (id: string, text = 'Go on.') =>
  (await served.driver.json('POST', `/v1/runs/${id}/messages`, { text })).id;
const stop = (id: string) => served.driver.json('POST', `/v1/runs/${id}/cancel`);

test('a follow-up is told what its chain has done, and which action was cut off', async () => {
  const id = await start();
  (await nextTurn()).reply({
    calls: [
      { type: 'type', text: 'paid' },
      { type: 'type', text: 'x'.repeat(100_000) },
    ],
  });
  await vi.waitUntil(() => probe.keys().length > 10, 30_000);
  await stop(id);
  const next = await followUp(id);
  const second = await nextTurn();
  expect(second.seen.text).toMatch(/> type "paid".*: done\n> type "x+…".*: cut off.* \d+ of 100000 characters/);
  second.reply(typing('again'));
  await nextTurn();
  await stop(next);
  // Also when the message goes to the chain's first run.
  await followUp(id);
  expect((await nextTurn()).seen.text).toMatch(/"paid".*ended as cancelled.*"again".*ended as cancelled/s);
});

test('so is one after a crash, whose record has no end and no limits', async () => {
  const click = { type: 'click', x: 5, y: 5 };
  const context = { windows: [{ id: 1, title: 'Bank' }], points: [{ window: 1, role: 'button', name: 'Pay' }] };
  const lines = [
    { type: 'run.started', version: 1, task: 'Pay.', model: model.model, size: { width: 1280, height: 800 } },
    { type: 'action.started', id: 1, action: click, summary: 'click at (5, 5)', context },
  ].map((event) => `${JSON.stringify({ ...event, at: '2026-01-01T00:00:00.000Z' })}\n`);
  mkdirSync(folderOf('crashed'), { recursive: true });
  writeFileSync(join(folderOf('crashed'), 'trace.jsonl'), lines.join(''));
  await followUp('crashed');
  expect((await nextTurn()).seen.text).toMatch(/on button "Pay", in "Bank": cut off.*\n> The run was interrupted/);
});

test('follow-ups keep the limits and variables, and the checks until those have passed', async () => {
  const limits = { maxTurns: 2, maxCostUsd: 5, timeoutMs: 600_000 };
  const checks = '- expect: { file: "~/${name}.txt", contains: paid }';
  let id = await start('Pay ${name}.', { ...limits, vars: { name: 'acme' }, expect: checks });
  await nextTurn();
  await stop(id);

  id = await followUp(id, 'Finish ${name}.');
  const first = await nextTurn();
  expect(first.seen.text).toContain('Finish acme.');
  first.reply({ text: 'Done.' });
  const second = await nextTurn();
  expect(second.seen.text).toContain('These checks of the result failed');
  second.reply(typing('a'));
  expect(await resultOf(id)).toMatchObject({ status: 'limit', verified: false, turns: 2 });

  await served.driver.send('PUT', '/v1/files/acme.txt', 'paid');
  for (const verified of [true, null]) {
    id = await followUp(id);
    (await nextTurn()).reply({ text: 'Done.' });
    expect(await resultOf(id)).toMatchObject({ status: 'done', verified });
    expect(traceIn(folderOf(id)).all('run.started')).toMatchObject([{ limits, model: model.model }]);
  }
});
