// The columns of the table of steps.
import type { z } from 'zod';
import { type Check, committing, orJust } from './fields.ts';

export type Traits<Args> = {
  /** `input` may make an app store something, also later. A `command` has had its effect when it ends. */
  effect: 'input' | 'command' | 'none';
  /** Whether a model may do it when its target has gone. */
  heals: boolean;
  /** What it does, for editors and the reference. */
  about: string;
  /** The step as a flow has it, without its "- ". */
  example: string;
  /** The key whose value may stand for the whole mapping, as in `click: Save`. */
  short?: [key: string, value: z.ZodType];
  /** The key whose text is typed. Only that can hold a secret. */
  types?: string;
  /** The key that names the variable which it sets. */
  sets?: string;
  usesModel?: boolean;
  needsBrowser?: boolean;
  /** What it goes by in the app, which must have answered the last input first. */
  goesBy?(args: Args): Check | undefined;
  /** It puts a value into a form, which is read again if nothing follows. */
  entersValue?: boolean;
  /** It works on variables and on other steps, and not on the app. */
  isLogic?: boolean;
  /** The variable that it sets can be a list or a record. */
  givesFields?: boolean;
  /** The keys beside its own that hold more arguments, those that hold steps, and which of both it must have. */
  beside?: string[];
  bodies?: string[];
  needs?: string[];
  /** What its own key takes, where that is not its arguments. */
  takes?: z.ZodType;
  /** Each key of its mapping is a variable to set, and so a step. */
  isNamedByKey?: boolean;
  /** What makes no sense, although each of its keys is in order. */
  faults?(args: Args): string[];
};

export function row<Full extends z.ZodObject>(full: Full, traits: Traits<z.output<Full>>) {
  const whole: z.ZodType = traits.effect === 'none' ? full : full.extend(committing);
  const takes = traits.takes ?? (traits.short ? orJust(...traits.short, whole) : whole);
  return { ...traits, full, takes: takes.describe(traits.about) };
}
