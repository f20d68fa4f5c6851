// Checked runs, and flows that are saved, taught and tried from the page.
import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import type { FlowResult } from '../../flow/results.ts';
import { readReference } from '../../agent/judge/dossier.ts';
import { connect } from '../../index.ts';
import { type ModelServer, type ScriptedReply, type Seen, startModelServer } from '../providers/index.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { forms } from '../support/forms.ts';
import { buttonIn, clickOn, launchBrowser, middleOf, newTab, say, untilConnected, untilText } from './browser.ts';

let browser: Browser;
let served: Served;
let form: Awaited<ReturnType<typeof openForm>>;

beforeAll(async () => {
  browser = await launchBrowser();
});
afterEach(() => served.console.send('PUT', '/v1/control', { holder: 'agent' }));
afterAll(() => browser?.close());

async function open() {
  const page = await newTab(browser, served.link);
  await page.goto(served.link);
  await untilConnected(page);
  return page;
}

/** Opens the supplier form, and gives the middle of each control that the tests use. */
async function openForm() {
  const actions = [{ type: 'open', command: forms.gtk3, window: 'Supplier form' }];
  expect(await served.driver.json('POST', '/v1/actions', { actions })).toMatchObject({ ok: true });
  await using desktop = await connect(served.url, { token: tokens.driver, timeout: 30_000 });
  return {
    supplier: await middleOf(desktop.getByLabel('Supplier')),
    password: await middleOf(desktop.getByLabel('Password')),
    active: await middleOf(desktop.getByRole('checkbox')),
    save: await middleOf(desktop.getByRole('button', { name: 'Save', exact: true })),
  };
}

const untilFormSays = (status: string) =>
  expect.poll(async () => (await served.driver.send('GET', '/v1/snapshot')).text()).toContain(status);
const savedFlows = () => (existsSync(join(served.cwd, 'flows')) ? readdirSync(join(served.cwd, 'flows')) : []);

/** The flow in the dialog, which must be the one on disk. */
async function shownFlow(page: Page) {
  const path = await page.locator('#flow-path').innerText();
  const text = readFileSync(join(served.cwd, path), 'utf8');
  expect(await page.locator('#flow-text').textContent()).toBe(text);
  expect(await page.locator('#flow-command').innerText()).toBe(`deskhand test ${path}`);
  return { path, text };
}

describe('with a model', () => {
  let model: ModelServer;
  let replies: ScriptedReply[] = [];
  let seen: Seen[] = [];

  beforeAll(async () => {
    model = await startModelServer('openai', async (request) => {
      seen.push(request);
      return replies.shift() ?? { text: 'It is saved.' };
    });
    served = await startServe([], { env: model.env });
    form = await openForm();
  });
  afterEach(() => expect(model.violations.splice(0)).toEqual([]));
  afterAll(() => Promise.all([served?.stop(), model?.close()]));

  async function start(task: string, checks: string, script: ScriptedReply[] = []) {
    [replies, seen] = [script, []];
    const page = await open();
    await page.locator('#checks summary').press('Enter');
    await page.keyboard.press('Tab');
    await page.keyboard.insertText(checks);
    await say(page, 'Task', task);
    return page;
  }

  test('shows the problems in checks by line, keeps the task, and marks an answer that fails them', async () => {
    const page = await start('Save the form', '- expect: { text: Ready }\n- click: Save\n- key: Enter');
    await untilText(page, '#checks-problems', 'Line 2: click is not a check');
    expect(await page.locator('#checks-problems li').nth(1).innerText()).toMatch(/^Line 3: key/);
    expect(await page.getByLabel('Task', { exact: true }).inputValue()).toBe('Save the form');
    expect((await served.driver.json('GET', '/v1/runs')).runs).toEqual([]);

    await page.getByLabel('Checks, as YAML').fill('- expect: { label: Supplier, value: <b>Acme</b>, timeoutMs: 100 }');
    await page.keyboard.press('Control+Enter');
    await untilText(page, '.ending', 'Not verified: checks failed');
    expect(await page.locator('.rejected').innerText()).toMatch(/did not confirm.*It is saved/s);
    expect(await page.locator('.checks strong').allTextContents()).toEqual(Array(3).fill('Checks: 1 of 1 failed'));
    expect(await page.locator('.checks code').first().textContent()).toContain('<b>Acme</b>');
    const [{ id, result }] = (await served.driver.json('GET', '/v1/runs')).runs;
    expect(result).toMatchObject({ status: 'failed', verified: false });
    expect(seen[1]?.text).toMatch(/have the value "<b>Acme<\/b>".*its value was ""/s);
    expect(await page.locator('.checks .detail').last().textContent()).toBe(result.checks[0].message);
    expect(await buttonIn(page, 'Save as flow').count()).toBe(0);

    await page.goto(`${served.url}/internal/console/runs/${id}/report`);
    await untilText(page, 'header', 'Answer, which the checks did not confirm');
    expect(await page.locator('header .checks').innerText()).toMatch(/Failed.*<b>Acme<\/b>/s);
    expect(await page.locator('.timeline .checks').count()).toBe(3);
  });

  test('verifies a run, and saves it as a flow that replays with no key', { tags: ['wide'] }, async () => {
    const calls: ScriptedReply['calls'] = [
      { type: 'click', ...form.supplier },
      { type: 'type', text: 'Acme' },
      { type: 'click', ...form.save },
    ];
    const page = await start('Add Acme', '- expect: { text: "Saved Acme|0|false|France" }', [{ calls }]);
    await untilText(page, '.ending', 'Verified: checks passed');
    await untilText(page, '.checks', 'Checks: 1 passed');

    await buttonIn(page, 'Save as flow').press('Enter');
    const { path, text } = await shownFlow(page);
    expect(path).toBe('flows/add-acme.yaml');
    expect(text).toMatch(/fill: \{ label: Supplier, value: Acme \}.*name: Save.*expect: .*Saved Acme/s);
    const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('Enter')]);
    expect(download.suggestedFilename()).toBe('add-acme.yaml');
    expect(readFileSync(await download.path(), 'utf8')).toBe(text);

    const replay = await deskhand(['test', path, '--port', '0'], { cwd: served.cwd });
    expect(replay.exitCode, `${text}${replay.stdout}${replay.stderr}`).toBe(0);
  });
});

