// One handler for each row of the table of steps.
import { codeOf, DeskhandError } from '../base/errors.ts';
import { parseTemplate } from '../base/template.ts';
import { beforeKeys, handleBeforeKeys } from '../library/entries.ts';
import { untilFocusIsIn } from '../library/focus.ts';
import { hasBreak, typeAsText } from '../library/line-breaks.ts';
import type { Locator } from '../library/locator.ts';
import { seedOfCode } from '../protocol/secrets.ts';
import { whole, type WrittenTarget } from '../protocol/targets.ts';
import { assertSelectorsFilled, download, goto, tab, upload, watchDownloads } from './browsing.ts';
import { runCheck } from './checks.ts';
import { type Descend, locate, type Notes, type Performing, type StepContext } from './context.ts';
import { isTicked } from './fields.ts';
import { judgeScreen } from './judging.ts';
import { branch, each, repeat, use } from './logic.ts';
import type { Step } from './parse.ts';
import { hasTarget } from './rules.ts';
import { argOf, type ArgsOf, kindOf, type StepKind } from './step-kinds.ts';
import { agent, ask, extract, keep, run, set } from './values.ts';
import { textOfVariable, toKeystrokes, variablesIn, withValues } from './variables.ts';

const optionalWaitMs = 1000;

/** Only the step's own target may be missing. Any other trouble is left for the step itself to meet. */
function isAbsent(locator: Locator, timeout = optionalWaitMs): Promise<boolean> {
  return locator.scrollIntoViewIfNeeded({ timeout }).then(
    () => false,
    (error: unknown) => codeOf(error) !== 'timeout' && (codeOf(error) === 'not_found' || Promise.reject(error)),
  );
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
    await handleBeforeKeys(desktop.waiter);
    await desktop.waiter.whenFree(() => beforeKeys(desktop.waiter));
    await typeAsText(desktop.waiter, part, `\${${piece.name}}`);
    sent = at + 1;
  }
  if (sent < parts.length) await desktop.keyboard.type(parts.slice(sent));
}

type Handler<Args> = (args: Args, performing: Performing) => Promise<unknown>;

function onTarget<Args extends ArgsOf<'hover'>>(
  act: (locator: Locator, args: Args, performing: Performing) => Promise<unknown>,
  mode?: 'words',
): Handler<Args> {
  return async (args, performing) => {
    const { desktop, written, notes } = performing;
    const locator = await locate(desktop, args, written.place.file, mode);
    // A step that may be skipped needs no advice on what it has missed.
    const quiet = desktop.with({ spelling: 'none' }).find(locator.target);
    if (args.optional && (await isAbsent(quiet, args.timeoutMs))) notes.status = 'skipped';
    else await act(locator, args, performing);
  };
}

function inFocus<Args extends { in?: WrittenTarget }>(send: Handler<Args>): Handler<Args> {
  return async (args, performing) => {
    const { desktop, written, options } = performing;
    const holder = args.in && (await locate(desktop, args.in, written.place.file));
    if (holder) await untilFocusIsIn(desktop.waiter, holder.target, options);
    await send(args, performing);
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
  const { options, readings, evidence, written } = performing;
  const taken = await readings?.take(written, performing);
  const { text, value = text, source, summary, passwordLength } = await locator.readExactly(options, taken?.match);
  if (passwordLength !== undefined)
    throw new DeskhandError('wrong_kind', `${summary} holds a password, which is never read.`);
  keep(name, value, source, performing);
  evidence?.noteValue(name, taken?.isNew === true && !evidence.hasEntered(value));
}, 'words');

const scrollTarget = onTarget<ArgsOf<'scroll'>>((locator, { dx = 0, dy = 0, hold }, { options }) =>
  locator.wheel(dx, dy, { ...options, modifiers: hold }),
);

