// A recording as the flow that it will be, before that is written.
import { toYamlSteps, headWithoutPasswords } from './yaml-steps.ts';
import type { Recording } from './recorded-step.ts';

/** `step` is one item of a list of steps, with its `commits` and its `doubt`. An `if` has the steps below it in `bodies`. */
export type Line = { step: Record<string, unknown>; reviews: string[]; bodies?: Record<string, Line[]> };

export type Draft = Record<'whenever' | 'before' | 'steps', Line[]> & {
  name: string;
  vars: Record<string, string>;
  secrets: string[];
  /** Pictures by their path from the flow. */
  images: Map<string, Buffer>;
  checks?: Recording['checks'];
};

/** With `isPart`, the recording goes on from earlier steps, so it need not use every variable. */
export function draftOf(recording: Recording, { imageFolder }: { imageFolder: string; isPart?: boolean }): Draft {
  const { steps, checks } = recording;
  const { name, vars } = headWithoutPasswords(recording);
  const { lines, images, secrets } = toYamlSteps(steps, { vars, imageFolder });
  const all = lines.map((step, at) => {
    const fragile = steps[at]?.fragile;
    return { step, reviews: fragile ? [`${fragile}, so a change of layout can mislead it.`] : [] };
  });
  // Apps are opened once, however many rows of data the steps run for.
  const opening = Math.max(
    steps.findIndex(({ kind }) => kind !== 'open'),
    0,
  );
  return {
    name,
    vars,
    secrets,
    images,
    checks,
    whenever: [],
    before: all.slice(0, opening),
    steps: all.slice(opening),
  };
}
