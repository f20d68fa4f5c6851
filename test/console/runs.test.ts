// Supervising a scripted model from the page.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { RemoteComputer } from '../../protocol/remote.ts';
import { runsFolder } from '../../trace/trace.ts';
import { colours, done, find, type Move, typing } from '../agent/scripted.ts';
import { type ModelServer, type ScriptedReply, type Seen, startModelServer } from '../providers/index.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { Probe } from '../support/probe.ts';
import { buttonIn, launchBrowser, newTab, say, untilConnected, untilText } from './browser.ts';

let browser: Browser;
let model: ModelServer;
let served: Served;
let moves: Move[] = [];
let seen: Seen[] = [];
const probe = new Probe('probe-gtk.py', 'pay');

beforeAll(async () => {
  model = await startModelServer('openai', async (request) => {
    seen.push(request);
    const move = moves.shift() ?? done;
    return typeof move === 'function' ? move(await find(request.picture, colours.target), request) : move;
  });
  [browser, served] = await Promise.all([launchBrowser(), startServe([], { env: model.env })]);
  await served.driver.send('POST', '/v1/actions', { actions: [{ type: 'open', command: probe.command }] });
});
afterEach(async () => {
  await served.console.send('PUT', '/v1/control', { holder: 'agent' });
  for (const { id, state } of (await served.driver.json('GET', '/v1/runs')).runs) {
    if (state === 'running' || state === 'paused') await served.driver.send('POST', `/v1/runs/${id}/cancel`);
  }
  expect(model.violations.splice(0)).toEqual([]);
});
afterAll(() => Promise.all([browser?.close(), served?.stop(), model?.close()]));

/** Opens the page, keeping the titles of the notifications that it raises. The headless shell would permit none. */
async function open() {
  const page = await newTab(browser, served.link);
  await page.addInitScript(`
    window.notified = [];
    Object.defineProperty(Notification, 'permission', { value: 'granted' });
    window.Notification = new Proxy(Notification, {
      construct: (Real, args) => (notified.push(args[0]), new Real(...args)),
    });`);
  await page.goto(served.link);
  await untilConnected(page);
  return page;
}

async function start(task: string, script: Move[]) {
  moves = script;
  seen = [];
  probe.forget();
  const page = await open();
  await say(page, 'Task', task);
  return page;
}

/** A reply that the model holds back until told. */
function held(reply: ScriptedReply) {
  const asked = Promise.withResolvers<void>();
  const released = Promise.withResolvers<void>();
  const move = () => {
    asked.resolve();
    return released.promise.then(() => reply);
  };
  return { move, asked: asked.promise, release: released.resolve };
}

const untilState = (page: Page, state: string) => untilText(page, '#run-state', state);
const latestRun = async () => (await served.driver.json('GET', '/v1/runs')).runs[0];
const untilIdle = (page: Page) => untilText(page, '#control-title', 'Watching');
const heard = () => seen.flatMap(({ text, results }) => [text, ...results.map((result) => result.text)]).join('\n');
async function reportIn(page: Page) {
  const [report] = await Promise.all([page.context().waitForEvent('page'), page.getByText('Open the report').click()]);
  await report.waitForLoadState();
  return report.locator('body').innerText();
}
/** Two clicks at one spot, with time in between for the page to change. */
async function doubleClick(page: Page, name: string, between: () => Promise<unknown>) {
  await buttonIn(page, name).click();
  await between();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}
const askFirst =
  (confirm: string): Move =>
  (target) => ({ calls: [{ type: 'click', ...target, confirm }] });
const askForHelp = (reason: string): Move => ({
  calls: [{ type: 'function', name: 'ask_person', input: { reason } }],
});

