// Types for the page's JSDoc. What comes from the desktop is put together from the server's own types.
import type { Blob as NodeBlob } from 'node:buffer';
import type { z } from 'zod';
import type { Size } from '../base/geometry.ts';
import type { Control } from '../desktop/control.ts';
import type { Offer as ValueOffer } from '../flow/record/offers.ts';
import type { FlowResult } from '../flow/results.ts';
import type { Call as FlowCall, ServedFlow } from '../flow/service/call.ts';
import type { CallService } from '../flow/service/service.ts';
import type { pictureSchema } from '../protocol/computer.ts';
import type { FolderEntry } from '../protocol/queries.ts';
import type { RunInfo } from '../runs/runs.ts';
import type { Activity } from '../server/activity.ts';
import type { SavedFlow } from '../server/flows.ts';
import type { Inspection } from '../server/inspect.ts';
import type { Replay } from '../server/replays.ts';
import type { modelsOnOffer } from '../server/routes/console.ts';
import type { withoutPicture } from '../server/routes/people.ts';
import type { RunEvent, RunResult } from '../trace/events.ts';

export type Approval = ReturnType<typeof withoutPicture>;

/** The desktop's own model has no `keyVariable`. */
export type Provider = ReturnType<typeof modelsOnOffer>[number] & { keyVariable?: string };

/** What signing in gives. */
export type Offer = { size: Size; providers: Provider[]; maxFileMegabytes: number; flows: ServedFlow[] };

/** What the desktop pushes at each change. */
export type Pushed = Activity['state'] & {
  control: Pick<Control, 'holder'> & Partial<Pick<Control, 'viewer'>>;
  approvals: Approval[];
  activeRun?: string;
  busy: boolean;
  /** Whether what the person in control does is being recorded. */
  teaching: boolean;
  /** Whether that recording is the fix of a failed step. */
  assisting: boolean;
  replay?: Replay;
  /** Only on a desktop that serves flows, which is `busy` for its whole life. */
  service?: Pick<CallService, 'waiting' | 'current' | 'whyNotReady'>;
};

export type State = Pushed & {
  online: boolean;
  offer?: Offer;
  /** How far the desktop's clock is ahead of this browser's. */
  skewMs: number;
  /** The id of the run in the timeline. Without one, the task box starts a new task. */
  shownRun?: string;
  /** Whether that run is in progress and paused. */
  paused: boolean;
  /** Whether this tab is waiting for the example to end. */
  exampleRunning: boolean;
  /** Whether this tab's pointer and keys go to Inspect, and so never to the desktop. */
  inspecting: boolean;
};

/** The page adds a last event to a trace that was cut off. */
export type FeedEvent = RunEvent | { type: 'run.interrupted' };
export type EventOf<Type> = Extract<FeedEvent, { type: Type }>;
export type Ending = Partial<Omit<RunResult, 'status'>> & { status: RunResult['status'] | 'interrupted' };

/** A call that this tab has sent. It is settled once it has a `call` that has ended, or a `lost`. */
export type Sent = {
  flow: string;
  vars: Record<string, string>;
  key: string;
  /** Whether a request has left already, and so may have arrived. */
  hasLeft?: boolean;
  call?: FlowCall;
  /** Why its end cannot be learnt. */
  lost?: string;
};

/** What each route gives, where the page reads it. */
export type Call = {
  (method: 'GET', path: `v1/approvals/${string}`): Promise<{ screenshot?: z.input<typeof pictureSchema> }>;
  (method: 'GET', path: `v1/files/${string}`): Promise<{ entries: FolderEntry[] }>;
  (method: 'GET', path: `v1/calls/${string}`): Promise<FlowCall>;
  (method: 'POST', path: `v1/flows/${string}/calls`, body: object, headers: Record<string, string>): Promise<FlowCall>;
  (method: 'GET', path: 'v1/runs'): Promise<{ runs: RunInfo[] }>;
  (method: 'GET' | 'POST', path: `v1/runs${string}`, body?: object): Promise<RunInfo>;
  (method: 'GET' | 'POST', path: `internal/console/${string}/flow`, body?: object): Promise<SavedFlow>;
  (method: 'POST', path: 'internal/console/inspect', body: object): Promise<Inspection>;
  (method: 'POST', path: 'internal/console/example'): Promise<FlowResult>;
  (method: 'GET', path: 'internal/console/teaching/values'): Promise<{ offers: ValueOffer[] }>;
  (method: 'POST' | 'PUT' | 'DELETE', path: string, body?: object): Promise<unknown>;
};

/** One use of the text box. `to` is the run or the question that the words are for. */
export type Mode = {
  label: string;
  noun: string;
  placeholder: string;
  action: string;
  /** Gives the run to show, or nothing if what was written needs correcting. */
  send(text: string, to?: string): Promise<{ id?: string } | undefined>;
  lapsed?(to: string | undefined, now: State): string | false;
};

export type SendKey = (keysym: number, down?: boolean) => void;

/** A screen that can be shown at full size. */
export type Picture = { url: string; label: string };

type Listeners = { [Type in keyof HTMLElementEventMap as `on${Type}`]?: (event: HTMLElementEventMap[Type]) => unknown };
export type Attributes = Listeners &
  Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

type Child = Node | string | false | null | undefined;
export type Content = Child | Child[];
export type Build = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes?: Attributes,
  ...children: Content[]
) => HTMLElementTagNameMap[Tag];

// The server's files are checked along with the page's, and there a request's Blob is Node's.
declare global {
  interface Request {
    blob(): Promise<Blob & NodeBlob>;
  }
}
