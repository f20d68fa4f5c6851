// A flow is a tree of steps. Checking, confining, running, healing and reporting all go through it from here.
import { Expression } from './expression/expression.ts';
import { type Flow, sections, type Step } from './parse.ts';
import { namesFile } from './rules.ts';
import type { Path } from './source.ts';
import { argOf, kindOf } from './step-kinds.ts';
import { isSelector, mapLeaves, substitute, type Variables, variablesIn } from './variables.ts';

/** The lists of steps below a step: its branches, its loop, or its fragment once that is loaded. */
export const bodiesOf = ({ bodies = {}, fragment }: Step): Step[][] =>
  fragment ? [fragment.steps] : Object.values(bodies);

/** Each step, and then those below it. These are looked up late, so that a loader can add them as it goes. */
export function* walk(steps: Step[], parent?: Step): Generator<{ step: Step; parent?: Step }> {
  for (const step of steps) {
    yield { step, parent };
    for (const body of bodiesOf(step)) yield* walk(body, step);
  }
}

export const stepsIn = (steps: Step[]): Step[] => Array.from(walk(steps), ({ step }) => step);

export const allStepsOf = (flow: Flow): Step[] => stepsIn(sections.flatMap((section) => flow[section]));

/** Those that may run, on any branch, before one that `ends` them. Returns whether such a one must come. */
export function* stepsUpTo(steps: Iterable<Step>, ends: (step: Step) => boolean): Generator<Step, boolean> {
  for (const step of steps) {
    if (ends(step)) return true;
    yield step;
    for (const body of bodiesOf(step)) if ((yield* stepsUpTo(body, ends)) && step.fragment) return true;
  }
  return false;
}

/** The variables that some steps set. */
export function namesSet(steps: Step[]): string[] {
  return [...new Set(stepsIn(steps).flatMap((step) => argOf(step, 'sets') ?? []))];
}

/** Where a part of a step's arguments is written. */
export function pathOf({ kind, place }: Step, path: Path): Path {
  const { beside = [], isNamedByKey } = kindOf({ kind });
  return [...place.path, ...(isNamedByKey || beside.includes(String(path[0])) ? [] : [kind]), ...path];
}

function leavesOf({ args }: Step): { leaf: unknown; path: Path }[] {
  const leaves: ReturnType<typeof leavesOf> = [];
  mapLeaves(args, (leaf, path) => leaves.push({ leaf, path }));
  return leaves;
}

/** Each text in a step's arguments. One with a `fileKind` names a file beside the flow. */
export function textsOf(step: Step): { text: string; path: Path; fileKind?: string }[] {
  return leavesOf(step).flatMap(({ leaf: text, path }) => {
    if (typeof text !== 'string') return [];
    const key = String(path.at(-1));
    const isOwnKey = !path.slice(0, -1).some((part) => ['env', 'vars', 'fields'].includes(String(part)));
    const isFile = isOwnKey && (step.kind === 'use' || namesFile(key, text));
    return { text, path, fileKind: isFile ? key : undefined };
  });
}

/** Whether it has a selector, also in a target within its own. */
export const usesCss = (step: Step): boolean => textsOf(step).some(({ path }) => isSelector(path));

export function expressionsOf(step: Step): { expression: Expression; path: Path }[] {
  return leavesOf(step).flatMap(({ leaf, path }) => (leaf instanceof Expression ? { expression: leaf, path } : []));
}

/** The variables that a step itself uses, in its texts and its expressions. */
export async function namesUsed(step: Step): Promise<string[]> {
  const inExpressions = await Promise.all(expressionsOf(step).map(({ expression }) => expression.names()));
  return [...variablesIn(step.args), ...inExpressions.flat(), ...(step.kind === 'each' ? [step.args.list] : [])];
}

/** The variables of the steps below a step. A fragment sees its defaults, then its caller's, then those of the `use`. */
export function variablesBelow(step: Step, outer: Variables): Variables {
  if (step.kind !== 'use') return outer;
  const passed = Object.entries(step.args.vars ?? {}).map(([name, value]) => [name, substitute(value, outer)] as const);
  return new Map([...Object.entries(step.fragment?.vars ?? {}), ...outer, ...passed]);
}
