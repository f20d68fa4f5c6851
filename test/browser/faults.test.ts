// What a model must not learn from a page, and what it is told when a page goes wrong.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { call } from '../agent/calls.ts';
import { startPortal } from '../support/portal.ts';
import { onRef, playModel, refIn } from './model.ts';

let computer: LocalComputer;
beforeAll(async () => {
  computer = await LocalComputer.launch();
});
afterAll(() => computer.close());

const front = async () => (await computer.query('tabs', {})).tabs.find(({ active }) => active);

test('a dialog stops the turn, stays open, and is answered by keys', { tags: ['wide'] }, async () => {
  using portal = await startPortal({
    '/': `<title>Ask</title><button onclick="fetch('/hit/' + confirm('Delete all 14?'))">Delete</button>
      <label>Name <input onchange="this.value = prompt('Taken')"></label>`,
  });
  const model = await playModel(computer);
  await model.does('navigate', { url: portal.url });
  const tree = await model.does('read_page');
  const click = model.browser('left_click', onRef(refIn(tree, 'Delete')));
  const { results } = await model.turn(click, model.browser('key', { text: 'Enter' }));
  expect(results[0]).toMatchObject({
    status: 'failed',
    text: expect.stringMatching(/"Delete all 14\?".*Escape for Cancel/),
  });
  expect(await model.fails('read_page')).toContain('Delete all 14?');
  await model.does('screenshot');
  await model.does('key', { text: 'Escape' });
  await model.turn(click);
  await model.does('key', { text: 'Enter' });
  await expect.poll(() => portal.visits).toEqual(['/', '/hit/false', '/hit/true']);
  expect(await model.fails('form_input', { ...onRef(refIn(tree, 'textbox')), value: 'Ada' })).toContain('"Taken"');
  const answered = await model.turn(
    model.browser('type', { text: 'Bea' }),
    model.browser('key', { text: 'Enter' }),
    model.browser('get_page_text'),
  );
  expect(answered.results[2]?.text).toContain('[Bea]');
});

test('a page that never loads, a crashed tab and an address that is not of the web are errors with a way on', async () => {
  using portal = await startPortal({ '/': '<title>Fine</title>All well', '/never': () => undefined });
  const model = await playModel(computer);
  await model.does('navigate', { url: portal.url });
  const { results } = await computer.act({ actions: [{ type: 'goto', url: `${portal.url}/never`, timeoutMs: 500 }] });
  expect(results[0]?.error).toMatchObject({
    code: 'timeout',
    message: expect.stringContaining('the tab is as it was'),
  });
  expect(await model.does('get_page_text')).toBe('All well');

  const tab = await computer.machine.browser.current.tabs.named();
  const session = await tab.page!.context().newCDPSession(tab.page!);
  session.send('Page.crash').catch(() => undefined);
  await expect.poll(() => tab.hasCrashed).toBe(true);
  expect(await model.fails('read_page')).toContain('has crashed. Go to its address again');
  await model.does('navigate', { url: 'reload' });
  expect(await front()).toMatchObject({ id: tab.id, title: 'Fine' });

  for (const url of [
    'file:///etc/passwd',
    ' JavaScript:alert(1)',
    'data:text/html,hi',
    'chrome://version',
    'view-source:http://a',
    '/etc/passwd',
  ])
    expect(await model.fails('navigate', { url })).toMatch(/only http and https|not a web address/);
  expect((await model.turn(call('open', { target: 'file:///etc/passwd' }))).results[0]?.status).toBe('failed');
  await model.turn(model.browser('key', { text: 'ctrl+l' }), model.browser('type', { text: 'file:///etc/passwd\n' }));
  await expect.poll(async () => (await front())?.url).toBe('file:///etc/passwd');
  const typedIn = await model.turn(call('read_screen', { as: 'text' }), model.browser('get_page_text'));
  expect(JSON.stringify(typedIn.results)).not.toContain('root:');
  using closed = await startPortal({});
  closed[Symbol.dispose]();
  expect(await model.fails('navigate', { url: closed.url })).toContain('ERR_CONNECTION_REFUSED');
  expect(await model.does('navigate', { url: `${portal.url}/missing` })).toContain('(HTTP 404)');
  expect(await model.fails('javascript_exec', { text: '1' })).toContain('no action "javascript_exec"');
});

