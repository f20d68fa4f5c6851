// Keeps typed passwords off approval cards, also one that the action in question is about to type.
import { randomUUID } from 'node:crypto';
import type { Point } from '../base/geometry.ts';
import { type Action, targetOf } from './actions.ts';
import type { Computer } from './computer.ts';
import { notePassword, passwordMark, passwordsOf } from './passwords.ts';
import type { Question } from './questions.ts';
import { unlessTakeover } from './takeover.ts';
import { textOf } from './typed.ts';

const isPassword = (control: object = {}): boolean =>
  'passwordLength' in control && control.passwordLength !== undefined;

/**
 * Notes each text that these actions would type into a password field. Once a key has moved the focus, any field of
 * its window may be next. Gives whether the focus is in a field that may yet turn out to be masked.
 */
export async function foresee(computer: Computer, actions: Action[]): Promise<boolean> {
  if (!actions.some(textOf)) return false;
  const look = (points: Point[]) => computer.query('context', { points }).catch(unlessTakeover);
  const { focus, nearPassword = false, mayBeMasked = false } = (await look([])) ?? {};
  let hides = isPassword(focus);
  for (const action of actions) {
    const point = action.type === 'click' ? targetOf(action) : undefined;
    if (point) hides = isPassword((await look([point]))?.points[0]);
    if (action.type === 'key' && /tab|enter|return/i.test(action.keys)) hides = nearPassword;
    for (const [index, piece] of (textOf(action)?.split(/[\t\r\n]/) ?? []).entries()) {
      if (index > 0) hides = nearPassword;
      if (hides && piece) await notePassword(computer, randomUUID(), [piece]);
    }
  }
  return mayBeMasked;
}

export async function withoutPasswords(computer: Computer, question: Question): Promise<Question> {
  await foresee(computer, question.actions);
  const passwords = passwordsOf(computer);
  const hide = (text: string): string =>
    passwords.hide(text.replaceAll(/[^\t\r\n]+/g, (piece) => (passwords.wasTyped(piece) ? passwordMark : piece)));
  const { reason, actions, typed, request } = question;
  return {
    ...question,
    reason: passwords.hide(reason),
    typed: typed.map((each) => ({ ...each, text: hide(each.text) })),
    actions: actions.map((action) => {
      const text = textOf(action);
      return text && hide(text) !== text ? { type: 'type', text: hide(text) } : action;
    }),
    request: request && {
      ...request,
      url: passwords.hide(request.url),
      fields: request.fields.map(({ name, value }) => ({ name, value: passwords.hide(value) })),
    },
  };
}
