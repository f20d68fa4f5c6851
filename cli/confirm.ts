import { createInterface } from 'node:readline';
import { Queue, sleep } from '../base/poll.ts';
import { type Answer, type Question, summarise } from '../protocol/questions.ts';
import { tell } from './terminal.ts';

const questions = new Queue();

/** Asks one thing at a time, so that one `y` answers one question. A pipe is not a person, so `yes |` approves nothing. */
export async function askAtTerminal(question: Question, signal: AbortSignal): Promise<Answer | undefined> {
  return process.stdin.isTTY
    ? questions.add(async () => (signal.aborted ? undefined : ask(question, signal)))
    : undefined;
}

async function ask(question: Question, signal: AbortSignal): Promise<Answer | undefined> {
  const { kind } = question;
  // Not as a terminal: the line is read as the system edits it, and Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  try {
    // What was typed before the question is no answer to it.
    await sleep(50);
    tell(kind === 'help' ? 'Type your answer, or "no" to end the run:' : `Allow it to ${summarise(question)}? [y/N]`);
    const line = await new Promise<string | undefined>((resolve) => {
      lines.once('line', (text) => resolve(text.trim())).once('close', () => resolve(undefined));
      if (signal.aborted || process.stdin.readableEnded) resolve(undefined);
    });
    if (line === undefined) return undefined;
    if (kind === 'approval') return { decision: /^y(es)?$/i.test(line) ? 'approved' : 'denied' };
    return /^no$/i.test(line) ? { decision: 'denied' } : { decision: 'approved', note: line || undefined };
  } finally {
    lines.close();
  }
}
