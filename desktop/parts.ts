import type { Computer } from '../protocol/computer.ts';
import type { Steering } from '../protocol/steering.ts';
import type { Control } from './control.ts';
import type { Gate } from './gate.ts';
import type { Journal } from './guard/journal.ts';
import type { TypingLog } from './guard/typing-log.ts';
import type { Machine } from './machine.ts';
import type { Programs } from './programs/programs.ts';
import type { Roll } from './screen/roll.ts';
import type { Clipboard } from './x/clipboard.ts';
import type { Copier } from './x/copier.ts';

/** A local computer as its guards and its queries' handlers have it. */
export type DesktopParts = Computer & {
  readonly machine: Machine;
  readonly control: Control;
  readonly gate: Gate;
  readonly clipboard: Clipboard;
  readonly copier: Copier;
  readonly programs: Programs;
  readonly roll: Roll;
  readonly journal: Journal;
  readonly steering: Steering;
  readonly typing: TypingLog;
  readonly claimed: boolean;
  reset(): Promise<void>;
};
