// The checks of a run: a flow whose steps all check.
import type { Checker } from '../agent/verifier.ts';
import { codeOf, faultOf, messageOf } from '../base/errors.ts';
import { Desktop } from '../library/desktop.ts';
import type { Computer } from '../protocol/computer.ts';
import type { CheckResult } from '../trace/events.ts';
import type { StepContext } from './context.ts';
import { Evidence } from './evidence.ts';
import { loadFlow } from './load.ts';
import { readText } from './named-files.ts';
import { type Flow, parseFlow, type Step } from './parse.ts';
import { type Caught, RequestLog } from './requests.ts';
import type { RowVariables } from './scope.ts';
import { sight } from './sighting.ts';
import { InvalidFlow, problemAt } from './source.ts';
import { stepFaults } from './step-kinds.ts';
import { describeStep } from './steps.ts';
import { expressionsOf, stepsIn, textsOf } from './tree.ts';
import { substitute, type Variables, withValues } from './variables.ts';

/** `text` goes into the trace, so that a flow saved from the run can end with these checks. */
export type Checks = { flow: Flow; text: string; vars: Record<string, string> };

const patienceMs = 5000;
/** Once one check has waited in vain, the screen has had its time. */
const laterPatienceMs = 500;

function onlyChecking(flow: Flow, text: string, given: Record<string, string>, problems: string[] = []): Checks {
  const at = (key: string) => flow.source.placeOf([key]);
  for (const key of ['before', 'after', 'recover', 'whenever', 'outputs', 'files', 'keep', 'secrets'] as const) {
    if (flow[key].length > 0) problems.push(problemAt(at(key), `Checks cannot have ${key}. Keep only vars and steps.`));
  }
  if (Object.keys(flow.needs).length > 0)
    problems.push(problemAt(at('needs'), 'Checks cannot have needs. Keep only vars and steps.'));
  if (flow.steps.length === 0)
    problems.push(problemAt(at('steps'), 'There is no check. Give at least one expect step.'));
  for (const step of flow.steps) {
    const { kind, place } = step;
    if (expressionsOf(step).length > 0)
      problems.push(
        problemAt(place, 'Nothing here reads a value, so expr checks nothing. Check the app or its files.'),
      );
    if (step.kind === 'expect' && step.args.judge !== undefined)
      problems.push(
        problemAt(place, "A judge's opinion verifies nothing, so it cannot be a check here. Use run --judge."),
      );
    if (kind !== 'expect') problems.push(problemAt(place, `${kind} is not a check. Use only expect steps here.`));
  }
  if (problems.length > 0) throw new InvalidFlow(problems);
  return { flow, text, vars: { ...flow.vars, ...given } };
}

export async function loadChecks(
  file: string,
  vars: Record<string, string> = {},
  rowVariables?: RowVariables,
): Promise<Checks> {
  return onlyChecking(await loadFlow(file, { given: Object.keys(vars), rowVariables }), await readText(file), vars);
}

/** Checks that came over HTTP. They may be a bare list of steps, and can name no file of ours. */
export function parseChecks(given: string, vars: Record<string, string> = {}): Checks {
  const isBare = !/^(\s|#.*\n)*\{|(^|\n)steps:/.test(given);
  const text = isBare ? `steps:\n${given}` : given;
  const flow = parseFlow(text, 'checks', isBare ? 1 : 0);
  const variables = new Map(Object.entries({ ...flow.vars, ...vars }));
  const problems = stepsIn(flow.steps).flatMap((step) => {
    const faults = textsOf(step).flatMap(({ text: value, fileKind }) => {
      if (fileKind) return [`${value} is a file. Use run --expect for checks that need a file.`];
      return faultOf(() => substitute(value, variables)).map(() => `${value} has an unknown variable. Set it in vars.`);
    });
    return [...stepFaults(step), ...faults].map((fault) => problemAt(step.place, fault));
  });
  return onlyChecking(flow, text, vars, problems);
}

/** A follow-up's checks go on from the run before it, whose requests began at the journal's position `since`. */
export type Earlier = {
  since?: number;
  isFollowUp?: boolean;
  /** What the earlier parts of a resumed run have sent and written counts, and nothing from before or between them. */
  resumed?: { wasAtWork: (time: number) => boolean; requests: Caught[] };
};

const withTheirValues = (steps: Step[], variables: Variables) =>
  steps.filter((step) => step.kind === 'expect').map((step) => ({ step, check: withValues(step.args, variables) }));

/** Every check runs, so that the model hears of all that is missing at once. `hasWaited` spares the first one's wait. */
export async function runChecks(
  steps: Step[],
  evidence: Evidence,
  context: StepContext,
  { hasWaited = false } = {},
): Promise<CheckResult[]> {
  const desktop = context.desktop.with({ timeout: hasWaited ? laterPatienceMs : patienceMs });
  const checks: CheckResult[] = [];
  for (const { step, check } of withTheirValues(steps, context.variables)) {
    const name = describeStep({ ...step, args: check });
    try {
      await evidence.check(step, check, { ...context, desktop });
      checks.push({ name, passed: true });
    } catch (error) {
      if (desktop.waiter.signal.aborted || codeOf(error) === 'desktop_lost') throw error;
      checks.push({ name, passed: false, message: messageOf(error) });
      desktop.setDefaultTimeout(laterPatienceMs);
    }
  }
  return checks;
}

export function checkerFor({ flow, vars }: Checks, computer: Computer, folder: string, earlier: Earlier = {}): Checker {
  const variables = new Map(Object.entries(vars));
  const all = withTheirValues(flow.steps, variables);
  // From the run's start: an earlier run's request or file proves nothing, and a crash during this one counts.
  const ready = Desktop.on(computer).then(async (desktop) => {
    const context = {
      desktop,
      variables,
      secrets: [],
      folder,
      requests: await RequestLog.begin(desktop, earlier.since, earlier.resumed?.requests),
    };
    const evidence = new Evidence(context);
    const files: typeof all = [];
    for (const each of all.filter(({ check }) => check.file)) {
      const stamp = earlier.resumed && (await sight(each.check, each.step.place.file, context)).stamp;
      if (!earlier.resumed?.wasAtWork(Date.parse(stamp?.modifiedAt ?? ''))) files.push(each);
    }
    if (files.length > 0) await evidence.beginTask(files, earlier.isFollowUp ? [] : Object.values(vars));
    return { context, evidence };
  });
  ready.catch(() => undefined);
  return async (signal) => {
    const { context, evidence } = await ready;
    return runChecks(flow.steps, evidence, { ...context, desktop: context.desktop.with({ signal }) });
  };
}
