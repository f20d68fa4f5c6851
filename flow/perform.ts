// One handler for each row of the table of steps.
import { join } from 'node:path';
import { prepareRun } from '../agent/task.ts';
import { codeOf, DeskhandError } from '../base/errors.ts';
import { parseTemplate } from '../base/template.ts';
import { beforeKeys, letGo } from '../library/entries.ts';
import { hasBreak, typeAsText } from '../library/line-breaks.ts';
import type { Locator } from '../library/locator.ts';
import type { TimeoutOption } from '../library/waiter.ts';
import { seekConsent } from '../protocol/consent.ts';
import { describeEnding } from '../protocol/programs.ts';
import { whole } from '../protocol/targets.ts';
import { newRunId } from '../trace/trace.ts';
import { runCheck } from './checks.ts';
import { locate, type Notes, type StepContext } from './context.ts';
import { isTicked } from './fields.ts';
import type { Step } from './parse.ts';
import type { Reading, StepResult } from './results.ts';
import { hasTarget } from './rules.ts';
import { argOf, type ArgsOf, type StepKind } from './step-kinds.ts';
import { childrenOf, variablesBelow } from './tree.ts';
import { toKeystrokes, type Variables, withValues } from './variables.ts';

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
  { desktop, alsoAsk, approvalTimeoutMs }: StepContext,
): Promise<void> {
  const { computer, waiter } = desktop;
  await waiter.whenFree(() => letGo(waiter));
  const options = { signal: waiter.signal, timeoutMs: timeoutMs ?? approvalTimeoutMs, alsoAsk };
  const question = { kind: 'help' as const, reason: text, actions: [], typed: [] };
  const { decision } = await waiter.whenFree(() => seekConsent(computer, question, options));
  if (decision !== 'approved')
    throw new DeskhandError('blocked', `${decision === 'denied' ? 'A person declined' : 'Nobody answered'}: ${text}`);
}

