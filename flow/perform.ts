// One step, as a call into the library.
import { join } from 'node:path';
import { runOn } from '../agent/task.ts';
import { seekConsent } from '../desktop/consent.ts';
import { codeOf, DeskhandError } from '../desktop/errors.ts';
import { hasBreak, typeAsText } from '../desktop/library/line-breaks.ts';
import type { Locator } from '../desktop/library/locator.ts';
import { describeEnding } from '../desktop/system/processes.ts';
import { newRunId } from '../trace/trace.ts';
import { runCheck } from './checks.ts';
import { type Context, locate, type Notes, whole } from './context.ts';
import type { Step } from './parse.ts';
import type { Reading } from './results.ts';
import { hasTarget } from './rules.ts';
import type { ArgsOf, Instruction } from './schema.ts';
import { mapTexts, parseTemplate, substitute, toKeystrokes, type Variables } from './variables.ts';

const optionalWaitMs = 1000;
const agentCodes = {
  failed: 'agent_failed',
  limit: 'limit',
  blocked: 'blocked',
  error: 'provider_error',
  cancelled: 'cancelled',
};

async function ask(
  { text, timeoutMs }: ArgsOf<'ask'>,
  { desktop, alsoAsk, approvalTimeoutMs }: Context,
): Promise<void> {
  const { computer, patience } = desktop;
  const options = { signal: patience.signal, timeoutMs: timeoutMs ?? approvalTimeoutMs, alsoAsk };
  const question = { kind: 'help' as const, reason: text, actions: [], typed: [] };
  const { decision } = await patience.whenFree(() => seekConsent(computer, question, options));
  if (decision !== 'approved')
    throw new DeskhandError('blocked', `${decision === 'denied' ? 'A person declined' : 'Nobody answered'}: ${text}`);
}

/** Has the model do a task, and gives the folder of its run. It rejects unless that ends as `done`. */
export async function delegate(
  { task, timeoutMs, maxTurns }: ArgsOf<'agent'> & { maxTurns?: number },
  context: Context,
  notes: Notes,
): Promise<{ folder: string; actions: number }> {
  const { desktop, driving, limits, approvalTimeoutMs, alsoAsk } = context;
  const out = join(context.folder, `agent-${newRunId()}`);
  notes.run = join(out, 'report.html');
  let model = '';
  const { status, reason, actions, turns, usage, costUsd } = await runOn(desktop, task, {
    ...driving,
    out,
    timeoutMs,
    maxTurns: maxTurns ?? limits?.maxTurns,
    maxCostUsd: limits?.maxCostUsd,
    approvalTimeoutMs,
    alsoAsk,
    signal: desktop.patience.signal,
    onEvent(event) {
      if (event.type === 'run.started') model = event.model;
    },
  });
  notes.agent = { model, turns, usage, costUsd };
  if (status !== 'done') throw new DeskhandError(agentCodes[status], `The model did not finish: ${reason ?? status}`);
  await desktop.patience.checkApps();
  return { folder: out, actions };
}

/** Only the step's own target may be missing. Any other trouble is left for the step itself to meet. */
function isAbsent(locator: Locator, timeout = optionalWaitMs): Promise<boolean> {
  return locator.scrollIntoViewIfNeeded({ timeout }).then(
    () => false,
    (error: unknown) => codeOf(error) !== 'timeout' && (codeOf(error) === 'not_found' || Promise.reject(error)),
  );
}

function keepReading(reading: Reading, variables: Variables, notes: Notes): void {
  notes.read = { ...reading, name: reading.name.normalize('NFC') };
  variables.set(notes.read.name, reading.value);
}

type Aimed = Extract<
  Instruction,
  { kind: 'click' | 'hover' | 'check' | 'uncheck' | 'fill' | 'select' | 'read' | 'scroll' }
>;