test('shows a run as it goes, also after a reload, then follows it up and finds it among past runs', async () => {
  const last = held({ text: 'It says hello.' });
  const page = await start('Write hello', [{ ...typing('hello'), reasoning: 'The editor has the focus.' }, last.move]);
  await last.asked;
  await untilText(page, '#timeline', 'The editor has the focus.');
  await page.reload();
  await untilState(page, 'Running');
  await page.getByAltText('After: Type "hello"').click();
  await expect
    .poll(() => page.locator('#lightbox img').evaluate((img: HTMLImageElement) => img.naturalWidth))
    .toBe(1280);
  await page.keyboard.press('Escape');

  last.release();
  await untilText(page, '.ending', 'It says hello.');
  expect(await page.locator('.ending').innerText()).toContain('Nothing was checked');
  expect(await page.locator('.step:not(.look)').allTextContents()).toEqual(['Type "hello"']);
  const [{ id, result }] = (await served.driver.json('GET', '/v1/runs')).runs;
  expect(await page.locator('#totals dd').allInnerTexts()).toEqual(['2', '1', '2.2K', `$${result.costUsd.toFixed(3)}`]);
  expect(await page.getByText('Open the report').getAttribute('href')).toBe(`internal/console/runs/${id}/report`);
  await expect.poll(() => page.title()).toBe('● Done · deskhand');
  expect(await page.evaluate('notified')).toEqual(['Run ended: Done']);

  moves = [{ text: 'Five letters.' }];
  await say(page, 'Follow-up', 'How long is it?');
  await untilText(page, '.ending', 'Five letters.');
  expect(seen.at(-1)?.text).toContain('How long is it?');

  await buttonIn(page, 'Past runs').click();
  await page.getByRole('button', { name: 'Write hello' }).click();
  await untilText(page, '.ending', 'It says hello.');
});

test('a takeover drops what the model planned, and the hand-back note reaches it', async () => {
  const plan = held(typing('zzz'));
  const page = await start('Sign in', [plan.move]);
  await plan.asked;
  await buttonIn(page, 'Take over').click();
  await untilText(page, '#control', 'You have control');
  plan.release();
  await page.keyboard.type('pw');
  await expect.poll(() => probe.keys()).toEqual(['p', 'w']);
  await page.getByLabel('Note for the agent').fill('I signed in for you');
  await buttonIn(page, 'Hand back').click();
  await untilState(page, 'Done');
  expect(heard()).toContain('I signed in for you');
  expect(probe.keys()).toEqual(['p', 'w']);
});

test('an approval shows what is at stake, and runs the action only on a yes', async () => {
  const script = [typing('Acme'), typing('555-0100'), askFirst('This places an order.'), askFirst('This pays.')];
  const page = await start('Order from Acme', script);
  await untilText(page, '.approval', 'This places an order.');
  expect(await page.locator('.approval .action').innerText()).toBe('Click the button "Pay"');
  expect(await page.locator('[data-source=unknown] code').allInnerTexts()).toEqual(['555-0100']);
  expect(await page.locator('[data-source=task] code').allInnerTexts()).toEqual(['Acme']);
  expect(await page.getByRole('timer').innerText()).toMatch(/^\d:\d\d left$/);
  await page.getByAltText('The screen, with the target marked').waitFor();
  expect(await page.title()).toBe('(1) Approval needed · deskhand');
  expect(await page.evaluate('notified')).toEqual(['Approval needed']);
  const box = await buttonIn(page, 'Approve').boundingBox();
  expect(box && box.y + box.height).toBeLessThan(720);
  expect(await page.evaluate('document.documentElement.scrollHeight')).toBe(720);
  expect(probe.events('press')).toEqual([]);

  await buttonIn(page, 'Approve').click();
  await untilText(page, '.approval', 'This pays.');
  await page.getByLabel('Note (optional)').fill('Too dear');
  await buttonIn(page, 'Deny').click();
  await untilState(page, 'Blocked');
  await untilText(page, '.ending', 'Too dear');
  expect(probe.events('press')).toMatchObject([{ onTarget: true }]);
});