test("nothing is read during a takeover, and the person's requests are in no log", async () => {
  using portal = await startPortal({
    '/': '<title>Bank</title>',
    '/private': '<title>Mine</title><script>console.log("balance")</script>',
  });
  const model = await playModel(computer);
  await model.does('navigate', { url: portal.url });
  await computer.control.take();
  await expect(computer.query('readPage', { as: 'text' })).rejects.toMatchObject({ code: 'human_in_control' });
  const page = (await computer.machine.browser.current.tabs.named()).page!;
  await page.goto(`${portal.url}/private`);
  await computer.control.handBack();
  expect(await model.fails('list_tabs')).toContain('Not executed');
  expect((await model.does('read_network')) + (await model.does('read_console'))).not.toMatch(/private|balance/);
});

test('no password, cookie or secret reaches the model or the record', async () => {
  const hidden = {
    stored: 'tr0ub4dor&3 x',
    person: 'correct-horse-9',
    cookie: 'c00k1e5e55ion',
    secret: 'sesame/4711+',
    pin: 'Q7z',
  };
  computer.machine.secrets.declare('TOKEN', hidden.secret);
  using portal = await startPortal({
    '/': (_request, response) =>
      response
        .setHeader('set-cookie', [`sid=${hidden.cookie}`, 'theme=standard'])
        .end(`<title>Sign in</title><form action=/in>
        <table><tr><td>Old<td><input id=old name=a type=password value="${hidden.stored}"></table>
        <label>PIN <input type=password value=${hidden.pin}></label> <label>Mine <input name=b type=password></label>
        <label>Token <input name=c type=password></label> <p>Our standard terms
        <button type=button onclick="old.type = 'text'; console.log(document.cookie, old.value)">Show</button> <button>Sign in</button></form>`),
    '/in': (request, response) =>
      response.end(`<title>${hidden.cookie}</title><p id=p></p><a href="/out?x=${hidden.cookie}">Leave</a><script>
        p.innerText = [...new URLSearchParams(location.search).values()].join(' ') + ' ${request.headers.cookie}';
        console.error(p.innerText, location.href); fetch('/ping?x=${hidden.cookie}')</script>`),
  });
  const model = await playModel(computer, 'anthropic', { javascript: true });
  await model.does('navigate', { url: portal.url });
  const tree = await model.does('read_page');
  expect(tree).toContain('Our standard terms');
  await model.does('left_click', onRef(refIn(tree, '"Mine"')));
  await computer.act({ actions: [{ type: 'type', text: hidden.person }] });
  await model.does('form_input', { ...onRef(refIn(tree, '"Token"')), value: '${TOKEN}' });
  await model.does('left_click', onRef(refIn(tree, 'Show')));
  const reads = ['get_page_text', 'read_console', 'read_network', 'list_tabs', 'read_page'].map((name) =>
    model.browser(name),
  );
  await model.turn(...reads, model.browser('find', { query: 'field' }));
  await model.does('left_click', onRef(refIn(tree, 'button "Sign in"')));
  const { results } = await model.turn(
    ...reads,
    call('read_screen', { as: 'tree' }),
    call('read_screen', { as: 'text' }),
  );
  expect(results.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(results[0]?.text).toContain('**** **** ${TOKEN} sid=****');
  expect(await model.fails('javascript_exec', { text: 'document.cookie' })).toContain('cannot go with secrets');
  await model.does('left_click', onRef(refIn(results[4]?.text ?? '', 'Leave')));
  await model.finish();

  const sent = new URLSearchParams(portal.visits.find((url) => url.startsWith('/in'))?.slice(3));
  expect([...sent.values()]).toEqual([hidden.stored, hidden.person, hidden.secret]);
  const records = readdirSync(model.out).filter((name) => /\.(jsonl?|html)$/.test(name));
  const withoutPictures = (text: string) => text.replaceAll(/[\w+/=]{200,}/g, '');
  const all = [
    JSON.stringify(model.server.requests.at(-1)?.body),
    ...records.map((name) => readFileSync(join(model.out, name), 'utf8')),
  ];
  expect(all[0]).toContain('Our standard terms');
  for (const text of all.map(withoutPictures))
    expect(text.match(/.{0,200}(tr0ub4dor|correct-horse|c00k1e|sesame|Q7z).{0,40}/)?.[0]).toBeUndefined();
});