/** Has the model do a task, and gives the folder of its run. It rejects unless that ends as `done`. */
export async function delegate(
  { task, timeoutMs, maxTurns }: ArgsOf<'agent'> & { maxTurns?: number },
  context: StepContext,
  notes: Notes,
): Promise<{ folder: string; actions: number }> {
  const { desktop, agent, limits, approvalTimeoutMs, alsoAsk } = context;
  const out = join(context.folder, `agent-${newRunId()}`);
  notes.run = join(out, 'report.html');
  let model = '';
  const { status, reason, actions, turns, usage, costUsd } = await prepareRun(desktop.computer, {
    task,
    ...agent,
    out,
    timeoutMs,
    maxTurns: maxTurns ?? limits?.maxTurns,
    maxCostUsd: limits?.maxCostUsd,
    approvalTimeoutMs,
    alsoAsk,
    signal: desktop.waiter.signal,
    onEvent(event) {
      if (event.type === 'run.started') model = event.model;
    },
  }).then((run) => run.run());
  notes.agent = { model, turns, usage, costUsd };
  if (status !== 'done') throw new DeskhandError(agentCodes[status], `The model did not finish: ${reason ?? status}`);
  await desktop.waiter.checkApps();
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

/** A tab or a line break that is written in the step is a key. One that comes in a variable is text. */
async function typeTemplate(template: string, { desktop, variables, secrets }: StepContext): Promise<void> {
  const pieces = parseTemplate(template);
  const parts = toKeystrokes(template, variables, secrets);
  let sent = 0;
  for (const [at, part] of parts.entries()) {
    const piece = pieces[at];
    if (typeof piece !== 'object' || typeof part !== 'string' || !hasBreak(part)) continue;
    if (at > sent) await desktop.keyboard.type(parts.slice(sent, at));
    await desktop.waiter.whenFree(() => beforeKeys(desktop.waiter));
    await typeAsText(desktop.waiter, part, `\${${piece.name}}`);
    sent = at + 1;
  }
  if (sent < parts.length) await desktop.keyboard.type(parts.slice(sent));
}

/** Runs the steps below a step, and gives what came of them. If one fails, that is the failure of the whole. */
export type Descend = (steps: Step[], context: StepContext) => Promise<StepResult[]>;

/** `written` is the step with its variables still in it. */
type Performing = StepContext & { written: Step; notes: Notes; options: TimeoutOption; descend?: Descend };
type Handler<Args> = (args: Args, performing: Performing) => Promise<unknown>;

function onTarget<Args extends ArgsOf<'hover'>>(
  act: (locator: Locator, args: Args, performing: Performing) => Promise<unknown>,
  mode?: 'words',
): Handler<Args> {
  return async (args, performing) => {
    const { desktop, written, notes } = performing;
    const locator = await locate(desktop, args, written.place.file, mode);
    if (args.optional && (await isAbsent(locator, args.timeoutMs))) notes.status = 'skipped';
    else await act(locator, args, performing);
  };
}

function onWindow(verb: 'activate' | 'close'): Handler<ArgsOf<'close'>> {
  return async (
    { window, optional, timeoutMs: timeout = optional ? optionalWaitMs : undefined },
    { desktop, notes },
  ) => {
    try {
      await desktop.window(whole(window))[verb]({ timeout });
    } catch (error) {
      if (!optional || codeOf(error) !== 'not_found') throw error;
      notes.status = 'skipped';
    }
  };
}

const readTarget = onTarget<ArgsOf<'read'>>(async (locator, { as: name }, performing) => {
  const { options, variables, notes, readings, written } = performing;
  const match = await locator.readExactly(options, await readings?.take(written, performing));
  const { text, value = text, source, summary, passwordLength } = match;
  if (passwordLength !== undefined)
    throw new DeskhandError('wrong_kind', `${summary} holds a password, which is never read.`);
  keepReading({ name, value, source }, variables, notes);
}, 'words');

const scrollTarget = onTarget<ArgsOf<'scroll'>>((locator, { dx = 0, dy = 0 }, { options }) =>
  locator.wheel(dx, dy, options),
);

const handlers: { [Kind in StepKind]: Handler<ArgsOf<Kind>> } = {
  open: ({ command, env, cwd, window }, { desktop, options }) =>
    desktop.open(command, { env, cwd, window, ...options }),
  async run({ command, env, cwd, timeoutMs }, { desktop }) {
    const result = await desktop.exec(command, { env, cwd, timeout: timeoutMs || undefined });
    if (result.code !== 0) throw new DeskhandError('command_failed', `${command[0]} ${describeEnding(result)}.`);
  },
  async use(_args, { written, descend, options, ...context }) {
    const [steps, variables] = [childrenOf(written), variablesBelow(written, context.variables)];
    if (!descend || !written.fragment) throw new DeskhandError('internal', 'The fragment was not loaded.');
    context.evidence?.enterFragment(steps, variables);
    const results = await descend(steps, { ...context, variables, desktop: context.desktop.with(options) });
    context.evidence?.leaveFragment(steps);
    // What a fragment reads stays set.
    for (const { read } of results) if (read) context.variables.set(read.name, read.value);
  },
  ask,
  async agent(args, performing) {
    const { waiter } = performing.desktop;
    await waiter.whenFree(() => letGo(waiter));
    await delegate(args, performing, performing.notes);
  },
  click: onTarget((locator, { button, count, hold }, { options }) =>
    locator.click({ ...options, button, clickCount: count, modifiers: hold }),
  ),
  hover: onTarget((locator, _args, { options }) => locator.hover(options)),
  check: onTarget((locator, { checked = 'true' }, { options }) => locator.setChecked(isTicked(checked), options)),
  uncheck: onTarget((locator, _args, { options }) => locator.uncheck(options)),
  fill: onTarget((locator, { reads }, { written, variables, secrets, options }) =>
    locator.fill(toKeystrokes(argOf(written, 'types') ?? '', variables, secrets), { ...options, reads }),
  ),
  select: onTarget((locator, { option }, { options }) => locator.selectOption(option, options)),
  async read(args, performing) {
    await readTarget(args, performing);
    const { notes, variables } = performing;
    if (!notes.read) keepReading({ name: args.as, value: '', source: 'none' }, variables, notes);
  },
  menu: ({ path, window }, { desktop, options }) =>
    (window === undefined ? desktop : desktop.window(whole(window))).menu(path, options),
  drag: async ({ from, to }, { desktop, written: { place }, options }) =>
    (await locate(desktop, from, place.file)).dragTo(await locate(desktop, to, place.file), options),
  scroll: (args, performing) =>
    hasTarget(args) ? scrollTarget(args, performing) : performing.desktop.mouse.wheel(args.dx ?? 0, args.dy ?? 0),
  activate: onWindow('activate'),
  close: onWindow('close'),
  key: ({ keys }, { desktop }) => desktop.keyboard.press(keys),
  type: (_args, performing) => typeTemplate(argOf(performing.written, 'types') ?? '', performing),
  expect: (check, { written, ...context }) =>
    context.evidence?.check(written, check, context) ?? runCheck(check, written.place.file, context),
};

export async function performStep(
  written: Step,
  context: StepContext,
  notes: Notes = {},
  descend?: Descend,
): Promise<void> {
  const args = withValues(written.args, context.variables, context.secrets);
  const desktop = context.desktop.with({ onNote: (note) => void (notes.notes ??= []).push(note) });
  const handler = handlers[written.kind] as Handler<unknown>;
  await handler(args, { ...context, desktop, written, notes, options: { timeout: args.timeoutMs }, descend });
}
