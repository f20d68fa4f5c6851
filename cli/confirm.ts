import { createInterface } from 'node:readline';
import { tell } from './terminal.ts';

/** Asks the person at the terminal. A pipe is not a person, so `yes |` approves nothing. */
export async function confirmAtTerminal(
  { reason, summary }: { reason: string; summary: string },
  signal: AbortSignal,
): Promise<boolean | undefined> {
  if (!process.stdin.isTTY) return undefined;
  // Not as a terminal: the line is read as the system edits it, and Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  try {
    // What was typed before the question is no answer to it.
    await new Promise((resolve) => setTimeout(resolve, 50));
    tell(`The model needs your approval: ${reason}`);
    tell(`Allow it to ${summary}? [y/N]`);
    const answer = await new Promise<string | undefined>((resolve) => {
      lines.once('line', resolve).once('close', () => resolve(undefined));
      if (signal.aborted || process.stdin.readableEnded) resolve(undefined);
    });
    return answer === undefined ? undefined : /^y(es)?$/i.test(answer.trim());
  } finally {
    lines.close();
  }
}
