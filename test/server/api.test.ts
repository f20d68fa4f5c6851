import { once } from 'node:events';
import { get } from 'node:http';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { clientOf, type Served, startServe, tokens } from '../support/cli.ts';
import { Probe } from '../support/probe.ts';

let served: Served;
beforeAll(async () => {
  served = await startServe([], { env: { DESKHAND_HOSTS: 'desk.example.com' } });
});
afterAll(() => served.stop());

function openVnc(headers: Record<string, string>) {
  const socket = new WebSocket(`${served.url.replace('http', 'ws')}/v1/vnc`, { headers });
  return once(socket, 'message')
    .then(
      ([data]) => String(data),
      (error) => error.message,
    )
    .finally(() => socket.terminate());
}

test('only the health check and the static files need no token', async () => {
  const anonymous = clientOf(served.url);
  for (const path of ['/healthz', '/', '/console/main.js', '/novnc/core/rfb.js']) {
    expect((await anonymous.send('GET', path)).status, path).toBe(200);
  }
  for (const client of [anonymous, clientOf(served.url, 'wrong')]) {
    for (const route of ['GET /v1/screenshot', 'POST /v1/actions', 'POST /internal/observe', 'GET /nowhere']) {
      const [method = '', path = ''] = route.split(' ');
      const response = await client.send(method, path);
      expect([response.status, await response.json()], route).toMatchObject([401, { error: { code: 'unauthorized' } }]);
    }
  }
});

test('actions answer in the documented shape', async () => {
  const probe = new Probe();
  const actions = [{ type: 'open', command: probe.command }, { type: 'type', text: 'over HTTP' }, { type: 'cursor' }];
  const result = await served.driver.json('POST', '/v1/actions', { actions, screenshot: true });
  expect(result).toEqual({
    ok: true,
    epoch: expect.any(Number),
    results: [{ status: 'ok' }, { status: 'ok' }, { status: 'ok', cursor: { x: 640, y: 400 } }],
    screen: 'changed',
    screenshot: { mimeType: 'image/png', data: expect.any(String), width: 1280, height: 800 },
  });
  expect(probe.text()).toBe('over HTTP');
  const response = await served.console.send('GET', '/v1/screenshot');
  const png = Buffer.from(await response.arrayBuffer());
  expect(response.headers.get('content-type')).toBe('image/png');
  expect(png.toString('base64')).toBe(result.screenshot.data);
  expect(await sharp(png).metadata()).toMatchObject({ width: 1280, height: 800 });
});

test.each(
  [
    ['{"actions":', 400, 'bad_request'],
    ['{"action":[]}', 400, 'bad_request'],
    ['{"actions":[],"epoch":99}', 409, 'stale_epoch'],
    [`{"actions":["${'x'.repeat(5 << 20)}"]}`, 413, 'too_large'],
  ].map(([body, status, code]) => ({ body, status, code })),
)('a bad body gets $status $code', async ({ body, status, code }) => {
  const response = await served.driver.send('POST', '/v1/actions', body);
  expect([response.status, await response.json()]).toMatchObject([status, { error: { code } }]);
});

test('VNC needs the console token, from this origin', async () => {
  const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
  expect(await openVnc(bearer(tokens.console))).toBe('RFB 003.008\n');
  expect(await openVnc({})).toContain('401');
  expect(await openVnc(bearer(tokens.driver))).toContain('403');
  expect(await openVnc({ ...bearer(tokens.console), origin: 'http://localhost:1' })).toContain('403');
});

test('a public host name must be listed', async () => {
  const statusAs = async (host: string) =>
    (await once(get(served.url, { headers: { host } }), 'response'))[0].resume().statusCode;
  expect(await statusAs('other.example.com')).toBe(403);
  expect(await statusAs('desk.example.com')).toBe(200);
  expect(await statusAs('localhost:9000')).toBe(200);
});

test('the internal routes refuse another version', async () => {
  const response = await served.driver.send('POST', '/internal/size', {}, { 'deskhand-version': '0.0.0' });
  expect([response.status, await response.json()]).toMatchObject([409, { error: { code: 'version_mismatch' } }]);
});

test('the snapshot is text with references that last, and a reset empties it', async () => {
  const snapshot = async () => (await served.driver.send('GET', '/v1/snapshot')).text();
  await served.driver.json('POST', '/v1/actions', { actions: [{ type: 'open', command: ['galculator'] }] });
  await expect
    .poll(snapshot)
    .toMatch(/^- window "galculator" \[active\] \[ref=e\d+\]:\n.*^ {2}- button "7" \[ref=e\d+\]$/ms);
  expect(await snapshot()).toBe(await snapshot());
  expect(await served.driver.json('POST', '/v1/reset')).toEqual({});
  expect(await snapshot()).toBe('');
});

test("the console's cookie is hidden from scripts and other sites, and its page loads nothing from outside", async () => {
  const signedIn = await served.console.send('POST', '/internal/console/sign-in', {});
  const [cookie = '', ...attributes] = signedIn.headers.getSetCookie()[0]?.split('; ') ?? [];
  expect(attributes).toEqual(['Path=/', 'HttpOnly', 'SameSite=Strict']);
  expect(cookie).not.toContain(tokens.console);
  const statusFrom = async (site: string) =>
    (
      await once(get(`${served.url}/v1/control`, { headers: { cookie, 'sec-fetch-site': site } }), 'response')
    )[0].resume().statusCode;
  expect(await Promise.all(['same-origin', 'same-site', 'cross-site'].map(statusFrom))).toEqual([200, 401, 401]);
  const policy = (await fetch(served.url)).headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
});
