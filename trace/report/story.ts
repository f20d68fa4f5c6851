// Folds a trace's lines into what a reader follows: each action with its screens, each question with its answer.
import { usageError } from '../../base/errors.ts';
import type { Point } from '../../base/geometry.ts';
import { TraceReader } from '../reader.ts';
import { type TraceLine, type LineOf, lineSchema } from './lines.ts';

export type TracedAction = LineOf<'action.started'> & {
  before?: string;
  /** Where the action aims, or else where the pointer was last known to be. */
  pointer?: Point;
  end?: LineOf<'action.ended'>;
};
export type Asked = LineOf<'approval.asked'> & { answer?: LineOf<'approval'> };
export type ToolCall = LineOf<'tool.started'> & { end?: LineOf<'tool.ended'> };
export type StoryEntry =
  | TracedAction
  | Asked
  | ToolCall
  | LineOf<'run.resumed' | 'turn' | 'checks' | 'control' | 'paused' | 'message' | 'notice' | 'refusal' | 'request'>;

export type Story = {
  start: LineOf<'run.started'>;
  entries: StoryEntry[];
  /** Missing when the trace is cut off. */
  result?: LineOf<'run.ended'>['result'];
  lastAt?: number;
  /** The time between its parts. */
  pausedMs: number;
  lastScreen?: string;
  /** Whether the trace ends with a request to the model that has no reply. */
  awaitsModel?: boolean;
};

class Folding {
  readonly story: Story;
  readonly #running = new Map<number, TracedAction>();
  /** Several held requests can wait at once. */
  readonly #asked: Asked[] = [];
  #tool: ToolCall | undefined;
  #screen: string | undefined;
  #pointer: Point | undefined;

  constructor(start: Story['start']) {
    this.story = { start, entries: [], lastAt: start.at, pausedMs: 0 };
  }

  add(line: TraceLine): void {
    const { story } = this;
    const { lastAt } = story;
    story.lastAt = line.at ?? story.lastAt;
    if (line.type.startsWith('turn')) story.awaitsModel = line.type === 'turn.started';
    switch (line.type) {
      case 'run.started':
      case 'turn.started':
        break;
      case 'run.resumed':
        story.pausedMs += (line.at ?? 0) - (lastAt ?? line.at ?? 0);
        story.result = story.awaitsModel = this.#tool = this.#screen = this.#pointer = undefined;
        this.#asked.length = 0;
        story.entries.push(line);
        break;
      case 'screen':
        this.#screen = line.screenshot;
        break;
      case 'action.started':
        this.#startStep(line);
        break;
      case 'action.ended': {
        const step = this.#running.get(line.id);
        if (step) step.end = line;
        this.#running.delete(line.id);
        this.#screen = line.screenshot;
        this.#pointer = line.cursor ?? (line.status === 'ok' ? step?.pointer : undefined);
        break;
      }
      case 'tool.started':
        this.#tool = line;
        story.entries.push(line);
        break;
      case 'tool.ended':
        if (this.#tool) this.#tool.end = line;
        this.#tool = undefined;
        break;
      case 'approval.asked':
        this.#asked.push(line);
        story.entries.push(line);
        break;
      case 'approval': {
        const open = this.#asked.filter(({ answer }) => !answer);
        const asked = open.find(({ summary }) => summary === line.summary) ?? open.at(-1);
        if (asked) asked.answer = line;
        break;
      }
      case 'run.ended':
        story.result = line.result;
        break;
      default:
        if (line.type === 'control') this.#pointer = undefined;
        story.entries.push(line);
    }
    story.lastScreen = this.#screen ?? story.lastScreen;
  }

  #startStep(line: LineOf<'action.started'>): void {
    const { x, y, path } = line.action;
    const aim = x !== undefined && y !== undefined ? { x, y } : path?.at(-1);
    const step = { ...line, before: this.#screen, pointer: aim ?? this.#pointer };
    this.#running.set(line.id, step);
    this.story.entries.push(step);
  }
}

export async function readStory(folder: string): Promise<Story> {
  let folding: Folding | undefined;
  for await (const event of new TraceReader(folder).events()) {
    const line = lineSchema.safeParse(event).data;
    if (folding && line) folding.add(line);
    else if (line?.type === 'run.started') folding = new Folding(line);
  }
  if (!folding)
    throw usageError(`The trace in ${folder} lacks the line that starts a run, so it has nothing to report.`);
  return folding.story;
}
