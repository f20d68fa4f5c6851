// What the loop and a vendor's adapter say to each other. Adapters translate; they decide nothing.
import { DeskhandError } from '../base/errors.ts';
import type { Size } from '../base/geometry.ts';
import type { Action } from '../protocol/actions.ts';
import type { BrowserReport } from '../protocol/browser.ts';
import type { Picture } from '../protocol/computer.ts';
import type { Usage } from '../trace/events.ts';
import type { Hosting } from './clouds/table.ts';

/** The largest screenshot that a model takes unchanged. Its image is cut into square patches, which are counted. */
export type ImageLimits = { maxSide: number; patchSize: number; maxPatches: number };

export type { Usage };

/** One of our own functions, offered beside the vendor's computer tool. */
export type ToolSpec = {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
  /** The `type` of Anthropic's own tool of this name and input, which its models are trained on. */
  native?: 'bash_20250124' | 'text_editor_20250728';
  /** The member of Anthropic's browser toolset that has the same input. */
  browserMember?: string;
};

export type Operation =
  /** Coordinates and regions are as the model gave them. The loop checks them and scales them to the screen. */
  | { kind: 'action'; action: Action }
  | { kind: 'tool'; name: string; input: unknown }
  /** Something that cannot be run. It fails in its turn, and the model is told `message`. */
  | { kind: 'invalid'; message: string };

/** A unit that the vendor wants one result for. */
export type Call = {
  id: string;
  steps: Operation[];
  /** The vendor's reason why a person must agree before this call runs. */
  confirmation?: string;
  /** What that person is shown, if the steps are not actions themselves. */
  shownAs?: Action[];
};

/** `bytes` is what each request has to carry again. */
export type HistorySize = { tokens: number; images: number; bytes: number };

export type Reply = {
  /**
   * - `calls`: run them.
   * - `final`: `text` is the answer.
   * - `again`: nothing to run (cut off, empty, or commentary alone). The adapter is ready for another `send`.
   * - `refused`: `text` says why.
   */
  kind: 'calls' | 'final' | 'again' | 'refused';
  text: string;
  reasoning: string;
  calls: Call[];
  usage: Usage;
  /** Things for the operator to know, such as why a reply was dropped. */
  warnings: string[];
  /** How large the history is with this reply, if it was kept. */
  size?: HistorySize;
  /** Whether the vendor has replaced the earlier turns with a summary. */
  compacted?: boolean;
};

export type Outcome = {
  status: 'ok' | 'failed' | 'skipped';
  /** Never empty: `OK`, a cursor report, or which steps ran, which failed and why, and which were skipped. */
  text: string;
  /** Of the error with which one of our functions failed. */
  code?: string;
  /** What a screenshot or zoom step captured, already scaled. */
  picture?: Picture;
  /** What one of our functions shows, already scaled. It may come with a failure too. */
  pictures?: Picture[];
  /** The tabs after one of the browser's functions has succeeded, and what is new since the last such report. */
  browser?: BrowserReport;
  /** On the browser route: the address after a call that has no such report, if more calls follow. */
  url?: string;
  /** Whether a person agreed to the call's `confirmation`. */
  approved?: boolean;
};

export type Feedback = {
  /** One for each call of the last reply, in its order. */
  outcomes: Outcome[];
  /** The whole screen after the last call, already scaled. */
  picture: Picture;
  /** Words from us or from a person, such as that the screen did not change. Usually there are none. */
  notes: string[];
  /** On the browser route: the address in the tab in front, after the last call. */
  url?: string;
};

/** One conversation. It keeps the vendor's raw history, and only ever appends to it. */
export interface Conversation {
  /** Adds a user's turn: the task, or a follow-up after a final reply. */
  say(text: string, picture: Picture): void;
  /** Adds the results of the last reply's calls. */
  answer(feedback: Feedback): void;
  /** Makes exactly one request. If it throws, the history is as it was, so the same request can be sent again. */
  send(signal: AbortSignal): Promise<Reply>;
  /** Makes one request that the vendor replace the history with a summary, which is then the reply's text. */
  compact?(instructions: string, signal: AbortSignal): Promise<Reply>;
}

export type ConversationOptions = {
  model: string;
  apiKey: string;
  baseUrl?: string;
  /** The cloud at `baseUrl`, if it is one. `apiKey` is then empty if the cloud's other credentials are used. */
  hosting?: Hosting;
  system: string;
  tools: ToolSpec[];
  /** Whether the computer tool is offered. Without it, the model acts through `tools` alone. */
  computer: boolean;
  /** Whether the run is on the browser route, and `tools` has its functions. */
  browser?: boolean;
  coordinates: 'pixels' | 'grid';
  /** How hard to think. Without it, the vendor's default applies. */
  effort?: string;
  /** Whether the vendor may keep the history, so that a request need only carry what is new. */
  store: boolean;
  /** A vendor that compacts by itself is asked to do so before the history is this large. */
  budget?: HistorySize;
  /** The size of every full screenshot in this conversation. */
  pictureSize: Size;
};

type Details = {
  retryable?: boolean;
  retryAfterMs?: number;
  /** `overflow`: the request is too large for the model. `denied`: the account or the run may not go on. */
  trouble?: 'overflow' | 'denied';
  /** What the failed request cost, if the vendor said. */
  usage?: Usage;
};

export class ProviderError extends DeskhandError {
  /** Whether sending the same request again may work. */
  readonly retryable: boolean;
  readonly retryAfterMs: number | undefined;
  readonly trouble: Details['trouble'];
  readonly usage: Usage | undefined;

  constructor(
    code: 'bad_key' | 'unknown_model' | 'provider_error',
    message: string,
    options: ErrorOptions & Details = {},
  ) {
    super(code, message, options);
    this.retryable = options.retryable ?? false;
    this.retryAfterMs = options.retryAfterMs;
    this.trouble = options.trouble;
    this.usage = options.usage;
  }
}
