// The `expect` step. Every kind of check looks again until it holds or its time is up.
import { decodeLoosely } from '../base/decode.ts';
import { codeOf, DeskhandError } from '../base/errors.ts';
import { factsOf, writeOutput } from '../base/files.ts';
import { quoteUpTo } from '../base/text.ts';
import type { Condition } from '../library/claim.ts';
import type { Desktop } from '../library/desktop.ts';
import { Assertions } from '../library/expect.ts';
import type { Locator } from '../library/locator.ts';
import { defaultTimeoutMs, NotYet, type TimeoutOption } from '../library/waiter.ts';
import { describeEnding } from '../protocol/programs.ts';
import { locate, type StepContext } from './context.ts';
import type { Expression } from './expression/expression.ts';
import { showValue } from './expression/slips.ts';
import { type Check, isTicked } from './fields.ts';
import { readText } from './named-files.ts';
import { beside } from './parse.ts';
import { checkRequest } from './requests.ts';
import { hasTarget, isInlineSnapshot, states } from './rules.ts';

const show = (text: string): string => quoteUpTo(300, text);
type Options = TimeoutOption & { condition?: Condition };

const expect = (subject: Locator | Desktop, { condition }: Options, holds = true): Assertions =>
  new Assertions(subject, !holds, condition);
const miss = (seen: string): NotYet => new NotYet(seen, 'expect_failed');
export const plain = (text: string): string => text.replaceAll('\r\n', '\n').normalize('NFC');

async function checkFile(desktop: Desktop, path: string, check: Check, options: Options): Promise<void> {
  const { exists = true, contains, equals } = check;
  const claims = [
    contains !== undefined && `contain ${show(contains)}`,
    equals !== undefined && `equal ${show(equals)}`,
  ];
  const claim = claims.filter(Boolean).join(' and ');
  await desktop.waiter.until(
    { expected: `the file ${path} ${claim || exists ? '' : 'not '}to ${claim || 'exist'}` },
    { ...options, yields: true },
    async () => {
      const content = await desktop.waiter.query('readFile', { path }).catch((error: unknown) => {
        if (codeOf(error) === 'too_large' && !claim) return { entries: [] };
        return codeOf(error) === 'not_found' ? undefined : Promise.reject(error);
      });
      if (!content) return exists ? miss('it did not exist') : true;
      if (!claim) return exists || miss('it still existed');
      if ('entries' in content) return miss('it was a folder');
      // A database, or a file in some code page, still shows its ASCII. Its other bytes match no letter.
      const text = plain(decodeLoosely(Buffer.from(content.base64, 'base64')));
      const holds = text.includes(plain(contains ?? '')) && (equals === undefined || text === plain(equals));
      if (holds) return true;
      if (options.condition && text.includes('\ufffd') && /\P{ASCII}/u.test(`${contains}${equals}`))
        return new NotYet('it is not UTF-8, so its letters cannot be compared', 'wrong_kind', [], true);
      // Scrubbed before it is shortened, or the start of a secret would be left.
      return miss(`it held ${show(await desktop.waiter.query('scrub', { text: text.slice(0, 20_000) }))}`);
    },
  );
}

async function checkCommand(desktop: Desktop, argv: string[], { contains }: Check, options: Options): Promise<void> {
  const claim = contains === undefined ? 'succeed' : `print ${show(contains)}`;
  const expected = `the command ${quoteUpTo(100, argv.join(' '))} to ${claim}`;
  await desktop.waiter.until({ expected }, { ...options, yields: true }, async () => {
    // A short wait for the result must not kill a program that is merely slow to start.
    const timeout = Math.max(options.timeout ?? 0, desktop.waiter.timeoutMs, defaultTimeoutMs);
    const result = await desktop.exec(argv, { timeout });
    // A program that has failed says nothing about what it would have printed.
    const isUnknown = options.condition !== undefined && (contains !== undefined || result.code === null);
    if (result.code !== 0)
      return new NotYet(`it ${describeEnding(result)}`, isUnknown ? 'command_failed' : 'expect_failed', [], isUnknown);
    return plain(result.stdout).includes(plain(contains ?? '')) || miss(`it printed ${show(result.stdout)}`);
  });
}

