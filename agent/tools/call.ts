// One call of a tool: into the trace, with secrets out of what it says, and its failure as words for the model.
import { DeskhandError } from '../../base/errors.ts';
import type { Trace } from '../../trace/trace.ts';
import type { Tool, ToolContext, ToolResult } from './tool.ts';

const tracedCharacters = 4000;

/** How a call ended is told at the end of its output. */
function bothEnds(text: string): string {
  const half = tracedCharacters / 2;
  return text.length <= tracedCharacters ? text : `${text.slice(0, half)}\n…\n${text.slice(-half)}`.toWellFormed();
}

export async function callTool(tool: Tool, input: unknown, context: ToolContext, trace: Trace): Promise<ToolResult> {
  const { people, signal } = context;
  const { name } = tool.spec;
  const summary = tool.describe?.(input);
  if (summary !== undefined) await trace.record({ type: 'tool.started', name, summary, input });
  const start = performance.now();
  const { error, code, text, pictures, browser } = await tool
    .run(input, context)
    .catch((thrown: unknown): ToolResult => {
      signal.throwIfAborted();
      if (!(thrown instanceof DeskhandError) || thrown.code === 'desktop_lost') throw thrown;
      return { error: thrown.message, code: thrown.code };
    });
  const output = await people.scrub(error ?? text ?? '');
  if (summary !== undefined) {
    const durationMs = Math.round(performance.now() - start);
    const status = error === undefined ? 'ok' : 'failed';
    await trace.record({ type: 'tool.ended', name, status, output: bothEnds(output), durationMs });
  } else if (error !== undefined)
    await trace.record({ type: 'notice', message: `${name} failed: ${bothEnds(output)}` });
  return error === undefined ? { text: output, pictures, browser } : { error: output, code, pictures };
}
