// One suite for `launch` and `connect`.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import sharp from 'sharp';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { connect, type Desktop, launch, runTask, expect as see } from '../../index.ts';
import { done, scriptedModel, typing } from '../agent/scripted.ts';
import { startServe, tokens } from '../support/cli.ts';
import { root, tempFolder } from '../support/files.ts';
import { forms, noTreeApp } from '../support/forms.ts';
import { Probe } from '../support/probe.ts';

const ways = {
  async launch() {
    const desktop = await launch({ timeout: 30_000 });
    return { desktop, close: () => desktop.close() };
  },
  async connect() {
    const served = await startServe();
    return { desktop: await connect(served.url, { token: tokens.driver, timeout: 30_000 }), close: served.stop };
  },
};

/** For steps that must fail. */
const briefly = { timeout: 100 };

describe.each(Object.entries(ways))('%s', (_way, start) => {
  let desktop: Desktop;
  let close: () => Promise<unknown>;
  const button = (name: string) => desktop.getByRole('button', { name, exact: true });
  const status = () => desktop.getByText(/^(Ready|Saved.*)$/);

  beforeAll(async () => {
    ({ desktop, close } = await start());
  });
  afterAll(() => close());
  beforeEach(() => desktop.reset());

  test('the calculator multiplies', async () => {
    await desktop.open(['galculator']);
    for (const name of ['7', '*', '6', '=']) await button(name).click();
    await see(desktop.getByRole('textbox')).toHaveText('42');
    expect(await desktop.getByRole('textbox').inputValue()).toBe('42');
  });

  test('every assertion holds, fails, and can be negated', async () => {
    await desktop.open(forms.gtk3);
    await desktop.getByLabel('supplier').fill('Acme  Ltd');
    const supplier = see(desktop.getByLabel('Supplier'));
    const pattern = '- window "Supplier form":\n  - textbox "Supplier:": /^Acme/\n  - button "Delete" [disabled]';
    type Claim = (assertions: typeof supplier, options?: typeof briefly) => Promise<void>;
    const cases: [typeof supplier, boolean, Claim][] = [
      [supplier, true, (it, options) => it.toBeVisible(options)],
      [see(button('Nothing')), false, (it, options) => it.toBeVisible(options)],
      [supplier, true, (it, options) => it.toHaveText('Acme Ltd', options)],
      [supplier, false, (it, options) => it.toHaveText('Acme', options)],
      [supplier, true, (it, options) => it.toContainText('Acme', options)],
      [supplier, true, (it, options) => it.toHaveValue('Acme  Ltd', options)],
      [supplier, false, (it, options) => it.toHaveValue(/Inc/, options)],
      [see(desktop.getByLabel('Active')), false, (it, options) => it.toBeChecked(options)],
      [see(button('Save')), true, (it, options) => it.toBeEnabled(options)],
      [see(desktop.getByRole('button', { name: 'save' })), true, (it, options) => it.toHaveCount(2, options)],
      [see(desktop), true, (it, options) => it.toMatchAriaSnapshot(pattern, options)],
      [
        see(desktop.window('Supplier')),
        false,
        (it, options) => it.toMatchAriaSnapshot('- button "Delete"\n- button "Save"', options),
      ],
    ];
    for (const [assertions, holds, claim] of cases) {
      await claim(holds ? assertions : assertions.not);
      await expect(claim(holds ? assertions.not : assertions, briefly)).rejects.toMatchObject({
        code: 'expect_failed',
      });
    }
    await expect(see(button('Nothing')).not.toBeChecked(briefly)).rejects.toThrow('it was not on the screen');
  });

  test('a failure says what was sought, what was seen and what is nearest, and nothing is clicked', async () => {
    await desktop.open(forms.gtk3);
    await expect(button('Safe').click(briefly)).rejects.toMatchObject({
      code: 'not_found',
      message: expect.stringMatching(
        /^Could not click button "Safe" within 100 ms, because it was not on the screen\.\n {2}Did you mean: desktop.getByRole\('button', \{ name: 'Save', exact: true \}\)\n.*Windows: "Supplier form"$/s,
      ),
    });
    await expect(desktop.getByRole('button', { name: 'Save' }).click(briefly)).rejects.toMatchObject({
      code: 'ambiguous',
      message: expect.stringMatching(
        /there were 2 matches.*- button "Save" at.*- button "Save As" at.*name: 'Save', exact.*name: 'Save As', exact/s,
      ),
    });
    await expect(button('Delete').click(briefly)).rejects.toThrow('because it is disabled');
    await expect(desktop.getByLabel('Supplier').fill('a\nb')).rejects.toThrow('it takes one line');
    await expect(desktop.getByLabel('Password').inputValue()).rejects.toThrow('is never read');
    expect(() => desktop.getByRole('buton')).toThrow('Did you mean "button"?');
    expect(await status().textContent()).toBe('Ready');
  });

  test('nth goes by position, and press focuses first', async () => {
    await desktop.open(forms.gtk3);
    await desktop.getByRole('textbox').first().press('x');
    await desktop.getByRole('textbox').nth(1).fill('12345');
    await button('Save').click();
    expect(await status().textContent()).toBe('Saved x|5|false|France');
  });

  test('a covered or minimized window is waited for; windows are listed, activated and closed', async () => {
    await desktop.open(forms.gtk3);
    const probe = new Probe();
    await desktop.open(probe.command);
    await expect(button('Save').click(briefly)).rejects.toThrow('covered by the window "Probe"');
    expect(probe.events('press')).toEqual([]);
    expect(await desktop.windows()).toMatchObject([
      { title: 'Probe', active: true },
      { title: 'Supplier form', active: false },
    ]);

    const click = button('Save').click();
    await desktop.window('Probe').close();
    await click;
    await see(status()).toHaveText(/^Saved/);

    await desktop.exec(['xdotool', 'getactivewindow', 'windowminimize', '--sync']);
    await see(button('Save')).not.toBeVisible();
    expect(await desktop.ariaSnapshot()).toBe('- window "Supplier form" [minimized]\n');
    await desktop.window('supplier').activate();
    await see(desktop.window('Supplier form').getByRole('button', { name: 'Delete' })).toBeVisible();
  });

  test('a menu path opens a modal dialog once, which then blocks its window', async () => {
    await desktop.open(forms.qt);
    await see(desktop.getByRole('menuitem', { name: 'About' })).not.toBeVisible();
    await desktop.menu(['Tools', 'More', 'About']);
    await see(desktop.getByRole('dialog')).toHaveCount(1);
    await expect(button('Save').click(briefly)).rejects.toThrow('behind the dialog "About"');
    await desktop.getByRole('dialog', { name: 'About' }).getByRole('button').click();
    await see(desktop.getByRole('dialog')).toHaveCount(0);
  });

  test('a crash fails the step at once, with the signal and the output', async () => {
    await desktop.open(forms.qt);
    const steps = desktop.menu(['Tools', 'Crash']).then(() => button('Never').click({ timeout: 600_000 }));
    await expect(steps).rejects.toMatchObject({
      code: 'app_crashed',
      message: expect.stringMatching(/SIGABRT.*about to crash/),
    });
    expect(await desktop.apps()).toMatchObject([
      { crashed: true, signal: 'SIGABRT', output: expect.stringContaining('about to crash') },
    ]);
  });

  test('a frozen app is not responding, never absent, and others are still read', async () => {
    const probe = new Probe();
    await desktop.open(probe.command);
    await desktop.open(['galculator']);
    process.kill(probe.pid, 'SIGSTOP');
    await expect(button('Nothing').click(briefly)).rejects.toMatchObject({ code: 'not_responding' });
    await expect(see(button('Nothing')).not.toBeVisible(briefly)).rejects.toMatchObject({ code: 'not_responding' });
    await expect.poll(() => desktop.ariaSnapshot()).toMatch(/button "7".*window "Probe" \[not responding\]/s);
    process.kill(probe.pid, 'SIGCONT');
    await see(desktop.window('Probe').getByRole('textbox')).toBeVisible();
  });

  test('an app with no tree works by text, image and point', async () => {
    await desktop.open(noTreeApp);
    expect(await desktop.ariaSnapshot()).toContain('[no tree]');
    const later = await desktop.getByText('Book later').screenshot();
    await desktop.getByText('old text').fill('Acme');
    await desktop.getByText('Book', { exact: true }).click();
    await see(desktop.getByText('Booked for Acme')).toBeVisible();
    await desktop.getByImage(later).click();
    await see(desktop.getByText('Postponed')).toBeVisible();
    await expect(desktop.getByText('Postpones').click(briefly)).rejects.toThrow(
      "Did you mean: desktop.getByText('Postponed'",
    );
  });

  test('hover and drag reach the app', async () => {
    const probe = new Probe();
    await desktop.open(probe.command);
    const at = (x: number, y: number) => desktop.find({ at: [x, y], window: { text: 'Probe', mode: 'whole' } });
    await at(900, 300).hover();
    expect(probe.events('motion').at(-1)).toMatchObject({ x: 900, y: 300 });
    await at(690, 50).dragTo(at(1230, 50));
    await expect.poll(() => probe.events('drop')).toHaveLength(1);
  });

  test('screenshots are written, compared, masked, and leave a diff', async () => {
    await desktop.open(forms.gtk3);
    const path = join(tempFolder(), 'form.png');
    const window = see(desktop.window('Supplier form'));
    await expect(window.toHaveScreenshot(path)).rejects.toThrow('has been written');
    await window.toHaveScreenshot(path);
    await desktop.keyboard.type('Changed words');
    await expect(window.toHaveScreenshot(path, briefly)).rejects.toThrow(/pixels differed.*form-diff\.png/s);
    expect(await sharp(path.replace('.png', '-diff.png')).metadata()).toMatchObject({ width: 480, height: 360 });
    await window.not.toHaveScreenshot(path);
    await window.toHaveScreenshot(path, { mask: [desktop.getByRole('textbox')] });
    await window.toHaveScreenshot(path, { maxDiffPixelRatio: 0.01 });
    await window.toHaveScreenshot(path, { update: true });
    await window.toHaveScreenshot(path);
  });

  test('a reset ends the apps and wipes the home', async () => {
    await desktop.writeFile('~/notes/a.txt', 'Zoë');
    expect((await desktop.exec(['cat', '~/notes/a.txt'])).stdout).toBe('Zoë');
    await desktop.open(['xterm']);
    await desktop.reset();
    expect([await desktop.windows(), await desktop.apps()]).toEqual([[], []]);
    await expect(desktop.readFile('~/notes/a.txt')).rejects.toMatchObject({ code: 'not_found' });
  });

  test('runTask has a model use the same desktop', async () => {
    const probe = new Probe();
    await desktop.open(probe.command);
    const { env } = await scriptedModel('openai', [typing('by the model'), done]);
    Object.assign(process.env, env);
    const out = tempFolder();
    expect(await runTask(desktop, 'Type', { out, model: 'gpt-6.2-sol' })).toMatchObject({
      status: 'done',
      answer: 'Done.',
    });
    await see(desktop.getByRole('textbox')).toHaveValue('by the model');
    expect(existsSync(join(out, 'report.html'))).toBe(true);
  });
});

test('it works inside node:test, which then exits by itself', async () => {
  const file = join(tempFolder(), 'calculator.test.mjs');
  writeFileSync(
    file,
    `import test from 'node:test';
    import { launch, expect } from ${JSON.stringify(join(root, 'index.ts'))};
    for (const wanted of ['7', '8']) test(wanted, async () => {
      await using desktop = await launch();
      await desktop.open(['galculator']);
      await desktop.getByRole('button', { name: '7' }).click();
      await expect(desktop.getByRole('textbox')).toHaveText(wanted, { timeout: wanted === '7' ? 30000 : 100 });
    });`,
  );
  const { stdout } = await execa(process.execPath, ['--test', '--test-reporter=tap', file], { reject: false });
  expect(stdout).toMatch(/^ok 1 - 7.*^not ok 2 - 8.*its text was "7"/ms);
});
