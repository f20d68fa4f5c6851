// What a test tells a model server to say, and what it learns in return, in no vendor's terms.
import type { Usage } from '../../agent/provider.ts';
import type { Point } from '../../base/geometry.ts';
import type { Picture } from '../../protocol/computer.ts';

/** Points are in pixels of `Seen.picture`. Each server converts them to its vendor's form. */
export type ScriptedCall = (
  | ({ type: 'click'; button?: 'left' | 'middle' | 'right' } & Point)
  | ({ type: 'double_click' } & Point)
  | ({ type: 'move' } & Point)
  | ({ type: 'scroll'; direction: 'up' | 'down' | 'left' | 'right'; notches: number } & Point)
  | { type: 'drag'; from: Point; to: Point }
  | { type: 'type'; text: string }
  | { type: 'key'; keys: string }
  /** OpenAI's wait has no length, so `seconds` is lost there. */
  | { type: 'wait'; seconds: number }
  | { type: 'screenshot' }
  /** One of our own functions, such as give_up. */
  | { type: 'function'; name: string; input: Record<string, unknown> }
  /** Sent unconverted: an Anthropic member, an OpenAI action whose `type` is `name`, or a Gemini function. */
  | { type: 'raw'; name: string; input?: Record<string, unknown>; toolset?: 'browser' }
) & {
  /** The vendor's reason why a person must agree first. Anthropic has no such thing. */
  confirm?: string;
};

export type ScriptedError = {
  status: number;
  /** The vendor's own code. Each status has a default. */
  code?: string;
  message?: string;
  param?: string;
  retryAfterSeconds?: number;
  /** The whole body, in place of the vendor's usual one. */
  body?: unknown;
  /** Report it under HTTP 200: as an event in Anthropic's stream, or as a response whose status is `failed`. */
  inBody?: boolean;
};

/** With no calls, `text` is the final answer. `{}` is an empty reply. */
export type ScriptedReply = {
  calls?: ScriptedCall[];
  /** OpenAI puts neighbouring actions into one call, which gets one result. This gives each its own. */
  separate?: boolean;
  text?: string;
  reasoning?: string;
  /** 1000 tokens in and 100 out, unless given. Parts left out of a given figure are 0. */
  usage?: Partial<Usage>;
  /**
   * - `cut_off`: the output limit was hit, perhaps in the middle of `calls`.
   * - `refusal`: `text` is the reason.
   * - `commentary`: `text` is not the answer. Anthropic pauses its turn; Gemini has it as a thought.
   */
  stop?: 'cut_off' | 'refusal' | 'commentary';
  error?: ScriptedError;
  /**
   * - `reset`: the connection drops before any reply.
   * - `broken`: it drops just before the end of this reply.
   * - `rubbish`: HTTP 200 with a web page.
   * - `stall`: nothing is ever sent.
   */
  fault?: 'reset' | 'broken' | 'rubbish' | 'stall';
  /** Fields that replace those of the vendor's response object. */
  patch?: Record<string, unknown>;
};

/** As they are on the wire. */
export type SeenBrowser = {
  tabs: { tab_id: string; title: string; url: string; active?: boolean }[];
  changes: ({ type: string } & Record<string, unknown>)[];
};

export type SeenResult = {
  status: 'ok' | 'failed' | 'skipped';
  /** Empty for an OpenAI computer call that went well, as its result has no text. */
  text: string;
  /** For a call that needed confirmation: whether the client says that a person agreed. */
  acknowledged?: boolean;
  /** What a member of Anthropic's browser toolset reports. */
  browser?: SeenBrowser;
  /** The address in a result in Gemini's browser environment. */
  url?: string;
};

/** What a request adds since the last reply that the client kept. A retry therefore shows the same again. */
export type Seen = {
  /** Counts accepted requests from 1, retries included. */
  turn: number;
  system: string;
  /** The names of the client's own functions. */
  functions: string[];
  /** New words from the user, notes included, one part to a line. */
  text: string;
  /** One for each of the vendor's calls. */
  results: SeenResult[];
  /** The latest full screenshot in the conversation, new or not. It is 0 by 0 until one has been sent. */
  picture: Picture;
  /** Every new image, zooms included. */
  images: Picture[];
  /** All the user's words that the model still has as they were written, new or not. */
  context: string;
  /** Whether the vendor compacts in this request. For Anthropic, the reply's `text` is then the summary. */
  compaction?: boolean;
};

export type Script = readonly ScriptedReply[] | ((seen: Seen) => ScriptedReply | Promise<ScriptedReply>);
