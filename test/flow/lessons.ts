// Does a task by coordinates and keys, as a person in Teach or as an MCP client, and replays its flow on a new desktop.
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Point } from '../../base/geometry.ts';
import { textToKeysyms } from '../../desktop/input/text.ts';
import type { PersonInput } from '../../desktop/input/person.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { loadFlow } from '../../flow/load.ts';
import type { RecordedStep, Recording } from '../../flow/record/recorded-step.ts';
import { writeFlow } from '../../flow/record/write.ts';
import { FlowRun } from '../../flow/run.ts';
import { Desktop } from '../../library/desktop.ts';
import type { Action } from '../../protocol/actions.ts';
import { parseChord, parseHeld } from '../../protocol/keys.ts';
import { toTarget, type WrittenTarget } from '../../protocol/targets.ts';
import { ClientInput } from '../../server/mcp/input.ts';
import { News } from '../../server/mcp/news.ts';
import { Teacher } from '../../server/teacher.ts';
import { tempFolder } from '../support/files.ts';

export type Who = 'a person' | 'a client';
type Recorder = { act: (action: Action) => Promise<void>; steps: () => Promise<RecordedStep[]> };

function client(computer: LocalComputer): Recorder {
  const input = new ClientInput(computer, new News(computer, 0), async () => undefined);
  return {
    async act(action) {
      const { results } = await input.computerAt(undefined).act({ actions: [action] });
      if (results[0]?.error) throw new Error(results[0].error.message);
    },
    steps: () => input.steps(),
  };
}

const masks = { left: 1, middle: 2, right: 4, back: 0, forward: 0 };
const holding = (keysyms: number[], inner: PersonInput[] = []): PersonInput[] => [
  ...keysyms.map((keysym) => ({ keysym, down: true })),
  ...inner,
  ...keysyms.toReversed().map((keysym) => ({ keysym, down: false })),
];

/** What a viewer sends for an action, while the buttons of `mask` are down. */
function inputsFor(action: Action, mask: number): PersonInput[] {
  if (action.type === 'type') return textToKeysyms(action.text ?? '').flatMap((keysym) => holding([keysym]));
  if (action.type === 'key') return holding(parseChord(action.keys));
  if (action.type === 'key_down' || action.type === 'key_up')
    return parseChord(action.keys).map((keysym) => ({ keysym, down: action.type === 'key_down' }));
  const { x = 0, y = 0 } = 'path' in action ? (action.path[0] ?? {}) : 'x' in action ? action : {};
  const at = (buttons: number, point: Point = { x, y }): PersonInput => ({ ...point, mask: buttons });
  const button = masks[('button' in action && action.button) || 'left'];
  const clicks = (bit: number, count: number) => Array.from({ length: count }, () => [at(bit), at(0)]).flat();
  const held = (inner: PersonInput[]) => holding(parseHeld('hold' in action ? action.hold : []), [at(0), ...inner]);
  if (action.type === 'click') return held(clicks(button, action.count ?? 1));
  if (action.type === 'scroll') return held(clicks((action.dy ?? 0) < 0 ? 8 : 16, Math.abs(action.dy ?? 0)));
  const arriving = [at(mask, { x: x - 2, y }), at(mask)];
  if (action.type === 'mouse_down' || action.type === 'mouse_up')
    return [...arriving, at(action.type === 'mouse_up' ? 0 : button)];
  if (action.type !== 'drag') return arriving;
  const end = action.path.at(-1) ?? { x, y };
  const along = (part: number) => ({ x: Math.round(x + (end.x - x) * part), y: Math.round(y + (end.y - y) * part) });
  return held([...Array.from({ length: 11 }, (_, step) => at(button, along(step / 10))), at(0, end)]);
}

function person(computer: LocalComputer): Recorder {
  const teacher = new Teacher(computer);
  const { person: hands, settler } = computer.machine;
  const rest = async (): Promise<void> => {
    settler.afterInput();
    await settler.settle(new AbortController().signal);
  };
  return {
    async act(action) {
      for (const input of inputsFor(action, hands.mask)) {
        await teacher.notice(input);
        await hands.send(input, teacher);
        if (action.type === 'drag' || action.type.startsWith('mouse')) await rest();
      }
      await rest();
    },
    steps: () => teacher.finish(),
  };
}