const handlers: { [Kind in StepKind]: Handler<ArgsOf<Kind>> } = {
  open: ({ command, env, cwd, window }, { desktop, options }) =>
    desktop.open(command, { env, cwd, window, ...options }),
  run,
  goto,
  tab,
  upload,
  download,
  ask,
  agent,
  extract,
  set,
  wait: ({ ms }, { desktop }) => desktop.waitForTimeout(ms),
  use: (_args, performing) => use(performing),
  if: branch,
  repeat,
  each,
  click: onTarget((locator, { button, count, hold }, { options }) =>
    locator.click({ ...options, button, clickCount: count, modifiers: hold }),
  ),
  hover: onTarget((locator, _args, { options }) => locator.hover(options)),
  check: onTarget((locator, { checked = 'true' }, { options }) => locator.setChecked(isTicked(checked), options)),
  uncheck: onTarget((locator, _args, { options }) => locator.uncheck(options)),
  fill: onTarget(async (locator, { value, reads }, { desktop, written, variables, secrets, options }) => {
    // A code is made once its field is there, or it could expire while the page loads.
    if (typeof value === 'object') await locator.read(options);
    const keys =
      typeof value === 'object'
        ? await desktop.totp(value.totp)
        : toKeystrokes(argOf(written, 'types') ?? '', variables, secrets);
    await locator.fill(keys, { ...options, reads });
  }),
  select: onTarget((locator, { option }, { options }) => locator.selectOption(option, options)),
  async read(args, performing) {
    await readTarget(args, performing);
    if (!performing.notes.read) keep(args.as, '', 'none', performing);
  },
  menu: ({ path, window }, { desktop, options }) =>
    (window === undefined ? desktop : desktop.window(whole(window))).menu(path, options),
  drag: async ({ from, to, button, hold }, { desktop, written: { place }, options }) =>
    (await locate(desktop, from, place.file)).dragTo(await locate(desktop, to, place.file), {
      ...options,
      button,
      modifiers: hold,
    }),
  scroll: (args, performing) =>
    hasTarget(args)
      ? scrollTarget(args, performing)
      : performing.desktop.act({ type: 'scroll', dx: args.dx ?? 0, dy: args.dy ?? 0, hold: args.hold }),
  activate: onWindow('activate'),
  close: onWindow('close'),
  key: inFocus(({ keys, holdMs }, { desktop }) => desktop.keyboard.press(keys, { delay: holdMs })),
  type: inFocus((_args, performing) => typeTemplate(argOf(performing.written, 'types') ?? '', performing)),
  expect(check, performing) {
    if (check.judge !== undefined) return judgeScreen(check.judge, performing);
    const { written, ...context } = performing;
    return context.evidence?.check(written, check, context) ?? runCheck(check, written.place.file, context);
  },
};

/** All that leaves the desktop has a secret's name in place of its value, and that name must not go into an app. */
async function assertUnmasked(step: Step, { desktop, variables }: StepContext): Promise<void> {
  for (const name of variablesIn(kindOf(step).effect === 'command' ? step.args : argOf(step, 'types'))) {
    const masks = Array.from(
      textOfVariable(name, variables)?.matchAll(/\$\{([\w ]+)\}/g) ?? [],
      ([, mask = '']) => mask,
    );
    if (masks.length === 0) continue;
    const { secrets } = await desktop.query('guards', {});
    const hidden = masks.find((mask) => secrets.includes(seedOfCode(mask) ?? mask));
    if (hidden)
      throw new DeskhandError(
        'wrong_kind',
        `\${${name}} has the secret ${hidden} masked in it, so it does not hold the text that was read. Type that secret by its own name.`,
      );
  }
}

export async function performStep(
  written: Step,
  context: StepContext,
  notes: Notes = {},
  descend: Descend = () => Promise.reject(new DeskhandError('internal', 'Only runSteps runs the steps below a step.')),
): Promise<void> {
  // A condition's variables are replaced each time that it is looked at.
  const args = written.bodies ? written.args : withValues(written.args, context.variables, context.secrets);
  const desktop = context.desktop.with({ onNote: (note) => void (notes.notes ??= []).push(note) });
  await assertUnmasked(written, context);
  assertSelectorsFilled(written, context);
  await watchDownloads(written, context);
  const handler = handlers[written.kind] as Handler<unknown>;
  await handler(args, { ...context, desktop, written, notes, options: { timeout: args.timeoutMs }, descend });
}
