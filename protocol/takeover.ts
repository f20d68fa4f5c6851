// How a caller learns that a person holds the desktop, or has held it.
import { codeOf, DeskhandError } from '../base/errors.ts';

export type Holder = 'agent' | 'human';

export type HandBack = { epoch: number; notes: string[] };

export function humanInControl(): DeskhandError {
  return new DeskhandError(
    'human_in_control',
    'A person took control of the desktop. Look again once they have handed it back.',
  );
}

/** Whether an error only means that a person is, or has been, at the desktop. */
export function isTakeover(code: string | undefined): boolean {
  return code === 'human_in_control' || code === 'stale_epoch';
}

/** For `catch`: a takeover gives nothing, and any other error goes on. */
export function unlessTakeover(error: unknown): undefined {
  if (!isTakeover(codeOf(error))) throw error;
}