test('a call for help is answered, dealt with by taking over, or declined', async () => {
  const page = await start('Book a room', ['Which day?', 'A CAPTCHA.', 'Which card?'].map(askForHelp));
  await untilText(page, '.approval', 'Which day?');
  expect(await page.title()).toBe('(1) The agent needs help · deskhand');
  await say(page, 'Answer', 'Friday');

  await untilText(page, '.approval', 'A CAPTCHA.');
  expect(heard()).toContain('The person answered: Friday');
  await page.locator('.approval').getByRole('button', { name: 'Take over' }).click();
  await buttonIn(page, 'Hand back').click();

  await untilText(page, '.approval', 'Which card?');
  await buttonIn(page, 'Decline').click();
  await untilState(page, 'Blocked');
});

test('words in the main box never approve an action, even if they were begun as an answer', async () => {
  const page = await start('Pay', [askForHelp('Shall I?'), askFirst('This pays.'), done]);
  await page.getByLabel('Answer', { exact: true }).fill('yes');
  await page.getByLabel('Your answer').fill('Ask me again');
  await page.keyboard.press('Enter');
  await untilText(page, '.approval', 'This pays.');
  await untilText(page, '#draft-notice', 'The question is no longer waiting.');
  await page.locator('#words').press('Enter');
  await buttonIn(page, 'Make it a message to the agent').click();
  await untilText(page, '#composer-hint', 'Sending cancels the waiting action');
  await page.keyboard.press('Enter');
  await untilText(page, '.ending', 'Done');
  await untilText(page, '#timeline', 'Not run, as a person sent a message');
  expect(heard()).toContain('A message from the person: yes');
  expect(probe.events('press')).toEqual([]);
});

test('says who broke an approval off, and a double click does not undo its own first half', {
  tags: ['wide'],
}, async () => {
  const page = await start('Pay', [askFirst('This pays.'), askFirst('This pays after all.')]);
  await untilText(page, '.approval', 'This pays.');
  await doubleClick(page, 'Take over', () => buttonIn(page, 'Hand back').waitFor());
  await untilText(page, '#timeline', 'Not run, as a person took over');
  expect(await served.driver.json('GET', '/v1/control')).toMatchObject({ holder: 'human' });
  await buttonIn(page, 'Hand back').click();

  await untilText(page, '.approval', 'This pays after all.');
  await doubleClick(page, 'Stop', () => buttonIn(page, 'New task').waitFor());
  const why = `A person stopped the run from the console. It was waiting for approval to click the button "Pay", which was not done.`;
  await untilText(page, '.ending', why);
  expect(await page.locator('#timeline').isVisible()).toBe(true);
  await untilText(page, '#timeline', 'Not run, as the run was stopped');
  const report = await reportIn(page);
  for (const words of [why, 'Not run, as a person took over', 'Not run, as the run was stopped'])
    expect(report).toContain(words);
  expect(report).not.toMatch(/Nobody|No answer/);
  expect(probe.events('press')).toEqual([]);
});

test("names the control, and says how long the model has kept it waiting, without an earlier run's action", {
  tags: ['wide'],
}, async () => {
  const page = await start('Pay', [(target) => ({ calls: [{ type: 'click', ...target }] })]);
  await untilText(page, '.ending', 'Done');
  expect(await page.locator('.step:not(.look)').allTextContents()).toEqual(['Click the button "Pay"']);
  expect(await reportIn(page)).toContain('1. click the button "Pay"');
  await page.bringToFront();

  const hang = held(done);
  moves = [hang.move];
  await say(page, 'Follow-up', 'And now?');
  await untilText(page, '#control-title', 'Waiting for the model');
  expect(await page.locator('#control-detail').innerText()).toBe('');
  const waited = async () => Number((await page.locator('#model-wait').innerText()).replace(/\D/g, ''));
  await expect.poll(waited).toBeGreaterThan(1);
  await page.reload();
  await untilText(page, '#control-title', 'Waiting for the model');
  expect(await waited()).toBeGreaterThan(1);
  await buttonIn(page, 'Stop').click();
  await untilIdle(page);
  expect(await page.locator('#model-wait').innerText()).toBe('');
});

