// Notes the passwords that any caller types, so that they stay off approval cards.
import type { Computer } from '../../protocol/computer.ts';
import { foresee } from '../../protocol/password-foresight.ts';
import { textOf } from '../../protocol/typed.ts';
import type { Hook } from '../gate.ts';

export function notePasswords(computer: Computer): Hook {
  let isUnsure = false;
  return {
    async before({ action }) {
      isUnsure = action.type === 'type' && (await foresee(computer, [action]));
    },
    async after({ action }) {
      // After a tab the focus is in another field than the text went to.
      if (isUnsure && !/[\t\r\n]/.test(textOf(action) ?? '')) await foresee(computer, [action]);
      isUnsure = false;
    },
  };
}
