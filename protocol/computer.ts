import type { ErrorInfo } from '../base/errors.ts';
import type { Point, Rect, Size } from '../base/geometry.ts';
import type { QueryArgs, QueryName, QueryResult } from './queries.ts';
import type { Answer, Question } from './questions.ts';
import type { HandBack } from './takeover.ts';

export type Picture = Size & { png: Buffer };

/** `busy` means that the screen was still moving, or the active app was not answering, when the wait ended. */
export type ScreenState = 'changed' | 'unchanged' | 'busy';

export type Batch = {
  /** Validated one by one as their turn comes, so an invalid action fails like any other. */
  actions: readonly unknown[];
  screenshot?: boolean;
  epoch?: number;
};

export type ActionResult = {
  status: 'ok' | 'failed' | 'skipped';
  error?: ErrorInfo;
  /** How many characters went out before typing failed. */
  sent?: number;
  cursor?: Point;
  screenshot?: Picture;
};

export type BatchResult = {
  ok: boolean;
  epoch: number;
  results: ActionResult[];
  screen: ScreenState;
  screenshot?: Picture;
};

export type ActOptions = {
  /** Stops the running action. It is reported as failed, with the code `cancelled`. */
  signal?: AbortSignal;
  /** Before reporting `unchanged`, wait a little for a first change: a model's wasted turn costs far more. */
  patient?: boolean;
  /** The actions are a script's own, not a model's, so a secret may go into any field. */
  scripted?: boolean;
};

export type Observation = {
  picture: Picture;
  /** Areas that change by themselves, such as videos, spinners and tooltips. */
  unsteady: Rect[];
  /** The window that has the keyboard, or 0. */
  activeWindow: number;
  epoch: number;
};

/** A desktop that can be driven: the local X display, or another machine's over HTTP. A signal ends any wait. */
export interface Computer {
  readonly size: Size;
  /** Runs a batch. A failed action is part of the result; a rejection means that the batch or the desktop is at fault. */
  act(batch: Batch, options?: ActOptions): Promise<BatchResult>;
  observe(signal?: AbortSignal): Promise<Observation>;
  /** Lets go of every key and button that is down. */
  release(signal?: AbortSignal): Promise<void>;
  /** Waits while a person holds control, and gives the notes that they left since an epoch. */
  untilHandedBack(sinceEpoch: number | undefined, signal: AbortSignal): Promise<HandBack>;
  /** Puts a question on the desktop's list, where only a person can answer it. */
  ask(question: Question, options: { signal: AbortSignal; timeoutMs?: number }): Promise<Answer>;
  /** Has something done beside the desktop, such as finding a target. */
  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>, signal?: AbortSignal): Promise<QueryResult<Name>>;
  /** Reserves the desktop for one run, or fails as `busy`. Disposing of the claim frees it. */
  claim(signal?: AbortSignal): Promise<AsyncDisposable>;
  close(): Promise<void>;
}
