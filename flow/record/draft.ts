// A recording as the flow that it will be, before that is written.
import { shorten } from '../../base/text.ts';
import { type Line, LineWriter } from './lines.ts';
import { markCommit } from './meaning/commits.ts';
import { dropDetours } from './meaning/detours.ts';
import { explain } from './meaning/explain.ts';
import { backToStart, nameDownloads } from './meaning/pages.ts';
import { type Item, Plan } from './meaning/plan.ts';
import { Progress } from './meaning/progress.ts';
import { nameOpenDialogs, setUpLength } from './meaning/setting-up.ts';
import { nameWindows } from './meaning/targets.ts';
import { allowNewValues } from './meaning/unchecked.ts';
import { settleUnused, variablesOf } from './meaning/unused.ts';
import { Wording } from './meaning/wording.ts';
import { withoutShownPasswords } from './passwords.ts';
import type { Recording } from './recorded-step.ts';
import { headWithoutPasswords } from './yaml-steps.ts';

export type { Line };

export type Draft = Record<'whenever' | 'before' | 'steps', Line[]> & {
  name: string;
  vars: Record<string, string>;
  secrets: string[];
  /** Pictures by their path from the flow. */
  images: Map<string, Buffer>;
  checks?: Recording['checks'];
  /** Lines for the top of the file. */
  head?: string[];
};

/** With `isPart`, the recording goes on from earlier steps, so it sets nothing up and need not use every variable. */
export function draftOf(
  recording: Recording,
  { imageFolder, isPart }: { imageFolder: string; isPart?: boolean },
): Draft {
  const { steps, checks, setUp } = recording;
  const isTest = setUp !== undefined;
  const { name: task, vars } = headWithoutPasswords(recording);
  const name = shorten(task.replaceAll(/\s+/g, ' ').trim(), 100);
  const plan = new Plan(withoutShownPasswords(steps), { ...recording, vars });
  const { items } = plan;
  if (!isTest) dropDetours(plan);
  nameDownloads(plan);
  explain(plan, { tiesKeys: true });
  const once = setUp ?? (isPart ? 0 : setUpLength(plan, (item) => variablesOf(item).length + item.ahead.length > 0));
  if (!isTest) markCommit(items.slice(once));
  const wording = new Wording(plan);
  new Progress(plan, wording).addChecks(checks !== undefined);
  if (isTest) nameOpenDialogs(items[once - 1]);
  allowNewValues(plan, checks?.text);
  if (!isPart) settleUnused(plan, vars, checks?.text);
  const writer = new LineWriter(steps, imageFolder);
  const linesOf = (own: Item[]): Line[] =>
    own.flatMap((item) => [
      ...[...item.ahead, item, ...item.behind].map((step) => writer.lineOf(nameWindows(step, wording))),
      ...(item.checks ?? []).map((step) => writer.lineOf(step)),
    ]);
  const before = linesOf(items.slice(0, once).map((item) => ({ ...item, checks: [] })));
  const start = [...(items[once - 1]?.checks ?? []), ...plan.opening, ...(isPart ? [] : backToStart(plan, once))];
  const rest = [...start.map((step) => writer.lineOf(step)), ...linesOf(items.slice(once))];
  return { name, vars, secrets: [...writer.secrets], images: writer.images, checks, whenever: [], before, steps: rest };
}
