// Runs scenarios as flows, and judges each by what the app has stored.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { poll } from '../../base/poll.ts';
import { loadFlow } from '../../flow/load.ts';
import { FlowRun } from '../../flow/run.ts';
import { type Desktop, launch } from '../../index.ts';
import { Locator } from '../../library/locator.ts';
import { toTarget } from '../../protocol/targets.ts';
import { type App, logFile } from './apps.ts';
import { blank, document, settingsIn } from './office.ts';
import type { Outcome } from './outcome.ts';
import type { Scenario } from './scenarios.ts';
import { judgeTable } from './tables.ts';

/** Working a row's cell selects the row too. */
const incidental = ['part'];

export class Bench {
  readonly desktop: Desktop;
  readonly folder = mkdtempSync(join(tmpdir(), 'dh-toolkit-'));
  readonly #app: App;
  #isOpen = false;
  #isUntouched = true;
  readonly #timeout: number;
  #before: Record<string, string> = {};
  #runs = 0;

  static async start(app: App, timeout = 10_000) {
    return new Bench(await launch({ timeout }), app);
  }

  private constructor(desktop: Desktop, app: App) {
    this.desktop = desktop;
    this.#app = app;
    this.#timeout = desktop.waiter.timeoutMs;
  }

  /** Gives the failure, if there is one. */
  async flow(steps: string) {
    const file = join(this.folder, 'flow.yaml');
    writeFileSync(file, `${steps.includes('${urgent}') ? 'vars: { urgent: "yes" }\n' : ''}steps:\n${steps}\n`);
    const flow = await loadFlow(file);
    const run = new FlowRun(flow, this.desktop, {
      out: this.folder,
      id: `run-${++this.#runs}`,
      signal: new AbortController().signal,
    });
    run.evidence.begin(flow.steps);
    await run.run(flow.steps);
    return run.result.failures[0];
  }

  /** What the app has stored since the scenario began. */
  async #stored(): Promise<[string, string][]> {
    if (this.#app.isOffice)
      return Object.entries(await this.#settings()).filter(([key, value]) => value !== this.#before[key]);
    const log = String(await this.desktop.readFile(logFile).catch(() => ''));
    return log
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  async #settings() {
    return settingsIn(String(await this.desktop.readFile(document)));
  }

  async #prepare(tab = 'Form') {
    const { desktop } = this;
    const { command, isOffice } = this.#app;
    if (isOffice && !this.#isOpen) {
      await desktop.writeFile(document, blank);
      await desktop.open(command, { window: document });
      await desktop.getByRole('paragraph').read({ timeout: 60_000 });
      await desktop.keyboard.press('ctrl+s');
      if (!(await poll(async () => (await this.#settings()).width !== '', { timeoutMs: 60_000 })))
        throw new Error(`Writer has not saved ${document}.`);
    } else if (!this.#isOpen) {
      await desktop.open(command, { window: 'Stock desk' });
      await desktop.getByLabel('Name', { exact: true }).read({ timeout: 60_000 });
    }
    this.#isOpen = true;
    if (isOffice) return void (this.#before = await this.#settings());
    if (this.#app.sight === 'only') await desktop.getByText(tab, { exact: true }).first().click();
    else await desktop.getByRole('tablist').last().selectOption(tab);
    await desktop.writeFile(logFile, '');
  }

  /** Other scenarios edit and sort the tables, so this has an app to itself. */
  async #extract({ tab, steps, fails }: Scenario, { target, holds }: NonNullable<Scenario['table']>): Promise<Outcome> {
    const role = (target.role === 'table' && this.#app.tableRole) || target.role;
    if (!this.#isUntouched) await this.#quit();
    const outcome = await judgeTable({ holds, fails: fails ? new RegExp(`^${fails}:`) : undefined }, async () => {
      await this.#prepare(tab);
      if (steps) await this.flow(steps);
      return new Locator(this.desktop.waiter, toTarget({ ...target, role })).extract({
        timeout: fails ? 2000 : undefined,
      });
    });
    this.#isUntouched = !steps;
    return outcome;
  }

  async #quit() {
    await this.desktop.reset();
    this.#isOpen = false;
  }

  async run(scenario: Scenario): Promise<Outcome> {
    const { tab, steps, stored = {}, fails, table } = scenario;
    if (table) return this.#extract(scenario, table);
    this.#isUntouched = false;
    const failure = await this.#prepare(tab).then(
      () => this.flow(steps),
      (error) => ({ code: 'unprepared', message: error.message, screenshot: 'before the flow' }),
    );
    const read = async () =>
      Object.fromEntries((await this.#stored()).filter(([key]) => key in stored || !incidental.includes(key)));
    if (!failure) await poll(async () => isDeepStrictEqual(await read(), stored), { timeoutMs: this.#timeout });
    const got = await read();
    const isStray = Object.entries(got).some(([key, value]) => stored[key] !== value);
    const isRight = fails ? failure?.code === fails && !isStray : !failure && isDeepStrictEqual(got, stored);
    if (isRight) {
      if (fails && !tab) await this.#discard();
      return { verdict: 'right', detail: '' };
    }
    await this.#quit();
    const ending = failure ? `${failure.code}: ${failure.message} (${failure.screenshot})` : 'the flow passed';
    return {
      verdict: !failure ? 'wrong pass' : isStray ? 'wrong click' : 'stopped',
      detail: `It stored ${JSON.stringify(got)}; ${ending}`,
    };
  }

  /** What a refused flow has left in the form must not count for the next. */
  async #discard() {
    const { isOffice } = this.#app;
    this.desktop.waiter.form.clear();
    await this.desktop.getByRole('button', { name: isOffice ? 'Cancel' : 'Save', exact: true }).click();
    if (!isOffice) await poll(async () => (await this.#stored()).at(-1)?.[0] === 'saved', { timeoutMs: 30_000 });
  }

  async close() {
    await this.desktop.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
