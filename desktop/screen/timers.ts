// Timers of common toolkits that are known to change the screen after an input. Nothing else announces them.
import type { Action } from '../actions.ts';
import { parseChord } from '../input/keys.ts';
import type { Windows } from '../x/windows.ts';

/** GTK shows a button that a key has activated as pressed for 250 ms, and only then acts. Its file chooser does so twice. */
const keyboardClickMs = 550;
/** LibreOffice updates its toolbars and status bar this long after the last change. */
const toolbarRefreshMs = 300;

const activatingKeys = new Set(['Enter', 'KP_Enter', 'space', 'alt'].flatMap(parseChord));

function mayActivateButton(action: Action): boolean {
  if (action.type === 'type') return /[\r\n]$/.test(action.text ?? '');
  return action.type === 'key' && parseChord(action.keys).some((key) => activatingKeys.has(key));
}

/**
 * How much longer to wait once the screen has settled. `before` is the window that was active before the input.
 * A dialog that is about to close matters to the next action too; a toolbar only to a picture.
 */
export async function knownTimerMs(
  windows: Windows,
  action: Action,
  before: number,
  forPicture: boolean,
): Promise<number> {
  const active = await windows.active();
  if (active === before && mayActivateButton(action) && (await windows.isDialog(active))) return keyboardClickMs;
  return forPicture && /^(libreoffice|soffice)/i.test((await windows.info(active)).className) ? toolbarRefreshMs : 0;
}
