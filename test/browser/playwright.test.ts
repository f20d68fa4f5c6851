import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Run } from '../../agent/run.ts';
import type { ToolOptions } from '../../agent/settings.ts';
import { prepareRun } from '../../agent/task.ts';
import { assertMayRunPrograms } from '../../agent/tools/programs.ts';
import { stepsOfRun } from '../../flow/record/from-run.ts';
import { RemoteComputer } from '../../protocol/remote.ts';
import { runOutAfter } from '../agent/programs.ts';
import type { ServerName } from '../providers/index.ts';
import { type Served, startServe, tokens } from '../support/cli.ts';
import { orderForm, startPortal } from '../support/portal.ts';
import { descendantsOf, readProc } from '../support/proc.ts';
import { playModel } from './model.ts';

let served: Served;
let computer: RemoteComputer;
let portal: Awaited<ReturnType<typeof startPortal>>;

const runners = () => descendantsOf(served.pid).filter((pid) => readProc(pid, 'cmdline').includes('playwright-main'));
const holder = (holder: string) => served.console.json('PUT', '/v1/control', { holder });

async function play(vendor: ServerName) {
  const claim = await computer.claim();
  onTestFinished(() => claim[Symbol.asyncDispose]() as Promise<void>);
  using started = vi.spyOn(Run.prototype, 'run');
  const model = await playModel(computer, vendor, { route: 'playwright' });
  async function script(...lines: string[]) {
    const code = lines.join('\n').replaceAll('PORTAL', portal.url);
    const seen = await model.turn({ type: 'function', name: 'exec_js', input: { code } });
    return { ...seen, said: seen.results[0]?.text ?? '', status: seen.results[0]?.status };
  }
  return { model, script, people: (started.mock.contexts[0] as Run).people };
}

