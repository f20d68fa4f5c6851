// What can be done beside the desktop, apart from actions. Arguments and results are plain JSON, so that the local and
// the remote computer share this one table.
import { z } from 'zod';
import type { Rect, Size } from '../base/geometry.ts';
import { actionSchema } from './actions.ts';
import { type BrowserState, type ElementInfo, pageReadSchema } from './browser.ts';
import { contextRequest, type InputContext } from './context.ts';
import { editSchema } from './edits.ts';
import type { Guards } from './guards.ts';
import type { GuardEvent } from './journal.ts';
import { type ControlState, lookOptions, type Moment, type Peek, type Sighting, type Suggestion } from './matches.ts';
import {
  type AppRecord,
  type Executed,
  type Launcher,
  programKinds,
  type ProgramOutput,
  type ProgramSupport,
} from './programs.ts';
import type { TypedText } from './questions.ts';
import { secretNamePattern } from './secrets.ts';
import { steeringSchema } from './steering.ts';
import { matcherSchema, targetSchema } from './targets.ts';

export type Rest = 'at rest' | 'working' | 'not answering';

export type FolderEntry = { name: string; type: 'file' | 'folder' | 'other'; bytes: number; modifiedAt: string };

export type WindowFacts = {
  id: number;
  title: string;
  app: string;
  box: Rect;
  active: boolean;
  minimized: boolean;
  isDialog: boolean;
};

export type Focus = Pick<ControlState, 'ref' | 'role' | 'editable' | 'multiLine'> & {
  window: number;
  hasLines?: boolean;
};

/** `position` is how many events the journal has had. `isAsking` is whether a guard waits for a person. */
type JournalState = { position: number; isAsking: boolean };

/** In a takeover only `allowed` queries run. What `readsScreen` is also withheld if a person took over meanwhile. */
type InTakeover = 'allowed' | 'refused' | 'readsScreen';

/** `result` holds nothing but its type. */
const gives =
  <Result>() =>
  <Takes extends z.ZodType>(inTakeover: InTakeover, takes: Takes) => ({
    inTakeover,
    takes,
    result: undefined as Result,
  });

const flag = z.boolean().optional();
const nothing = z.object({});
const inWindow = z.object({ window: matcherSchema.optional() });
const path = z.object({ path: z.string() });
const windowId = z.object({ id: z.int() });
const selection = z.object({ selection: z.enum(['primary', 'clipboard']) });
const program = z.object({ id: z.uuid() });
const texts = z.array(z.string());
const waitMs = z.number().min(0).max(10_000);

/** How much `keepFrame` holds. Beyond either, the oldest frames go. */
export const keptFrames = { count: 200, megabytes: 32 };

/** What tells one desktop from another. A reset makes it a new one. */
export type DesktopFacts = {
  id: string;
  startedAt: string;
  /** The time by its own clock, which its files go by. */
  time: string;
  /** It changes with each input and each takeover. */
  inputMark: string;
  /** The folders that outlast it. */
  files?: string;
  home?: string;
  locale?: string;
  timezone?: string;
};

