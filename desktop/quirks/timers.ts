// Timers of common toolkits that are known to run on after an input. Nothing else announces them.
import { type Action, keyUseOf, traitsOf } from '../../protocol/actions.ts';
import { parseChord } from '../../protocol/keys.ts';
import type { XConnection } from '../x/connection.ts';
import { popupsOf } from '../x/stack.ts';
import type { Windows } from '../x/windows.ts';
import { isChromium } from './toolkits.ts';

/** GTK shows a button that a key has activated as pressed for 250 ms, and only then acts. Its file chooser does so twice. */
const keyboardClickMs = 550;
/** LibreOffice updates its toolbars and status bar this long after the last change. */
const toolbarRefreshMs = 300;
/** When one of its dialogs opens or closes, it goes through all of them, in slices. */
const toolbarSwitchMs = 1000;
/** The longest pause between two slices. A slow machine is still at them after that second. */
const toolbarSliceMs = 400;
/** Firefox fills a sidebar, counts a search's matches, and sees what has scrolled under the pointer a moment late. */
const browserAfterthoughtMs = 110;
/** PCManFM draws a new selection at once, but may go on cutting, deleting and opening the old one for 200 ms. */
const selectionLagMs = 230;

function mayUseSelection(action: Action): boolean {
  const { text, secret, chord } = keyUseOf(action);
  return traitsOf(action).pointer === 'clicks' || (text ?? secret ?? chord) !== undefined;
}

const activatingKeys = new Set(['Enter', 'KP_Enter', 'space', 'alt'].flatMap(parseChord));

function mayActivateButton(action: Action): boolean {
  if (action.type === 'type') return /[\r\n]$/.test(action.text ?? '');
  return action.type === 'key' && parseChord(action.keys).some((key) => activatingKeys.has(key));
}

const isEscape = (action: Action): boolean =>
  action.type === 'key' && (action.repeat ?? 1) === 1 && parseChord(action.keys).join() === parseChord('Escape').join();

export type Timer = {
  ms: number;
  /** The wait is over as soon as the active window changes. */
  endsWithWindow: boolean;
  /** What the timer sets off is drawn in bursts, and is over only after a pause of this length. */
  pauseMs?: number;
};

/** How long the screen must have been still before an input. Waiting then, not after the last one, is free to a slow caller. */
export async function timerBefore(windows: Windows, action: Action, stillMs: number): Promise<Timer | undefined> {
  if (stillMs >= selectionLagMs || !mayUseSelection(action)) return undefined;
  const active = await windows.active();
  if (!active || !/^pcmanfm/i.test((await windows.info(active)).className)) return undefined;
  return (await windows.isDialog(active)) ? undefined : { ms: selectionLagMs, endsWithWindow: false };
}

/** The desktop just before an input. `closesPopup`: the input is an Escape, and a menu or a list is open. */
export type Before = { window: number; stillMs: number; closesPopup: boolean };

export async function readBefore(x: XConnection, windows: Windows, action: Action, stillMs: number): Promise<Before> {
  const closesPopup = isEscape(action) && (await popupsOf(x, windows)).some(({ isTooltip }) => !isTooltip);
  return { window: await windows.active(), stillMs, closesPopup };
}

/**
 * How long the screen must have been still after an input.
 * A dialog that is about to close matters to the next action too; a toolbar only to a picture.
 */
export async function timerAfter(
  windows: Windows,
  action: Action,
  before: Before,
  forPicture: boolean,
): Promise<Timer | undefined> {
  const active = await windows.active();
  if (active === before.window && mayActivateButton(action) && (await windows.isDialog(active))) {
    return { ms: keyboardClickMs, endsWithWindow: true };
  }
  if (!forPicture) return undefined;
  // An input that cannot start a timer may still follow one that has.
  const unless = (isHarmless: boolean, ms: number): Timer | undefined =>
    isHarmless && before.stillMs >= ms ? undefined : { ms, endsWithWindow: false };
  // While a dialog takes or gives back the focus, no window may be active.
  const { className } = await windows.info(active || before.window);
  if (/^firefox/i.test(className)) return unless(isEscape(action), browserAfterthoughtMs);
  if (!/^(libreoffice|soffice)/i.test(className)) return undefined;
  if (active === before.window) return unless(before.closesPopup, toolbarRefreshMs);
  return { ms: toolbarSwitchMs, endsWithWindow: false, pauseMs: toolbarSliceMs };
}

/** How long after a scroll Chromium's tree may still have the old places. */
export const placesLagMs = 600;

/** `isNew`: the target is in a popup or a dialog of the browser's own. */
type Times = { sinceInputMs: number; stillMs: number; hasScrolled: boolean; isNew: boolean };

/**
 * How much longer it is until a window's tree can be trusted. Chromium sends changes in batches, and new places less
 * often still. Its own dialogs and lists also take no click in their first half second.
 */
export function treeLagMs(toolkit: string, { sinceInputMs, stillMs, hasScrolled, isNew }: Times): number {
  if (!isChromium(toolkit)) return 0;
  return Math.max(
    (hasScrolled ? placesLagMs : 170) - sinceInputMs,
    isNew ? Math.min(520 - stillMs, 1500 - sinceInputMs) : 0,
  );
}
