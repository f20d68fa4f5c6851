import { createInterface } from 'node:readline';
import { Queue, sleep } from '../base/poll.ts';
import { type Answer, type Question, summarise } from '../protocol/questions.ts';
import { tell } from './terminal.ts';

const questions = new Queue();

const isYes = (line = ''): boolean => /^y(es)?$/i.test(line);

/** Asks one thing at a time, so that one `y` answers one question. A pipe is not a person, so `yes |` approves nothing. */
async function answerTo(prompt: string, signal: AbortSignal): Promise<string | undefined> {
  return process.stdin.isTTY
    ? questions.add(async () => (signal.aborted ? undefined : readLine(prompt, signal)))
    : undefined;
}

async function readLine(prompt: string, signal: AbortSignal): Promise<string | undefined> {
  // Not as a terminal: the line is read as the system edits it, and Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  try {
    // What was typed before the question is no answer to it.
    await sleep(50);
    tell(prompt);
    return await new Promise<string | undefined>((resolve) => {
      lines.once('line', (text) => resolve(text.trim())).once('close', () => resolve(undefined));
      if (signal.aborted || process.stdin.readableEnded) resolve(undefined);
    });
  } finally {
    lines.close();
  }
}

export async function askAtTerminal(question: Question, signal: AbortSignal): Promise<Answer | undefined> {
  const isHelp = question.kind === 'help';
  const prompt = isHelp ? 'Type your answer, or "no" to end the run:' : `Allow it to ${summarise(question)}? [y/N]`;
  const line = await answerTo(prompt, signal);
  if (line === undefined) return undefined;
  if (!isHelp) return { decision: isYes(line) ? 'approved' : 'denied' };
  return /^no$/i.test(line) ? { decision: 'denied' } : { decision: 'approved', note: line || undefined };
}

/** Nobody sees a question whose output is redirected, so then none is asked. */
export async function agreesAtTerminal(question: string, signal: AbortSignal): Promise<boolean> {
  return Boolean(process.stderr.isTTY) && isYes(await answerTo(`${question} [y/N]`, signal));
}
