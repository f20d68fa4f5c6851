// Recorded steps one for one, with variables in their places, for a patch of a flow that has its own checks.
import { LineWriter } from './lines.ts';
import { Plan } from './meaning/plan.ts';
import { explain } from './meaning/explain.ts';
import type { RecordedStep, Recording } from './recorded-step.ts';

export type YamlSteps = {
  /** One YAML value for each step. */
  lines: Record<string, unknown>[];
  /** Pictures by their path from the flow. */
  images: Map<string, Buffer>;
  secrets: string[];
};

export function toYamlSteps(
  steps: RecordedStep[],
  { vars, imageFolder }: { vars: Record<string, string>; imageFolder: string },
): YamlSteps {
  const plan = new Plan(steps, { name: '', vars }, { addsSteps: false });
  explain(plan);
  const writer = new LineWriter(steps, imageFolder);
  const lines = plan.items.map((item) => writer.lineOf({ ...item, doubts: [] }).step);
  return { lines, images: writer.images, secrets: [...writer.secrets] };
}

/** A password that the model typed as text came from the task or from a variable, and the flow would show both. */
export function headWithoutPasswords({
  name,
  steps,
  vars = {},
  checks,
}: Recording): Required<Pick<Recording, 'name' | 'vars'>> {
  // It may have been typed twice, or in parts. A part of a letter or two is in any text.
  const passwords = steps
    .flatMap(({ password = [] }) => [password.join(''), ...password.filter(({ length }) => length > 2)])
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  const elsewhere = JSON.stringify([
    toYamlSteps(steps, { vars, imageFolder: '' }).lines.filter((_, at) => !steps[at]?.secret),
    checks,
  ]);
  const isKept = ([key, value]: [string, string]): boolean =>
    !steps.some(({ secret }) => secret === key) &&
    (elsewhere.includes(`\${${key}}`) || !passwords.some((password) => value.includes(password)));
  return {
    name: passwords.reduce((text, password) => text.replaceAll(password, '…'), name),
    vars: Object.fromEntries(Object.entries(vars).filter(isKept)),
  };
}
