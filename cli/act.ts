// `act` takes actions or a flow's steps. Actions go as one batch, and load nothing of flows.
import { messageOf, usageError } from '../base/errors.ts';
import { type Action, parseAction } from '../protocol/actions.ts';
import { batchResultSchema } from '../protocol/computer.ts';
import { isTakeover } from '../protocol/takeover.ts';
import type { StepFlags } from './act-steps.ts';
import { onRunningDesktop } from './running.ts';
import { print, tell } from './terminal.ts';

/** `type` is a key of both. What could be an action's name, also a misspelt one, must not be typed into an app. */
const isAction = (given: unknown): boolean =>
  typeof given === 'object' && given !== null && 'type' in given && typeof given.type !== 'object';

async function holdsActions(text: string): Promise<boolean> {
  if (!/^\s*[[{]/.test(text)) return false;
  let given: unknown;
  try {
    given = JSON.parse(text);
  } catch {
    // A shell may have taken an action's quotes away.
    given = (await import('yaml')).parseDocument(text, { logLevel: 'silent' }).contents?.toJSON();
  }
  const all = [given].flat();
  return all.length === 0 || all.some(isAction);
}

function actionsIn(text: string, index: number): Action[] {
  try {
    const given: unknown = JSON.parse(text);
    return [given].flat().map((action) => parseAction(action));
  } catch (error) {
    const hint =
      error instanceof SyntaxError
        ? `. Give an action as JSON in single quotes, such as '{"type":"key","keys":"ctrl+s"}', or a step such as 'type: hello'.`
        : /"(ref|role|name|label)"\s*:/.test(text)
          ? ` Actions take x and y. To go by name, give a step, such as 'click: { role: button, name: Save }'.`
          : /^\s*\{\s*"type"\s*:\s*"[^"]*"\s*\}\s*$/.test(text)
            ? ` To type that text, give the step as YAML, such as 'type: hello'.`
            : '';
    throw usageError(`Argument ${index + 1}: ${messageOf(error)}${hint}`, error);
  }
}

export async function actCommand(texts: string[], flags: StepFlags): Promise<void> {
  const kinds = await Promise.all(texts.map(holdsActions));
  if (!kinds.includes(true)) return (await import('./act-steps.ts')).actSteps(texts, flags);
  const actions = texts.flatMap((text, index) => (kinds[index] ? actionsIn(text, index) : []));
  if (kinds.includes(false))
    throw usageError(
      `Argument ${kinds.indexOf(true) + 1} is an action, and argument ${kinds.indexOf(false) + 1} is not. Give actions and steps in calls of their own.`,
    );
  if (flags.var ?? flags.stepTimeout)
    throw usageError(
      '--var and --step-timeout go with steps, but these arguments are JSON actions. Remove those options.',
    );
  await onRunningDesktop(flags, async (computer) => {
    const batch = await computer.act({ actions });
    print(JSON.stringify(batchResultSchema.encode(batch)));
    const error = batch.results.find((result) => result.error)?.error;
    if (!error) return;
    tell(error.message);
    process.exitCode = isTakeover(error.code) ? 3 : 1;
  });
}
