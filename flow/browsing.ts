// The handlers of the browser's steps.
import { DeskhandError } from '../base/errors.ts';
import { downloaded, untilTabsHaveTitles } from '../library/pages.ts';
import { toTarget } from '../protocol/targets.ts';
import { addressOf } from './address.ts';
import type { Performing, StepContext } from './context.ts';
import type { Step } from './parse.ts';
import { type ArgsOf, canStore, kindOf } from './step-kinds.ts';
import { stepsIn, stepsUpTo, textsOf } from './tree.ts';
import { keep } from './values.ts';
import { isSelector, textOfVariable, variablesIn } from './variables.ts';

/** For each desktop, where the browser's changes stood before the input that a `download` follows. */
const marks = new WeakMap<object, number>();

/** Only as an attribute's whole value does an empty text narrow a selector. */
export function assertSelectorsFilled(step: Step, { variables }: StepContext): void {
  const selectors = textsOf(step).filter(({ path }) => isSelector(path));
  const empty = selectors
    .flatMap(({ text }) => variablesIn(text.replaceAll(/(?<![*^$~|])=(["'])\$\{[^}]*\}\1/g, '')))
    .find((name) => textOfVariable(name, variables)?.trim() === '');
  if (empty) throw new DeskhandError('wrong_kind', `\${${empty}} is empty, so its selector would fit other elements.`);
}

/** Call it before each step. */
export async function watchDownloads(step: Step, { desktop, following }: StepContext): Promise<void> {
  if (!canStore(step)) return;
  marks.delete(desktop.computer);
  if (stepsUpTo(following?.() ?? [], canStore).some(({ kind }) => kind === 'download'))
    marks.set(desktop.computer, (await desktop.query('tabs', {})).position);
}

export async function download({ as: name }: ArgsOf<'download'>, performing: Performing): Promise<void> {
  const { desktop, options } = performing;
  const after = marks.get(desktop.computer);
  if (after === undefined)
    throw new DeskhandError(
      'bad_request',
      'No step before this one can have begun a download. Put this step right after the click that starts the download.',
    );
  marks.delete(desktop.computer);
  keep(name, await downloaded(desktop.waiter, after, options), 'download', performing);
}

export function goto({ url, status }: ArgsOf<'goto'>, performing: Performing): Promise<void> {
  const { desktop, written, variables, options, following } = performing;
  const next = stepsIn([...(following?.() ?? [])]).find(canStore);
  const address = addressOf(written.kind === 'goto' ? written.args.url : url, variables);
  return desktop.goto(address, { ...options, status, mayAsk: next && kindOf(next).effect === 'input' });
}

export async function tab({ do: verb, title }: ArgsOf<'tab'>, { desktop }: Performing): Promise<void> {
  if (title?.trim() === '')
    throw new DeskhandError('wrong_kind', 'The title is empty once its variables are replaced, so it names no tab.');
  if (title !== undefined) await untilTabsHaveTitles(desktop.waiter);
  if (verb !== 'closeOthers') return desktop.act({ type: 'tab', do: verb, title });
  for (const { id, active } of (await desktop.query('tabs', {})).tabs)
    if (!active) await desktop.act({ type: 'tab', do: 'close', id });
}

export const upload = ({ label, css, nth, files }: ArgsOf<'upload'>, { desktop, options }: Performing) =>
  desktop.find(toTarget({ label, css, nth })).setInputFiles(files, options);
