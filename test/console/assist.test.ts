// `test --assist`: a person does a failed step in the console.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../index.ts';
import { button, inRow, label, type Sight } from '../../scripts/benchmarks/other-rows/moves.ts';
import { project, resultsIn } from '../flow/project.ts';
import { deskhand, tokens } from '../support/cli.ts';
import { fixture, readIfThere } from '../support/files.ts';
import { buttonIn, clickOn, launchBrowser, middleOf, newTab, untilConnected, untilText } from './browser.ts';

let browser: Browser;

beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

/** Starts the flow on rows, and opens the console at the link that its first failed step prints. */
async function assist(steps: string[], rows: string[]) {
  const cwd = project({ 'rows.csv': rows.join('\n') });
  const open = `open: [/usr/bin/python3, ${fixture('shipping-gtk.py')}, ${cwd}/log]`;
  writeFileSync(join(cwd, 'a.yaml'), `otherDialogs: stop\nbefore:\n  - ${open}\nsteps:\n  - ${steps.join('\n  - ')}\n`);
  const env = { DESKHAND_TOKEN: tokens.driver, DESKHAND_CONSOLE_TOKEN: tokens.console };
  const child = deskhand('test a.yaml --assist --data rows.csv --out out --port 0'.split(' '), { cwd, env });
  onTestFinished(async () => {
    child.kill('SIGTERM');
    await child;
  });
  let said = '';
  child.stderr?.on('data', (chunk) => {
    said += chunk;
  });
  const link = await vi.waitUntil(() => /or decline, in the console: (\S+)\n/.exec(said)?.[1], 60_000);
  const page = await newTab(browser, link);
  await page.goto(link);
  await untilConnected(page);
  /** Once the card of this step is there, records a click on each sight. */
  const record = async (step: string, ...sights: Sight[]) => {
    await untilText(page, '.approval code', step);
    await using desktop = await connect(new URL(link).origin, { token: tokens.driver });
    const points = await Promise.all(sights.map((sight) => middleOf(sight(desktop))));
    await buttonIn(page, 'Record my fix').click();
    await untilText(page, '#screen-hint', 'Your keys go to the desktop');
    for (const point of points) await clickOn(page, point);
  };
  const fix = async (step: string, ...sights: Sight[]) => {
    await record(step, ...sights);
    const card = await page.locator('.approval').elementHandle();
    await buttonIn(page, 'Done, hand back').click();
    await card?.waitForElementState('hidden');
  };
  const read = (name: string) => readIfThere(join(cwd, name));
  return { cwd, page, record, fix, read, ended: () => child.then((result) => result) };
}

const send = 'click: { role: button, name: <b>Send</b>, row: "${order}", timeoutMs: 100 }';

test('a person heals a button and a field once, and the patched flow needs nobody', async () => {
  const { cwd, page, fix, read, ended } = await assist(
    [send, 'fill: { label: Remark, value: "${note}", timeoutMs: 100 }', 'click: { role: button, name: Book }'],
    ['order,note', 'A-2,glass', 'A-1,tins'],
  );
  await untilText(page, '#control-title', 'A flow is waiting for you');
  await fix('<b>Send</b>, row: A-2', inRow('A-2', 'button'));
  await fix('Remark, value: glass', label('Note'));
  expect(await ended()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('Patch: out/heal.patch') });
  expect(read('log')).toBe('ship A-2\nbook |glass\nship A-1\nbook |tins\n');
  expect(resultsIn(cwd).flows[0]?.healed).toMatchObject([{ by: 'person' }, { by: 'person' }]);

  await execa('patch', ['-p1', '-i', 'out/heal.patch'], { cwd });
  const again = await deskhand('test a.yaml --var order=A-10 --var note=ink --port 0'.split(' '), { cwd });
  expect([again.exitCode, read('log')], read('a.yaml')).toEqual([0, expect.stringMatching(/ship A-10\nbook \|ink\n$/)]);
});

test('a dialog that a person has closed is closed for later rows, but not one that says more or otherwise', {
  tags: ['wide'],
}, async () => {
  const { page, fix, read, ended } = await assist(
    [
      'fill: { label: Carrier, value: "${carrier}" }',
      'click: Check',
      'click: { role: button, name: Book, timeoutMs: 1000 }',
      'expect: { text: "Done: book ${carrier}|", timeoutMs: 2000 }',
    ],
    ['carrier', 'Slow', 'Slow post', 'Lost', 'Lost', 'Late', 'Barred'],
  );
  await fix('Book', button('OK'));
  await untilText(page, '.approval .reason', 'It may lose the goods');
  await fix('Book', button('OK'));
  await fix('expect', button('Yes'));
  await untilText(page, '.approval .reason', 'This carrier is barred');
  await buttonIn(page, 'Decline').click();
  expect(await ended()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('A person declined') });
  expect(read('log')).toBe('book Slow|\nbook Slow post|\nbook Lost|\nbook Lost|\nbook Late|\n');
  expect(read('out/heal.patch')).toMatch(
    /(\+ {2}- .*if: .*takes a week.*then: .*OK.*\n){2} {3}- click: .*Book.*\n\+ {2}- .*if: .*Book anyway.*Yes.*\n {3}- expect/,
  );
});

test("a choice by place serves no other row, one in a variable's row does, and a wrong row fails", {
  tags: ['wide'],
}, async () => {
  const { fix, read, ended } = await assist(
    ['click: { role: button, name: Ship, timeoutMs: 100 }', `{ if: { expr: "order = 'A-10'" }, then: [${send}] }`],
    ['order', 'none', 'A-2', 'A-1', 'A-10'],
  );
  await fix('Ship', inRow('A-10', 'button'));
  await fix('Ship', inRow('A-2', 'button'));
  await fix('Send', inRow('A-1', 'button'));
  expect(await ended()).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/a row that the step does not name/),
  });
  expect(read('log')).toBe('ship A-10\nship A-2\nship A-1\nship A-10\nship A-1\n');
  expect(read('out/heal.patch')?.match(/^\+ .*/gm)).toEqual([expect.stringContaining('row: "${order}"')]);
});

test('a takeover is not recorded and has the step tried again, and giving up fails it', {
  tags: ['wide'],
}, async () => {
  const { page, record, read, ended } = await assist([send], ['order', 'A-1']);
  await buttonIn(page, 'Take over without recording').click();
  await untilText(page, '.approval', 'This takeover is not recorded');
  expect(await buttonIn(page, 'Record my fix').isDisabled()).toBe(true);
  const asked = await page.locator('.approval').elementHandle();
  await buttonIn(page, 'Hand back').click();
  await asked?.waitForElementState('hidden');
  await record('Send');
  await buttonIn(page, 'Give up').click();
  expect(await ended()).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('A person gave up on the step.'),
  });
  expect([read('log'), read('out/heal.patch')]).toEqual([undefined, undefined]);
});

test('it is refused with workers', async () => {
  const refused = await deskhand(['test', '.', '--assist', '--workers', '2']);
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('waits in one console') });
});
