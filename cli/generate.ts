// `generate`: each scenario of a plan becomes a proven flow, or is listed with the reason why not.
import { agentSettingsOf } from '../agent/settings.ts';
import { checkRunRequest } from '../agent/task.ts';
import { assertMayRunPrograms } from '../agent/tools/programs.ts';
import { usageError } from '../base/errors.ts';
import { factsOf } from '../base/files.ts';
import { programSupport } from '../desktop/programs/python.ts';
import { Spending } from '../flow/batch/spending.ts';
import { generateFlow, type Generating, type Outcome } from '../flow/generate/generate.ts';
import { parsePlan, type Scenario } from '../flow/generate/plan-file.ts';
import { readText } from '../flow/named-files.ts';
import { InvalidFlow, problemAt, problemsOf } from '../flow/source.ts';
import { askerFor } from './asker.ts';
import { tellProblems } from './data-run.ts';
import { count, price, progressPrinter } from './progress.ts';
import type { RunFlags } from './run-flags.ts';
import { watchSignals } from './signals.ts';
import { print, tell } from './terminal.ts';
import { commandWords } from './values.ts';
import { assertWorkable, DesktopWorker, sharesFiles } from './workers.ts';

type Flags = RunFlags & { list?: boolean; totalTurns?: number; totalCost?: number; totalTimeout?: number };

/** The first of these that any scenario has gives the exit code. */
const endings: Record<Outcome['status'], { word: string; exit?: number }> = {
  cancelled: { word: 'not finished' },
  error: { word: 'broke', exit: 4 },
  bug: { word: 'likely bug', exit: 1 },
  unproven: { word: 'not proven', exit: 1 },
  outdated: { word: 'outdated', exit: 1 },
  blocked: { word: 'blocked', exit: 3 },
  proven: { word: 'proven', exit: 0 },
  exists: { word: 'there already', exit: 0 },
};

async function readPlan(file: string): Promise<Scenario[]> {
  const text = await readText(file).catch((error: unknown) => Promise.reject(new InvalidFlow(problemsOf(error))));
  const scenarios = parsePlan(text, file, commandWords);
  for (const { files } of scenarios)
    if (files && !(await factsOf(files.path)))
      throw new InvalidFlow([
        problemAt({ file, ...files }, `${files.path} does not exist. Paths are relative to the plan.`),
      ]);
  return scenarios;
}

function listScenario({ name, open, start, steps, expected }: Scenario): void {
  print(`${name}.yaml`);
  const parts = { Open: open.map((command) => JSON.stringify(command)), Start: start, Step: steps, Expect: expected };
  for (const [label, texts] of Object.entries(parts)) for (const text of texts) print(`  ${label}: ${text}`);
}

function listOutcome(
  file: string,
  { title, line }: Scenario,
  { status, flow, reason, record, reviews = [] }: Outcome,
): void {
  print(`${endings[status].word.padEnd(13)} ${title} (${flow ?? `${file}:${line}`})`);
  const details = [
    reason,
    record && `Record: ${record}`,
    ...reviews.map((each) => `Review line ${each.line}: ${each.text}`),
  ];
  for (const detail of details) if (detail) print(detail.replaceAll(/^/gm, ' '.repeat(14)));
}

async function generateAll(file: string, flags: Flags): Promise<void> {
  const scenarios = await readPlan(file);
  if (flags.list) return scenarios.forEach(listScenario);
  const { out, maxTurns = 60, timeout = 900_000, approvalTimeout: approvalTimeoutMs } = flags;
  if (!out) throw usageError('Give --out, the folder for the flows.');
  if (flags.home)
    throw usageError('Each try needs a new desktop, but --home keeps what the previous try left. Remove --home.');
  if ((await factsOf(out))?.isFolder === false) throw usageError(`${out} is a file. Give --out a folder.`);
  assertWorkable(flags);
  const agent = agentSettingsOf(flags);
  await checkRunRequest({ ...agent, maxCostUsd: flags.maxCost ?? flags.totalCost });
  await assertMayRunPrograms(flags, programSupport);
  const { signal, exitCode } = watchSignals();
  const [alsoAsk, printer] = [askerFor(flags), progressPrinter()];
  const worker = new DesktopWorker({ ...flags, alsoAsk, ownFiles: true });
  const spending = new Spending({
    maxTurns: flags.totalTurns ?? Infinity,
    maxCostUsd: flags.totalCost,
    timeoutMs: flags.totalTimeout,
  });
  const options: Generating = {
    limits: { maxTurns, maxCostUsd: flags.maxCost, timeoutMs: timeout },
    onEvent: (event) => (event.type === 'run.ended' || event.type === 'checks' ? undefined : printer(event)),
    onStage: (stage) => tell(`  ${stage}`),
    out,
    agent,
    spending,
    worker,
    signal,
    alsoAsk,
    approvalTimeoutMs,
  };
  const spent = (): string => `${count(spending.total.turns, 'turn')}, ${price(spending.total.costUsd)}`;
  const outcomes = new Map<Scenario, Outcome>();
  try {
    for (const [at, scenario] of scenarios.entries()) {
      const place = `[${at + 1}/${scenarios.length}]`;
      tell(`${place} ${scenario.title}`);
      const outcome = await generateFlow(scenario, options);
      outcomes.set(scenario, outcome);
      tell(`${place} ${endings[outcome.status].word}. So far: ${spent()}.`);
      // What has broken, be it the key or the app's command, would break the others too.
      if (outcome.status === 'error' || signal.aborted) break;
    }
  } finally {
    await worker.close();
  }
  for (const scenario of scenarios) listOutcome(file, scenario, outcomes.get(scenario) ?? { status: 'cancelled' });
  const statuses = scenarios.map((each) => outcomes.get(each)?.status ?? 'cancelled');
  const tally = Object.entries(endings)
    .map(([status, ending]) => ({ ...ending, amount: statuses.filter((each) => each === status).length }))
    .filter(({ amount }) => amount > 0);
  print(`${tally.map(({ amount, word }) => `${amount} ${word}`).join(', ')}. ${spent()}.`);
  if (statuses.includes('proven') && sharesFiles(flags))
    tell(
      'These flows were proven with a ~/files of their own. Here "deskhand test" runs them with your shared ~/files, which keeps files between runs.',
    );
  process.exitCode = signal.aborted ? exitCode() : tally.find(({ exit }) => exit !== undefined)?.exit;
}

export const generateCommand = (file: string, flags: Flags): Promise<void> =>
  generateAll(file, flags).catch(tellProblems);
