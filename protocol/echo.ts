// Whether a window showed what was typed into it. Where no tree says which field holds a password, nothing else tells.
import type { Action } from './actions.ts';
import type { InputContext } from './context.ts';
import { textOf } from './typed.ts';

const leastColumnsEach = 2;
/** A narrow field has room for so many characters at least. */
const alwaysFit = 8;
const leastDots = 3;

/** Whether only a look after it can tell if it typed a password. */
export const mayTurnOutHidden = (action: Action, context: InputContext | undefined): boolean =>
  Boolean(textOf(action)) &&
  (context?.mayBeMasked === true || (action.type === 'type' && context?.echoMark !== undefined));

/** A single key may be a command that shows nothing, so only typed text counts. */
export function isUnechoed(action: Action, { echoMark }: InputContext, { echo }: InputContext): boolean {
  const letters = Array.from((action.type === 'type' && action.text?.replaceAll(/\s/g, '')) || '');
  if (echo === undefined || echo.since !== echoMark || letters.length === 0) return false;
  const counted = Math.min(letters.length, alwaysFit);
  const ownRepeats = Math.max(
    ...(
      letters
        .slice(0, 1000)
        .join('')
        .match(/(.)\1*/gu) ?? []
    ).map(({ length }) => length),
  );
  // The caret spoils the first dot and the last.
  const isDots = echo.repeats >= Math.max(leastDots, counted - 2, ownRepeats + 1);
  return isDots || echo.columns < counted * leastColumnsEach;
}
