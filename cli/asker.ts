import type { Asker } from '../protocol/questions.ts';
import { askAtTerminal } from './confirm.ts';
import { Notifier } from './notify.ts';
import { tell } from './terminal.ts';

/** Brings a question to the terminal, and to --notify. */
export function askerFor({ url, notify }: { url?: string; notify?: string }): Asker {
  return (question, signal) => {
    tell(`Waiting for a person: ${question.reason}`);
    // A desktop of our own does this itself.
    if (url) new Notifier(notify, url).asked(question);
    return askAtTerminal(question, signal);
  };
}
