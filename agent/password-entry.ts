// Follows what a run types into password fields, and gives the actions that stand for it in the record.
import { randomUUID } from 'node:crypto';
import type { Action } from '../protocol/actions.ts';
import type { Computer } from '../protocol/computer.ts';
import type { InputContext } from '../protocol/context.ts';
import { notePassword, passwordMark } from '../protocol/passwords.ts';
import { typedPasswordPrefix } from '../protocol/secrets.ts';
import { textOf } from '../protocol/typed.ts';

export class PasswordEntry {
  readonly #computer: Computer;
  /** A flow gives one secret to the entries of one text. Numbers would tell which single keys were the same. */
  readonly #labels = new Map<string, string>();
  #current: { id: string; label: string; ref?: string; pieces: string[] } | undefined;

  constructor(computer: Computer) {
    this.#computer = computer;
  }

  /** The action as it may be recorded, given the control that has the focus. */
  async recordable(action: Action, focus: InputContext['focus']): Promise<Action> {
    if (focus?.passwordLength === undefined) {
      if (focus) this.#current = undefined;
      return action;
    }
    if (action.type === 'key_up' && textOf({ ...action, type: 'key_down' })) return { ...action, keys: passwordMark };
    const text = textOf(action);
    if (!text) {
      const isLeft = action.type !== 'key_down' && action.type !== 'key_up' && focus.passwordLength === 0;
      if (isLeft) this.#current = undefined;
      return action;
    }
    const goesOn = this.#current?.ref === focus.ref && focus.passwordLength > 0;
    const entry = (goesOn && this.#current) || this.#begin(text, focus.ref);
    entry.pieces = [...entry.pieces, text];
    this.#current = entry;
    await notePassword(this.#computer, entry.id, entry.pieces);
    return { type: 'type', secret: entry.label };
  }

  #begin(text: string, ref?: string): { id: string; label: string; ref?: string; pieces: string[] } {
    const id = randomUUID();
    const label = this.#labels.get(text) ?? `${typedPasswordPrefix}${id.slice(0, 8)}`;
    if (text.length > 1) this.#labels.set(text, label);
    return { id, label, ref, pieces: [] };
  }
}