async function performAimed({ kind, args }: Aimed, written: Step, context: Context, notes: Notes): Promise<void> {
  const { desktop, variables, secrets } = context;
  if (kind === 'scroll' && !hasTarget(args)) return desktop.mouse.wheel(args.dx ?? 0, args.dy ?? 0);
  const locator = await locate(desktop, args, written.place.file, kind === 'read' ? 'words' : 'whole');
  const options = { timeout: args.timeoutMs };
  if (args.optional && (await isAbsent(locator, args.timeoutMs))) {
    notes.status = 'skipped';
    if (kind === 'read') keepReading({ name: args.as, value: '', source: 'none' }, variables, notes);
    return;
  }
  if (written.kind === 'fill') return locator.fill(toKeystrokes(written.args.value, variables, secrets), options);
  switch (kind) {
    case 'click':
      return locator.click({ ...options, button: args.button, clickCount: args.count, modifiers: args.hold });
    case 'select':
      return locator.selectOption(args.option, options);
    case 'scroll':
      return locator.wheel(args.dx ?? 0, args.dy ?? 0, options);
    case 'read': {
      const { text, value = text, source, summary, passwordLength } = await locator.read(options);
      if (passwordLength !== undefined)
        throw new DeskhandError('wrong_kind', `${summary} holds a password, which is never read.`);
      return keepReading({ name: args.as, value, source }, variables, notes);
    }
    default:
      return kind === 'hover' ? locator.hover(options) : locator.setChecked(kind === 'check', options);
  }
}

/** A tab or a line break that is written in the step is a key. One that comes in a variable is text. */
async function typeTemplate(template: string, { desktop, variables, secrets }: Context): Promise<void> {
  const pieces = parseTemplate(template);
  const parts = toKeystrokes(template, variables, secrets);
  let sent = 0;
  for (const [at, part] of parts.entries()) {
    const piece = pieces[at];
    if (typeof piece !== 'object' || typeof part !== 'string' || !hasBreak(part)) continue;
    if (at > sent) await desktop.keyboard.type(parts.slice(sent, at));
    await typeAsText(desktop.patience, part, `\${${piece.name}}`);
    sent = at + 1;
  }
  if (sent < parts.length) await desktop.keyboard.type(parts.slice(sent));
}

/** Any step but `use`, which is a list of them. */
export async function performStep(written: Step, context: Context, notes: Notes = {}): Promise<void> {
  const { desktop, variables, secrets } = context;
  const { file } = written.place;
  if (written.kind === 'type') return typeTemplate(written.args.text, context);
  const step = {
    kind: written.kind,
    args: mapTexts(written.args, (text) => substitute(text, variables, secrets)),
  } as Instruction;
  const options = { timeout: step.args.timeoutMs };
  switch (step.kind) {
    case 'open': {
      const { command, env, cwd, window } = step.args;
      return desktop.open(command, { env, cwd, window, ...options });
    }
    case 'run': {
      const { command, env, cwd, timeoutMs } = step.args;
      const result = await desktop.exec(command, { env, cwd, timeout: timeoutMs || undefined });
      if (result.code !== 0) throw new DeskhandError('command_failed', `${command[0]} ${describeEnding(result)}.`);
      return;
    }
    case 'ask':
      return ask(step.args, context);
    case 'agent':
      await delegate(step.args, context, notes);
      return;
    case 'key':
      return desktop.keyboard.press(step.args.keys);
    case 'menu': {
      const { path, window } = step.args;
      return (window === undefined ? desktop : desktop.window(whole(window))).menu(path, options);
    }
    case 'drag':
      return (await locate(desktop, step.args.from, file)).dragTo(await locate(desktop, step.args.to, file), options);
    case 'activate':
    case 'close': {
      const { window, optional, timeoutMs: timeout = optional ? optionalWaitMs : undefined } = step.args;
      return desktop
        .window(whole(window))
        [step.kind]({ timeout })
        .catch((error: unknown) => {
          if (!optional || codeOf(error) !== 'not_found') throw error;
          notes.status = 'skipped';
        });
    }
    case 'expect':
      return context.evidence?.check(written, step.args, context) ?? runCheck(step.args, file, context);
    case 'type':
    case 'use':
      throw new DeskhandError('internal', `A ${step.kind} step cannot be performed here.`);
    default:
      return performAimed(step, written, context, notes);
  }
}
