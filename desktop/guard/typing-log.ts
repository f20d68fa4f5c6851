// What has been typed of late, for a person who is asked to approve something.
import { shorten } from '../../base/text.ts';
import type { Action } from '../../protocol/actions.ts';
import type { TypedText } from '../../protocol/questions.ts';
import { sourceOf, type TrustedTexts } from './provenance.ts';

const shownTexts = 50;
const shownCharacters = 2000;

export class TypingLog {
  /** What the task says, and what people have said since. Anything else that gets typed is the agent's own. */
  said: TrustedTexts = { task: [], person: [] };
  #entries: { text: string; scripted: boolean }[] = [];

  note(action: Action, scripted = false): void {
    const text = action.type === 'type' ? (action.text ?? `\${${action.secret}}`) : '';
    if (text.trim())
      this.#entries = [...this.#entries.slice(1 - shownTexts), { text, scripted: scripted || 'secret' in action }];
  }

  /** With what the `pending` actions are about to type. A script's texts and secrets count as the task's. */
  list(...pending: Action[]): TypedText[] {
    const coming = pending.flatMap((action) =>
      action.type === 'type' && action.text?.trim() ? [{ text: action.text, scripted: false }] : [],
    );
    return [...this.#entries, ...coming].map(({ text, scripted }) => ({
      text: shorten(text, shownCharacters),
      source: scripted ? 'task' : sourceOf(text, this.said),
    }));
  }

  clear(): void {
    this.#entries = [];
    this.said = { task: [], person: [] };
  }
}
