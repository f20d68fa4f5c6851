// Flows in the desktop's browser: written by hand, and saved from a run on the browser route.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { loadFlow } from '../../flow/load.ts';
import { stepsOfRun } from '../../flow/record/from-run.ts';
import { runFlow } from '../../flow/run.ts';
import { Desktop } from '../../library/desktop.ts';
import { saved } from '../flow/lessons.ts';
import { tempFolder } from '../support/files.ts';
import { startPortal } from '../support/portal.ts';
import { onRef, playModel, refIn } from './model.ts';

let computer: LocalComputer;
beforeAll(async () => void (computer = await LocalComputer.launch()));
afterAll(() => computer.close());

async function run(text: string, vars: Record<string, string> = {}) {
  const out = tempFolder();
  writeFileSync(join(out, 'flow.yaml'), text);
  const flow = await loadFlow(join(out, 'flow.yaml'), { given: Object.keys(vars) });
  const desktop = await Desktop.on(computer, { timeout: 20_000 });
  const { failures, outputs } = await runFlow(flow, desktop, {
    out,
    id: 'run',
    vars,
    signal: new AbortController().signal,
  });
  return { failure: failures.map(({ title, message }) => `${title}: ${message}`).join('\n'), outputs };
}

const parts = `<title>Parts</title><h1>Parts</h1><div id=host></div><iframe src="OTHER/frame"></iframe>
<table id=stock><tr><th>Part<th>Qty<tr><td>Bolt<td id=7>4<tr data-part='a"b'><td>Nut<td><span class=low>9</span></table>
<div id=menu style="height: 9px; padding-right: 90%">Menu<p class=pop style="position: absolute; left: 400px">Popped</div>
<div class=wrap style="display: contents"><b>Wrapped</b></div><div class=wrap style="height: 0; overflow: hidden">Folded</div>
<form method=post action=/saved enctype=multipart/form-data onsubmit="return confirm('Send it?')">
<input name=who class=who><button style="margin-top: 2000px">Close</button></form><p class=far>End</p>
<script>
host.attachShadow({ mode: 'open' }).innerHTML = '<b class=code>S-1</b>';
document.querySelector('.who').oninput = () => setTimeout(() =>
  document.forms[0].scan ?? document.forms[0].insertAdjacentHTML('afterbegin', '<input hidden type=file name=scan>'), 800);
</script>`;

