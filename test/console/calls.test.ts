// Served flows as MCP tools and as the console's form. The book's file shows what was entered, and how often.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { adds, opening } from '../flow/book.ts';
import { project } from '../flow/project.ts';
import { overHttp } from '../server/mcp-client.ts';
import { clientOf, type Served, startServe, tokens } from '../support/cli.ts';
import { buttonIn, launchBrowser, newTab, untilText } from './browser.ts';

const callToken = 'call-token-for-tests';
const flow = `name: Add an invoice
outputs: [saved]
recover: [{ key: Escape }]
${opening('now')}  - if: { expr: "amount = '999'" }
    then: [{ ask: Is that much right? }]
  - expect: { expr: "amount != '0'" }
${adds.replace('click: Add', 'click: { text: Add, commits: true }')}  - expect: { text: "Saved \${invoice}", timeoutMs: 2000 }
  - read: { text: "Saved \${invoice}", as: saved }
`;

let served: Served;

beforeAll(async () => {
  const cwd = project({ 'flows/add-invoice.yaml': flow, 'flows/seed': 'old,0\n' });
  served = await startServe(['--flows', 'flows'], { cwd, env: { DESKHAND_CALL_TOKEN: callToken } });
  await vi.waitUntil(async () => (await fetch(`${served.url}/readyz`)).ok, 60_000);
});
afterAll(() => served.stop());

function booked(prefix: string) {
  const [book = ''] = globSync(join(served.cwd, 'flows/_calls/**/book'));
  return readFileSync(book, 'utf8')
    .split('\n')
    .filter((line) => line.startsWith(prefix));
}

test('a caller has only the flows, enters each key once, and learns nothing of the screen', async () => {
  await using caller = await overHttp(served.url, callToken);
  await using driver = await overHttp(served.url);
  expect((await caller.client.listTools()).tools).toMatchObject([
    { name: 'flow_add_invoice', title: 'Add an invoice', inputSchema: { required: ['amount', 'invoice'] } },
  ]);
  expect(caller.client.getInstructions()).not.toMatch(/screenshot|snapshot/);
  await expect(caller.call('screenshot')).rejects.toThrow('There is no tool named');
  expect((await caller.call('flow_add_invoice', { invoice: 'M-0' })).text).toMatch(/^bad_request: .*amount/);

  const first = { invoice: 'M-1', amount: '999', idempotency_key: 'M-1' };
  const answers = [caller, driver].map(({ client }) => client.callTool({ name: 'flow_add_invoice', arguments: first }));
  const questions = async () => (await served.console.json('GET', '/v1/approvals')).approvals;
  await expect.poll(questions).toHaveLength(1);
  expect((await driver.call('snapshot')).text).toContain('Book');
  await served.console.json('POST', `/v1/approvals/${(await questions())[0].id}`, { decision: 'approved' });
  for (const answer of await Promise.all(answers))
    expect(answer).toMatchObject({
      structuredContent: { outputs: { saved: 'Saved M-1' } },
      content: [{ type: 'text' }],
    });
  expect((await caller.call('flow_add_invoice', { ...first, amount: '2' })).text).toMatch(/^key_reused/);

  const bad = { invoice: 'M-2', amount: 'bad', idempotency_key: 'M-2' };
  const told = await caller.call('flow_add_invoice', bad);
  expect(told).toEqual({ isError: true, images: [], text: expect.stringContaining('Do not send it again') });
  expect(told.text).not.toMatch(/Saved M-1|report\.html/);
  expect((await driver.call('flow_add_invoice', bad)).text).toContain('report.html');
  expect(booked('M-')).toEqual(['M-1,999']);
});

test("a caller cannot use, cancel in, end or crowd out another token's session", async () => {
  await using driver = await overHttp(served.url, tokens.driver);
  const headers = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    'mcp-session-id': driver.client.transport?.sessionId ?? '',
  };
  const { send } = clientOf(served.url, callToken);
  const tries = await Promise.all([
    send('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'screenshot' } }, headers),
    send('POST', '/mcp', { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } }, headers),
    send('DELETE', '/mcp', undefined, headers),
  ]);
  expect(tries.map(({ status }) => status)).toEqual([404, 404, 404]);
  for (let count = 0; count < 33; count++) await (await overHttp(served.url, callToken)).client.close();
  expect((await driver.client.listTools()).tools).toHaveLength(8);
});

test('the form enters a call once through a double click, a lost answer and a reload, and says how each ended', {
  tags: ['wide'],
}, async () => {
  await using browser = await launchBrowser();
  const page = await newTab(browser, served.link);
  await page.goto(served.link);
  const fill = async (invoice: string, amount: string) => {
    await page.getByLabel('invoice', { exact: true }).fill(invoice);
    await page.getByLabel('amount', { exact: true }).fill(amount);
  };
  await untilText(page, '#control-title', 'Ready for calls');
  for (const id of ['#composer', '#teach', '#example', '#no-key']) expect(await page.isVisible(id)).toBe(false);
  await fill('C-1\n', '');
  await buttonIn(page, 'Send').dblclick();
  await untilText(page, '#call-problem', 'Left empty: amount.');

  // The desktop gets each request, and the page gets no answer.
  await page.route('**/v1/flows/*/calls', (route) =>
    route
      .fetch()
      .then(() => route.abort())
      .catch(() => undefined),
  );
  await page.getByLabel('amount', { exact: true }).fill('999');
  await buttonIn(page, 'Send').dblclick();
  await untilText(page, '#control-title', 'A flow is waiting for you');
  await untilText(page, '#call-outcome', 'Sending');
  await page.reload();
  await page.unrouteAll();
  await untilText(page, '#call-outcome', 'Pending');
  const other = served.driver.json('POST', '/v1/flows/add-invoice/calls', { vars: { invoice: 'C-2', amount: '2' } });
  await untilText(page, '#calls-waiting', '1 call in the queue');
  await page.getByLabel('Your answer').fill('Yes');
  await buttonIn(page, 'Answer').click();
  await untilText(page, '#call-outcome dd', 'Saved C-1');
  expect(await other).toMatchObject({ status: 'done' });

  await buttonIn(page, 'New call').click();
  await buttonIn(page, 'Take over').click();
  await untilText(page, '#control-detail', 'Calls wait until you hand back');
  await fill('C-3', '0');
  await page.keyboard.press('Enter');
  await untilText(page, '#call-outcome', 'Pending');
  await buttonIn(page, 'Hand back').click();
  await untilText(page, '#call-outcome', 'Failed');
  await page.locator('#call-again').click();
  await page.getByLabel('amount', { exact: true }).fill('bad');
  await page.keyboard.press('Enter');
  await untilText(page, '#call-outcome', 'Look in the app before you send it again');
  await untilText(page, '#call-outcome code', 'report.html');
  expect(booked('C-')).toEqual(['C-1,999', 'C-2,2']);
});
