// Reads a trace a part at a time, also one that is still growing or was cut off.
import { join } from 'node:path';
import { DeskhandError } from '../base/errors.ts';
import { readInput } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import type { TraceEvent } from './events.ts';

const partBytes = 1 << 16;

export class TraceReader {
  readonly #path: string;
  #offset = 0;
  #rest = Buffer.alloc(0);

  constructor(folder: string) {
    this.#path = join(folder, 'trace.jsonl');
  }

  /** The whole lines written since the last call. A line that is no event, as a full disk leaves, is left out. */
  async *events(): AsyncGenerator<TraceEvent> {
    for (;;) {
      const end = this.#rest.indexOf('\n');
      if (end === -1) {
        const part = await readInput(this.#path, { start: this.#offset, maxBytes: partBytes });
        if (part.length === 0) return;
        this.#offset += part.length;
        this.#rest = Buffer.concat([this.#rest, part]);
        continue;
      }
      const event = parseLine(this.#rest.toString('utf8', 0, end));
      this.#rest = this.#rest.subarray(end + 1);
      if ((event?.type === 'run.started' || event?.type === 'run.resumed') && event.version !== 1) {
        throw new DeskhandError('usage', `${this.#path} was written by a newer deskhand: upgrade to read it.`);
      }
      if (event) yield event;
    }
  }
}

/** For those who stop at a run's end: an ending that was followed by more is left out. `run.resumed` tells of it. */
export async function* withOneEnding(events: AsyncIterable<TraceEvent>): AsyncGenerator<TraceEvent | undefined> {
  let ending: TraceEvent | undefined;
  for await (const event of events) {
    // Its place stays, as clients go by a line's number.
    if (ending) yield undefined;
    ending = event.type === 'run.ended' ? event : undefined;
    if (!ending) yield event;
  }
  if (ending) yield ending;
}

function parseLine(line: string): TraceEvent | undefined {
  const event = parseJson(line.replace(/^\ufeff/, '')) as TraceEvent | null | undefined;
  return typeof event?.type === 'string' ? event : undefined;
}
