// The one stream of events that feeds the terminal and trace.jsonl. Readers ignore what they do not know.
import type { ErrorInfo } from '../base/errors.ts';
import type { Point, Size } from '../base/geometry.ts';
import type { Action } from '../protocol/actions.ts';
import type { ScreenState } from '../protocol/computer.ts';
import type { InputContext } from '../protocol/context.ts';
import type { GuardEvent } from '../protocol/journal.ts';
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

/** A `screenshot` is a path within the run's folder. */
export type RunEvent =
  | {
      type: 'run.started';
      version: 1;
      task: string;
      model: string;
      size: Size;
      follows?: string;
      /** Those that were given. A follow-up gets the same. */
      limits?: { maxTurns?: number; maxCostUsd?: number; timeoutMs?: number };
      vars?: Record<string, string>;
      checks?: { file: string; text: string };
    }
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
      cursor?: Point;
      screenshot?: string;
    }
  | (GuardEvent & { screenshot?: string })
  | { type: 'control'; holder: Holder; note?: string }
  | { type: 'paused'; paused: boolean }
  | { type: 'message'; text: string }
  | { type: 'notice'; message: string }
  | { type: 'run.ended'; result: RunResult };

export type TraceEvent = RunEvent & { at: string };

export type EventOf<Type extends TraceEvent['type']> = Extract<TraceEvent, { type: Type }>;
