// A flow is a tree of steps. Checking, confining, running, healing and reporting all go through it from here.
import { type Flow, sections, type Step } from './parse.ts';
import { namesFile } from './rules.ts';
import type { Path } from './source.ts';
import { argOf } from './step-kinds.ts';
import { mapTexts, substitute, type Variables } from './variables.ts';

/** The steps below a step: those of a `use`, once its fragment is loaded. */
export const childrenOf = (step: Step): Step[] => step.fragment?.steps ?? [];

/** Each step, and then those below it. These are looked up late, so that a loader can add them as it goes. */
export function* walk(steps: Step[], parent?: Step): Generator<{ step: Step; parent?: Step }> {
  for (const step of steps) {
    yield { step, parent };
    yield* walk(childrenOf(step), step);
  }
}

export const stepsIn = (steps: Step[]): Step[] => Array.from(walk(steps), ({ step }) => step);

export const allStepsOf = (flow: Flow): Step[] => stepsIn(sections.flatMap((section) => flow[section]));

/** The variables that some steps set. */
export function namesRead(steps: Step[]): string[] {
  return [...new Set(stepsIn(steps).flatMap((step) => argOf(step, 'sets')?.normalize('NFC') ?? []))];
}

/** Each text in a step's arguments. One with a `fileKind` names a file beside the flow. */
export function textsOf({ kind, args }: Step): { text: string; path: Path; fileKind?: string }[] {
  const texts: ReturnType<typeof textsOf> = [];
  mapTexts(args, (text, path) => {
    const key = String(path.at(-1));
    const isOwnKey = !['env', 'vars', 'fields'].includes(String(path[0]));
    const isFile = isOwnKey && (kind === 'use' || namesFile(key, text));
    texts.push({ text, path, fileKind: isFile ? key : undefined });
    return text;
  });
  return texts;
}

/** The variables of the steps below a step. A fragment sees its defaults, then its caller's, then those of the `use`. */
export function variablesBelow(step: Step, outer: Variables): Variables {
  if (step.kind !== 'use') return outer;
  const passed = Object.entries(step.args.vars ?? {}).map(([name, value]) => [name, substitute(value, outer)] as const);
  return new Map([...Object.entries(step.fragment?.vars ?? {}), ...outer, ...passed]);
}
