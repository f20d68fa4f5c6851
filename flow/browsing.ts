// The handlers of the browser's steps.
import { DeskhandError } from '../base/errors.ts';
import { downloaded } from '../library/pages.ts';
import { toTarget } from '../protocol/targets.ts';
import { addressOf } from './address.ts';
import type { Performing, StepContext } from './context.ts';
import type { Step } from './parse.ts';
import { type ArgsOf, canStore } from './step-kinds.ts';
import { stepsUpTo } from './tree.ts';
import { keep } from './values.ts';

/** For each desktop, where the browser's changes stood before the input that a `download` follows. */
const marks = new WeakMap<object, number>();

/** Call it before each step. */
export async function watchDownloads(step: Step, { desktop, following }: StepContext): Promise<void> {
  if (canStore(step) && stepsUpTo(following?.() ?? [], canStore).some(({ kind }) => kind === 'download'))
    marks.set(desktop.computer, (await desktop.query('tabs', {})).position);
}

export async function download({ as: name }: ArgsOf<'download'>, performing: Performing): Promise<void> {
  const { desktop, options } = performing;
  const after = marks.get(desktop.computer);
  if (after === undefined)
    throw new DeskhandError('bad_request', 'No step before this one can have begun a download. Put it after a click.');
  marks.delete(desktop.computer);
  keep(name, await downloaded(desktop.waiter, after, options), 'download', performing);
}

export function goto({ url, status }: ArgsOf<'goto'>, { desktop, written, variables, options }: Performing) {
  return desktop.goto(addressOf(written.kind === 'goto' ? written.args.url : url, variables), { ...options, status });
}

export async function tab({ do: verb, title }: ArgsOf<'tab'>, { desktop }: Performing): Promise<void> {
  if (title?.trim() === '') throw new DeskhandError('wrong_kind', "The tab's title is empty, so it names none.");
  if (verb !== 'closeOthers') return desktop.act({ type: 'tab', do: verb, title });
  for (const { id, active } of (await desktop.query('tabs', {})).tabs)
    if (!active) await desktop.act({ type: 'tab', do: 'close', id });
}

export const upload = ({ label, css, nth, files }: ArgsOf<'upload'>, { desktop, options }: Performing) =>
  desktop.find(toTarget({ label, css, nth })).setInputFiles(files, options);
