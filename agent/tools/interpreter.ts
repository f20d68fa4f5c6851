// A run's line to its bash, Python or Node, which runs beside the desktop. What comes back is output, with messages among it:
// each is the call's mark and then one line.
import { randomUUID } from 'node:crypto';
import type { Computer } from '../../protocol/computer.ts';
import type { ProgramKind } from '../../protocol/programs.ts';
import { unlessTakeover } from '../../protocol/takeover.ts';
import type { ToolContext } from './tool.ts';

/** For one call. */
export const programLimits = {
  /** Only the program's own time: not that of its actions, nor any spent waiting for a person. */
  seconds: 120,
  printedCharacters: 10_000_000,
  shownCharacters: 30_000,
  messageCharacters: 32_000_000,
};

export type ProgramEvent =
  | { kind: 'message'; text: string }
  | { kind: 'ended'; how: string }
  /** A person has had the desktop, and has handed it back. */
  | { kind: 'takeover' }
  | { kind: 'time' }
  | { kind: 'output' };

const waitMs = 250;
const charactersPerWrite = 150_000;

export class Interpreter {
  readonly #kind: ProgramKind;
  #running: { computer: Computer; id: string } | undefined;

  constructor(kind: ProgramKind) {
    this.#kind = kind;
  }

  /** Starts the program if it is not running. */
  async begin(context: ToolContext): Promise<Exchange> {
    const { computer } = context;
    this.#running ??= { computer, id: await computer.query('startProgram', { kind: this.#kind }) };
    return new Exchange(this.#running.id, context, this.#kind === 'playwright');
  }

  /** Ends the program and all that it has started. */
  async end(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    await running?.computer.query('endProgram', { id: running.id });
  }
}

export class Exchange {
  readonly mark = `\u001e${randomUUID()}:`;
  /** How much longer the program may run. */
  leftMs = programLimits.seconds * 1000;
  readonly #id: string;
  readonly #context: ToolContext;
  /** Its work does not come by here, so the desktop holds it in a pause, and a message is like a takeover. */
  readonly #actsAlone: boolean;
  #epoch: number | undefined;
  #unread = '';
  #output = '';
  #ended: string | undefined;

  constructor(id: string, context: ToolContext, actsAlone: boolean) {
    this.#id = id;
    this.#context = context;
    this.#actsAlone = actsAlone;
  }

  /** How the program has ended since its last call, if it has. */
  async endedAlready(): Promise<string | undefined> {
    const { text, ended } = await this.#context.computer.query('readProgram', { id: this.#id, waitMs: 0 });
    this.#unread += text;
    return ended;
  }

  /** The first write fails if a person holds the desktop. Once anything has gone out, the rest waits for them. */
  async write(text: string): Promise<void> {
    const { computer, people } = this.#context;
    for (let at = 0; at < text.length; ) {
      // A character that takes two units stays whole.
      const end = at + charactersPerWrite + ((text.codePointAt(at + charactersPerWrite - 1) ?? 0) > 0xffff ? 1 : 0);
      const writing = computer.query('writeProgram', { id: this.#id, text: text.slice(at, end) });
      const epoch = await (this.#epoch === undefined ? writing : writing.catch(unlessTakeover));
      this.#epoch ??= epoch;
      if (epoch === undefined) await people.observe();
      else at = end;
    }
  }

  interrupt(): Promise<void> {
    return this.#context.computer.query('interruptProgram', { id: this.#id });
  }

  async next(): Promise<ProgramEvent> {
    const { computer, people, signal } = this.#context;
    for (;;) {
      signal.throwIfAborted();
      const text = this.#takeMessage();
      const { printedCharacters, messageCharacters } = programLimits;
      if (this.#output.length > printedCharacters || this.#unread.length > messageCharacters) return { kind: 'output' };
      if (text !== undefined) return { kind: 'message', text };
      if (this.#ended) return { kind: 'ended', how: this.#ended };
      if (this.leftMs <= 0) return { kind: 'time' };
      if (this.#actsAlone) await people.untilResumed();
      if (this.#actsAlone && people.hasNews) return { kind: 'takeover' };
      // The program may be waiting for a request that a guard holds for a person.
      await people.guards.catchUp();
      const start = performance.now();
      const heard = await computer.query('readProgram', { id: this.#id, waitMs }).catch(unlessTakeover);
      this.leftMs -= performance.now() - start;
      this.#unread += heard?.text ?? '';
      this.#ended = heard?.ended;
      if (heard && heard.epoch === this.#epoch) continue;
      this.#epoch = (await people.observe()).epoch;
      return { kind: 'takeover' };
    }
  }

  /** What was printed, or its start and end. Secrets go first, as a cut could leave a part of one. */
  async output(): Promise<string> {
    const all = this.#unread.startsWith(this.mark) ? this.#output : this.#output + this.#unread;
    const { shownCharacters: most } = programLimits;
    const scrub = (text: string): Promise<string> => this.#context.people.scrub(text);
    if (all.length <= most) return all.replace(/\n$/, '');
    const [head, tail] = await Promise.all([scrub(all.slice(0, most)), scrub(all.slice(-most))]);
    const gap = `\n[${all.length - most} characters are left out here.]\n`;
    return `${head.slice(0, most / 2)}${gap}${tail.slice(-most / 2)}`.toWellFormed().replace(/\n$/, '');
  }

  #takeMessage(): string | undefined {
    const at = this.#unread.indexOf(this.mark);
    // The end of what has come may be the start of a mark.
    const printed = at === -1 ? Math.max(this.#unread.length - this.mark.length, 0) : at;
    this.#output += this.#unread.slice(0, printed);
    this.#unread = this.#unread.slice(printed);
    const end = at === -1 ? -1 : this.#unread.indexOf('\n');
    if (end === -1) return undefined;
    const message = this.#unread.slice(this.mark.length, end);
    this.#unread = this.#unread.slice(end + 1);
    return message;
  }
}

/** Completes "It …", for news that ends a call before its time. */
export function describeCut(news: Extract<ProgramEvent, { kind: 'ended' | 'time' | 'output' }>): string {
  if (news.kind === 'ended') return news.how;
  const { seconds, printedCharacters } = programLimits;
  return `was stopped after ${news.kind === 'time' ? `${seconds} s` : `printing ${printedCharacters} characters`}`;
}

export const paragraphs = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n\n');
