// A tab or a line break in a value is text. Many controls take it for a key, and the rest of the value lands elsewhere.
import { DeskhandError } from '../base/errors.ts';
import type { Action } from '../protocol/actions.ts';
import type { Focus } from '../protocol/queries.ts';
import type { Waiter } from './waiter.ts';

const breaks = /(\t|\r\n?|\n)/;
const nameOf = (key: string): string => (key === '\t' ? 'tab' : 'line break');

export const hasBreak = (text: string): boolean => breaks.test(text);

async function focusedText(waiter: Waiter): Promise<Focus | undefined> {
  const focus = await waiter.queryWhenFree('focus', {});
  const takesLines = focus?.editable && focus.role !== 'cell' && (focus.multiLine || focus.role === 'paragraph');
  return takesLines ? focus : undefined;
}

async function wasTakenAsText(waiter: Waiter, key: string, field: Focus): Promise<boolean> {
  const now = await focusedText(waiter);
  // In a document, each line break starts a paragraph, which is a control of its own.
  if (now?.ref !== field.ref) return key !== '\t' && now?.role === 'paragraph' && now.window === field.window;
  return key === '\t' || now.hasLines === true;
}

/** Types into the control that has the focus. It stops at the first tab or line break that does not stay in it. */
export async function typeAsText(
  waiter: Waiter,
  text: string,
  what: string,
  send: (actions: Action[]) => Promise<unknown> = (actions) => waiter.perform(actions),
): Promise<void> {
  const tried = new Set<string>();
  let unsent = '';
  for (const piece of text.split(breaks)) {
    unsent += piece;
    if (!hasBreak(piece) || tried.has(nameOf(piece))) continue;
    tried.add(nameOf(piece));
    const field = await focusedText(waiter);
    const refuse = (why: string): never => {
      const message = `${what} holds a ${nameOf(piece)}, ${why}. Remove it from the value. To press that key, write it in a type step itself.`;
      throw new DeskhandError('wrong_kind', message);
    };
    if (!field) return refuse('and the control that has the focus is not known to take one as text');
    await send([{ type: 'type', text: unsent }]);
    unsent = '';
    if (!(await wasTakenAsText(waiter, piece, field)))
      refuse('which the control took as a key, so the rest was not typed');
  }
  if (unsent) await send([{ type: 'type', text: unsent }]);
}

/** Sends the keys that fill a field. */
export async function sendAsText(
  waiter: Waiter,
  actions: Action[],
  send: (some: Action[]) => Promise<unknown>,
): Promise<unknown> {
  const textOf = (action: Action): string => (action.type === 'type' && action.text) || '';
  if (!actions.map(textOf).some(hasBreak)) return send(actions);
  for (const action of actions)
    await (textOf(action) ? typeAsText(waiter, textOf(action), 'The value', send) : send([action]));
}
