// The task suite, and the proof that a task's checks tell an untouched desktop from a solved one.
import { globSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadFlow } from '../../flow/load.ts';
import type { Flow, Step } from '../../flow/parse.ts';
import { FlowRun } from '../../flow/run.ts';
import { connect, type Desktop, launch } from '../../index.ts';
import { taskFolder } from '../../scripts/benchmarks/examples.ts';
import { tempFolder } from '../support/files.ts';

export const taskNames = globSync('[!_]*.yaml', { cwd: taskFolder })
  .map((file) => basename(file, '.yaml'))
  .toSorted();

export const taskFile = (name: string) => join(taskFolder, `${name}.yaml`);

/** A flow with an `agent` step loads only if there is a key. This one is never sent. */
export const loadTask = (name: string) => loadFlow(taskFile(name), { env: { ANTHROPIC_API_KEY: 'unused' } });

export const loadSolution = (name: string) => loadFlow(join(taskFolder, '_solutions', `${name}.yaml`));

export const checksOf = (task: Flow) => task.steps.filter((step) => step.kind === 'expect');

/** The last input of a solution may still be at work, and the machine may be busy. */
const patiently = (step: Step) => ({ ...step, args: { ...step.args, timeoutMs: 30_000 } }) as Step;

async function prove(name: string, desktop: Desktop) {
  const [task, solution] = [await loadTask(name), await loadSolution(name)];
  const run = new FlowRun(task, desktop, { out: tempFolder(), id: name, signal: new AbortController().signal });
  const perform = async (steps: Step[]) => {
    await run.run(steps);
    expect(run.result.failures.map(({ file, line, message }) => `${file}:${line}: ${message}`)).toEqual([]);
  };
  await run.prepare();
  await perform(task.before);
  // Run once each, since the step itself would look again until its time is up. A broken check exits with 2.
  for (const { args } of checksOf(task)) {
    const { code, output } = await desktop.exec(args.command ?? []);
    expect({ code, output }, args.command?.[1]).toEqual({ code: 1, output: expect.stringMatching(/\w+ \w+/) });
  }
  await perform(solution.steps);
  await perform(checksOf(task).map(patiently));
}

/** With DESKHAND_TEST_URL and DESKHAND_TOKEN, it uses that desktop, such as the image's, and wipes its home. */
export function proveTasks(names: string[]) {
  let desktop: Desktop;
  beforeAll(async () => {
    const url = process.env.DESKHAND_TEST_URL;
    desktop = await (url ? connect(url, { token: process.env.DESKHAND_TOKEN }) : launch());
    desktop.setDefaultTimeout(30_000);
  });
  afterAll(() => desktop.close());

  // One task of each kind. The benchmark proves them all.
  const kinds = Map.groupBy(names, (name) => name.split('-')[0]);
  const chosen = process.env.DESKHAND_TEST_TASKS === 'all' ? names : Array.from(kinds.values(), ([first]) => first);

  test.each(chosen)('%s: each check fails at the start, and passes after the solution', async (name) => {
    await desktop.reset();
    await prove(name, desktop);
  });
}
