// The steps that give a value, and how that is kept.
import { join } from 'node:path';
import { prepareRun, type RunRequest } from '../agent/task.ts';
import { DeskhandError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import { letGo } from '../library/entries.ts';
import { describeEnding } from '../protocol/programs.ts';
import type { RunResult } from '../trace/events.ts';
import { newRunId } from '../trace/trace.ts';
import { locate, type Notes, type Performing, type StepContext } from './context.ts';
import { readSchema } from './named-files.ts';
import { beside, type Flow } from './parse.ts';
import type { ArgsOf } from './step-kinds.ts';
import { namesSet, namesUsed } from './tree.ts';
import type { Value, Variables } from './variables.ts';

const agentCodes = {
  failed: 'agent_failed',
  limit: 'limit',
  blocked: 'blocked',
  error: 'provider_error',
  cancelled: 'cancelled',
};
const answerNote =
  'A program takes your final reply as a value. Reply with that value alone, with no other words and no quotes.';

function summaryOf(value: Value): string {
  if (Array.isArray(value)) return `${value.length} ${value.length === 1 ? 'item' : 'items'}`;
  return typeof value === 'string' ? value : shorten(JSON.stringify(value), 1000);
}

/** Sets a variable, and has the results say so. */
export function keep(name: string, value: Value, source: string, { variables, notes, onValue }: Performing): void {
  notes.read = { name, value: summaryOf(value), source, ...(typeof value === 'object' && { isSummary: true }) };
  variables.set(name, value);
  onValue?.(name, value);
}

/** With data, each row gives the outputs, apart from those that only `before` or `after` sets. */
export function outputNames(flow: Flow, part?: 'of a row' | 'around rows'): string[] {
  const [inRow, around] = [namesSet(flow.steps), namesSet([...flow.before, ...flow.after])];
  const isAround = (name: string): boolean => around.includes(name) && !inRow.includes(name);
  return flow.outputs.filter((name) => !part || isAround(name) === (part === 'around rows'));
}

export function outputsOf(names: string[], variables: Variables): Record<string, Value> | undefined {
  return names.length > 0 ? Object.fromEntries(names.map((name) => [name, variables.get(name) ?? null])) : undefined;
}

export async function set({ as: name, value }: ArgsOf<'set'>, performing: Performing): Promise<void> {
  const { variables, desktop, evidence, written } = performing;
  keep(
    name,
    typeof value === 'string' ? value : await value.expr.value(variables, desktop.waiter.signal),
    'set',
    performing,
  );
  evidence?.noteValue(name, await namesUsed(written));
}

export async function run(
  { command, env, cwd, timeoutMs, as: name }: ArgsOf<'run'>,
  performing: Performing,
): Promise<void> {
  const result = await performing.desktop.exec(command, { env, cwd, timeout: timeoutMs || undefined });
  if (result.code !== 0) throw new DeskhandError('command_failed', `${command[0]} ${describeEnding(result)}.`);
  if (name === undefined) return;
  if (result.stdout.includes('\ufffd'))
    throw new DeskhandError(
      'wrong_kind',
      `What ${command[0]} printed is not UTF-8 text. Make the program print UTF-8.`,
    );
  keep(name, result.stdout.replaceAll('\r\n', '\n').replace(/\n+$/, ''), 'command', performing);
  performing.evidence?.noteValue(name, true);
}

const refusal = /^(n|no|nein|non|stop|don['’]?t|do not|deny|decline|cancel)(\s*$|\s*[,.!;:-])/i;

export async function ask({ text, timeoutMs, as: name }: ArgsOf<'ask'>, performing: Performing): Promise<void> {
  const { desktop, alsoAsk, approvalTimeoutMs } = performing;
  const answer = await desktop.ask(text, { timeout: timeoutMs ?? approvalTimeoutMs, alsoAsk });
  // With no variable to go into, an answer only says whether to go on.
  if (name === undefined && refusal.test(answer)) throw new DeskhandError('blocked', `A person declined: ${text}`);
  if (name === undefined) return;
  if (answer === '') throw new DeskhandError('blocked', `The flow needs a written answer, and got none: ${text}`);
  keep(name, answer, 'person', performing);
}

/** The time that a step gives a model is set in the flow, and by no flag. */
export const stepAdvice = { time: "raise the step's timeoutMs" };

/** Has the model do a task, and gives the folder of its run. It rejects unless that ends as `done`. */
export async function delegate(
  request: Omit<RunRequest, 'out' | 'signal'>,
  context: StepContext,
  notes: Notes,
): Promise<RunResult & { folder: string }> {
  const { desktop, agent: settings, limits, approvalTimeoutMs, alsoAsk } = context;
  const out = join(context.folder, `agent-${newRunId()}`);
  notes.run = join(out, 'report.html');
  let model = '';
  const result = await prepareRun(desktop.computer, {
    ...settings,
    ...request,
    out,
    maxTurns: request.maxTurns ?? limits?.maxTurns,
    maxCostUsd: request.maxCostUsd ?? limits?.maxCostUsd,
    approvalTimeoutMs,
    alsoAsk,
    signal: desktop.waiter.signal,
    onEvent(event) {
      if (event.type === 'run.started') model = event.model;
      request.onEvent?.(event);
    },
  }).then((prepared) => prepared.run());
  const { status, reason, turns, usage, costUsd } = result;
  notes.agent = { model, turns, usage, costUsd };
  if (status !== 'done') throw new DeskhandError(agentCodes[status], `The model did not finish: ${reason ?? status}`);
  await desktop.waiter.checkApps();
  return { ...result, folder: out };
}

export async function agent(
  { task, timeoutMs, as: name, schema: file }: ArgsOf<'agent'>,
  performing: Performing,
): Promise<void> {
  const { desktop, written, notes } = performing;
  const { waiter } = desktop;
  await waiter.handle();
  await waiter.whenFree(() => letGo(waiter));
  const schema = file === undefined ? undefined : await readSchema(beside(written.place.file, file));
  const told = name === undefined || schema ? task : `${task}\n\n${answerNote}`;
  const { answer, output = answer?.trim() || undefined } = await delegate(
    { task: told, timeoutMs, schema, advice: stepAdvice },
    performing,
    notes,
  );
  if (name === undefined) return;
  if (output === undefined) throw new DeskhandError('agent_failed', `The model gave no value for ${name}.`);
  keep(name, output as Value, 'model', performing);
}

export async function extract(
  { as: name, to, next, ...target }: ArgsOf<'extract'>,
  performing: Performing,
): Promise<void> {
  const { desktop, written, options, answers, evidence, tables } = performing;
  const { file } = written.place;
  const save = to === undefined ? undefined : await tables?.reserve(to);
  const isNew = await answers?.awaitFor(written, performing);
  const table = await (await locate(desktop, target, file)).extract({
    ...options,
    next: next && (await locate(desktop, next, file)),
  });
  await save?.(table);
  if (name === undefined) return desktop.waiter.note(`It has ${table.rows.length} rows.`);
  keep(name, table.rows, 'table', performing);
  evidence?.noteValue(name, isNew === true);
}