/** Locators stand in only for the eyes. */
export class Hands {
  readonly desktop: Desktop;
  readonly act: Recorder['act'];

  constructor(desktop: Desktop, act: Recorder['act']) {
    this.desktop = desktop;
    this.act = act;
  }

  /** The middle of a target, or so many pixels from its left edge, or if negative, from its right one. */
  async at(target: WrittenTarget, dx?: number): Promise<Point> {
    const { x, y, width, height } = await this.desktop.find(toTarget(target)).boundingBox();
    return { x: x + (dx === undefined ? width >> 1 : dx < 0 ? width + dx : dx), y: y + (height >> 1) };
  }

  async click(target: WrittenTarget, { dx, ...how }: { dx?: number; count?: number; button?: 'right' } = {}) {
    await this.act({ type: 'click', ...(await this.at(target, dx)), ...how });
  }

  async point(target: WrittenTarget, type: 'move' | 'mouse_down' | 'mouse_up' = 'move') {
    await this.act({ type, ...(await this.at(target)) });
  }

  type(text: string) {
    return this.act({ type: 'type', text });
  }

  async press(...chords: string[]) {
    for (const keys of chords) await this.act({ type: 'key', keys });
  }
}

export type Lesson = {
  /** Each desktop gets these. */
  files?: Record<string, string>;
  /** What happens before the recording begins. */
  before: (desktop: Desktop) => Promise<unknown>;
  task: (hands: Hands, computer: LocalComputer) => Promise<unknown>;
  /** What the app must then have stored, by path. */
  stored: Record<string, string>;
  vars?: Record<string, string>;
};

export type Replay = Pick<Lesson, 'files' | 'stored' | 'vars'> & { secrets?: Record<string, string> };

/** Rejects unless the app stores what it should. */
export async function onNewDesktop(
  { files = {}, stored }: Pick<Lesson, 'files' | 'stored'>,
  work: (desktop: Desktop, computer: LocalComputer) => Promise<unknown>,
  afterwards?: () => Promise<unknown>,
): Promise<void> {
  const computer = await LocalComputer.launch();
  await using desktop = await Desktop.on(computer, { timeout: 30_000 });
  for (const [path, text] of Object.entries(files)) await desktop.writeFile(path, text);
  await work(desktop, computer);
  for (const [path, text] of Object.entries(stored))
    await expect.poll(() => desktop.readFile(path).then(String)).toBe(text);
  await afterwards?.();
}

export async function saved(recording: Recording) {
  const path = join(tempFolder(), 'flow.yaml');
  return { path, text: (await writeFlow(path, recording)).text };
}

export async function record(who: Who, lesson: Lesson) {
  let recorder: Recorder | undefined;
  let steps: RecordedStep[] = [];
  await onNewDesktop(
    lesson,
    async (desktop, computer) => {
      await lesson.before(desktop);
      recorder = (who === 'a person' ? person : client)(computer);
      await lesson.task(new Hands(desktop, recorder.act), computer);
    },
    async () => (steps = (await recorder?.steps()) ?? []),
  );
  return saved({ name: 'Lesson', steps, vars: lesson.vars });
}

export function replay(path: string, { secrets = {}, vars, ...rest }: Replay) {
  return onNewDesktop(rest, async (desktop) => {
    for (const [name, value] of Object.entries(secrets)) await desktop.query('declare', { name, value });
    const flow = await loadFlow(path, { knownSecrets: Object.keys(secrets) });
    const { signal } = new AbortController();
    const run = new FlowRun(flow, desktop, { out: `${path}.out`, id: 'replay', vars, signal });
    await run.prepare();
    if (await run.run(flow.before)) await run.run(flow.steps);
    expect(run.result.failures.map(({ title, message }) => `${title}: ${message}`)).toEqual([]);
  });
}
