// trace.jsonl, without the passwords that were typed. A password is known only once it is typed, so earlier lines
// are written again. Each keeps its length, as readers follow the file by their place in it.
import { dirname, join } from 'node:path';
import { DeskhandError } from '../base/errors.ts';
import { factsOf, readInput, writeOutput } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { leastCharacters, type Passwords, replacing } from '../protocol/passwords.ts';
import type { TraceEvent } from './events.ts';
import { stillGoing } from './lease.ts';

type WrittenLine = { event: TraceEvent; start: number; written: Buffer; unsure: string[]; isFinal?: boolean };

/** Fields that hold our own words and names, which readers go by, and what a flow finds its controls by. */
const fixedFields =
  /^(type|at|status|kind|decision|holder|source|outcome|screen|screenshot|model|follows|runId|settings|guards|secrets|schema|reference|desktop|inputMark|keys|button|hold|secret|ref|role|target|place|spot|title|menus|verdict|stopped|frame)$/;

function isFixed(key: string, holder: object): boolean {
  if (key === 'code') return 'message' in holder;
  if (key === 'name') return 'type' in holder || 'target' in holder;
  return key === 'checks' ? 'task' in holder : fixedFields.test(key);
}

/** Fields that hold what the screen showed, which may be a password that is yet to be typed. */
const seenFields = /^(shown|byKey|caption)$/;

/** A copy in which each free text has gone through `hide`. With `only`, those within such fields. */
export function withTextsHidden<Value>(value: Value, hide: (text: string) => string, only?: RegExp): Value {
  // The names within variables, a tool's input and a run's output are not ours.
  const convert = (each: unknown, isOurs: boolean, isMeant: boolean): unknown => {
    if (typeof each === 'string') return isMeant ? hide(each) : each;
    if (Array.isArray(each)) return each.map((item) => convert(item, isOurs, isMeant));
    if (typeof each !== 'object' || each === null) return each;
    const fields = Object.entries(each).map(([key, inner]: [string, unknown]) => [
      key,
      isOurs && isFixed(key, each)
        ? inner
        : convert(inner, isOurs && !/^(vars|input|output)$/.test(key), isMeant || only?.test(key) === true),
    ]);
    return Object.fromEntries(fields);
  };
  return convert(value, true, !only) as Value;
}

/** A short text is left out only where it stands alone or in quotes. */
function leavingOut(texts: string[]): (text: string) => string {
  const withoutLong = replacing(texts, '…');
  const withoutShort = (text: string, short: string): string => {
    const stars = '*'.repeat(short.length);
    return text === short ? stars : text.replaceAll(`"${short}"`, `"${stars}"`).replaceAll(`'${short}'`, `'${stars}'`);
  };
  return (text) => texts.filter(({ length }) => length < leastCharacters).reduce(withoutShort, withoutLong(text));
}

/** A short text that an action typed in the open before it was a password stays, as a saved flow needs it. */
const isFinalKind = ({ type }: TraceEvent): boolean =>
  type === 'action.started' || type === 'context' || type === 'screen';

/** Those that are whole, and as we write them. */
function linesIn(content: Buffer): WrittenLine[] {
  const lines: WrittenLine[] = [];
  for (let start = 0, end = 0; (end = content.indexOf(10, start) + 1) > 0; start = end) {
    const written = content.subarray(start, end);
    const text = written.toString().replace(/ *\n$/, '');
    const event = parseJson(text) as TraceEvent | null | undefined;
    if (event && JSON.stringify(event) === text)
      lines.push({ event, start, written, unsure: [], isFinal: isFinalKind(event) });
  }
  return lines;
}

export class TraceFile {
  readonly #path: string;
  readonly #passwords: Passwords;
  readonly #lines: WrittenLine[];
  #bytes: number;
  #isTorn: boolean;
  #version = 0;
  #failure: unknown;
  /** The texts that the model is about to type, and the lines that have been written without them. */
  #unsure: { texts: string[]; lines: WrittenLine[] } = { texts: [], lines: [] };

