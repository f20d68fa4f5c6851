// What a resumed run takes from its record, and what a caller may change.
import { resolve } from 'node:path';
import { usageError } from '../../base/errors.ts';
import { type Guards, missingGuard } from '../../protocol/guards.ts';
import { passwordMark } from '../../protocol/passwords.ts';
import type { RunOptions } from '../run.ts';
import { type AgentSettings, agentSettingsOf } from '../settings.ts';
import type { StoppedRun } from './stopped.ts';

type Request = AgentSettings &
  Pick<RunOptions, 'maxTurns' | 'maxCostUsd' | 'timeoutMs' | 'schema' | 'judge' | 'reference'> & {
    task?: string;
    out?: string;
  };

const given = <Value extends object>(value: Value): Partial<Value> =>
  Object.fromEntries(Object.entries(value).filter(([, each]) => each !== undefined)) as Partial<Value>;

/** In a recorded text, a mark stands for each password and secret. This captures the passwords. */
function patternOf(recorded: string): RegExp {
  const pieces = recorded.split(/(\*{4}|\$\{\w+\})/).map((piece, index) => {
    if (index % 2 === 0) return piece.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');
    return piece === passwordMark ? '(.+)' : '.+';
  });
  return new RegExp(`^${pieces.join('')}$`, 's');
}

const isRecordedAs = (text: string, recorded: string): boolean => patternOf(recorded).test(text);

const recordedOpen = ({ terms, signs }: StoppedRun): string[][] => terms.setup?.open ?? signs.open;

/** The passwords that the record hides, and that have been given again. The rest of the record must hide them too. */
export function passwordsIn(
  stopped: StoppedRun,
  { task, open = [], forFlow }: Pick<RunOptions, 'task' | 'open' | 'forFlow'>,
): string[] {
  const pairs = [
    [stopped.start.task, task],
    ...Object.entries(stopped.terms.vars ?? {}).map(([name, value]) => [value, forFlow?.vars?.[name]]),
    ...recordedOpen(stopped).flatMap((recorded) => open.map((command) => [recorded.join('\n'), command.join('\n')])),
  ];
  return pairs
    .flatMap(([recorded = '', text = '']) => patternOf(recorded).exec(text)?.slice(1) ?? [])
    .filter((text) => text !== passwordMark);
}

/** No action need show it: a script may have typed it, or an earlier run on that desktop. */
const hidesPassword = (text: string): boolean => text.includes(passwordMark);

function taskOf(stopped: StoppedRun, task: string | undefined): string {
  const recorded = stopped.start.task;
  if (task === undefined && hidesPassword(recorded))
    throw usageError(
      `The record's task has ${passwordMark}, which is how it hides a password. Give the same task again, beside --resume.`,
    );
  if (task !== undefined && !isRecordedAs(task, recorded))
    throw usageError(`The run in ${stopped.folder} has another task. Leave the task out, or start a new run.`);
  return task ?? recorded;
}

export function openOf(stopped: StoppedRun): string[][] {
  const commands = recordedOpen(stopped);
  if (commands.flat().some(hidesPassword))
    throw usageError(
      `The record's --open has ${passwordMark}, which is how it hides a password. Give each --open again.`,
    );
  return commands;
}

export function varsOf(stopped: StoppedRun, vars: Record<string, string> = {}): Record<string, string> {
  for (const [name, recorded] of Object.entries(stopped.terms.vars ?? {})) {
    const value = vars[name];
    if (value === undefined && hidesPassword(recorded))
      throw usageError(
        `The record's ${name} has ${passwordMark}, which is how it hides a password. Give --var ${name}=… again.`,
      );
    if (value !== undefined && !isRecordedAs(value, recorded))
      throw usageError(`The run began with another value of ${name}. Drop that --var, or start a new run.`);
  }
  return { ...stopped.terms.vars, ...vars };
}

function costLimitOf({ terms, signs, spent: { costUsd } }: StoppedRun, wanted: number | undefined): number | undefined {
  const limit = wanted ?? (terms.limits ? terms.limits.maxCostUsd : signs.maxCostUsd);
  if (limit === undefined) return undefined;
  if (costUsd === null)
    throw usageError(
      'What the run has cost so far is unknown, so a cost limit cannot be kept: use --max-turns instead.',
    );
  if (costUsd >= limit)
    throw usageError(
      `The run has spent $${costUsd.toFixed(4)}, and its limit of $${limit} is for all its parts. Give a --max-cost above that.`,
    );
  return limit;
}

