// The checks of a resumed run. It can gain some, and never loses one.
import type { StoppedRun } from '../agent/resume/stopped.ts';
import { messageOf, usageError } from '../base/errors.ts';
import { type Checks, loadChecks, parseChecks } from '../flow/expect-file.ts';
import { readText } from '../flow/named-files.ts';
import { parseFlow, type Step } from '../flow/parse.ts';
import { describeStep } from '../flow/steps.ts';

const demandOf = ({ args }: Step): string =>
  JSON.stringify(Object.entries({ ...args, timeoutMs: undefined }).toSorted(([a], [b]) => a.localeCompare(b)));

/** `file` is that of --expect, if it is given again. */
export async function keptChecks(
  { terms: { checks: recorded }, signs }: StoppedRun,
  file: string | undefined,
  vars: Record<string, string>,
): Promise<Checks | undefined> {
  if (file !== undefined) {
    const checks = await loadChecks(file, vars);
    const demands = new Set(checks.flow.steps.map(demandOf));
    const lost = recorded && parseFlow(recorded.text, recorded.file).steps.find((step) => !demands.has(demandOf(step)));
    if (lost)
      throw usageError(
        `${file} lacks a check that the run began with: ${describeStep(lost)}. Put the check back, or remove --expect.`,
      );
    return checks;
  }
  if (!recorded && signs.hadChecks)
    throw usageError('The run had checks, which its record does not hold. Give them again with --expect FILE.');
  if (!recorded) return undefined;
  // The pictures and snapshots that checks name lie beside their file.
  if ((await readText(recorded.file).catch(() => undefined)) === recorded.text) return loadChecks(recorded.file, vars);
  try {
    return parseChecks(recorded.text, vars);
  } catch (error) {
    throw usageError(
      `The run's checks need ${recorded.file}, which has changed or gone. Give them again with --expect FILE. ${messageOf(error)}`,
      error,
    );
  }
}