  /** With `earlier`, it goes on after that content of the file, which changes only to hide a password. */
  constructor(folder: string, passwords: Passwords, earlier: Buffer = Buffer.alloc(0)) {
    this.#lines = linesIn(earlier);
    this.#bytes = earlier.length;
    this.#isTorn = earlier.length > 0 && earlier.at(-1) !== 10;
    this.#path = join(folder, 'trace.jsonl');
    this.#passwords = passwords;
  }

  /** The model's words may quote these before it is known where they go, so they are left out for now. */
  expectTyping(texts: string[]): void {
    this.#unsure = { texts, lines: [] };
  }

  /** These were no passwords, or are known as such by now. The end of the trace puts them back. */
  clear(isCleared: (text: string) => boolean): void {
    const unsure = this.#unsure;
    const isShortPassword = (text: string): boolean => text.length < leastCharacters && this.#passwords.wasTyped(text);
    unsure.texts = unsure.texts.filter((text) => isShortPassword(text) || !isCleared(text));
    for (const line of unsure.lines) line.unsure = unsure.texts;
  }

  /** `shown` is the event as it may be told to others. Calls of `write` must not overlap. */
  prepare(event: TraceEvent): { shown: TraceEvent; write: () => Promise<void> } {
    const quotes = event.type === 'turn' || event.type.startsWith('tool.');
    const line: WrittenLine = { event, start: 0, written: Buffer.alloc(0), unsure: quotes ? this.#unsure.texts : [] };
    if (quotes) this.#unsure.lines.push(line);
    const shown = this.#shown(line);
    return { shown, write: () => this.#append(line, shown) };
  }

  #shown({ event, unsure, isFinal }: WrittenLine): TraceEvent {
    const leaveOut = leavingOut(unsure);
    const earlier = isFinal ? withTextsHidden(event, (text) => this.#passwords.hideLong(text)) : event;
    return withTextsHidden(earlier, (text) => leaveOut(this.#passwords.hide(text)), isFinal ? seenFields : undefined);
  }

  /** A process that was only held up may find that its run has been resumed. It then acts and writes no more. */
  async assertAlone(): Promise<void> {
    if (this.#failure instanceof DeskhandError && this.#failure.code === 'busy') throw this.#failure;
    if (((await factsOf(this.#path))?.bytes ?? 0) <= this.#bytes) return;
    this.#failure = stillGoing(dirname(this.#path));
    throw this.#failure;
  }

  /** A full disk can take half a line. Nothing may follow that, so the file reads as a trace that was cut off. */
  async #append(line: WrittenLine, shown: TraceEvent): Promise<void> {
    if (this.#failure) throw this.#failure;
    const { type } = line.event;
    await this.assertAlone();
    const gap = Buffer.from(this.#isTorn ? '\n' : '');
    this.#bytes += gap.length;
    this.#isTorn = false;
    const isFinal = isFinalKind(line.event);
    const length = Buffer.byteLength(JSON.stringify(isFinal ? shown : line.event));
    Object.assign(line, { start: this.#bytes, written: padded(shown, length) }, isFinal && { event: shown, isFinal });
    this.#lines.push(line);
    this.#bytes += line.written.length;
    try {
      await writeOutput(this.#path, Buffer.concat([gap, line.written]), { append: true });
      if (type === 'run.ended' || this.#version !== this.#passwords.version) await this.#revise();
    } catch (error) {
      this.#failure = error;
      throw error;
    }
  }

  async #revise(): Promise<void> {
    this.#version = this.#passwords.version;
    let file: Buffer | undefined;
    for (const line of this.#lines) {
      const now = padded(this.#shown(line), line.written.length - 1);
      if (now.equals(line.written)) continue;
      file ??= await readInput(this.#path);
      now.copy(file, line.start);
      line.written = now;
    }
    if (file) await writeOutput(this.#path, file);
  }
}

/** No mark is longer than the text that it stands for. */
function padded(event: TraceEvent, bytes: number): Buffer {
  const json = JSON.stringify(event);
  return Buffer.from(`${json}${' '.repeat(bytes - Buffer.byteLength(json))}\n`);
}
