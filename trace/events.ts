// The one stream of events that feeds the terminal and trace.jsonl. Readers ignore what they do not know.
import type { ErrorInfo } from '../base/errors.ts';
import type { Point, Size } from '../base/geometry.ts';
import type { Action } from '../protocol/actions.ts';
import type { ScreenState } from '../protocol/computer.ts';
import type { InputContext } from '../protocol/context.ts';
import type { Guards } from '../protocol/guards.ts';
import type { GuardEvent } from '../protocol/journal.ts';
import type { DesktopFacts } from '../protocol/queries.ts';
import type { Holder } from '../protocol/takeover.ts';
import type { Judgement } from './judgement.ts';

/** Tokens, in four parts that do not overlap. Thinking counts as output. */
export type Usage = { inputTokens: number; cacheReadTokens: number; cacheWriteTokens: number; outputTokens: number };

export const noUsage: Readonly<Usage> = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

/** All that went to the model, cached or not. */
export const tokensIn = (usage: Usage): number => usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;

export type RunStatus = 'done' | 'failed' | 'limit' | 'blocked' | 'error' | 'cancelled';

/** `message` says what was seen instead. */
export type CheckResult = { name: string; passed: boolean; message?: string };

export type RunResult = {
  version: 1;
  status: RunStatus;
  /** Null when no check was given. */
  verified: boolean | null;
  /** How each check came out the last time that they ran. */
  checks?: CheckResult[];
  /** The model's final reply; null unless it gave one. */
  answer: string | null;
  /** With a schema: the answer as data that fits it. */
  output?: unknown;
  /** With a judge: its opinion, which has no bearing on `verified`. `usage` and `costUsd` below include its own. */
  judged?: Judgement;
  /** Why the run is not `done`. */
  reason?: string;
  /** Such as a --hold rule that never matched. */
  warnings?: string[];
  turns: number;
  actions: number;
  usage: Usage;
  /** Null when the model's price is unknown. */
  costUsd: number | null;
};

/** What a run needs, beside its task, to go on as it began. */
export type Setup = {
  /** The choices of route, tools and effort. */
  settings: object;
  hasBaseUrl?: boolean;
  open?: string[][];
  schema?: object;
  judge?: boolean;
  reference?: string;
  guards: Guards;
  /** Their names. */
  secrets: string[];
  desktop?: DesktopFacts;
};

/** What each part of a run begins with. */
export type Terms = {
  version: 1;
  task: string;
  model: string;
  size: Size;
  /** Those that were given. A follow-up gets the same. */
  limits?: { maxTurns?: number; maxCostUsd?: number; timeoutMs?: number };
  vars?: Record<string, string>;
  checks?: { file: string; text: string };
  /** Records of release 1 have none. */
  setup?: Setup;
};

/** How a resumed run finds things. */
export type Seam = {
  /** How the part before it ended. */
  after: { status: RunStatus | 'cut off'; reason?: string };
  desktop: 'same' | 'new' | 'unknown';
  /** The steps of which all, part or none may have happened. */
  inDoubt: string[];
  /** Why the parts' actions do not add up to a flow. */
  gap?: string;
};

/** A `screenshot` is a path within the run's folder. */
export type RunEvent =
  /** A run that is a part of a flow, a plan or a batch has no `runId`. */
  | ({ type: 'run.started'; runId?: string; follows?: string } & Terms)
  /** The run goes on in the same trace. Turns and actions keep counting, and the last `run.ended` has the totals. */
  | ({ type: 'run.resumed' } & Terms & Seam)
  | { type: 'screen'; screenshot: string }
  /** The model is being asked. */
  | { type: 'turn.started' }
  | {
      type: 'turn';
      turn: number;
      text: string;
      reasoning: string;
      usage: Usage;
      costUsd: number | null;
      durationMs: number;
    }
  /** A request that is no turn, such as one for a summary. */
  | { type: 'charge'; usage: Usage; costUsd: number | null }
  | { type: 'action.started'; id: number; action: Action; summary: string; context?: InputContext }
  /** A call of one of our own functions. The actions that it sends have their own lines, between these two. */
  | { type: 'tool.started'; name: string; summary: string; input: unknown }
  | { type: 'tool.ended'; name: string; status: 'ok' | 'failed'; output: string; durationMs: number }
  /** How things stood when the model had finished. */
  | { type: 'context'; context: InputContext }
  | { type: 'checks'; checks: CheckResult[] }
  | {
      type: 'action.ended';
      id: number;
      status: 'ok' | 'failed';
      durationMs: number;
      error?: ErrorInfo;
      screen?: ScreenState;
      /** How many characters were typed before it failed. */
      sent?: number;
      cursor?: Point;
      screenshot?: string;
    }
  | (GuardEvent & { screenshot?: string })
  | { type: 'control'; holder: Holder; note?: string }
  | { type: 'paused'; paused: boolean }
  | { type: 'message'; text: string }
  | { type: 'notice'; message: string }
  | { type: 'run.ended'; result: RunResult; inputMark?: string };

export type TraceEvent = RunEvent & { at: string };

export type EventOf<Type extends TraceEvent['type']> = Extract<TraceEvent, { type: Type }>;
