// A run with --url, followed and steered from the console of a desktop that has no key.
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type ScriptedReply, type Seen, startModelServer } from '../providers/index.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { buttonIn, launchBrowser, newTab, say, untilConnected, untilText } from './browser.ts';

let browser: Browser;
let served: Served;
beforeAll(async () => {
  [browser, served] = await Promise.all([launchBrowser(), startServe()]);
});
afterAll(() => Promise.all([browser?.close(), served?.stop()]));

/** Each turn moves the pointer somewhere new, until `until` has a reply. */
async function startRun(until: (seen: Seen) => ScriptedReply | undefined, cwd?: string, what = ['Wander about']) {
  const model = await startModelServer(
    'anthropic',
    (seen) => until(seen) ?? { calls: [{ type: 'move', x: 100 + (seen.turn % 50) * 20, y: 100 }] },
  );
  const env = { ...model.env, DESKHAND_TOKEN: tokens.driver };
  const run = deskhand(['run', ...what, '--url', served.url, '--json'], { env, ...(cwd && { cwd }) });
  onTestFinished(async () => {
    run.kill('SIGKILL');
    await model.close();
  });
  return { run };
}

const latest = async () => (await served.driver.json('GET', '/v1/runs')).runs[0];

test('has a timeline with pictures, and takes a pause and a message', async () => {
  const page = await newTab(browser, served.link);
  await page.goto(served.link);
  await untilConnected(page);
  const { run } = await startRun(({ text }) =>
    text.includes('That will do') ? { text: 'Stopped wandering.' } : undefined,
  );
  await untilText(page, '#timeline', 'Move to (');
  await expect
    .poll(() =>
      page
        .locator('#timeline img')
        .first()
        .evaluate((image: HTMLImageElement) => image.naturalWidth),
    )
    .toBeGreaterThan(0);
  await buttonIn(page, 'Pause').click();
  await untilText(page, '#run-state', 'Paused');
  await say(page, 'Message', 'That will do');
  await untilText(page, '#timeline', 'That will do');
  await buttonIn(page, 'Resume').click();
  expect(await run).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining('no longer follows') });
  await untilText(page, '#timeline .ending', 'Stopped wandering.');
});

test('is stopped from the desktop, and is listed once when both share a folder', async () => {
  const { run } = await startRun(() => undefined, served.cwd);
  await expect.poll(latest).toMatchObject({ state: 'running' });
  const { id } = await latest();
  expect(await served.console.json('POST', `/v1/runs/${id}/cancel`)).toMatchObject({ result: { status: 'cancelled' } });
  const stderr = expect.stringContaining('A person stopped the run from the console.');
  expect(await run).toMatchObject({ exitCode: 130, stderr });
  const events = await (await served.driver.send('GET', `/v1/runs/${id}/events`)).text();
  expect(events.match(/"run\.(started|ended)"/g)).toHaveLength(2);
});

test('counts as interrupted once its process is killed, still has a report, and shows again when it is resumed', {
  tags: ['wide'],
}, async () => {
  const cwd = tempFolder();
  const { run } = await startRun(() => undefined, cwd);
  await expect.poll(latest).toMatchObject({ state: 'running' });
  const page = await newTab(browser, served.link);
  await page.goto(served.link);
  await untilText(page, '#timeline', 'Move to (');
  run.kill('SIGKILL');
  await expect.poll(latest).toMatchObject({ state: 'interrupted' });
  const [report] = await Promise.all([page.context().waitForEvent('page'), page.getByText('Open the report').click()]);
  await untilText(report, 'header', 'The trace has no end');
  await untilText(report, '.step', 'move to (');
  await report.close();

  await startRun(() => ({ text: 'Back again.' }), cwd, ['--resume', `deskhand-runs/${(await latest()).id}`]);
  await untilText(page, '#timeline .ending', 'Back again.');
  await untilText(page, '#timeline', 'The run was resumed on the same desktop');
});