/** A record may come from anyone, so it never chooses the server that gets a key, nor lifts the sandbox. */
function settingsOf({ terms: { model, setup }, signs }: StoppedRun, request: AgentSettings): AgentSettings {
  const isSameModel = (request.model ?? model) === model;
  if (setup?.hasBaseUrl && isSameModel && request.baseUrl === undefined && !request.via)
    throw usageError(`${model} ran on a server of your own. Give its --base-url again.`);
  const recorded = agentSettingsOf(setup?.settings ?? signs.settings);
  const ofModel = isSameModel ? {} : { effort: undefined, coordinates: undefined };
  const ofRoute = (request.route ?? recorded.route) === recorded.route ? {} : { javascript: undefined };
  const via = request.baseUrl === undefined ? recorded.via : undefined;
  const kept = { ...recorded, ...ofModel, ...ofRoute, model, via, baseUrl: undefined, unsandboxed: undefined };
  return { ...kept, ...given(agentSettingsOf(request)), store: recorded.store === false ? false : request.store };
}

/** The request with all that it leaves out taken from the record. */
export function underRecordedTerms<Given extends Request>(
  stopped: StoppedRun,
  request: Given,
): Given & Request & { task: string; out: string } {
  const { folder, terms } = stopped;
  const { limits, setup } = terms;
  if (request.out !== undefined && resolve(request.out) !== resolve(folder))
    throw usageError(`A resumed run goes on in its own folder, ${folder}. Drop --out.`);
  if (setup?.schema && request.schema && JSON.stringify(setup.schema) !== JSON.stringify(request.schema))
    throw usageError('The run began with another schema. Drop --schema, or start a new run.');
  return {
    ...request,
    ...settingsOf(stopped, request),
    task: taskOf(stopped, request.task),
    out: folder,
    maxTurns: request.maxTurns ?? limits?.maxTurns,
    timeoutMs: request.timeoutMs ?? limits?.timeoutMs,
    maxCostUsd: costLimitOf(stopped, request.maxCostUsd),
    schema: request.schema ?? setup?.schema,
    judge: request.judge || setup?.judge,
    reference: request.reference ?? setup?.reference,
  };
}

/** `has` are the guards and the secrets' names of the desktop on which the run is to go on. */
export function assertGuardsKept(
  { terms: { setup }, signs }: StoppedRun,
  has: { guards: Guards; secrets: string[] },
): void {
  const refuse = (flags: string): never => {
    throw usageError(
      `The run began under ${flags}, and cannot go on without the same options. Give them again. With --url, give a guard to that desktop's "serve" command.`,
    );
  };
  const secrets = [...new Set(setup?.secrets ?? signs.secrets)].filter((name) => !has.secrets.includes(name));
  if (secrets.length > 0) refuse(secrets.map((name) => `--secret ${name}`).join(' '));
  const { confirm, offline, allowHost = [], hold = [], block = [] } = has.guards;
  if (setup) {
    // A run often stops for want of a host, so a list that someone has given anew counts.
    const wanted = allowHost.length > 0 ? { ...setup.guards, allowHost: [], offline: false } : setup.guards;
    const flag = missingGuard(wanted, has.guards);
    const { confirm: pattern, allowHost: hosts, hold: held, block: blocked } = wanted;
    const values = { '--confirm': [pattern], '--allow-host': hosts, '--hold': held, '--block': blocked }[flag ?? ''];
    if (flag) refuse(values?.map((value) => `${flag} '${value}'`).join(' ') ?? flag);
    return;
  }
  if (signs.guards.includes('confirm') && confirm === undefined) refuse('--confirm');
  if (signs.guards.includes('allowHost') && !offline && allowHost.length === 0) refuse('--allow-host or --offline');
  const rule = signs.rules.find((each) => !hold.includes(each) && !block.includes(each));
  if (rule) refuse(`--hold or --block '${rule}'`);
}