/** An update leaves a file that still matches as it is, since people trim these by hand. */
async function checkSnapshotFile(
  subject: Locator | Desktop,
  path: string,
  update: boolean,
  options: Options,
): Promise<void> {
  try {
    if (!update || (await factsOf(path)))
      return await expect(subject, options).toMatchAriaSnapshot(await readText(path), options);
  } catch (error) {
    if (!update || !['expect_failed', 'usage'].includes(codeOf(error) ?? '')) throw error;
  }
  const tree = (await subject.ariaSnapshot()).trimEnd();
  if (!tree) throw new DeskhandError('expect_failed', `There is no window, so there is no tree to write to ${path}.`);
  await writeOutput(path, `${tree}\n`);
}

async function checkStates(locator: Locator, check: Check, { timeout, condition }: Options): Promise<void> {
  const { visible, value, checked, enabled, selected, expanded, focused, count, anywhere } = check;
  const options = { timeout, anywhere };
  const that = (holds: boolean) => expect(locator, { condition }, holds);
  if (count !== undefined) await that(true).toHaveCount(count, options);
  if (value !== undefined) await that(true).toHaveValue(value, options);
  if (checked !== undefined) await that(isTicked(checked)).toBeChecked(options);
  if (enabled !== undefined) await that(enabled).toBeEnabled(options);
  if (selected !== undefined) await that(selected).toBeSelected(options);
  if (expanded !== undefined) await that(expanded).toBeExpanded(options);
  if (focused !== undefined) await that(focused).toBeFocused(options);
  if (visible !== undefined || states.every((state) => check[state] === undefined))
    await that(visible ?? true).toBeVisible(options);
}

async function checkExpression(expression: Expression, { variables, desktop }: StepContext): Promise<void> {
  const { holds, compared } = await expression.verdict(variables, desktop.waiter.signal);
  if (holds) return;
  const values = (await expression.names()).map((name) => `${name} is ${showValue(variables.get(name))}`);
  throw new DeskhandError(
    'expect_failed',
    `Expected the expression to be true, but it is false: ${compared ? `it compared ${compared}` : values.join(', ')}.`,
  );
}

/** `check` has its variables replaced. `file` is the flow in which it is written. */
export async function runCheck(check: Check, file: string, context: StepContext, condition?: Condition): Promise<void> {
  const { desktop, folder, updateSnapshots: update = false } = context;
  const options = { timeout: check.timeoutMs ?? (condition && 0), condition };
  const empty = (
    ['contains', 'text', 'name', 'label', 'description', 'id', 'row', 'column', 'matches', 'window', 'file'] as const
  ).find((key) => check[key]?.trim() === '');
  if (empty)
    throw new DeskhandError(
      condition ? 'unknown_variable' : 'expect_failed',
      `${empty} is empty once its variables are replaced, so this check asserts nothing.`,
    );
  if (check.judge !== undefined)
    throw new DeskhandError('wrong_kind', 'A judge check can be used only in an expect step of a flow.');
  if (check.expr) return checkExpression(check.expr, context);
  if (check.file) return checkFile(desktop, check.file, check, options);
  if (check.request) return checkRequest(context, check.request, check, options);
  if (check.command) return checkCommand(desktop, check.command, check, options);
  const locator = await locate(desktop, check, file, 'words');
  const subject = hasTarget(check) ? locator : desktop;
  if (check.screenshot) {
    const { threshold, maxDiffPixels, maxDiffPixelRatio } = check;
    const mask = await Promise.all(
      (check.mask ?? []).map(async (each) =>
        Array.isArray(each)
          ? { x: each[0], y: each[1], width: each[2], height: each[3] }
          : locate(desktop, each, file, 'words'),
      ),
    );
    const tolerance = { threshold, maxDiffPixels, maxDiffPixelRatio };
    return expect(subject, options).toHaveScreenshot(beside(file, check.screenshot), {
      ...options,
      ...tolerance,
      mask,
      update,
      outDir: folder,
    });
  }
  if (check.snapshot === undefined) return checkStates(locator, check, options);
  if (isInlineSnapshot(check.snapshot)) return expect(subject, options).toMatchAriaSnapshot(check.snapshot, options);
  return checkSnapshotFile(subject, beside(file, check.snapshot), update, options);
}
