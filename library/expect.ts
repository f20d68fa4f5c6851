// Assertions that look again until they hold. They are plain promises, so any test runner can use them.
import { basename, dirname, join } from 'node:path';
import { codeOf, DeskhandError, usageError } from '../base/errors.ts';
import { factsOf, readInput, writeOutput } from '../base/files.ts';
import type { Rect } from '../base/geometry.ts';
import { quoteUpTo, tidy } from '../base/text.ts';
import type { LookOptions } from '../protocol/matches.ts';
import { describeLine, firstMissing, parseTree } from './aria-pattern.ts';
import type { Desktop } from './desktop.ts';
import { Locator } from './locator.ts';
import { compare, masked, type Tolerance } from './pictures.ts';
import { cannotTell, type Match, notOne, type Seen } from './seen.ts';
import { NotYet, type TimeoutOption } from './waiter.ts';

export type ScreenshotOptions = TimeoutOption &
  Tolerance & {
    /** What may differ. A locator masks each of its matches. */
    mask?: (Locator | Rect)[];
    /** Write the file in place of comparing. The default is whether DESKHAND_UPDATE_SNAPSHOTS is 1. */
    update?: boolean;
    /** Where `-actual.png` and `-diff.png` go on a failure. The default is beside the file. */
    outDir?: string;
  };

/** `holds` is the positive form's verdict. `seen` says why, in either case. */
type Verdict = { holds: boolean; seen: string; details?: string[] };

const unseenCodes = new Set(['not_responding', 'no_tree']);

const show = (text: string | RegExp): string => (typeof text === 'string' ? quoteUpTo(300, text) : String(text));

export class Assertions {
  readonly #subject: Locator | Desktop;
  readonly #negated: boolean;

  constructor(subject: Locator | Desktop, negated = false) {
    this.#subject = subject;
    this.#negated = negated;
  }

