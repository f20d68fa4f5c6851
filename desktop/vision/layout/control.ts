// Something on the screen, as its pixels show it.
import type { Point, Rect } from '../../../base/geometry.ts';
import type { Phrase } from '../text/phrases.ts';

/** `handle` is where a click works it, if that is not its middle. */
export type Control = {
  role: 'text' | 'img' | 'button' | 'textbox' | 'combobox' | 'listbox' | 'checkbox' | 'radio' | 'tab' | 'slider';
  box: Rect;
  phrases: Phrase[];
  children?: Control[];
  handle?: Point;
  checked?: boolean | 'mixed';
  selected?: boolean;
  multiLine?: boolean;
  hasCaret?: boolean;
};