describe('with no key', () => {
  beforeAll(async () => {
    served = await startServe();
    form = await openForm();
  });
  afterAll(() => served?.stop());

  async function teach(page: Page) {
    await page.locator('#teach:enabled:visible').press('Enter');
    await untilText(page, '#control-title', 'your actions are being recorded');
    await untilText(page, '#screen-hint', 'Your keys go to the desktop');
  }

  const finish = () => served.console.json('POST', '/internal/console/teaching/flow', { name: 'Private' });
  const nothingTaught = { error: { message: 'Nothing is being taught.' } };

  test('is taught a flow with a variable and no password, and proves it on a new desktop', async () => {
    const page = await open();
    await teach(page);
    expect(await page.locator('#control-detail').innerText()).toContain('such as a password, is not kept.');
    await clickOn(page, form.supplier);
    await page.keyboard.type('Acme Ltd');
    await clickOn(page, form.password);
    await page.keyboard.type('sesame-42');
    await clickOn(page, form.active);
    await clickOn(page, form.save);
    await page.keyboard.press('F8');
    await page.keyboard.type('New supplier\n');
    const name = page.getByLabel('Name for Acme Ltd');
    expect(await name.inputValue()).toBe('supplier');
    expect(await page.locator('#lesson-values code').allTextContents()).toEqual(['Acme Ltd']);
    await name.fill('1st');
    await name.press('Enter');
    await untilText(page, '#lesson-values .failure', 'needs another name');
    await name.fill('firm');
    await name.press('Enter');

    const { path, text } = await shownFlow(page);
    await untilFormSays('Saved Acme Ltd|9|true|France');
    expect(text).toContain('secrets: [PASSWORD]');
    expect(text).toContain(`
  - fill: { label: Supplier, value: "\${firm}" }
  - fill: { label: Password, value: "\${PASSWORD}" }
  - check: { role: checkbox, name: Active }
  - click: { role: button, name: Save, commits: true }
`);

    const record = (await page.locator('#flow-record').innerText()).replace('--reference ', '');
    const { task, frames, entries } = await readReference(join(served.cwd, record));
    expect([task, frames.length > 3, entries.at(-1)?.frameAfter]).toEqual(['New supplier', true, frames.at(-1)?.id]);

    const replay = async (firm: string) => {
      await page.locator('#flow-replay').getByLabel('firm').fill(firm);
      await page.locator('#flow-replay').getByLabel('PASSWORD').fill('sesame-42');
      await buttonIn(page, 'Replay on a new desktop').click();
    };
    appendFileSync(join(served.cwd, path), '  - expect: { text: "Saved Bolt|9|true|France", timeoutMs: 500 }\n');
    await replay('Cog');
    await untilText(page, '#control-title', 'being replayed on a new desktop');
    await untilText(page, '#replay-details', 'Saved Cog|9|true|France');
    await expect
      .poll(() => page.locator('#replay img').evaluate((img: HTMLImageElement) => img.naturalWidth))
      .toBe(1280);
    await buttonIn(page, 'Replay again').click();
    await untilText(page, '#flow-text', 'Saved Bolt');
    const entered = ['firm', 'PASSWORD'].map((each) => page.locator('#flow-replay').getByLabel(each).inputValue());
    expect(await Promise.all(entered)).toEqual(['Cog', '']);
    await replay('Bolt');
    await untilText(page, '#replay-outcome', 'Passed');
    await untilFormSays('Saved Acme Ltd|9|true|France');
    await buttonIn(page, 'Replay again').click();
    await replay('Bolt');
    await buttonIn(page, 'Stop the replay').click();
    await untilText(page, '#replay-outcome', 'Stopped');
    await buttonIn(page, 'Dismiss').click();
    await page.locator('#replay').waitFor({ state: 'hidden' });
    const files = readdirSync(served.cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes('sesame'))).toEqual([]);
  });

  test('is taught a secret by its name, wherever it is typed', { tags: ['wide'] }, async () => {
    await using desktop = await connect(served.url, { token: tokens.driver });
    await desktop.query('declare', { name: 'TOKEN', value: 'walrus' });
    const page = await open();
    await teach(page);
    await clickOn(page, form.supplier);
    await page.keyboard.type('id-walrus');
    await page.keyboard.press('F8');
    await page.keyboard.type('Token\n');
    await buttonIn(page, 'Save').click();
    const { text } = await shownFlow(page);
    await untilText(page, '#flow-reviews', 'it goes by position');
    expect(text).toMatch(/- type: \{ text: id-, .*\n {2}- type: \{ text: "\$\{TOKEN\}"/);
  });

  test('goes on recording when there is nothing to save yet, and takes Space on a checkbox for a tick', {
    tags: ['wide'],
  }, async () => {
    const page = await open();
    await teach(page);
    await page.getByLabel('Name of the flow').fill('Toggle');
    await buttonIn(page, 'Save flow').click();
    await untilText(page, '.toast', 'Nothing has been done yet');
    await clickOn(page, form.active);
    await page.keyboard.press('Space');
    await buttonIn(page, 'Save flow').click();
    const { text } = await shownFlow(page);
    expect(text.match(/(?<=- )\w+(?=: \{ role: checkbox, name: Active)/g)?.toSorted(), text).toEqual([
      'check',
      'uncheck',
    ]);
  });

  test('saves nothing of a discarded lesson, or of a takeover, even one that cuts into a lesson', async () => {
    const before = savedFlows();
    const page = await open();
    await teach(page);
    await clickOn(page, form.active);
    await buttonIn(page, 'Discard').dblclick();
    await buttonIn(page, 'Keep teaching').click();
    expect(await served.driver.json('GET', '/v1/control')).toMatchObject({ holder: 'human' });
    await buttonIn(page, 'Discard').click();
    await buttonIn(page, 'Discard the lesson').click();
    await buttonIn(page, 'Take over').click();
    await untilText(page, '#control-detail', 'Nothing is being captured');
    await clickOn(page, form.active);
    expect(await buttonIn(page, 'Save flow').count()).toBe(0);
    expect(await finish()).toMatchObject(nothingTaught);
    await buttonIn(page, 'Hand back').click();

    await teach(page);
    await clickOn(page, form.active);
    const other = await open();
    await untilText(other, '#control-title', 'Someone else is teaching');
    await buttonIn(other, 'Take control here').click();
    await untilText(other, '#control-detail', 'Nothing is being captured for');
    expect(await finish()).toMatchObject(nothingTaught);
    expect(savedFlows()).toEqual(before);
  });

  test('runs the example, and shows its steps and outcome', { tags: ['wide'] }, async () => {
    expect((await served.driver.send('POST', '/v1/reset', {})).ok).toBe(true);
    const page = await open();
    const [response] = await Promise.all([
      page.waitForResponse('**/internal/console/example'),
      buttonIn(page, 'Run the example').press('Enter'),
    ]);
    const result: FlowResult = await response.json();
    expect(result).toMatchObject({ status: 'done', failures: [] });
    await untilText(page, '#example-outcome', 'Passed');
    expect(await page.locator('#example-steps code').allTextContents()).toEqual(result.steps.map(({ title }) => title));
    expect(result.steps.map(({ kind }) => kind)).toContain('expect');
  });
});