export const queries = {
  snapshot: gives<string>()('readsScreen', inWindow.extend({ refs: flag, boxScale: z.number().positive().optional() })),
  text: gives<string>()('readsScreen', inWindow),
  look: gives<Sighting & Moment>()('readsScreen', lookOptions.extend({ target: targetSchema })),
  /** What to write in place of a target that finds nothing, or several things. */
  suggest: gives<Suggestion[]>()('readsScreen', z.object({ target: targetSchema })),
  /** Reads only some controls that a look has found, which is many times as fast as another look. */
  peek: gives<Peek & Moment>()('readsScreen', z.object({ refs: texts.max(1000), hasty: flag })),
  context: gives<InputContext>()('readsScreen', contextRequest),
  /** What kind of control has the keyboard, also where `context` could give it no name. */
  focus: gives<Focus | null>()('readsScreen', nothing),
  /** Whether the pointer has the shape that it takes over a field. */
  isOverText: gives<boolean>()('readsScreen', nothing),
  /** Gives false if it holds more than text, and so could not be put back. */
  clearSelection: gives<boolean>()('refused', selection),
  /** What an app has put there since it was cleared. */
  takeSelection: gives<string | null>()('readsScreen', selection),
  restoreClipboard: gives<void>()('allowed', nothing),
  windows: gives<WindowFacts[]>()('readsScreen', inWindow),
  activate: gives<void>()('refused', windowId),
  close: gives<void>()('refused', windowId),
  /** Moves a window by this much. */
  shift: gives<void>()('refused', windowId.extend({ x: z.int(), y: z.int() })),
  rest: gives<Rest>()('refused', z.object({ quietMs: z.number().min(0), limitMs: z.number().min(0).max(60_000) })),
  /** The browser's tabs, and its changes `after` a position. A page on its way or a download is given `waitMs` to end. */
  tabs: gives<BrowserState>()('readsScreen', z.object({ after: z.int().optional(), waitMs: waitMs.optional() })),
  readPage: gives<string>()('readsScreen', pageReadSchema),
  /** Fails for a ref that is stale. With `takesFiles`, it tells of the file field that the element stands for. */
  element: gives<ElementInfo>()('readsScreen', z.object({ ref: z.string().max(40), takesFiles: flag })),
  /** Where on the screen the page in front is. */
  viewport: gives<Rect>()('readsScreen', nothing),
  /** Runs JavaScript in the page in front, and gives its last value as text. */
  evaluate: gives<string>()('readsScreen', z.object({ code: z.string().max(65_536) })),
  /** Keeps the screen beside the desktop, and gives the frame's id. With `isAiming`, an input is waiting for it. */
  keepFrame: gives<number | null>()(
    'readsScreen',
    z.object({ replaces: z.int().optional(), isAiming: flag, hasty: flag }),
  ),
  /** A kept frame as a PNG, with the secrets painted over. */
  developFrame: gives<(Size & { base64: string }) | null>()('allowed', z.object({ id: z.int() })),
  dropFrames: gives<void>()('allowed', z.object({ ids: z.array(z.int()) })),
  launchers: gives<Launcher[]>()('refused', nothing),
  apps: gives<AppRecord[]>()('refused', z.object({ output: flag })),
  exec: gives<Executed>()(
    'refused',
    z.object({
      argv: texts.min(1),
      env: z.record(z.string(), z.string()).optional(),
      cwd: z.string().optional(),
      timeoutMs: z.number().positive(),
    }),
  ),
  readFile: gives<{ entries: FolderEntry[] } | { base64: string }>()('refused', path),
  writeFile: gives<void>()('refused', path.extend({ base64: z.string(), mode: z.int().optional() })),
  makeFolder: gives<void>()('refused', path),
  edit: gives<string>()('refused', editSchema),
  programSupport: gives<ProgramSupport>()('allowed', nothing),
  startProgram: gives<string>()('refused', z.object({ kind: z.enum(programKinds) })),
  /** Gives the epoch, by which a later read shows whether a person has been there since. */
  writeProgram: gives<number>()('refused', program.extend({ text: z.string() })),
  readProgram: gives<ProgramOutput & { epoch: number }>()('refused', program.extend({ waitMs })),
  interruptProgram: gives<void>()('allowed', program),
  endProgram: gives<void>()('allowed', program),
  /** Like --secret, for a desktop that is running. */
  declare: gives<void>()(
    'allowed',
    z.object({ name: z.string().regex(secretNamePattern), value: z.string(), scope: z.string().optional() }),
  ),
  /** In characters and in UTF-16 units, as toolkits count either. A password field that holds it tells as much. */
  secretLength: gives<{ characters: number; units: number }>()('refused', z.object({ name: z.string() })),
  /** Gives the name of a secret that holds a fresh code from this one's seed. */
  oneTimeCode: gives<string>()('allowed', z.object({ seed: z.string() })),
  /** Notes what a run types into a password field, so that no approval card shows it. */
  typedPassword: gives<void>()('refused', z.object({ id: z.string(), pieces: texts })),
  scrub: gives<string>()('allowed', z.object({ text: z.string() })),
  guards: gives<JournalState & { guards: Guards; secrets: string[]; matchedRules: string[]; desktop?: DesktopFacts }>()(
    'allowed',
    nothing,
  ),
  journal: gives<JournalState & { events: GuardEvent[] }>()(
    'allowed',
    z.object({ after: z.int(), waitMs: waitMs.optional() }),
  ),
  /** Sets what the task and people have said, and gives what has been typed, marked by where it came from. */
  typed: gives<TypedText[]>()(
    'allowed',
    z.object({ said: z.object({ task: texts, person: texts }), pending: z.array(actionSchema).optional() }),
  ),
  /** Tells the guards what a person has done to the run that has claimed the desktop. */
  steer: gives<void>()('allowed', steeringSchema),
  reset: gives<void>()('refused', nothing),
};

export type QueryName = keyof typeof queries;
export type QueryArgs<Name extends QueryName> = z.input<(typeof queries)[Name]['takes']>;
export type QueryResult<Name extends QueryName> = (typeof queries)[Name]['result'];