test('goto, css and upload do what they say, or stop', { tags: ['wide'], timeout: 180_000 }, async () => {
  using portal = await startPortal({ '/parts': parts, '/frame': '<b class=code>F-2</b>' });
  const absent = await run('steps: [{ expect: { css: .error, count: 0, timeoutMs: 0 } }]');
  expect(absent.failure).toMatch(/browser/);
  await (await Desktop.on(computer)).writeFile('~/files/scan.txt', 'ink');
  const vars = { site: portal.url, query: 'a&b=c#d', part: 'a"b', id: '7' };
  const { failure, outputs } = await run(
    `outputs: [shadow, framed, qty, stock]
otherDialogs: stop
steps:
  - goto: { url: "\${site}/gone", status: 404 }
  - goto: \${site}/parts?q=\${query}
  - read: { css: .code, nth: 0, as: shadow }
  - read: { css: .code, text: F-2, as: framed }
  - read: { css: td, nth: 1, within: { css: 'tr[data-part="\${part}"]' }, as: qty }
  - extract: { css: "#stock", as: stock }
  - expect: { css: .far, count: 1, anywhere: true }
  - expect: { css: .error, count: 0 }
  - expect: { css: .wrap, count: 1, anywhere: true }
  - expect: { css: .low, row: Nut, column: Qty }
  - expect: { css: .low, row: Bolt, count: 0 }
  - expect: { css: .pop, within: { css: "#menu" } }
  - expect: { css: "#\${id}", text: "4" }
  - expect: { role: button, name: Reload, count: 0 }
  - fill: { css: .who, value: Zoë }
  - upload: { css: "[name=scan]", files: scan.txt }
  - click: { role: button, name: Close }
  - expect: { text: Send it?, within: { role: dialog } }
  - click: { role: button, name: OK }
  - expect: { role: heading, name: Saved }`,
    vars,
  );
  expect(failure).toBe('');
  expect(portal.visits).toContain('/parts?q=a%26b%3Dc%23d');
  expect(portal.posts).toEqual([{ who: 'Zoë', scan: 'scan.txt: ink' }]);
  const stock = [
    { Part: 'Bolt', Qty: '4' },
    { Part: 'Nut', Qty: '9' },
  ];
  expect(outputs).toEqual({ shadow: 'S-1', framed: 'F-2', qty: '9', stock });
  expect((await run(`steps: [{ goto: "${portal.url}/gone" }]`)).failure).toMatch(/gone" answered 404/);
  const empty = await run('steps: [{ expect: { css: \'body:has-text("${part}")\' } }]', { part: '' });
  expect(empty.failure).toContain('${part} is empty');
});

test('neither tab nor goto takes the page before for the one that is meant', async () => {
  const details = (name: string) => `<title>Details</title><h1>${name}</h1><a target=_blank href=/new>Next</a>
    <button onclick="onbeforeunload = () => true">Edit</button>`;
  using portal = await startPortal({
    '/old': details('Old'),
    '/new': (_request, response) => setTimeout(() => response.end(details('New')), 2000),
  });
  const steps = `[goto: "${portal.url}/old", click: Next, tab: { do: switch, title: Details }]`;
  expect((await run(`steps: ${steps}\nafter: [tab: closeOthers]`)).failure).toContain('Several tabs');
  const desktop = await Desktop.on(computer);
  await desktop.getByRole('button', { name: 'Edit' }).click();
  await expect(desktop.goto(`${portal.url}/old`)).rejects.toThrow('asks whether to leave');
  await desktop.getByRole('button', { name: 'Leave' }).click();
  await desktop.getByRole('heading', { name: 'Old' }).boundingBox();
});

test('a recording names what lies on top, and a twin of a field does not get its value', async () => {
  const over = 'style="position: fixed; left: 0; width: 300px; height: 60px; box-sizing: border-box; top: ';
  using portal = await startPortal({
    '/': `<table><tr><td style="padding: 10px 0 0 130px">9.50</table><button ${over}0">Add</button>
      <input readonly ${over}80px"><input id=payee ${over}80px" oninput="fetch('/typed/' + value)">`,
  });
  const desktop = await Desktop.on(computer);
  await desktop.goto(portal.url);
  const { x, y } = await desktop.getByRole('button', { name: 'Add' }).boundingBox();
  const { points } = await computer.query('context', { points: [{ x: x + 150, y: y + 30 }] });
  expect(points[0]?.target).toEqual({ role: 'button', name: 'Add' });
  await desktop.locator('#payee').fill('A');
  await expect.poll(() => portal.visits).toContain('/typed/A');
});

const orders = Array.from({ length: 70 }, (_, at) => `A-${1001 + at}`);
const cookie = 'c00k1e-0123456789abcdef';
const pages: Parameters<typeof startPortal>[0] = {
  '/': `<title>Sign in</title><form method=post action=/login><label>Password <input type=password name=password></label>
    <button>Sign in</button></form>`,
  '/login': (_request, response) =>
    response.writeHead(303, { 'set-cookie': `sid=${cookie}`, location: '/orders' }).end(),
  '/orders': `<title>Orders ${cookie}</title><p>Session ${cookie} of hunter2-pass</p><table><tr><th>Order<th>Action
    ${orders.map((order) => `<tr><td>${order}<td><a target=_blank href="/order?id=${order}">Open</a>`).join('')}</table>`,
  '/order': ({ url = '' }, response) => {
    const order = url.split('=')[1];
    response.end(`<title>Order ${order}</title><h1>Order ${order}</h1><a href="/slip?id=${order}">Packing slip</a>
      <style>label { display: block; margin: 6px }</style>
      <form method=post action=/book enctype=multipart/form-data onsubmit="return confirm('Book ${order}?')">
      <input type=hidden name=order value=${order}><label>Customer <input name=customer></label>
      <label>Quantity <input name=quantity type=number value=1></label><label>Due <input name=due type=date></label>
      <label>Note <textarea name=note></textarea></label>
      <label>Country <select name=country><option>Britain<option>Japan<option>Peru</select></label>
      <label><input type=checkbox name=urgent> Urgent</label><label>Receipt <input type=file name=receipt></label>
      <button>Book</button></form>`);
  },
  '/slip': ({ url = '' }, response) =>
    response
      .writeHead(200, { 'content-disposition': 'attachment; filename=slip.txt' })
      .end(`Slip ${url.split('=')[1]}`),
};

test('a run saves as a flow with roles and names, which replays on other values', {
  tags: ['wide'],
  timeout: 300_000,
}, async () => {
  using portal = await startPortal(pages);
  const desktop = await Desktop.on(computer);
  for (const order of ['A-1060', 'A-1033']) await desktop.writeFile(`~/files/receipt-${order}.txt`, order);
  const vars = {
    order: 'A-1060',
    customer: 'Acme',
    quantity: '250',
    due: '2027-03-14',
    note: 'By rail',
    country: 'Japan',
  };
  const task = `At ${portal.url}, book order A-1060 as urgent with its receipt, and open its packing slip.`;
  const model = await playModel(computer, 'anthropic', { task, forFlow: { vars } });
  let tree = '';
  const read = async () => (tree = await model.does('read_page', { filter: 'all' }));
  const on = (...words: string[]) => onRef(refIn(tree, ...words));
  await model.does('navigate', { url: portal.url });
  await read();
  await model.does('form_input', { ...on('textbox'), value: 'hunter2-pass' });
  await model.does('left_click', on('button'));
  tree = await model.does('find', { query: 'Open link of A-1060' });
  await model.does('left_click', on('link'));
  await read();
  await model.does('left_click', on('Packing slip'));
  for (const [name, value] of Object.entries({ ...vars, urgent: true }).slice(1))
    await model.does('form_input', { ...on(`"${name[0]?.toUpperCase()}${name.slice(1)}`), value });
  await model.does('file_upload', { ...on('"Receipt'), paths: ['~/files/receipt-A-1060.txt'] });
  await model.fails('left_click', on('button "Book'));
  await model.does('key', { text: 'Enter' });
  await model.turn({ type: 'function', name: 'open', input: { target: 'mousepad', file: '~/files/slip.txt' } });
  await model.finish();
  const { text } = await saved(await stepsOfRun(model.out));
  expect(readFileSync(join(model.out, 'trace.jsonl'), 'utf8')).not.toMatch(/hunter2|c00k1e/);
  expect(text).toContain('click: { role: link, name: Open, row: "${order}", keyColumn: Order }');
  expect(text).toContain('- expect: { text: "Book ${order}?", exact: true }');
  expect(text).not.toMatch(/doubt|ask:|nth|scroll|chromium\b/);

  await desktop.reset();
  await desktop.writeFile('~/files/slip.txt', 'An older slip');
  await desktop.writeFile('~/files/receipt-A-1033.txt', 'A-1033');
  const other = {
    order: 'A-1033',
    customer: 'Zoë & Co',
    quantity: '7',
    due: '2028-11-02',
    note: 'Twice',
    country: 'Peru',
  };
  vi.stubEnv('PASSWORD', 'hunter2-pass');
  const { failure } = await run(`${text}  - expect: { text: Slip A-1033, window: Mousepad }\n`, other);
  expect(failure).toBe('');
  expect(portal.posts.at(-1)).toEqual({ ...other, urgent: 'on', receipt: 'receipt-A-1033.txt: A-1033' });
});
