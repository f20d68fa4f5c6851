import { messageOf, usageError } from '../base/errors.ts';
import { type Action, parseAction } from '../protocol/actions.ts';
import { batchResultSchema } from '../protocol/computer.ts';
import { isTakeover } from '../protocol/takeover.ts';
import { onRunningDesktop, type RunningFlags } from './running.ts';
import { print, tell } from './terminal.ts';

function actionsIn(text: string, index: number): Action[] {
  try {
    const given: unknown = JSON.parse(text);
    return [given].flat().map((action) => parseAction(action));
  } catch (error) {
    const isTarget = /"(ref|role|name|label)"\s*:/.test(text);
    const hint =
      error instanceof SyntaxError
        ? `. Give JSON in single quotes, such as '{"type":"key","keys":"ctrl+s"}'.`
        : isTarget
          ? ' Actions take x and y. To go by name, put the step in a flow and run it with `deskhand test`.'
          : '';
    throw usageError(`Argument ${index + 1}: ${messageOf(error)}${hint}`, error);
  }
}

export async function actCommand(texts: string[], flags: RunningFlags): Promise<void> {
  const actions = texts.flatMap(actionsIn);
  await onRunningDesktop(flags, async (computer) => {
    const batch = await computer.act({ actions });
    print(JSON.stringify(batchResultSchema.encode(batch)));
    const error = batch.results.find((result) => result.error)?.error;
    if (!error) return;
    tell(error.message);
    process.exitCode = isTakeover(error.code) ? 3 : 1;
  });
}
