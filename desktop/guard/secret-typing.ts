// Where a secret may be typed. A script names its field itself; a model may have been talked into anything.
import { DeskhandError } from '../../base/errors.ts';
import { matches } from '../../protocol/targets.ts';
import type { Hook } from '../gate.ts';
import type { Machine } from '../machine.ts';
import type { Frame } from '../screen/frame.ts';
import { descendants } from '../tree/node.ts';
import { Masker } from './masker.ts';

export function guardSecretTyping(machine: Machine): Hook & { masker: Masker } {
  const masker = new Masker(machine);
  /** The screen before a secret was typed where the tree will not show it. */
  let before: Frame | undefined;
  return {
    masker,
    async before({ action, scripted }) {
      if (action.type !== 'type' || action.secret === undefined) return;
      const scope = machine.secrets.scopeOf(action.secret);
      const window = (await (await machine.tree()).snapshot()).windows.find(({ active }) => active);
      const focus = window && [...descendants(window)].findLast(({ focused }) => focused);
      const isPassword = focus?.passwordLength !== undefined;
      const isWidened =
        scope === 'any' || (scope !== undefined && matches({ text: scope, mode: 'part' }, window?.name));
      if (!scripted && !isPassword && !isWidened) {
        const where = scope === undefined ? '' : `, or in a window with ${JSON.stringify(scope)} in its title`;
        throw new DeskhandError(
          'secret_not_allowed',
          `${action.secret} may be typed only into a password field${where}, so nothing was typed. Whoever set it can widen that with --secret ${action.secret}@TITLE.`,
        );
      }
      before = focus?.editable || isPassword ? undefined : await machine.mirror.frame();
    },
    async after({ action }) {
      if (action.type !== 'type' || action.secret === undefined) return;
      if (before) masker.noteTyping(before, await machine.mirror.frame());
      before = undefined;
      await machine.keyboard.forgetLentKeys();
    },
  };
}
