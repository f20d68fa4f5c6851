// The inputs that use the clipboard.
import type { Action } from './actions.ts';
import type { PointedAt } from './context.ts';
import { isOneOf } from './keys.ts';

const presses = (action: Action, chords: string[]): boolean => action.type === 'key' && isOneOf(action.keys, chords);

function wordsOn(pointed: PointedAt | undefined): string {
  if (!pointed || 'on' in pointed) return '';
  return pointed.inPopup || pointed.role === 'button' ? (pointed.name ?? '') : '';
}

export const isPasteKey = (action: Action): boolean => presses(action, ['ctrl+v', 'ctrl+shift+v', 'shift+Insert']);
export const isPasteItem = (pointed: PointedAt | undefined): boolean => /^paste$/i.test(wordsOn(pointed));

export const pastes = (action: Action, pointed: PointedAt | undefined): boolean =>
  isPasteKey(action) || (action.type === 'click' && isPasteItem(pointed));

export const copies = (action: Action, pointed: PointedAt | undefined): boolean =>
  presses(action, ['ctrl+c', 'ctrl+x', 'ctrl+shift+c', 'ctrl+Insert', 'shift+Delete']) ||
  (action.type === 'click' && /^(copy|cut)\b/i.test(wordsOn(pointed)));
