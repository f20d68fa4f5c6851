// The words that the windows show before an input. A recording learns from them where a value came from, and what a step did.
import type { WrittenTarget } from './targets.ts';

export type ShownText = {
  /** Empty only for a field that has a caption. */
  text: string;
  window: number;
  ref: string;
  role: string;
  /** A field's caption. */
  label?: string;
  /** All that is in one row has the same. Outside a table, a row is whatever is level. */
  row?: string;
  column?: string;
  /** For a cell under no heading: its place among the cells of its row, which include the empty ones. */
  among?: { nth: number; count: number };
  /** The nearest words on these sides, for a text that has neither a label nor a column. */
  left?: string;
  above?: string;
  /** It is in a table, a list or a tree. */
  inList?: true;
  /** It is in a status bar or an alert. */
  inNotice?: true;
  /** It is in a dialog that is drawn within its window. */
  inDialog?: true;
  editable?: true;
  inPopup?: true;
  /** It is ticked, or it is the open tab. */
  isOn?: true;
  /** It was read from pixels. */
  isSeen?: true;
};

/** Where a control lies in a table, a list, or a line of controls. */
export type RowFacts = Pick<ShownText, 'row' | 'column' | 'inList'> & {
  /** The reference of its table, list or tree. */
  list?: string;
  inSheet?: true;
  /** For each text in its row that leads to this very control, the target that does once it has that text as its `row`. */
  byKey: { key: string; target: WrittenTarget }[];
};

export const shownLimits = { texts: 1500, characters: 4000, keysInARow: 24 } as const;