test('a draft keeps its meaning when a run starts or ends', { tags: ['wide'] }, async () => {
  const [first, second] = [held(done), held(done)];
  moves = [first.move, second.move];
  const page = await open();
  await page.getByLabel('Task', { exact: true }).fill('My own task');
  await served.driver.json('POST', '/v1/runs', { task: 'From elsewhere' });
  await untilText(page, '#draft-notice', 'This is still a new task.');
  await page.keyboard.press('Enter');
  first.release();
  await untilIdle(page);
  await page.keyboard.press('Enter');
  await second.asked;
  const own = await latestRun();
  expect([own.task, own.follows]).toEqual(['My own task', undefined]);

  await page.getByLabel('Message', { exact: true }).fill('Not that one');
  second.release();
  await untilText(page, '#draft-notice', 'The run ended before you sent this.');
  await page.keyboard.press('Enter');
  // The run can also end while the message is on its way.
  const late = await served.console.send('POST', `/v1/runs/${own.id}/messages`, { text: 'Late', followUp: false });
  expect([late.status, (await latestRun()).id]).toEqual([409, own.id]);
  await buttonIn(page, 'Make it a follow-up to this run').click();
  await page.keyboard.press('Enter');
  await expect.poll(latestRun).toMatchObject({ task: 'Not that one', follows: own.id, state: 'ended' });

  await page.getByLabel('Follow-up', { exact: true }).fill('Something else');
  await buttonIn(page, 'New task').click();
  expect(await page.getByLabel('Task', { exact: true }).inputValue()).toBe('Something else');
});

test("a proxy's error page is told in plain words, and costs neither the draft nor the timeline", {
  tags: ['wide'],
}, async () => {
  moves = [{ text: 'Got through.' }];
  const page = await open();
  // One standing route: a request can slip through while Playwright turns its interception off and on again.
  let refusal: { path: string; status: number } | undefined;
  await page.route(/\/v1\/runs/, (route) => {
    if (!refusal || !route.request().url().endsWith(refusal.path)) return route.fallback();
    const { status } = refusal;
    refusal = undefined;
    return route.fulfill({ status, contentType: 'text/html', body: '<html><h1>No</h1></html>' });
  });
  refusal = { path: '/v1/runs', status: 502 };
  await say(page, 'Task', 'Try');
  await untilText(page, '.toast', 'A proxy on the way could not reach the desktop (HTTP 502).');
  refusal = { path: '/v1/runs', status: 200 };
  await buttonIn(page, 'Start').click();
  await untilText(page, '.toast', 'Something other than the desktop answered');
  refusal = { path: '/events', status: 502 };
  await buttonIn(page, 'Start').click();
  await untilText(page, '.ending', 'Got through.');
  expect(refusal).toBeUndefined();
  expect(await page.locator('.said .words').allInnerTexts()).toEqual(['Try']);
});

test('pauses, passes on a message, resumes and stops', async () => {
  const [first, second] = [held(typing('x')), held(done)];
  const page = await start('Keep going', [first.move, second.move]);
  await first.asked;
  await buttonIn(page, 'Pause').click();
  await untilState(page, 'Paused');
  first.release();
  await untilText(page, '#timeline', 'Turn 1');
  await say(page, 'Message', 'Type nothing');
  await untilText(page, '#timeline', 'Type nothing');
  await buttonIn(page, 'Resume').click();
  await second.asked;
  expect(heard()).toContain('Type nothing');
  expect(probe.keys()).toEqual([]);

  await buttonIn(page, 'Stop').click();
  await untilState(page, 'Stopped');
  await expect.poll(async () => (await served.driver.json('GET', '/v1/runs')).runs[0].result?.status).toBe('cancelled');
});

test('shows what a client elsewhere is doing, and answers its approvals', { tags: ['wide'] }, async () => {
  const last = held(done);
  moves = [askFirst('This sends it.'), last.move];
  const page = await open();
  const run = deskhand(['run', 'Send it', '--url', served.url], {
    env: { ...model.env, DESKHAND_TOKEN: tokens.driver },
  });
  await buttonIn(page, 'Approve').click();
  await last.asked;
  await untilText(page, '#control-title', 'Waiting for the model');
  await untilText(page, '#control-detail', 'Last action: click the button "Pay"');
  last.release();
  expect((await run).exitCode).toBe(0);
  await untilText(page, '#control', 'Watching');
  await using _claim = await (await RemoteComputer.connect(served.url, tokens.driver)).claim();
  await untilText(page, '#control', 'A client elsewhere is driving');
  expect(await page.locator('#send').isDisabled()).toBe(true);
});

