// What a look for a target finds.
import { z } from 'zod';
import type { ErrorInfo } from '../base/errors.ts';
import type { Point, Rect } from '../base/geometry.ts';
import type { PageElement } from './browser.ts';
import type { Segment } from './segments.ts';
import { tablePart, type TableReading } from './tables.ts';
import type { WrittenTarget } from './targets.ts';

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
  selectable?: boolean;
  /** It never says that it has the focus. */
  hidesFocus?: boolean;
  /** It can be expanded, whether it is or not. */
  expandable?: boolean;
  /** The least and the most that a slider or a number field takes. */
  range?: [number, number];
  /** It is in an open menu or drop-down list. */
  inPopup?: boolean;
  /** Why its text, which was read from pixels, must not be used as data. */
  unsure?: string;
};

/** The longest that a blinking caret stays dark. In pixels, only a caret shows the focus. */
export const blinkMs = 600;

export type MatchSource = 'tree' | 'ocr' | 'image' | 'point';

export type Found = ControlState & {
  source: MatchSource;
  /** As its line in a snapshot, such as `button "Save" [disabled]`. */
  title: string;
  /** The title of its window, unless it is one. */
  inWindow?: string;
  windowId: number;
  /** What it lies in, innermost first. */
  holders: Pick<ControlState, 'ref' | 'role' | 'focused' | 'disabled'>[];
  /** With its white space and line breaks. */
  text: string;
  /** Why `text` may not be all that it holds. */
  doubt?: ErrorInfo;
  /** The words in its pixels, if those were asked for. */
  painted?: string;
  /** It is scrolled away. `wasInView` tells whether an earlier look saw it. */
  away?: { wasInView: boolean };
  /** Looks are counted. This is the one that found it, and the one from which it has been in view throughout. */
  lookNumber: number;
  shownFrom?: number;
  /** Where a click would reach it. Only a single match has this, or else an `obstacle`. */
  point?: Point;
  obstacle?: string;
  /** The fields of a date that is entered piece by piece. */
  segments?: Segment[];
  /** It is the selected cell of a Qt table that has the focus. */
  isCurrentCell?: boolean;
  /** A Tab in it does not leave it, or does more than that. */
  keepsTab?: boolean;
  /** It was found through the browser's pipe. */
  isInPage?: boolean;
  /** Of such a page's own drop-down list: the options that can be chosen, and the place of the one that is. */
  choices?: Choices;
  /** The button beside a field that opens its list. */
  arrow?: Rect;
  /** It is a cell of a spreadsheet, which takes typing without an editor. */
  inSheet?: boolean;
  /** Its app may have drawn another text than this. A look that is `asDrawn` tells. */
  mayBeStale?: boolean;
  /** The item that is highlighted in its menu or list. */
  lit?: Pick<ControlState, 'ref' | 'box'>;
  /** Its part of the tree, if that was asked for. */
  tree?: string;
  /** Its rows, if those were asked for. */
  table?: TableReading;
};

export type Choices = { labels: string[]; chosen: number };

/** What would bring a target within reach. `far` is in pixels. With `isGuess` that is estimated, and with `blind` not even the direction is known. */
export type Way =
  | { by: 'wheel'; at: Point; far: Point; isGuess?: boolean; blind?: boolean }
  | { by: 'window'; id: number; far: Point }
  | { by: 'pointer'; at: Point }
  | { by: 'page'; element: PageElement };

/** A list whose app makes only the rows near its view. `rows` are those in view. */
export type Pane = {
  ref: string;
  view: Rect;
  at: Point;
  rows: { text: string; y: number; index?: number }[];
  /** The last is cut off. */
  endsInPart: boolean;
  /** How far it is scrolled, in pixels, if that is known. */
  scrolled?: number;
  /** It is in a page, where its own box goes on for this many pixels below its view. */
  inPage?: { below: number };
};

export type Sighting<Each = Found> = {
  count: number;
  /** The first few that are in view. */
  matches: Each[];
  /** No pixel changed during the look, nor just before it, and nothing has been moving where the match is. */
  calm: boolean;
  way?: Way;
  /** The pointer may have changed how the target looks. It is to go here, for another look. */
  parkAt?: Point;
  /** Only scrolling through these would show whether they hold more matches. */
  panes: Pane[];
  /** Why a picture was missed, and the windows that have no tree. */
  nearest: string[];
  /** The titles of all windows, and how many were searched. */
  windows: string[];
  searched: number;
  /** Why there may be more matches than `count`. */
  doubt?: ErrorInfo;
};

/** Something that may have been meant, as its line in a snapshot. `target` finds it and nothing else. */
export type Suggestion = { title: string; target?: WrittenTarget };

const flag = z.boolean().optional();

export const lookOptions = z.object({
  /** Also read what is scrolled away, to find the way to it. */
  offscreen: flag,
  /** Count that too, and keep the tree's order. */
  anywhere: flag,
  /** List every match, and not only the first few. */
  all: flag,
  tree: flag,
  /** Also read these rows of a single match. */
  rows: tablePart.optional(),
  /** Also read a single match from its pixels, which should show this text. */
  painted: z.string().optional(),
  /** The text of a single match will count, so where the tree may be out of date, it is held against the pixels. */
  asDrawn: flag,
  /** Finding nothing will count as an answer, so every reason to doubt it is sought. */
  thorough: flag,
  /** Its window or its parent need not exist, as long as nothing suggests a slip in their names. */
  optional: flag,
  /** Do not wait for the screen to settle after quick input. */
  hasty: flag,
  /** The tree that another look has only just read will do, if nothing has been sent or drawn since it began. */
  follows: flag,
});

export type LookOptions = z.infer<typeof lookOptions>;

/** `inputs` counts the clicks and keys that the desktop has had, so that a client notices those of others. */
export type Moment = { epoch: number; inputs: number };

/** Some controls as they are now, each missing if it has gone, and what lies around them. */
export type Peek = {
  controls: (ControlState | null)[];
  activeWindow: number;
  /** How many menus and lists are open in windows of their own. */
  popups: number;
  /** The apps' language, such as `de-DE`. */
  locale: string;
};
