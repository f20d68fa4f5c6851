// The `getBy…` methods, which a desktop, a window and a locator all have.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { codeOf, usageError } from '../base/errors.ts';
import { nearest } from '../base/suggest.ts';
import { roleNames } from '../protocol/roles.ts';
import type { Matcher, Target } from '../protocol/targets.ts';

export type ExactOption = {
  /** Match the whole text, in the same letter case. By default any part of it will do, in any case. */
  exact?: boolean;
};

export type TableOptions = {
  /** It is in the row that has a cell of exactly this text. */
  row?: string | RegExp;
  /** The heading of the only column in which `row` is looked for. */
  keyColumn?: string | RegExp;
  /** It is under this heading. */
  column?: string | RegExp;
};

export type RoleOptions = ExactOption & TableOptions & { name?: string | RegExp; description?: string | RegExp };

export function toMatcher(text: string | RegExp, { exact = false }: ExactOption = {}): Matcher {
  return typeof text === 'string'
    ? { text, mode: exact ? 'whole' : 'part' }
    : { source: text.source, flags: text.flags };
}

function inTable({ row, keyColumn, column }: TableOptions = {}): Target {
  const exactly = (text?: string | RegExp): Matcher | undefined =>
    text === undefined ? undefined : toMatcher(text, { exact: true });
  return { row: exactly(row), keyColumn: exactly(keyColumn), column: exactly(column) };
}

export abstract class Scope<Found> {
  /** @internal Finds a target as flows give it, within this scope. */
  protected abstract find(target: Target): Found;

  getByRole(role: string, { name, description, ...options }: RoleOptions = {}): Found {
    if (!roleNames.includes(role))
      throw usageError(`There is no role "${role}". Did you mean "${nearest(role, roleNames)[0]}"?`);
    const [named, described] = [name, description].map((text) =>
      text === undefined ? undefined : toMatcher(text, options),
    );
    return this.find({ role, name: named, description: described, ...inTable(options) });
  }

  /** A table's cell, whatever its toolkit calls it. With only a `row`, the cell that has that text. */
  getByCell(place: TableOptions): Found {
    if (place.row === undefined && place.column === undefined)
      throw usageError('getByCell needs a row, a column or both.');
    return this.find(inTable(place));
  }

  /** By its description or its tooltip. */
  getByTitle(text: string | RegExp, options?: ExactOption): Found {
    return this.find({ description: toMatcher(text, options) });
  }

  /** By its accessible id, which in a page is the element's `id`. */
  getByTestId(id: string): Found {
    return this.find({ id });
  }

  /** By a CSS selector, in the page that the desktop's browser has in front, with its frames and open shadow roots. */
  locator(css: string): Found {
    if (css.trim() === '') throw usageError('The selector is empty. Give one such as "#total".');
    return this.find({ css });
  }

  /** A field, by its own name or else by the nearest caption to its left or above it. */
  getByLabel(label: string | RegExp, options?: ExactOption & TableOptions): Found {
    return this.find({ label: toMatcher(label, options), ...inTable(options) });
  }

  /** In the tree first; where there is none, by OCR. */
  getByText(text: string | RegExp, options?: ExactOption & TableOptions): Found {
    return this.find({ text: toMatcher(text, options), ...inTable(options) });
  }

  /** A PNG, or its path, cut from a screenshot at full size. */
  getByImage(image: string | Uint8Array): Found {
    if (typeof image !== 'string')
      return this.find({ imageName: '(given)', image: Buffer.from(image).toString('base64') });
    try {
      return this.find({ imageName: basename(image), image: readFileSync(image, 'base64') });
    } catch (error) {
      throw usageError(`Cannot read the image ${image} (${codeOf(error)}).`, error);
    }
  }
}
