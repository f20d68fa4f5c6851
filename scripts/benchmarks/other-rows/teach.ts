// Shows a task in the real console, ticks its variables there, and saves it as a flow.
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import type { Page } from 'playwright-core';
import { packagePath } from '../../../base/package.ts';
import { LocalComputer } from '../../../desktop/local.ts';
import { connect } from '../../../index.ts';
import { Desktop } from '../../../library/desktop.ts';
import { launchBrowser } from '../../../test/support/chromium.ts';
import { type Cue, follow, steadyScreen } from './person.ts';
import type { Stage } from './stage.ts';
import type { Task, Values } from './task.ts';

const token = 'benchmark';

/** No locator answers while a person has control, so the places to click are found on another desktop first. */
export async function rehearse(task: Task, stage: Stage, port: number): Promise<Cue[]> {
  const computer = await LocalComputer.launch({ files: stage.files, home: stage.home });
  try {
    const desktop = await Desktop.on(computer, { timeout: 30_000 });
    await desktop.act({ type: 'open', command: task.app.open(port) });
    const cues: Cue[] = [];
    for (const move of task.moves) {
      // The first look waits for the control, and the second finds where it has come to rest.
      await move(desktop);
      const screen = await steadyScreen(desktop);
      const action = await move(desktop);
      cues.push({ screen, action });
      await desktop.act(action);
    }
    return [...cues, { screen: await steadyScreen(desktop) }];
  } finally {
    await computer.close();
  }
}

async function serve({ folder, home }: Stage): Promise<AsyncDisposable & { link: string; url: string }> {
  const command = [packagePath('cli/main.ts'), 'serve', '--port', '0', ...(home ? ['--home', home] : [])];
  const child = execa(process.execPath, command, { cwd: folder, env: { DESKHAND_TOKEN: token }, reject: false });
  const stop = async (): Promise<void> => {
    child.kill();
    await child;
  };
  let link = '';
  for await (const line of createInterface({ input: child.stdout })) {
    link = /Console: (\S+)/.exec(line)?.[1] ?? link;
    const url = /DESKHAND_URL=(\S+)/.exec(line)?.[1];
    if (url) return { link, url, [Symbol.asyncDispose]: stop };
  }
  throw new Error((await child).stderr);
}

/** Writing a value's name ticks it. */
async function chooseVariables(page: Page, own: Values): Promise<void> {
  const offer = page.locator('#lesson-values');
  await offer.waitFor();
  for (const [name, value] of Object.entries(own)) {
    const field = offer.getByLabel(`Name for ${value}`, { exact: true });
    if ((await field.count()) === 0) throw new Error(`${value} is not offered as a variable.`);
    await field.fill(name);
  }
  await offer.getByRole('button', { name: 'Save', exact: true }).click();
}

/** Gives the flow's path. */
export async function teach(task: Task, cues: Cue[], stage: Stage, port: number): Promise<string> {
  await using served = await serve(stage);
  await using desktop = await connect(served.url, { token });
  await desktop.act({ type: 'open', command: task.app.open(port) });
  await using browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  page.setDefaultTimeout(60_000);
  await page.goto(served.link);
  await page.locator('#screen canvas').waitFor();
  await page.locator('#screen-status').waitFor({ state: 'hidden' });
  await page.locator('#teach').click();
  await page.locator('#screen-hint', { hasText: 'Your keys go to the desktop' }).waitFor();
  await follow(page, cues);
  // A person gives a lesson a short name, which explains none of its values.
  await page.getByLabel('Name of the flow').fill('Lesson');
  await page.getByRole('button', { name: 'Save flow', exact: true }).click();
  await chooseVariables(page, task.own);
  return join(stage.folder, await page.locator('#flow-path').innerText());
}