// The desktop is another process, as with `run --url`, and has no --cdp.
beforeAll(async () => {
  served = await startServe();
  computer = await RemoteComputer.connect(served.url, tokens.driver);
  portal = await startPortal({
    '/': orderForm,
    '/send': `<form method=post enctype=multipart/form-data action=/sent onsubmit="return confirm('Send?')">
      <input type=file name=letter><button>Send</button></form><a href=/report.csv>Report</a>`,
    '/report.csv': (_request, response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end('a,b'),
    '/kept': `<input type=password value='kept&amp;by\\the<site'><select onchange="location = '/send'"><option>a<option>b`,
    '/login': (_request, response) =>
      response
        .setHeader('set-cookie', ['sid=kept-from-scripts-0123; HttpOnly', 'seen=open-to-scripts-456789'])
        .end('<input type=password id=old value=filled-by-the-site><input type=password id=new>'),
  });
});
afterAll(async () => {
  portal[Symbol.dispose]();
  await computer.close();
  await served.stop();
});

test('a model works pages in one session, gets no password, cookie or other file, and its flow stops', async () => {
  const { script, model } = await play('openai');
  expect(model.first.functions).toContain('exec_js');
  const filled = await script(
    "await page.goto('PORTAL'); globalThis.name = 'Zoë'; globalThis.word = 'typed-by-the-model'; const local = 1;",
    "console.log(await page.ariaSnapshot({ mode: 'ai' }));",
    "display((await page.screenshot()).toString('base64'));",
  );
  expect(filled.said).toContain('textbox "Customer"');
  expect(filled.images).toHaveLength(2);
  const failed = await script(
    "await page.getByLabel('Customer').fill(name); await page.getByRole('button').click();",
    'console.log(local);',
  );
  expect(failed.said).toMatch(/ReferenceError: local is not defined\n +at script-2:2.*globalThis is kept/s);
  expect(portal.posts).toMatchObject([{ customer: 'Zoë' }]);

  const unasked = await script(
    "await page.goto('PORTAL/send'); await Promise.all([page.waitForEvent('download'), page.click('a')]);",
    "await page.click('button');",
  );
  expect(unasked.said).toContain('A dialog (confirm) was dismissed: "Send?"');
  expect(unasked.text).toContain('Downloaded ~/files/report.csv');
  await script(
    "const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.click('input')]);",
    "await chooser.setFiles('~/files/report.csv');",
    "page.once('dialog', (dialog) => dialog.accept()); await page.click('button');",
  );
  expect(portal.posts.slice(1)).toEqual([{ letter: 'report.csv: a,b' }]);

  const { said } = await script(
    "const first = await page.goto('PORTAL/login'); await page.fill('#new', word);",
    "const read = [await page.inputValue('#old'), await page.inputValue('#new'), await page.evaluate('document.cookie')];",
    "const next = await page.goto('PORTAL/send'); console.log(read.join());",
    'const headers = [await first.allHeaders(), await next.request().allHeaders()];',
    "console.log('cookie headers:', /cookie/i.test(JSON.stringify(headers)));",
    'for (const attempt of [',
    "  () => context.cookies(), () => page.goto('file:///etc/hostname'), () => browser.newContext(),",
    "  () => page.locator('input').setInputFiles(['report.csv', '~/files/../.bashrc']),",
    "  async () => (await browser.newBrowserCDPSession()).send('Browser.close'),",
    "]) await attempt().then(() => console.log('ALLOWED'), (error) => console.log(error.message));",
    "await page.goto('PORTAL/kept'); const held = [await page.inputValue('input'), await page.content()];",
    "await page.selectOption('select', 'b'); await page.waitForURL('**/send'); console.log(held);",
    'await browser.close(); await page.close();',
  );
  expect(said).toMatch(/^\*{4},\*{4},seen=\*{4}\ncookie headers: false\n/);
  expect(said).toMatch(/cookies are kept.*only http.*one context.*Only files in.*stays open.*stays open/s);
  expect(said).toMatch(/\[ '\*{4}', .*value="\*{4}"/);
  expect(said).not.toContain('ALLOWED');
  expect((await script('return [page.url(), name];')).said).toBe("[ 'about:blank', 'Zoë' ]");

  expect(await model.finish()).toMatchObject({ status: 'done' });
  expect(runners()).toEqual([]);
  expect(readFileSync(join(model.out, 'trace.jsonl'), 'utf8')).not.toMatch(/typed-by-the|filled-by-the|to-scripts/);
  const { steps } = await stepsOfRun(model.out);
  expect(steps.filter(({ kind }) => kind === 'ask')).toHaveLength(6);
});

test('a pause holds a script, and a message, a takeover, a crash or the clock ends it', {
  tags: ['wide'],
}, async () => {
  const { script, people, model } = await play('anthropic');
  const ticks = () => portal.visits.filter((url) => url === '/tick').length;
  /** Asks the desktop something that goes to the page and back, after all that the script has sent it. */
  const afterRoundTrips = async () => {
    for (let trip = 0; trip < 3; trip++) await computer.query('readPage', { as: 'text' });
    return ticks();
  };
  const tick = "for (;;) await page.evaluate(async () => void (await fetch('/tick')));";
  const goesOn = async (from = ticks()) => expect.poll(ticks).toBeGreaterThan(from + 2);

  const corrected = script("await page.goto('PORTAL');", tick);
  await goesOn();
  await people.setPaused(true);
  expect(await afterRoundTrips()).toBe(await afterRoundTrips());
  await people.setPaused(false);
  await goesOn();
  await people.setPaused(true);
  const atPause = await afterRoundTrips();
  await people.tell('Leave that.');
  await people.setPaused(false);
  expect((await corrected).said).toContain('as a person');
  expect(ticks()).toBe(atPause);

  const overtaken = script(tick);
  await goesOn();
  await holder('human');
  await expect.poll(runners).toEqual([]);
  await holder('agent');
  expect((await overtaken).said).toContain('as a person');

  await script('globalThis.kept = 1; setTimeout(() => { throw new Error("late"); });');
  await holder('human');
  await holder('agent');
  expect((await script('')).said).toContain('Not executed');
  const crashed = await script('console.log(typeof kept); process.exit(3);');
  expect(crashed.said).toMatch(/late.*undefined.*Node exited with code 3|a person took over.*undefined.*code 3/s);

  expect((await script("for (;;) console.log('x'.repeat(1e5));")).said).toContain('stopped after printing');

  const [endless] = await Promise.all([script("console.log('begun'); for (;;);"), runOutAfter(/begun/)]);
  expect(endless.said).toMatch(/begun.*Node was stopped after 120 s/s);
  expect(runners()).toEqual([]);
  await model.finish();
});

test('a run is refused at once where its route cannot or may not work', async () => {
  const support = { isolation: 'separate-users', hasPython: true, hasChromium: true } as const;
  const check = (options: Parameters<typeof assertMayRunPrograms>[0], unlike = {}) =>
    expect(assertMayRunPrograms(options, () => ({ ...support, ...unlike }))).rejects;
  const scripted: ToolOptions[] = [{ route: 'playwright' }, { route: 'browser', javascript: true }];
  for (const options of scripted) {
    await check(options, { hasChromium: false }).toThrow('APPS=chromium');
    await check({ ...options, confirm: 'pay' }).toThrow('cannot go with --confirm');
    await check({ ...options, secret: ['PIN'] }).toThrow('cannot go with secrets');
  }
  const request = { task: 'Look.', model: 'local', baseUrl: portal.url, route: 'playwright' } as const;
  await expect(prepareRun(computer, request)).rejects.toThrow(/--route playwright lets.*--unsandboxed/);

  const id = await computer.query('startProgram', { kind: 'playwright' });
  await computer.query('declare', { name: 'PIN', value: 'correct-horse' });
  expect((await computer.query('readProgram', { id, waitMs: 0 })).ended).toContain('a secret was declared');
  await expect(computer.query('startProgram', { kind: 'playwright' })).rejects.toThrow('cannot go with secrets');
  await expect(prepareRun(computer, { ...request, unsandboxed: true })).rejects.toThrow('cannot go with secrets');
});

test('/v1/cdp is off unless it was asked for', async () => {
  const headers = { authorization: `Bearer ${tokens.driver}` };
  const connecting = chromium.connectOverCDP(`${served.url.replace('http', 'ws')}/v1/cdp`, { headers });
  await expect(connecting).rejects.toThrow('serve --cdp');
});
