// Turns a run's commands and file edits into steps. What a step cannot repeat faithfully becomes an `ask`, so that
// a replay stops there and does not go on without it.
import { z } from 'zod';
import { shorten } from '../../desktop/describe.ts';
import { editSchema } from '../../desktop/programs/edit-schema.ts';
import type { TraceEvent } from '../../trace/events.ts';
import type { Step } from './distil.ts';
import { withVariables } from './write.ts';

type Started = Extract<TraceEvent, { type: 'tool.started' }>;
type Ended = Extract<TraceEvent, { type: 'tool.ended' }>;

const bashInput = z.object({ command: z.string().nullish(), restart: z.boolean().nullish() });
/** Each desktop has a folder of its own. */
const desktopFolder = /\/tmp\/deskhand-\d+-\w+/;
const desktopHome = new RegExp(`^${desktopFolder.source}/home(?=/|$)`);
/** A `cd` or an assignment of plain words, at the start of a command. It can be repeated before later ones. */
const word = String.raw`(?:[\w./~:@%+,=-]|\$\w+|'[^']*'|"[^"$\x60\\]*")*`;
const plainSetting = new RegExp(String.raw`^\s*(cd(?: +${word})?|(?:export +)?\w+=${word}) *(?:&&|;|\n|$)`);
/** Anything else that may leave its mark on the shell. It errs on the side of yes. */
const mayChangeShell =
  /(?:^|[;&|({\n]|\b(?:then|do|else|if|while|until|builtin|command)\s)\s*(?:(?:cd|pushd|popd|export|unset|source|alias|set|shopt|umask|ulimit|declare|typeset|readonly|function|eval|exec|trap|read|mapfile|let|for)\b|\.\s|\w+(?:\[.*?\])?\+?=|\w+\s*\(\))/;
const usesEarlierJob = /\$[!?]|%\d|\bwait\b/;
const startsJob = /(?<![&>|])&(?![&>])/;
const reachesOut = /\b(?:subprocess|urllib|requests|socket|http\.client|os\.(?:system|popen))\b|\/files\b/;
const writeFile = 'mkdir -p -- "$(dirname -- "$1")" && printf %s "$TEXT" > "$1"';
/** Linux takes no larger variable. */
const maxTextBytes = 100_000;

function byHand(why: string, what: string): Step[] {
  return [{ kind: 'ask', args: `Review: ${why}. Do this by hand, or put a step here: ${shorten(what, 2000)}` }];
}

export class ProgramSteps {
  /** Whether a command may have opened an app. */
  startedJobs = false;
  readonly #vars: Record<string, string> | undefined;
  /** What brings a new shell to where the run's is. Nothing once that cannot be told. */
  #settings: string[] | undefined = [];

  /** Without `vars`, the steps are for another flow, whose variables are not known. */
  constructor(vars: Record<string, string> | undefined) {
    this.#vars = vars;
  }

  of({ name, input }: Started, ended: Ended): Step[] {
    if (name === 'bash') return this.#command(bashInput.safeParse(input).data ?? {}, ended);
    if (name === 'str_replace_based_edit_tool' && ended.status === 'ok') return edit(input);
    const code = name === 'exec_py' ? z.object({ code: z.string() }).safeParse(input).data?.code : undefined;
    return code && reachesOut.test(code) ? byHand('only the mouse and keys of this Python were recorded', code) : [];
  }

  #command({ command, restart }: z.infer<typeof bashInput>, { status, output, durationMs }: Ended): Step[] {
    if (restart) this.#settings = [];
    if (!command) return [];
    const before = this.#settings;
    const script = [
      ...(before ?? []).map((setting) => (/^cd\b/.test(setting) ? `${setting} || exit` : setting)),
      command,
    ].join('\n');
    const rest = this.#noteSettings(command, status === 'ok');
    if (output.endsWith('background jobs are gone.')) this.#settings = [];
    this.startedJobs ||= startsJob.test(command);
    if (status !== 'ok') return byHand('this command failed, perhaps after doing part of its work', command);
    if (rest.trim() === '' && this.#settings) return [];
    if (!before || (usesEarlierJob.test(command) && !startsJob.test(command)))
      return byHand('this command may depend on what earlier ones left in the shell', command);
    if (desktopFolder.test(script)) return byHand("this command names a folder of the run's own desktop", command);
    if (!this.#vars || withVariables(script, this.#vars) !== withVariables(script, {}))
      return byHand("a variable's value may be in this command, and bash would read it as code", command);
    const argv = ['bash', '-c', script];
    return [{ kind: 'run', args: durationMs > 20_000 ? { command: argv, timeoutMs: 3 * durationMs } : argv }];
  }

  /** Gives the command without the settings that it starts with. */
  #noteSettings(command: string, succeeded: boolean): string {
    const found: string[] = [];
    let rest = command;
    for (let match = plainSetting.exec(rest); match; match = plainSetting.exec(rest)) {
      found.push(match[1] ?? '');
      rest = rest.slice(match[0].length);
    }
    // `cd a && b &` changes the folder of a background job alone.
    const isUnclear = mayChangeShell.test(rest) || (found.length > 0 && (!succeeded || startsJob.test(rest)));
    this.#settings = this.#settings && !isUnclear ? [...this.#settings, ...found] : undefined;
    return rest;
  }
}

function edit(input: unknown): Step[] {
  const given = Object.entries(input ?? {}).filter(([, value]) => value !== null);
  const { command, path: named, ...change } = editSchema.parse(Object.fromEntries(given));
  if (command === 'view') return [];
  const path = named.replace(desktopHome, '~');
  const { file_text: text = '' } = change;
  if (
    command !== 'create' ||
    Buffer.byteLength(text) > maxTextBytes ||
    text.includes('\0') ||
    desktopFolder.test(path + text)
  )
    return byHand('no step makes this edit', `${command} in ${path}: ${JSON.stringify(change)}`);
  return [{ kind: 'run', args: { command: ['bash', '-c', writeFile, 'bash', path], env: { TEXT: text } } }];
}
