import type { InputContext } from '../../protocol/context.ts';

/** How things stood before a step's first input, and after its last. */
export type Scene = { before: InputContext; after: InputContext };

export type RecordedStep = {
  kind: string;
  args: unknown;
  fragile?: string;
  /** It stands for the value of a `fill` or the text of a `type`. */
  secret?: string;
  /** What was typed into a password field as plain text, piece by piece. It must stay out of the flow. */
  password?: string[];
  /** A Tab or a scroll that only leads somewhere. */
  travels?: boolean;
  /** It picks the value that was just filled in from a page's suggestions. */
  isSuggestion?: boolean;
  /** It pastes whatever an earlier step has copied. */
  pastesCopy?: boolean;
  /** What a `fill` found in a control that + and − then changed. */
  steppedFrom?: string;
  /** What a person should look at. A doubt keeps the flow from running on rows of data. */
  reviews?: string[];
  doubts?: string[];
  /** It checks this expected result of a scenario. */
  stated?: { result: number; text: string; unchanged?: boolean };
  /** The checks that were stated after it. */
  checks?: RecordedStep[];
  /** A step that no input made has none. */
  scene?: Scene;
};

export type Recording = {
  /** The task, in its author's words. */
  name: string;
  steps: RecordedStep[];
  /** Wherever one of these values was typed or aimed at, its variable is written. */
  vars?: Record<string, string>;
  /** A person has seen the typed values, and has said which of them are variables. */
  isTaught?: boolean;
  /** It is a test, whose first so many steps make the starting state. Nothing in it is a detour, and it enters no rows. */
  setUp?: number;
  /** An --expect file, whose steps the flow ends with. */
  checks?: { file: string; text: string };
};
