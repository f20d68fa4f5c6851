import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Served, startServe, tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { Probe } from '../support/probe.ts';

let served: Served;
let files: string;
beforeAll(async () => {
  served = await startServe();
  files = join(served.cwd, 'files');
});
afterAll(() => served.stop());

/** Unlike fetch, this sends the path as it is written. */
async function statusOf(method: string, path: string, length = 1) {
  const headers = { authorization: `Bearer ${tokens.driver}`, ...(method === 'PUT' && { 'content-length': length }) };
  const sent = request(served.url, { method, path: `/v1/files/${path}`, headers, agent: false });
  sent.end(method === 'PUT' ? Buffer.alloc(length) : undefined);
  return (await once(sent, 'response'))[0].resume().statusCode;
}

test('a file goes up, is listed, comes down as a download, and is removed', async () => {
  const data = randomBytes(3 << 20);
  const path = `/v1/files/files/new%20folder/${encodeURIComponent('Zoë "1"\r\n.html')}`;
  expect((await served.driver.send('PUT', path, data)).status).toBe(200);
  expect(readFileSync(join(files, 'new folder/Zoë "1"\r\n.html')).equals(data)).toBe(true);
  expect(await served.driver.json('GET', '/v1/files/files/new%20folder')).toMatchObject({
    entries: [{ name: 'Zoë "1"\r\n.html', type: 'file', bytes: data.length }],
  });
  expect((await served.driver.json('GET', '/v1/files')).entries).toContainEqual(
    expect.objectContaining({ name: 'files', type: 'folder' }),
  );
  const response = await served.driver.send('GET', path);
  expect(response.headers.get('content-type')).toBe('application/octet-stream');
  expect(response.headers.get('content-disposition')).toMatch(/^attachment; /);
  expect(Buffer.from(await response.arrayBuffer()).equals(data)).toBe(true);
  await served.driver.send('DELETE', path);
  expect(await served.driver.json('GET', path)).toMatchObject({ error: { code: 'not_found' } });
});

test('no path leads out of the home', async () => {
  const outside = tempFolder();
  writeFileSync(join(outside, 'private'), 'kept');
  symlinkSync(outside, join(files, 'folder-link'));
  symlinkSync(join(outside, 'private'), join(files, 'file-link'));
  const climbing = `${'../'.repeat(6)}${outside}/private`;
  for (const path of [
    'files/folder-link/private',
    climbing,
    encodeURIComponent(climbing),
    encodeURIComponent(`${outside}/private`),
    'a%00b',
  ]) {
    for (const method of ['GET', 'PUT', 'DELETE']) expect(await statusOf(method, path), `${method} ${path}`).toBe(403);
  }
  expect(await statusOf('GET', 'files/folder-link')).toBe(403);
  expect(await statusOf('PUT', 'files/folder-link/new/file')).toBe(403);
  expect(await statusOf('GET', 'files/file-link')).toBe(403);
  expect(await statusOf('PUT', 'files/file-link')).toBe(200); // It replaces the link.
  expect([readdirSync(outside), readFileSync(join(outside, 'private'), 'utf8')]).toEqual([['private'], 'kept']);
});

test('pipes and oversize files are refused', async () => {
  await execa('mkfifo', [join(files, 'pipe')]);
  writeFileSync(join(files, 'large'), '');
  truncateSync(join(files, 'large'), 101 << 20);
  expect([await statusOf('GET', 'files/pipe'), await statusOf('GET', 'files/large')]).toEqual([400, 413]);
  expect(await statusOf('PUT', 'files/larger', 101 << 20)).toBe(413);
});

test('the clipboard carries Unicode both ways', async () => {
  const probe = new Probe();
  const act = (...actions: unknown[]) => served.driver.json('POST', '/v1/actions', { actions });
  const read = async () => (await served.driver.send('GET', '/v1/clipboard')).text();
  expect(await read()).toBe('');
  await act({ type: 'open', command: probe.command });
  await served.driver.send('PUT', '/v1/clipboard', 'Zoë 東京 👩‍👧\n');
  await act(
    { type: 'key', keys: 'ctrl+v' },
    { type: 'type', text: 'Ω' },
    { type: 'key', keys: 'ctrl+a' },
    { type: 'key', keys: 'ctrl+c' },
  );
  expect([probe.text(), await read()]).toEqual(Array(2).fill('Zoë 東京 👩‍👧\nΩ'));

  const long = '語'.repeat(300_000);
  await served.driver.send('PUT', '/v1/clipboard', long);
  expect((await read()) === long).toBe(true);
  expect((await served.driver.send('PUT', '/v1/clipboard', Buffer.from([0xe9]))).status).toBe(400);
  expect((await served.driver.send('PUT', '/v1/clipboard', long + long)).status).toBe(413);
});
