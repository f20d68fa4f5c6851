// Inspect and `test --debug`, on one desktop.
// @module-tag wide
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import type { Point } from '../../base/geometry.ts';
import { loadSteps, runLoose } from '../../flow/loose.ts';
import { connect, type Locator } from '../../index.ts';
import { samples } from '../docs/pages.ts';
import { reader } from '../docs/shell.ts';
import { project, resultsIn } from '../flow/project.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { fixture, readIfThere, root, tempFolder } from '../support/files.ts';
import { buttonIn, clickOn, launchBrowser, middleOf, newTab, untilConnected, untilText } from './browser.ts';

let browser: Browser;
let served: Served;
const secret = 'tr0ub4dor-and-3';

beforeAll(async () => {
  const env = { KEY: secret, PATH: `${process.env.PATH}:${join(root, 'examples/own-app')}` };
  const args = ['--secret', 'KEY', '--approval-timeout', '0.2s'];
  [browser, served] = await Promise.all([launchBrowser(), startServe(args, { env })]);
});
afterAll(() => Promise.all([browser?.close(), served?.stop()]));

async function open(options?: BrowserContextOptions) {
  const page = await newTab(browser, served.link, options);
  await page.goto(served.link);
  await untilConnected(page);
  return page;
}

const untilAnswered = (page: Page) => page.locator('#inspector[aria-busy=false]').waitFor();
const snippetsIn = (page: Page) => page.locator('.snippet code').allTextContents();

/** Clicks a point of the desktop through Inspect's glass, and gives the lines to copy. */
async function pick(page: Page, { x, y }: Point) {
  const glass = page.locator('#inspect-glass');
  const scale = ((await glass.boundingBox())?.width ?? 0) / 1280;
  await glass.click({ position: { x: x * scale, y: y * scale } });
  await untilAnswered(page);
  return snippetsIn(page);
}

test('Inspect gives targets that run as they are shown, hides what is private, and sends nothing', async () => {
  const log = join(tempFolder(), 'log');
  await using desktop = await connect(served.url, { token: tokens.driver });
  await desktop.open(['/usr/bin/python3', '-B', fixture('inspected-gtk.py'), log, secret]);
  const [total, seven, odd, same, password, key, order] = (await Promise.all(
    [
      desktop.getByCell({ row: 'A-2', column: 'Total' }),
      desktop.getByText('7.50'),
      desktop.getByText("It's"),
      desktop.getByText('Same').last(),
      desktop.getByLabel('Password'),
      desktop.getByText('KEY}'),
      desktop.getByText('Order', { exact: true }),
    ].map(middleOf),
  )) as [Point, Point, Point, Point, Point, Point, Point];
  const page = await open({ permissions: ['clipboard-read', 'clipboard-write'] });
  const answers: Promise<string>[] = [];
  page.on('response', (response) => response.url().endsWith('/inspect') && answers.push(response.text()));
  await buttonIn(page, 'Take over').click();
  await untilText(page, '#screen-hint', 'Your keys go to the desktop');
  await buttonIn(page, 'Inspect').click();
  writeFileSync(log, '');

  const picked = [await pick(page, seven), await pick(page, odd), await pick(page, same), await pick(page, total)];
  expect(picked.map(([yaml]) => yaml)).toEqual([
    '{ column: Total, row: "8", keyColumn: Number }',
    `{ role: button, name: "It's <b>$\${so}</b>" }`,
    '{ role: button, name: Same, window: Inspected, nth: 1 }',
    '{ column: Total, row: A-2 }',
  ]);
  const [outline, canvas] = await Promise.all(
    ['.outline', '#screen canvas'].map((css) => page.locator(css).boundingBox()),
  );
  const middle = outline && canvas && ((outline.x + outline.width / 2 - canvas.x) * 1280) / canvas.width;
  expect(Math.abs(Number(middle) - total.x)).toBeLessThan(4);
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('ArrowLeft');
  await untilText(page, '.snippet', '{ column: Number, row: A-1 }');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('{ column: Number, row: A-1 }');
  await pick(page, same);
  await untilText(page, '#inspect-status', 'Fragile: it goes by position');
  expect((await pick(page, password))[0]).toBe('{ label: Password }');
  expect(await pick(page, key)).toContain('{ role: text, rightOf: Key }');

  for (const [text, said] of [
    ['{ role: button, name: Same }', '2 matches'],
    ['- click: { role: button, name: Sane }', 'No match The nearest are:button "Same"'],
    ['{ role: buton }', 'Did you mean "button"?'],
    ['expect: { text: shown-password }', 'No match'],
    ['{ image: a.png }', 'reads no files'],
    ['row: A-1, column: Total', '1 match'],
  ] as const) {
    await page.getByLabel('Try a target').fill(text);
    await page.keyboard.press('Enter');
    await untilAnswered(page);
    expect((await page.locator('#inspect-status, #inspect-details').allTextContents()).join('')).toContain(said);
    expect(await page.locator('.outline').count()).toBe(Number(/^\d/.exec(said) ?? 0));
  }
  expect((await Promise.all(answers)).join()).not.toMatch(new RegExp(`${secret}|shown-password`));
  expect(readIfThere(log)).toBe('');
  const others = [served.driver, served.console].map((client) =>
    client.send('POST', '/internal/console/inspect', { viewer: 'another', point: total }),
  );
  expect((await Promise.all(others)).map(({ status }) => status)).toEqual([403, 409]);

  // An open menu, by keyboard alone, on a narrow page.
  await page.keyboard.press('Escape');
  await page.setViewportSize({ width: 390, height: 800 });
  await expect.poll(async () => (await page.locator('#screen canvas').boundingBox())?.width).toBeLessThan(390);
  await clickOn(page, order);
  await page.keyboard.press('F8');
  await page.keyboard.press('Alt+i');
  const next = async () => {
    await page.keyboard.press('ArrowRight');
    await untilAnswered(page);
    return snippetsIn(page);
  };
  await expect.poll(next).toContain('menu: [Order, Print]');
  const menuCode = (await snippetsIn(page)).at(-1);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await buttonIn(page, 'Hand back').click();

  await desktop.keyboard.press('Escape');
  for (const [, code = ''] of picked) await (runInNewContext(code, { desktop }) as Locator).click();
  const steps = await loadSteps(
    picked.map(([yaml]) => `click: ${yaml}`),
    { name: 'copied' },
  );
  expect((await runLoose(steps, desktop, { signal: desktop.waiter.signal })).failures).toEqual([]);
  expect(readIfThere(log)).toContain('moved');
  await runInNewContext(`(async () => ${menuCode})()`, { desktop });
  await expect
    .poll(() => readIfThere(log)?.replaceAll('moved\n', ''))
    .toMatch(/^(row 8\nodd\nsame 1\nrow A-2\n){2}Print…\n$/);
});

