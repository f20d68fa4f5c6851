// serve --flows, judged by the book that the app has written.
import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { version, versionHeader } from '../../base/package.ts';
import type { Call } from '../../flow/service/call.ts';
import { project } from '../flow/project.ts';
import { clientOf, startServe } from '../support/cli.ts';
import { fixture, readIfThere, tempFolder } from '../support/files.ts';

const callToken = 'call-token-for-tests';

/**
 * Each `before` and `after` leaves a line in `log`. A call stops just before its click while `hold-before` exists, and
 * just after it while `hold-after` does.
 */
function shop({ when = 'now', book = '', more = 'recover: [key: Escape]', after = '' } = {}) {
  const outside = tempFolder();
  const sh = (script: string) => `run: { command: [sh, -c, '${script}'], cwd: ${outside} }`;
  const hold = (name: string) =>
    sh(`[ ! -e ${name} ] || touch ${name}.reached; while [ -e ${name} ]; do sleep 0.05; done`);
  const top = `${book ? '' : 'files: { ~/book: ./seed }\n'}before:
  - ${sh('echo before >> log; [ ! -e broken ]')}
  - open: [/usr/bin/python3, ${fixture('book-gtk.py')}, ${book ? join(outside, book) : '~/book'}, ${when}]
`;
  const fills = `steps:
  - fill: { label: Invoice, value: "\${invoice}" }
  - fill: { label: Amount, value: "\${amount}" }
`;
  const adds = `  - click: { role: button, name: Add, commits: true }
  - expect: { text: "Saved \${invoice}", timeoutMs: 4000 }
`;
  const cwd = project({
    'flows/seed': 'old,0\n',
    'flows/add.yaml': `name: Add an invoice\nvars: { amount: "1" }\noutputs: [said]\n${more}\n${top}${fills}${adds}  - read: { text: "Saved \${invoice}", as: said }\n${after.replace('SH', sh('echo after >> log'))}`,
    'flows/held.yaml': `${top}${fills}  - ${hold('hold-before')}\n${adds}  - ${hold('hold-after')}\n`,
    'flows/lost.yaml': `recover: []\n${top}steps:\n  - click: { role: button, name: "\${button}", timeoutMs: 0 }\n`,
    'flows/show.yaml': `outputs: [book]\n${top}steps:\n  - run: { command: [cat, ~/book], as: book }\n  - expect: { command: [cat, ~/book], contains: old }\n`,
  });
  const start = async (...args: string[]) => {
    const server = await startServe(['--flows', 'flows', ...args], { cwd, env: { DESKHAND_CALL_TOKEN: callToken } });
    onTestFinished(() => server[Symbol.asyncDispose]());
    const caller = clientOf(server.url, callToken);
    const post = async (flow: string, key: string | undefined, vars: unknown, headers = {}) => {
      const all = { ...(key !== undefined && { 'idempotency-key': key }), ...headers };
      const response = await caller.send('POST', `/v1/flows/${flow}/calls`, { vars }, all);
      return {
        code: response.status,
        location: response.headers.get('location'),
        ...JSON.parse(await response.text()),
      };
    };
    return {
      ...server,
      caller,
      post,
      add: (invoice: string, amount = '5', flow = 'add', headers = {}) =>
        post(flow, invoice, { invoice, amount }, headers),
      book: async () => (await server.driver.send('GET', '/v1/files/book')).text(),
      kill: () => (process.kill(server.pid, 'SIGKILL'), server.ended()),
    };
  };
  return {
    start,
    cwd,
    read: (name: string) => readIfThere(join(outside, name)),
    put: (name: string) => writeFileSync(join(outside, name), ''),
    drop: (name: string) => [name, `${name}.reached`].map((each) => rmSync(join(outside, each), { force: true })),
    reached: (name: string) => expect.poll(() => existsSync(join(outside, `${name}.reached`))).toBe(true),
  };
}

const later = { prefer: 'respond-async' };

