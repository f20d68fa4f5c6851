// Does a task by coordinates and keys, as a person in Teach or as an MCP client, and replays its flow on a new desktop.
import { join } from 'node:path';
import type { Point } from '../../base/geometry.ts';
import { textToKeysyms } from '../../desktop/input/text.ts';
import type { PersonInput } from '../../desktop/input/person.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { loadFlow } from '../../flow/load.ts';
import type { RecordedStep } from '../../flow/record/recorded-step.ts';
import { writeFlow } from '../../flow/record/write.ts';
import { FlowRun } from '../../flow/run.ts';
import { Desktop } from '../../library/desktop.ts';
import type { Action } from '../../protocol/actions.ts';
import { parseChord, parseHeld } from '../../protocol/keys.ts';
import { toTarget, type WrittenTarget } from '../../protocol/targets.ts';
import { ClientInput } from '../../server/mcp/input.ts';
import { News } from '../../server/mcp/news.ts';
import { Teacher } from '../../server/teacher.ts';

export type Who = 'a person' | 'a client';
type Recorder = { act(action: Action): Promise<void>; steps(): Promise<RecordedStep[]> };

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
  /** Gets each desktop ready. */
  files?: Record<string, string>;
  /** What happens before the recording begins. */
  before: (desktop: Desktop, computer: LocalComputer) => Promise<unknown>;
  task: (hands: Hands, computer: LocalComputer) => Promise<unknown>;
  /** What the app has stored or received. */
  outcome: (desktop: Desktop) => Promise<string>;
  vars?: Record<string, string>;
  secrets?: Record<string, string>;
};

async function onNewDesktop<Result>(
  { files = {} }: Pick<Lesson, 'files'>,
  work: (desktop: Desktop, computer: LocalComputer) => Promise<Result>,
): Promise<Result> {
  const computer = await LocalComputer.launch();
  await using desktop = await Desktop.on(computer, { timeout: Number(process.env.TO ?? 30_000) });
  for (const [path, text] of Object.entries(files)) await desktop.writeFile(path, text);
  return await work(desktop, computer);
}

export function record(who: Who, lesson: Lesson, folder: string) {
  return onNewDesktop(lesson, async (desktop, computer) => {
    await lesson.before(desktop, computer);
    const recorder = (who === 'a person' ? person : client)(computer);
    await lesson.task(new Hands(desktop, (action) => recorder.act(action)), computer);
    const outcome = await lesson.outcome(desktop);
    const [steps, path] = [await recorder.steps(), join(folder, 'flow.yaml')];
    const { text } = await writeFlow(path, { name: 'Lesson', steps, vars: lesson.vars });
    return { steps, text, path, outcome };
  });
}

/** Gives the outcome, or why the flow stopped. */
export function replay(path: string, lesson: Pick<Lesson, 'files' | 'outcome' | 'secrets'>, vars = {}) {
  return onNewDesktop(lesson, async (desktop) => {
    const secrets = Object.entries(lesson.secrets ?? {});
    for (const [name, value] of secrets) await desktop.query('declare', { name, value });
    const flow = await loadFlow(path, { knownSecrets: secrets.map(([name]) => name) });
    const run = new FlowRun(flow, desktop, {
      out: `${path}.out`,
      id: 'replay',
      vars,
      signal: new AbortController().signal,
    });
    await run.prepare();
    if ((await run.run(flow.before)) && (await run.run(flow.steps))) return lesson.outcome(desktop);
    return run.result.failures.map(({ title, message }) => `stopped at ${title}: ${message}`).join('\n');
  });
}