test("the guide's flow is mended in the debugger, which is no pass", async () => {
  const sample = (words: string) =>
    samples.find(({ page, code }) => page === 'docs/authoring.md' && code.includes(words))?.code ?? '';
  const flow = `${sample('# split.yaml')}  - expect: { text: "\${note}", timeoutMs: 0 }\nvars: { note: <i>${secret}</i> }\n`;
  const cwd = project({ 'split.yaml': flow });
  const args = [...sample('--debug').trim().split(' ').slice(1), '--out', 'out'];
  const env = { DESKHAND_URL: served.url, DESKHAND_TOKEN: tokens.driver };
  await reader().paste(sample('deskhand act'), env);
  const child = deskhand(args, { cwd, env });
  onTestFinished(async () => {
    child.kill('SIGTERM');
    await child;
  });
  const page = await open();
  expect((await Promise.race([page.locator('#debug').waitFor({ timeout: 60_000 }), child]))?.stderr).toBeUndefined();
  await untilText(page, '#debug h3', 'Failed at split.yaml:6');
  await untilText(page, '#debug [aria-current]', 'name: Divide');
  await untilText(page, '#debug-variables', '<i>${KEY}</i>');
  expect(await page.content()).not.toContain(secret);

  await buttonIn(page, 'Take over').click();
  await buttonIn(page, 'Hand back').click();
  await buttonIn(page, 'Inspect').click();
  await page.getByLabel('Try a target').fill('{ role: button, name: Split }');
  await untilText(page, '#inspect-status', '1 match');
  writeFileSync(join(cwd, 'split.yaml'), flow.replace('Divide }', 'Split'));
  await buttonIn(page, 'Try again').click();
  await untilText(page, '#debug .problem', 'Nothing has run or is lost');
  writeFileSync(join(cwd, 'split.yaml'), `# One more line\n${flow.replace('Divide', 'Split')}`);
  await buttonIn(page, 'Take over').click();
  await untilText(page, '#debug .hint', 'hand back first');
  await buttonIn(page, 'Try again').click();
  await untilText(page, '#debug h3', 'Paused before split.yaml:8');
  await page.keyboard.press('Enter');
  await untilText(page, '#debug h3', 'Paused before split.yaml:9');
  await buttonIn(page, 'Skip').click();
  await buttonIn(page, 'Finish').click();

  const { exitCode, stdout, stderr } = await child;
  expect([exitCode, stdout]).toEqual([
    3,
    expect.stringMatching(/^debugged .*failed as not_found.*edited.*skipped.*1 debugged/s),
  ]);
  expect(stderr).toContain(`Debug it in the console: ${served.url}`);
  expect(
    resultsIn(cwd)
      .flows[0]?.steps.map(({ kind, status }) => `${kind} ${status}`)
      .join(),
  ).toBe('open ok,fill ok,fill ok,click failed,click ok,expect ok');
  expect(readIfThere(join(cwd, 'out/junit.xml'))).toContain('failures="1"');
});