test('calls are entered once and in order, the app stays open, and a caller can do nothing else', async () => {
  const heard: unknown[] = [];
  const hook = createServer(
    (request, response) => void json(request).then((body) => response.end(String(heard.push(body)))),
  );
  await once(hook.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void hook.close());
  const { start, cwd, read, put, drop, reached } = shop();
  const server = await start('--notify', `http://127.0.0.1:${(hook.address() as AddressInfo).port}`);
  const { add, post, caller, driver } = server;

  const [first, twin] = await Promise.all([
    add('Zoë 007', '1,50', 'add', { 'idempotency-key': 'k' }),
    add('Zoë 007', '1,50', 'add', { 'idempotency-key': 'k' }),
  ]);
  expect(first).toMatchObject({ code: 200, status: 'done', inDoubt: false, outputs: { said: 'Saved Zoë 007' } });
  expect(twin).toEqual(first);
  expect(first).toMatchObject(await caller.json('GET', `/v1/calls/${first.id}`));
  await expect.poll(() => heard).toMatchObject([{ event: 'call.ended', call: { id: first.id, status: 'done' } }]);

  const refused = await Promise.all([
    post('add', 'k', { invoice: 'Zoë 007', amount: '1.50' }),
    post('add', 'a', { invoice: 'A' }),
    post('add', 'a', { invoice: 'A', amount: 5 }),
    post('add', 'a', { invoice: 'A\u001b', amount: '5' }),
    post('add', 'a', { invoice: 'A', amount: '5', amout: '5' }),
    post('add', '', { invoice: 'A', amount: '5' }),
    post('add', 'a', { invoice: 'A'.repeat(2 ** 20), amount: '5' }),
    post('ad', 'a', {}),
  ]);
  expect(refused.map(({ code }) => code)).toEqual([422, 400, 400, 400, 400, 400, 413, 404]);
  expect(refused[1].error.message).toContain('vars.amount is missing');

  const { paths } = await caller.json('GET', '/openapi.json');
  const { requestBody, responses } = paths['/v1/flows/add/calls'].post;
  expect(requestBody.content['application/json'].schema.properties.vars.required.toSorted()).toEqual([
    'amount',
    'invoice',
  ]);
  expect(responses[200].content['application/json'].schema.properties.outputs.properties).toHaveProperty('said');
  const others = Object.entries((await driver.json('GET', '/openapi.json')).paths).filter(([path]) => !(path in paths));
  const tries = [
    ...others.flatMap(([path, methods]) => Object.keys(methods as object).map((method) => [method, path])),
    ['post', '/internal/query/exec'],
    ['get', '/internal/console/offer'],
  ];
  expect(tries.length).toBeGreaterThan(15);
  for (const [method = '', path = ''] of tries)
    expect((await caller.send(method.toUpperCase(), path)).status, path).toBe(403);
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}/v1/vnc`, {
    headers: { authorization: `Bearer ${callToken}` },
  });
  expect(String(await once(socket, 'error'))).toContain('403');

  // recover clears this one, and the screen's words are only for those who may see it.
  const lost = await post('lost', 'l', { button: 'Ad' });
  expect(lost).toMatchObject({ status: 'failed', inDoubt: false, error: { code: 'not_found' } });
  expect(lost).not.toHaveProperty('report');
  const told = await driver.json('GET', `/v1/calls/${lost.id}`);
  expect([lost.error.message.includes('"Ad"'), told.error.message.includes('"Ad"')]).toEqual([false, true]);
  expect(readIfThere(join(cwd, told.report))).toContain('not_found');
  expect(await post('lost', 'l', { button: 'Ad' })).toEqual(lost);

  put('hold-before');
  const held = await add('H', '2', 'held', later);
  expect(held).toMatchObject({ code: 202, status: 'pending', location: `/v1/calls/${held.id}` });
  await reached('hold-before');
  expect((await driver.send('POST', '/v1/actions', { actions: [{ type: 'type', text: '9' }] })).status).toBe(409);
  const closing = await driver.send('POST', '/internal/query/close', { id: 1 }, { [versionHeader]: version });
  expect(closing.status).toBe(409);
  for (const invoice of ['Q1', 'Q2']) await add(invoice, '3', 'add', later);
  const hangUp = new AbortController();
  const impatient = Array.from({ length: 98 }, () =>
    fetch(`${server.url}/v1/flows/add/calls`, {
      method: 'POST',
      headers: { authorization: `Bearer ${callToken}` },
      body: JSON.stringify({ vars: { invoice: 'gone', amount: '0' } }),
      signal: hangUp.signal,
    }).catch(() => undefined),
  );
  const metrics = async () => (await caller.send('GET', '/metrics')).text();
  await expect.poll(metrics).toContain('deskhand_calls_waiting 100');
  expect([(await add('Q3')).code, (await post('add', 'k', { invoice: 'Zoë 007', amount: '1,50' })).code]).toEqual([
    429, 200,
  ]);
  hangUp.abort();
  await Promise.all(impatient);
  drop('hold-before');
  await expect.poll(metrics).toContain('deskhand_calls_waiting 0');
  expect(await metrics()).toContain('deskhand_calls_total{flow="add",status="done"} 3');
  expect(read('log')).toBe('before\n');

  // This flow has no recover, so the app is opened anew, with its book.
  await driver.send('PUT', '/v1/files/.local/share/app/data', 'stored');
  expect(await add('R', 'ask', 'held')).toMatchObject({ status: 'failed', inDoubt: true });
  expect((await post('show', undefined, undefined)).outputs.book).toBe('old,0\nZoë 007,1,50\nH,2\nQ1,3\nQ2,3');
  expect([read('log'), await (await driver.send('GET', '/v1/files/.local/share/app/data')).text()]).toEqual([
    'before\nbefore\n',
    'stored',
  ]);
});

test('a key outlasts kill -9, a second server goes on with the book, and SIGTERM ends what was accepted', async () => {
  const { start, put, drop, reached } = shop();
  const [one, two, three] = await Promise.all([start(), start(), start()]);
  const same = await Promise.all([one.add('A'), two.add('A'), two.add('A', '6')]);
  const amount = same[0].code === 200 ? '5' : '6';
  expect(same.map(({ code }) => code)).toEqual(amount === '5' ? [200, 200, 422] : [422, 422, 200]);

  // Killed before its click, it has stored nothing, so the server that waits for it enters it.
  put('hold-before');
  one.add('B', '5', 'held').catch(() => undefined);
  await reached('hold-before');
  const waiting = await one.add('C', '5', 'add', later);
  const again = await two.add('B', '5', 'held', later);
  expect((await two.caller.json('GET', waiting.location)).status).toBe('pending');
  await one.kill();
  drop('hold-before');
  for (const { location } of [again, waiting])
    await expect.poll(async () => (await two.caller.json('GET', location)).status).toBe('done');

  put('hold-after');
  two.add('D', '5', 'held').catch(() => undefined);
  await reached('hold-after');
  await two.kill();
  drop('hold-after');
  expect(await three.add('D', '5', 'held')).toMatchObject({ code: 200, status: 'uncertain', inDoubt: true });

  put('hold-before');
  const inFlight = three.add('E', '5', 'held');
  await reached('hold-before');
  await three.post('show', 'last', {}, later);
  const last = three.post('show', 'last', {});
  const stopped = three.stop();
  await expect.poll(async () => (await three.caller.send('GET', '/readyz')).status).toBe(503);
  expect([(await three.add('F')).code, (await three.caller.send('GET', '/healthz')).status]).toEqual([503, 200]);
  drop('hold-before');
  expect((await inFlight).status).toBe('done');
  expect((await last).outputs.book.split('\n').toSorted()).toEqual([`A,${amount}`, 'B,5', 'C,5', 'E,5', 'old,0']);
  expect((await stopped).exitCode).toBe(143);
});

test('a call waits for the after that saves it, and an app that did not open is tried again', {
  tags: ['wide'],
}, async () => {
  const { start, read, put, drop } = shop({ when: 'never', book: 'book', after: 'after: [click: Save, { SH }]\n' });
  put('broken');
  const server = await start('--home', tempFolder());
  await expect
    .poll(async () => (await server.caller.json('GET', '/readyz')).error.message)
    .toContain('could not be opened');
  drop('broken');
  expect((await server.add('A')).status).toBe('done');
  expect(read('book')).toBe('A,5\n');
  expect((await server.add('B')).status).toBe('done');
  expect([read('book'), read('log')]).toEqual(['A,5\nB,5\n', 'before\nbefore\nafter\nafter\n']);
  expect((await server.caller.send('GET', '/readyz')).status).toBe(200);
});

test("no flow's book is lost to another flow, to an old copy, to a before that fails or to a stop", {
  tags: ['wide'],
}, async () => {
  const outside = tempFolder();
  const flow = (name: string, top: string, first: string) => `${top}
outputs: [book]
before:
  - run: [sh, -c, '${first}']
steps:
  - run: [sh, -c, 'printf %s "$0" >> ${name}/book', "\${line}"]
  - run: { command: [cat, ${name}/book], as: book }
  - expect: { file: ~/${name}/book, contains: "\${line}" }
`;
  const cwd = project({
    'flows/seed': '',
    'flows/a.yaml': flow('a', 'keep: [~/a/book]', 'mkdir -p a'),
    'flows/b.yaml': flow('b', 'keep: [~/b/book]', 'mkdir -p b'),
    'flows/c.yaml': flow('c', 'files: { ~/c/book: ./seed }', `: > c/book; ! rm ${outside}/broken`),
    // A damaged record holds up neither the start nor the other calls.
    [`flows/_calls/00/${'0'.repeat(32)}.ledger.jsonl`]: 'damaged\n',
    [`flows/_calls/waiting/${'0'.repeat(32)}.json`]: `{"id":"${'0'.repeat(32)}","flow":"a","vars":{},"acceptedAt":0}`,
  });
  const start = async (...args: string[]) => {
    const server = await startServe(['--flows', 'flows', ...args], { cwd });
    onTestFinished(() => server.stop().then(() => undefined));
    const add = async (name: string, line: string) => {
      const response = await server.driver.send('POST', `/v1/flows/${name}/calls`, { vars: { line } });
      const answer = (await response.json()) as Partial<Call>;
      return answer.outputs?.book ?? answer.error?.code;
    };
    return { ...server, add };
  };
  const one = await start();
  expect([await one.add('a', '1'), await one.add('b', '2'), await one.add('a', '3')]).toEqual(['1', '2', '13']);
  expect([await one.add('c', '4'), await one.add('b', '5')]).toEqual(['4', '25']);
  writeFileSync(join(outside, 'broken'), '');
  expect([await one.add('c', '6'), await one.add('c', '6')]).toEqual(['not_ready', '46']);
  await one.driver.send('PUT', '/v1/files/a/book', 'by hand ');
  await one.stop();

  // This home has a book that is newer than its copy, and then one that is older than another server's.
  const [two, three] = [await start('--home', project({ '.deskhand-home': '', 'b/book': 'newer ' })), await start()];
  expect([await two.add('a', '7'), await two.add('b', '8')]).toEqual(['by hand 7', 'newer 8']);
  expect([await three.add('b', '9'), await two.add('b', '0')]).toEqual(['newer 89', 'newer 890']);
});
