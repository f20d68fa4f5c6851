// The steps that a failure has kept from running.
import type { Step } from './parse.ts';
import type { NotRun } from './results.ts';

/** Fragments that use each other many times over could make the list endless. */
const maxListed = 1000;

function* listed(steps: Step[], depth: number, titleOf: (step: Step) => string, prefix = ''): Generator<NotRun> {
  for (const step of steps) {
    const { file, line } = step.place;
    yield { file, line, kind: step.kind, title: prefix + titleOf(step), depth: Math.min(depth, 64) };
    for (const [key, body] of Object.entries(step.fragment ? { steps: step.fragment.steps } : (step.bodies ?? {})))
      yield* listed(body, depth + 1, titleOf, key === 'else' ? '(else) ' : '');
  }
}

/** Each list of steps with its depth. A step is followed by those below it, a loop's once. */
export function listNotRun(lists: [steps: Step[], depth: number][], titleOf: (step: Step) => string): NotRun[] {
  return lists
    .values()
    .flatMap(([steps, depth]) => listed(steps, depth, titleOf))
    .take(maxListed)
    .toArray();
}