  get not(): Assertions {
    return new Assertions(this.#subject, !this.#negated);
  }

  /** At least one match is in view. */
  toBeVisible(options?: TimeoutOption): Promise<void> {
    const judge = (seen: Seen): Verdict =>
      seen.matches[0] ? { holds: true, seen: `found ${seen.matches[0].summary}` } : { ...notOne(seen), holds: false };
    return this.#ofMatches('be visible', options, judge, { thorough: this.#negated });
  }

  toHaveCount(count: number, options?: TimeoutOption): Promise<void> {
    const judge = ({ count: found, matches, doubt }: Seen): Verdict | NotYet =>
      doubt && found <= count
        ? cannotTell(doubt)
        : { holds: found === count, seen: `found ${found}`, details: matches.map(({ summary }) => `- ${summary}`) };
    return this.#ofMatches(`have ${count} matches`, options, judge, { thorough: (count === 0) !== this.#negated });
  }

  /** All of its text, with runs of white space as one space. */
  toHaveText(expected: string | RegExp, options?: TimeoutOption): Promise<void> {
    return this.#ofText(`have the text ${show(expected)}`, options, (text) => ({
      holds: typeof expected === 'string' ? tidy(text) === tidy(expected) : text.search(expected) !== -1,
      seen: `its text is ${show(text)}`,
    }));
  }

  toContainText(expected: string, options?: TimeoutOption): Promise<void> {
    return this.#ofText(`contain the text ${show(expected)}`, options, (text) => ({
      holds: tidy(text).includes(tidy(expected)),
      seen: `its text is ${show(text)}`,
    }));
  }

  toHaveValue(expected: string | RegExp, options?: TimeoutOption): Promise<void> {
    return this.#ofOne(`have the value ${show(expected)}`, options, ({ value, summary }) => {
      if (value === undefined) return new NotYet(`${summary} has no value that can be read`);
      return {
        holds: typeof expected === 'string' ? value === expected : value.search(expected) !== -1,
        seen: `its value is ${show(value)}`,
      };
    });
  }

  toBeChecked(options?: TimeoutOption): Promise<void> {
    return this.#ofOne('be checked', options, ({ checked, summary }) =>
      checked === undefined
        ? new NotYet(`${summary} cannot be checked`)
        : { holds: checked === true, seen: `found ${summary}` },
    );
  }

  toBeEnabled(options?: TimeoutOption): Promise<void> {
    return this.#ofOne('be enabled', options, ({ disabled, source, summary }) =>
      source === 'tree'
        ? { holds: !disabled, seen: `found ${summary}` }
        : new NotYet('pixels do not tell whether it is enabled'),
    );
  }

  /** The pattern's lines must appear in its order and nesting. Names and values can be /regular expressions/. */
  async toMatchAriaSnapshot(pattern: string, options?: TimeoutOption): Promise<void> {
    const lines = parseTree(pattern);
    if (lines.length === 0)
      throw usageError('The snapshot is empty, so it would match anything. Give at least one line.');
    const subject = this.#subject;
    const judge = (tree: string): Verdict => {
      const missing = firstMissing(lines, parseTree(tree));
      const details = ['The tree:', ...tree.trimEnd().split('\n').slice(0, 80)];
      return {
        holds: !missing,
        seen: missing ? `found no ${describeLine(missing)} at its place` : 'it matches',
        details,
      };
    };
    if (subject instanceof Locator) {
      const ofMatch = ({ tree = '', doubt }: Match): Verdict | NotYet =>
        doubt && this.#negated ? cannotTell(doubt) : judge(tree);
      return this.#ofOne('match the snapshot', options, ofMatch, { tree: true });
    }
    return this.#until('match the snapshot', options, async () => {
      const verdict = judge(await subject.waiter.query('snapshot', { refs: false }));
      const doubt = this.#negated && (await subject.find({ role: 'window' }).look()).doubt;
      return doubt ? cannotTell(doubt) : verdict;
    });
  }

  /** `path` is a PNG. If it is missing it is written, and the assertion fails, so that somebody looks at it. */
  async toHaveScreenshot(path: string, options: ScreenshotOptions = {}): Promise<void> {
    const { update = process.env.DESKHAND_UPDATE_SNAPSHOTS === '1', outDir = dirname(path) } = options;
    const exists = await factsOf(path);
    if (!exists && this.#negated)
      throw new DeskhandError('expect_failed', `${path} does not exist, so there is nothing to differ from.`);
    if (!exists || (update && !this.#negated)) {
      await writeOutput(path, await this.#steadyPicture(options));
      if (update) return;
      throw new DeskhandError(
        'expect_failed',
        `${path} did not exist, and has been written. Look at it, and run again.`,
      );
    }
    const expected = await readInput(path);
    let last: { png: Buffer; diff?: () => Promise<Buffer> } | undefined;
    await this.#until(`look like ${path}`, options, async () => {
      const { png, masks } = await this.#picture(options);
      const difference = await compare(expected, png, masks, options);
      last = { png, ...difference };
      return { holds: !difference, seen: difference?.fault ?? 'it looks the same' };
    }).catch(async (error: Error) => {
      if (!last || this.#negated || codeOf(error) !== 'expect_failed') throw error;
      const stem = join(outDir, basename(path).replace(/\.png$/i, ''));
      await writeOutput(`${stem}-actual.png`, last.png);
      if (last.diff) await writeOutput(`${stem}-diff.png`, await last.diff());
      throw new DeskhandError('expect_failed', `${error.message}\n  See ${stem}-${last.diff ? 'diff' : 'actual'}.png`);
    });
  }

  async #picture({ mask = [], timeout }: ScreenshotOptions): Promise<{ png: Buffer; masks: Rect[] }> {
    const subject = this.#subject;
    const origin = subject instanceof Locator ? await subject.boundingBox({ timeout }) : { x: 0, y: 0 };
    const boxes = await Promise.all(
      mask.map(async (each) => (each instanceof Locator ? (await each.look()).matches.map(({ box }) => box) : [each])),
    );
    const masks = boxes
      .flat()
      .map((box) => ({ ...box, x: box.x - Math.max(origin.x, 0), y: box.y - Math.max(origin.y, 0) }));
    return { png: await subject.screenshot(), masks };
  }

  /** Two pictures in a row must agree before one is kept. */
  #steadyPicture(options: ScreenshotOptions): Promise<Buffer> {
    let previous: Buffer | undefined;
    return this.#subject.waiter.until('get a steady picture', options, async () => {
      const { png, masks } = await this.#picture(options);
      const [before, now] = [previous, await masked(png, masks)];
      previous = now;
      return before?.equals(now) ? now : new NotYet('the screen is still changing');
    });
  }

  #ofText(claim: string, options: TimeoutOption | undefined, judge: (text: string) => Verdict): Promise<void> {
    return this.#ofOne(claim, options, ({ text, doubt }) => (doubt ? cannotTell(doubt) : judge(text)));
  }

  #ofOne(
    claim: string,
    options: TimeoutOption | undefined,
    judge: (match: Match) => Verdict | NotYet,
    how?: LookOptions,
  ): Promise<void> {
    return this.#ofMatches(
      claim,
      options,
      (seen) => (seen.count === 1 && seen.matches[0] ? judge(seen.matches[0]) : notOne(seen)),
      how,
    );
  }

  #ofMatches(
    claim: string,
    options: TimeoutOption | undefined,
    judge: (seen: Seen) => Verdict | NotYet,
    how?: LookOptions,
  ): Promise<void> {
    const subject = this.#subject;
    if (!(subject instanceof Locator))
      return Promise.reject(usageError(`Only a locator can ${claim}: give expect one from getByRole or the like.`));
    return this.#until(claim, options, async () => {
      const seen = await subject.look(how);
      return seen.count === 0 && seen.doubt ? cannotTell(seen.doubt) : judge(seen);
    });
  }

  async #until(claim: string, options: TimeoutOption = {}, judge: () => Promise<Verdict | NotYet>): Promise<void> {
    const { waiter } = this.#subject;
    const name = this.#subject instanceof Locator ? String(this.#subject) : 'the desktop';
    await waiter.until(`see ${name} ${this.#negated ? 'not ' : ''}${claim}`, options, async () => {
      const verdict = await judge();
      if (!(verdict instanceof NotYet) && verdict.holds !== this.#negated) return true;
      return new NotYet(
        verdict.seen,
        verdict instanceof NotYet && unseenCodes.has(verdict.code) ? verdict.code : 'expect_failed',
        verdict.details,
      );
    });
    // What is gone because its app has crashed is not what was expected.
    await waiter.checkApps();
  }
}

export function expect(subject: Locator | Desktop): Assertions {
  return new Assertions(subject);
}