test('the timeline keeps to its end, unless the person has scrolled up', { tags: ['wide'] }, async () => {
  const thought = (reasoning: string): ScriptedReply => ({ reasoning, calls: [{ type: 'screenshot' }] });
  const last = held({ text: 'Finished.' });
  const page = await start('Think', [thought('A line\n'.repeat(60)), last.move]);
  await last.asked;
  const top = async () => (await page.locator('.said').boundingBox())?.y ?? 0;
  await expect.poll(top).toBeLessThan(-500);
  await page.getByAltText('After: Take a screenshot').waitFor();
  await page.locator('#timeline').evaluate(async (timeline) => {
    timeline.scrollBy(0, -300);
    await new Promise((resolve) => timeline.addEventListener('scrollend', resolve));
  });
  const before = await top();
  last.release();
  await untilText(page, '.ending', 'Finished.');
  await expect.poll(async () => Math.abs((await top()) - before)).toBeLessThan(2);
});

test('markup in a task, a reply, a question or a window title shows as text', async () => {
  const markup = (where: string) => `<img class=planted src=x><b class=planted>${where}</b>`;
  const page = await start(markup('task'), [
    { ...typing(markup('typed')), reasoning: markup('reasoning') },
    askForHelp(markup('reason')),
    { text: markup('reply') },
  ]);
  for (const where of ['reason', 'typed']) await untilText(page, '.approval', markup(where));
  expect(await page.locator('.planted').count()).toBe(0);
  await page.getByLabel('Your answer').fill(markup('answer'));
  await buttonIn(page, 'Answer').click();
  for (const where of ['task', 'reasoning', 'typed', 'answer', 'reply'])
    await untilText(page, '#timeline', markup(where));
  await buttonIn(page, 'Past runs').click();
  await untilText(page, '#history', markup('task'));

  const title = '<b class=planted>title</b>';
  const command = ['xterm', '-geometry', '20x2+0+0', '-T', title];
  await served.driver.send('POST', '/v1/actions', { actions: [{ type: 'open', command }] });
  await untilText(page, '#control', title);
  expect(await page.locator('.planted').count()).toBe(0);
});

test('reads back a cut-off run of 1,000 steps, and fetches only the thumbnails near the view', {
  tags: ['wide'],
}, async () => {
  const at = '2020-01-01T00:00:00.000Z';
  const steps = Array.from({ length: 1000 }, (_, id) => [
    { type: 'action.started', id, action: { type: 'cursor' }, summary: `step ${id + 1}` },
    { type: 'action.ended', id, status: 'ok', durationMs: 1, screenshot: `screens/${id}.png` },
  ]);
  const first = { type: 'run.started', version: 1, task: 'A long one', model: 'm', size: { width: 1280, height: 800 } };
  const folder = join(served.cwd, runsFolder, 'long');
  mkdirSync(folder, { recursive: true });
  const lines = [first, { type: 'from.the.future' }, ...steps.flat()].map((event) => JSON.stringify({ ...event, at }));
  writeFileSync(join(folder, 'trace.jsonl'), `${lines.join('\n')}\n`);

  const page = await open();
  let thumbnails = 0;
  page.on('request', (request) => {
    if (request.url().endsWith('?thumbnail')) thumbnails++;
  });
  await page.keyboard.press('Alt+r');
  await page.getByRole('button', { name: 'A long one' }).click();
  await untilState(page, 'Interrupted');
  await page.locator('.ending').waitFor();
  expect(await page.locator('.step').count()).toBe(1000);
  expect((await page.locator('.ending').boundingBox())?.y).toBeLessThan(720);
  await expect.poll(() => thumbnails).toBeGreaterThan(0);
  expect(thumbnails).toBeLessThan(500);
});
