// Turns a run's commands and file edits into steps. What a step cannot repeat faithfully becomes an `ask`, so that
// a replay stops there and does not go on without it.
import { z } from 'zod';
import { shorten } from '../../base/text.ts';
import { editSchema } from '../../protocol/edits.ts';
import { desktopFolder, withTilde } from '../../protocol/home.ts';
import type { RecordedStep } from './recorded-step.ts';

const reachesOut = /\b(?:subprocess|urllib|requests|socket|http\.client|os\.(?:system|popen))\b|\/files\b/;
const writeFile = 'mkdir -p -- "$(dirname -- "$1")" && printf %s "$TEXT" > "$1"';
/** Linux takes no larger variable. */
const maxTextBytes = 100_000;

export function byHand(why: string, what: string): RecordedStep {
  return { kind: 'ask', args: `Review: ${why}. Do this by hand, or put a step here: ${shorten(what, 2000)}` };
}

function stepForEdit(input: unknown): RecordedStep | undefined {
  const given = Object.entries(input ?? {}).filter(([, value]) => value !== null);
  const { command, path: named, ...change } = editSchema.parse(Object.fromEntries(given));
  if (command === 'view') return undefined;
  const path = withTilde(named);
  const { file_text: text = '' } = change;
  const fitsInVariable = Buffer.byteLength(text) <= maxTextBytes && !text.includes('\0');
  if (command !== 'create' || !fitsInVariable || desktopFolder.test(path + text))
    return byHand('no step makes this edit', `${command} in ${path}: ${JSON.stringify(change)}`);
  return { kind: 'run', args: { command: ['bash', '-c', writeFile, 'bash', path], env: { TEXT: text } } };
}

export function stepForTool(name: string, input: unknown, succeeded: boolean): RecordedStep | undefined {
  if (name === 'str_replace_based_edit_tool') return succeeded ? stepForEdit(input) : undefined;
  const given = z.string().nullish();
  const { command, code, text } = z.object({ command: given, code: given, text: given }).safeParse(input).data ?? {};
  if (name === 'browser_javascript_exec' && text)
    return byHand(`the model ran JavaScript${succeeded ? '' : ', which failed'}`, text);
  // What a command does depends on the shell's folder, variables and jobs, which its text does not show.
  if (name === 'bash' && command) return byHand(`the model ran a command${succeeded ? '' : ', which failed'}`, command);
  // Playwright sends no input through X, so nothing of its work is in the recording.
  if (name === 'exec_js' && code)
    return byHand(`the model ran Playwright code${succeeded ? '' : ', which failed'}`, code);
  const isUnrecorded = name === 'exec_py' && code && reachesOut.test(code);
  return isUnrecorded ? byHand('only the mouse and keys of this Python were recorded', code) : undefined;
}
