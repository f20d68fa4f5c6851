// The values of a lesson that can become variables.
import { DeskhandError } from '../../base/errors.ts';
import { quote } from '../../base/text.ts';
import { namePattern } from '../fields.ts';
import type { RecordedStep } from './recorded-step.ts';

/** The variables that a person has chosen, with their names as a flow spells them. */
export function checkedVariables(
  given: Record<string, string>,
  steps: RecordedStep[],
  holdsSecret: (value: string) => boolean,
): Record<string, string> {
  const vars = new Map<string, string>();
  for (const [written, value] of Object.entries(given)) {
    const name = written.trim().normalize('NFC');
    const refuse = (why: string): never => {
      throw new DeskhandError('bad_request', `The variable ${quote(name)} ${why}.`);
    };
    if (!namePattern.test(name))
      refuse('needs another name: start with a letter or _, and use only letters, digits, spaces and _ . -');
    if (vars.has(name)) refuse('is given twice. Rename one');
    if (steps.some(({ secret }) => secret === name)) refuse("has the name of one of the flow's secrets. Rename it");
    if (holdsSecret(value)) refuse('holds a secret, which must stay out of the flow. Leave it out');
    vars.set(name, value);
  }
  return Object.fromEntries(vars);
}
