// What one look reads of a table, a list or a tree.
import { z } from 'zod';
import type { ErrorInfo } from '../base/errors.ts';
import type { Point, Rect } from '../base/geometry.ts';

export const mostRows = 100_000;
export const mostCells = 2_000_000;

/** `all` the rows that the app has made, only its `ends`, those `shown`, or a spreadsheet's from A1 to a cell. */
export const tablePart = z.union([
  z.enum(['all', 'ends', 'shown']),
  z.object({ to: z.string().regex(/^[A-Z]{1,3}\d{1,7}$/) }),
]);
export type TablePart = z.infer<typeof tablePart>;

export type TableRow = {
  /** A password is `null`. */
  cells: (string | null)[];
  /** From the top of the table's view. It is estimated where the app gives no place. */
  y: number;
  height: number;
  /** Its number in the whole table, if a page gives that. Chromium leaves it out where it is the row's place in the tree. */
  index?: number;
  /** The app's object for it. */
  id?: string;
  /** It is a branch of a tree, and is closed. */
  isClosed?: boolean;
  /** It is one cell that spans all columns. */
  isBanner?: boolean;
  /** It was seen in pixels, and an edge may cut through it. */
  isCut?: boolean;
};

/** A formula that gives either nothing or an error. `nextName` is that of the cell to its right. */
export type BlankFormula = { row: number; column: number; name: string; nextName: string };

export type TableView = {
  /**
   * A `counted` table tells how many rows it has, and gives any of them. A `page` has made all its rows, or only some.
   * Of one that is `drawn`, or `seen` in pixels, only the rows in view are known.
   */
  kind: 'counted' | 'page' | 'drawn' | 'seen' | 'sheet';
  /** Empty where a column has none. */
  headings: string[];
  rows: TableRow[];
  /** Grows with the rows that the app has made, whichever part is read. */
  size: number;
  /** How many rows a page says that there are at least, on all its pages. */
  total?: number;
  /** Where its rows show, and where the wheel scrolls them and changes nothing else. */
  view: Rect;
  at: Point;
  /** How far it is scrolled, in pixels, if that is known. */
  scrolled?: number;
  /** How much further it is known to go, at least. */
  unscrolled?: number;
  /** In Qt, where each column is: -1 left of the view, 0 in it, 1 right of it. One that reads as empty must be seen. */
  sides?: number[];
  /** Where its rows begin, if they were seen in pixels. */
  left?: number;
  /** It, or something near it, says that rows are on their way. */
  isLoading?: boolean;
  /** What keeps the wheel from it. */
  obstacle?: string;
  blankFormulas?: BlankFormula[];
};

/** A table that cannot be read now gives the reason. */
export type TableReading = TableView | ErrorInfo;

/** What an app shows in place of a row that it has yet to fetch. */
export const isPlaceholder = (text: string | null): boolean =>
  /^\s*((loading|fetching)( \p{L}+){0,2}|please wait) ?(…|\.\.\.)\s*$/iu.test(text ?? '');

export const isBlank = ({ cells }: Pick<TableRow, 'cells'>): boolean => cells.every((text) => text?.trim() === '');
