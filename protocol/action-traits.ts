// The columns of the table of actions, and what its rows share.
import { z } from 'zod';

export const limits = {
  actionsPerBatch: 1000,
  textCharacters: 200_000,
  waitMs: 300_000,
  openMs: 86_400_000,
  scrollNotches: 1000,
  keyRepeats: 1000,
  dragPoints: 1000,
} as const;

export const argument = z.string().regex(/^[^\0]*$/, 'must not hold a NUL character');

/** The keys that an action puts down. */
export type KeyUse = { text?: string; secret?: string; chord?: string; held?: string[] };

/** The parts that descriptions share: `right `, `the button "Pay"`, ` at (1, 2)`, and each end by its name or its place. */
type ActionWords = { side: string; control?: string; where: string; ends: string[] };

/** Guards, settling and recording go by these, so every action must state each of them. */
export type Traits<Fields> = {
  /** What it does, for OpenAPI and the reference. */
  about: string;
  /** `input` can change the screen. After input and after a `wait`, the desktop settles. */
  effect: 'input' | 'wait' | 'look';
  /** `clicks` puts a button down or lets one go. It aims at `x` and `y`, at the ends of `path`, or else at the pointer. */
  pointer: 'clicks' | 'points' | 'none';
  keys(action: Fields): KeyUse;
  /** A key or a button stays down after it. */
  leavesDown: boolean;
  /** A takeover finds it either done or not begun, so one that was stopped can be sent again. */
  isAtomic(action: Fields): boolean;
  describe(action: Fields, words: ActionWords): string;
};

export const row = <Shape extends z.ZodRawShape>(
  given: { fields: Shape } & Traits<z.infer<z.ZodObject<NoInfer<Shape>>>>,
) => given;

export const [always, never] = [(): boolean => true, (): boolean => false];
export const withNeither = { pointer: 'none', keys: (): KeyUse => ({}), leavesDown: false } as const;
