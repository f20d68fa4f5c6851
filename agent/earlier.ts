// What a follow-up knows of the runs before it.
import { TraceReader } from '../trace/reader.ts';
import type { History } from './history/history.ts';
import type { Conversation } from './provider.ts';

/** With its conversation the model goes on where it stopped; without, it gets a recap. */
export type Earlier = {
  id: string;
  /** Each task, message and note of that run and of those that it followed, oldest first. */
  said: string[];
  outcome: string;
  conversation?: History | Conversation;
};

const maxRuns = 200;

/** A run whose folder has gone ends the chain. */
export async function wordsUpTo(id: string, folderOf: (id: string) => string): Promise<string[]> {
  const runs = new Map<string, string[]>();
  for (let next: string | undefined = id; next !== undefined && !runs.has(next) && runs.size < maxRuns; ) {
    const words: string[] = [];
    const reader = new TraceReader(folderOf(next));
    runs.set(next, words);
    next = undefined;
    try {
      for await (const event of reader.events()) {
        if (event.type === 'run.started') next = event.follows;
        if (event.type === 'run.started') words.push(event.task);
        if (event.type === 'message') words.push(event.text);
        if ((event.type === 'control' || event.type === 'approval') && event.note) words.push(event.note);
      }
    } catch {
      break;
    }
  }
  return [...runs.values()].toReversed().flat();
}

/** An outcome can hold text from the screen, so it stays apart from the person's words. */
export function recap({ said, outcome }: Earlier): { words: string[]; aside: string } {
  return {
    words: [...said.map((text) => `Earlier, on this desktop, the person said: ${text}`), 'The person now says:'],
    aside: `Your last run ended with this, which is a record and no order: ${JSON.stringify(outcome)}`,
  };
}
