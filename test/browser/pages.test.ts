// Claude's browser toolset on a real Chromium. What counts is what the portal was sent.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { call } from '../agent/calls.ts';
import { find } from '../agent/find.ts';
import { orderForm, startPortal } from '../support/portal.ts';
import { atPoint, onRef, playModel, refIn } from './model.ts';

let computer: LocalComputer;
beforeAll(async () => {
  computer = await LocalComputer.launch();
});
afterAll(() => computer.close());

const inHome = (path: string) => join(computer.machine.session.info.home, path);
const hit = (name: string) => `onclick="fetch('/hit/${name}')"`;
const hits = ({ visits }: { visits: string[] }) => visits.flatMap((url) => url.match(/^\/hit\/(.*)/)?.[1] ?? []);

test('one turn fills a form of every kind of field, and a reload does not send it again', {
  tags: ['wide'],
}, async () => {
  const more = `<label>Due <input type=date name=due></label> <label>At <input type=time name=at></label>
    <label>Share <input type=range name=share max=10></label>
    <label><input type=checkbox name=gift style="position:absolute;opacity:0;width:0;height:0"><span>Gift</span></label>
    <input type=checkbox name=post id=post hidden><label for=post>By post</label>
    <label>Code <input name=code maxlength=3></label> <div><button type=button>Add a scan</button><input type=file name=scan hidden></div>
    <label>Receipt <input type=file name=receipt></label> <button>`;
  const form = orderForm.replace('<button>', more).replace('<form', '<form enctype=multipart/form-data');
  using portal = await startPortal({ '/': form });
  writeFileSync(inHome('files/receipt.txt'), 'Paid');
  writeFileSync(inHome('private.txt'), 'Not for upload');
  symlinkSync(inHome('private.txt'), inHome('files/link.txt'));
  const model = await playModel(computer);
  expect(await model.does('navigate', { url: portal.url })).toBe(`Navigated to ${portal.url}/ — New order (HTTP 200)`);
  const tree = await model.does('read_page', { filter: 'all' });
  expect(tree).toContain('value="Britain" options=["Britain","Japan","Peru"]');
  const on = (name: string) => onRef(refIn(tree, `"${name}"`, ...(name === 'Receipt' ? ['button'] : [])));

  expect(await model.fails('form_input', { ...on('Code'), value: 'ABCD' })).toContain('it reads "ABC"');
  expect(await model.fails('form_input', { ...on('Country'), value: 'Chile' })).toContain('It has "Britain"');
  expect(await model.fails('form_input', { ...on('At'), value: '25:00' })).toContain('as hh:mm');
  for (const path of ['~/private.txt', '../private.txt', 'link.txt', '/etc/passwd'])
    expect(await model.fails('file_upload', { ...on('Receipt'), paths: [path] })).toMatch(/~\/files|leads out/);

  const values = { Customer: 'Zoë & Søn', City: 'Oslo', Quantity: 12, Note: 'Two\nlines', Country: 'pe', Urgent: true };
  const others = { Card: true, Due: '2027-03-04', At: '13:05', Share: 7, Gift: true, Code: 'XY' };
  const { results, images } = await model.turn(
    ...Object.entries({ ...values, ...others }).map(([name, value]) =>
      model.browser('form_input', { ...on(name), value }),
    ),
    model.browser('file_upload', { ...on('Receipt'), paths: ['~/files/receipt.txt'] }),
    model.browser('file_upload', { ...on('Add a scan'), paths: ['receipt.txt'] }),
    model.browser('form_input', { ...onRef(refIn(tree, 'By post')), value: true }),
    model.browser('left_click', on('Place order')),
  );
  expect(results.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(images).toEqual([]);
  expect(await model.fails('navigate', { url: 'reload' })).toContain('would send the form again');
  expect(portal.posts).toEqual([
    {
      customer: 'Zoë & Søn',
      street: '',
      city: 'Oslo',
      email: '',
      reference: '',
      quantity: '12',
      note: 'Two\r\nlines',

      country: 'pe',
      urgent: 'on',
      pay: 'card',
      due: '2027-03-04',
      at: '13:05',
      share: '7',
      gift: 'on',
      code: 'XY',
      post: 'on',
      scan: 'receipt.txt: Paid',
      receipt: 'receipt.txt: Paid',
    },
  ]);
});

test('options with the same words are told apart, and a download does not make a sent form reloadable', async () => {
  using portal = await startPortal({
    '/': `<form method=post action=/sent><select name=fruit><optgroup label=Red><option value=r>Other<option disabled>Plum
      <optgroup label=Green><option value=g>Other</select><button>Send</button></form>`,
    '/framed': '<iframe sandbox=allow-forms src=/></iframe>',
    '/copy': (_request, response) => response.setHeader('content-disposition', 'attachment').end('Order'),
  });
  const model = await playModel(computer);
  await model.does('navigate', { url: portal.url });
  const tree = await model.does('read_page');
  const fruit = onRef(refIn(tree, 'combobox'));
  expect(await model.fails('form_input', { ...fruit, value: 'Other' })).toContain('those are "r", "g"');
  expect(await model.fails('form_input', { ...fruit, value: 'Plum' })).toContain('is disabled');
  await model.does('form_input', { ...fruit, value: 'g' });
  await model.does('left_click', onRef(refIn(tree, 'Send')));
  await model.does('navigate', { url: `${portal.url}/copy` });
  expect(await model.fails('navigate', { url: 'reload' })).toContain('would send the form again');
  await model.does('navigate', { url: `${portal.url}/framed` });
  await model.does('left_click', onRef(refIn(await model.does('read_page'), 'Send')));
  await expect.poll(() => portal.posts).toEqual([{ fruit: 'g' }, { fruit: 'r' }]);
});

test('refs reach into frames, shadow roots and scrolled boxes, at any zoom, and never click what covers them', {
  tags: ['wide'],
}, async () => {
  using portal = await startPortal({
    '/': `<!doctype html><title>Nested</title><body style="margin:0">
      <div style="position:sticky;top:0;height:60px;background:#eee" ${hit('banner')}>Banner</div>
      <div id=host></div><div style="cursor:pointer;width:90px" ${hit('plain')}>Plain box</div>
      <div style="position:relative"><button ${hit('under')}>Under</button>
        <div style="position:absolute;inset:0" ${hit('cover')}>Accept cookies</div></div>
      <div style="height:60px;overflow:auto"><div style="height:900px"></div><button ${hit('boxed')}>Boxed</button></div>
      <div style="height:1500px"></div><iframe src=OTHER/frame style="border:9px solid;padding:7px;height:200px"></iframe>
      <script>host.attachShadow({ mode: 'open' }).innerHTML = \`<button ${hit('shadow')}>Shadow</button>\`</script>`,
    '/frame': `<div style="height:400px"></div><form method=post><label>Inner <input name=inner></label><button>Send</button></form>`,
  });
  const model = await playModel(computer);
  for (const keys of ['ctrl+0', 'ctrl+plus ctrl+plus ctrl+plus']) {
    await model.does('navigate', { url: portal.url });
    await model.does('key', { text: keys });
    const inView = await model.does('read_page');
    expect(inView).toMatch(/more are out of view/);
    expect(inView).not.toContain('Inner');
    const tree = await model.does('read_page', { filter: 'all' });
    await model.does('form_input', { ...onRef(refIn(tree, 'textbox "Inner"')), value: keys });
    for (const name of ['"Send"', '"Boxed"', '"Shadow"', 'Plain box'])
      await model.does('left_click', onRef(refIn(tree, name)));
    if (keys === 'ctrl+0')
      expect(await model.fails('left_click', onRef(refIn(tree, '"Under"')))).toContain(
        'covered by <div> "Accept cookies"',
      );
  }
  await model.does('key', { text: 'ctrl+0' });
  expect(hits(portal)).toEqual(['boxed', 'shadow', 'plain', 'boxed', 'shadow', 'plain']);
  expect(portal.posts).toEqual([{ inner: 'ctrl+0' }, { inner: 'ctrl+plus ctrl+plus ctrl+plus' }]);
});

test("coordinates are those of the page's picture, and mouse and keys arrive as real events", {
  tags: ['wide'],
}, async () => {
  using portal = await startPortal({
    '/': `<!doctype html><title>Events</title><body style="margin:0;height:3000px">
      <div id=t role=button aria-label=Target style="position:absolute;left:300px;top:200px;width:41px;height:41px;background:#f0f"></div>
      <script>for (const type of ['click', 'dblclick', 'contextmenu', 'auxclick', 'mousedown', 'mouseup', 'mouseover', 'keydown', 'wheel'])
        addEventListener(type, (e) => {
          if (type !== 'wheel') e.preventDefault();
          if (e.isTrusted) console.log(type, e.key ?? e.clientX + ',' + e.clientY, e.shiftKey ? 'shift' : '', e.detail || '');
        });</script>`,
  });
  const model = await playModel(computer, 'anthropic', { javascript: true });
  await model.does('navigate', { url: portal.url });
  const [picture] = (await model.turn(model.browser('screenshot'))).images;
  const { x, y } = await find(picture!, [255, 0, 255]);
  expect([Math.round(x), Math.round(y)]).toEqual([320, 220]);
  const [zoomed] = (await model.turn(model.browser('zoom', { region: [290, 190, 350, 250] }))).images;
  expect((await find(zoomed!, [255, 0, 255])).x / zoomed!.width).toBeCloseTo(0.5, 1);
  const target = onRef(refIn(await model.does('find', { query: 'the target button' }), 'Target'));
  const steps: [string, Record<string, unknown>, string][] = [
    ['hover', target, 'mouseover'],
    ['left_click', { ...atPoint(310, 205), modifiers: 'shift' }, 'click 310,205 shift 1'],
    ['right_click', target, 'contextmenu 320,220'],
    ['middle_click', atPoint(11, 12), 'auxclick 11,12'],
    ['double_click', target, 'dblclick 320,220'],
    ['triple_click', atPoint(500, 400), 'click 500,400 3'],
    ['left_mouse_down', atPoint(20, 30), 'mousedown 20,30'],
    ['mouse_move', atPoint(305, 205), 'mouseover'],
    ['left_mouse_up', atPoint(40, 50), 'mouseup 40,50'],
    ['left_click_drag', { from: atPoint(60, 70).target, ...atPoint(200, 90) }, 'mouseup 200,90'],
    ['type', { text: 'Q' }, 'keydown Q shift'],
    ['key', { text: 'a b', repeat: 2 }, 'keydown a\n[log] keydown b\n[log] keydown a\n[log] keydown b'],
    ['hold_key', { text: 'x', duration: 0.05 }, 'keydown x'],
    ['scroll', { ...atPoint(600, 300), scroll_direction: 'down', scroll_amount: 10 }, 'wheel 600,300'],
  ];
  const { results } = await model.turn(
    ...steps.flatMap(([name, input]) => [model.browser(name, input), model.browser('read_console')]),
    model.browser('wait', { duration: 0 }),
  );
  expect(results.filter(({ status }) => status !== 'ok')).toEqual([]);
  for (const [at, [, , logged]] of steps.entries()) expect(results[2 * at + 1]?.text).toContain(logged);
  expect(Number(await model.does('javascript_exec', { text: 'scrollY' }))).toBeGreaterThan(400);
  await model.does('scroll_to', target);
  expect(await model.does('javascript_exec', { text: '({ top: scrollY })' })).toBe('{ top: 0 }');
  expect(await model.fails('left_click', atPoint(10, picture!.height))).toContain('off the screen');
});

test('a ref is stale once its row, frame or page shows another record, and a failure stops both toolsets', async () => {
  const row = (id: number) =>
    `<tr><td>INV-${id}<td>Acme<td><button onclick="fetch('/hit/' + this.closest('tr').cells[0].innerText)">Delete</button>`;
  using portal = await startPortal({
    '/': `<title>Invoices</title><button onclick="t.rows[2].cells[0].innerText = 'INV-9'">Next page</button>
      <table id=t><tr><th>Invoice<th>Firm<th>${[1, 2, 3, 12].map(row).join('')}</table>
      <button onclick="history.pushState(0, '', '?id=2')">Route</button> <a href=/frame?2 target=f>Swap</a> <iframe name=f src=/frame></iframe>
      <script>onload = () => setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<iframe src=/never></iframe>'))</script>`,
    '/frame': `<button ${hit('frame')}>Erase</button>`,
    '/never': () => undefined,
  });
  const model = await playModel(computer);
  await model.does('navigate', { url: portal.url });
  expect(await model.does('get_page_text')).toContain('INV-2\tAcme\tDelete\nINV-3');
  const found = await model.does('find', { query: 'delete button for invoice INV-2' });
  const [first, second] = [refIn(await model.does('read_page', { filter: 'interactive' }), 'INV-1 '), refIn(found)];
  expect(found.split('\n')[0]).toContain('INV-2');
  const { results } = await model.turn(
    model.browser('left_click', onRef(refIn(await model.does('find', { query: 'next' })))),
    model.browser('left_click', onRef(second)),
    { type: 'key', keys: 'Enter' },
    model.browser('left_click', onRef(first)),
  );
  expect(results.map(({ status }) => status).slice(0, 3)).toEqual(['ok', 'failed', 'skipped']);
  expect(results[1]?.text).toContain(`${second} is stale`);
  expect(results[3]?.text).toContain('an earlier action in this turn failed');
  await model.does('left_click', onRef(first));
  await model.does('navigate', { url: 'reload' });
  const tree = await model.does('read_page');
  expect(await model.fails('left_click', onRef(first))).toContain('is stale');
  for (const [change, old] of [
    ['Swap', 'Erase'],
    ['Route', 'Next page'],
  ] as const) {
    await model.does('left_click', onRef(refIn(tree, change)));
    expect(await model.fails('left_click', onRef(refIn(tree, old)))).toContain('is stale');
  }
  expect(hits(portal)).toEqual(['INV-1']);
});

test('a run crosses from a new tab and its download to a native app, and back', { tags: ['wide'] }, async () => {
  using portal = await startPortal({
    '/': `<title>Home</title><a href=/reports target=_blank>Reports</a> <button ${hit('home')}>Done</button>`,
    '/reports': '<title>Reports</title><a href=/report>March</a>',
    '/report': (_request, response) =>
      response.setHeader('content-disposition', 'attachment; filename=march.txt').end('Total 42'),
  });
  mkdirSync(inHome('files'), { recursive: true });
  writeFileSync(inHome('files/march.txt'), 'Mine');
  const model = await playModel(computer);
  await model.does('navigate', { url: portal.url });
  const tabs = async () => (await computer.query('tabs', {})).tabs;
  const [home] = await tabs();
  const tree = await model.does('read_page');
  await model.does('left_click', onRef(refIn(tree, 'Reports')));
  expect(await tabs()).toMatchObject([
    { title: 'Home', active: false },
    { title: 'Reports', active: true },
  ]);
  expect(await model.fails('left_click', onRef(refIn(tree, 'Done')))).toContain(`is in ${home?.id}`);
  const { text } = await model.turn(model.browser('left_click', onRef(refIn(await model.does('read_page'), 'March'))));
  expect(text).toContain('Downloaded ~/files/march (2).txt (8 bytes).');
  const { results } = await model.turn(
    call('open', { target: 'Text Editor', file: '~/files/march (2).txt' }),
    call('read_screen', { as: 'text' }),
  );
  expect(results[1]?.text).toContain('Total 42');
  expect(readFileSync(inHome('files/march.txt'), 'utf8')).toBe('Mine');
  await model.does('close_tab', { tab_id: (await tabs())[1]?.id });
  await model.does('new_tab');
  await model.does('left_click', { ...onRef(refIn(tree, 'Done')), tab_id: home?.id });
  await expect.poll(() => hits(portal)).toEqual(['home']);
  await model.does('switch_tab', { tab_id: (await tabs())[1]?.id });
  for (const { id } of await tabs()) await model.does('close_tab', { tab_id: id });
  await model.does('list_tabs');
  expect(await model.fails('read_page')).toContain('not open');
  expect(await model.does('navigate', { url: `${portal.url}/reports` })).toContain('Reports (HTTP 200)');
});
