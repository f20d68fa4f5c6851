// What a look for a target finds.
import type { ErrorInfo } from '../base/errors.ts';
import type { Point, Rect } from '../base/geometry.ts';

/** What the tree says of one control. */
export type ControlState = {
  /** Stays the same for as long as the object lives. */
  ref: string;
  role: string;
  name: string;
  /** The caption of a field: the one that the app names, or else the nearest to its left or above it. */
  label?: string;
  /** A field's content, a cell's, or a paragraph's words. Never a password. */
  value?: string;
  /** How many characters a password field holds. */
  passwordLength?: number;
  box: Rect;
  disabled?: boolean;
  checked?: boolean | 'mixed';
  selected?: boolean;
  expanded?: boolean;
  focused?: boolean;
  editable?: boolean;
  multiLine?: boolean;
  /** It is in an open menu or drop-down list. */
  inPopup?: boolean;
};

export type MatchSource = 'tree' | 'ocr' | 'image' | 'point';

export type Found = ControlState & {
  source: MatchSource;
  /** As its line in a snapshot, such as `button "Save" [disabled]`. */
  title: string;
  /** The title of its window, unless it is one. */
  inWindow?: string;
  text: string;
  /** Why `text` may not be all that it holds. */
  doubt?: ErrorInfo;
  /** The words in its pixels, if those were asked for. */
  painted?: string;
  /** Where a click would reach it. Only a single match has this, or else an `obstacle`. */
  point?: Point;
  obstacle?: string;
  /** Its part of the tree, if that was asked for. */
  tree?: string;
};

/** With `blind`, the app does not say where the node is, so the way is a guess and the step is less than a page. */
export type Scroll = Point & { dx: number; dy: number; blind: boolean };

export type Sighting<Each = Found> = {
  count: number;
  /** The first few that are in view. */
  matches: Each[];
  /** No pixel changed during the look, nor just before it, and nothing has been moving where the match is. */
  calm: boolean;
  /** With no match in view: a turn of the wheel that would bring one nearer. */
  scroll?: Scroll;
  nearest: string[];
  /** The titles of all windows, and how many were searched. */
  windows: string[];
  searched: number;
  /** Why there may be more matches than `count`. */
  doubt?: ErrorInfo;
};

export type LookOptions = {
  offscreen?: boolean;
  tree?: boolean;
  /** Also read a single match by OCR. */
  painted?: boolean;
  /** Finding nothing will count as an answer, so windows without a tree are read for signs of it. */
  thorough?: boolean;
};
