// Records a task through the real loop, and replays its flow on a desktop that has changed.
import { join } from 'node:path';
import { findModel } from '../../../agent/models.ts';
import type { Conversation } from '../../../agent/provider.ts';
import { emptyReply } from '../../../agent/providers/replies.ts';
import { Run, type RunOptions } from '../../../agent/run.ts';
import { contains } from '../../../base/geometry.ts';
import { sleep } from '../../../base/poll.ts';
import { nodeAt } from '../../../desktop/find/identify.ts';
import { LocalComputer } from '../../../desktop/local.ts';
import { checkerFor, parseChecks } from '../../../flow/expect-file.ts';
import { loadFlow } from '../../../flow/load.ts';
import { stepsOfRun } from '../../../flow/record/from-run.ts';
import { writeFlow } from '../../../flow/record/write.ts';
import { FlowRun } from '../../../flow/run.ts';
import { Desktop } from '../../../library/desktop.ts';
import { type Action, targetOf } from '../../../protocol/actions.ts';
import type { RunResult } from '../../../trace/events.ts';
import { writeTaskFiles } from './files.ts';
import { type Move, password, type Task } from './tasks.ts';

export const changes = ['moved window', 'screen size', 'reordered fields', 'theme', 'slow app'] as const;
export type Change = (typeof changes)[number];

/** `clicked` has the role and name of each control that was clicked. */
export type Recorded = { task: Task; flow: string; text: string; outcome: string; clicked: Set<string> };
export type Replayed = { passed: boolean; failure?: string; rightOutcome: boolean; wrongClicks: string[] };

/** Looks at the screen, as a model would, and gives its next action. */
export type Turn = (desktop: Desktop) => Promise<Action>;

async function toAction(move: Move, desktop: Desktop): Promise<Action> {
  if ('type' in move) return move;
  const { x, y, width, height } = await ('beside' in move ? move.beside : move)(desktop).boundingBox();
  return { type: 'click', x: x + ('dx' in move ? move.dx : width >> 1), y: y + (height >> 1) };
}

/** Makes one move a turn, and then says that it is done. */
function scripted(moves: Turn[], desktop: Desktop): Conversation {
  let turn = 0;
  return {
    say: () => undefined,
    answer({ outcomes: [outcome] }) {
      if (outcome?.status !== 'ok') turn--;
    },
    async send() {
      const move = moves[turn++];
      if (!move) return { ...emptyReply(), kind: 'final', text: 'Done.' };
      return {
        ...emptyReply(),
        kind: 'calls',
        calls: [{ id: `${turn}`, steps: [{ kind: 'action', action: await move(desktop) }] }],
      };
    },
  };
}

export function runScripted(
  computer: LocalComputer,
  desktop: Desktop,
  moves: Turn[],
  options: Pick<RunOptions, 'task' | 'out' | 'open' | 'check' | 'forFlow'>,
): Promise<RunResult> {
  return new Run(computer, {
    ...options,
    model: findModel('gpt-6.2-sol'),
    apiKey: 'unused',
    maxTurns: moves.length + 25,
    follows: { id: '', said: [], record: [], conversation: scripted(moves, desktop) },
  }).run();
}

async function start(given: Change[]): Promise<{ computer: LocalComputer; desktop: Desktop; clicked: Set<string> }> {
  const computer = await LocalComputer.launch({ size: given.includes('screen size') ? '1600x1000' : undefined });
  const desktop = await Desktop.on(computer, { timeout: 30_000 });
  await writeTaskFiles(desktop, given.includes('reordered fields'));
  const clicked = new Set<string>();
  computer.gate.hooks.add({
    async before({ action }) {
      const point = action.type === 'click' && targetOf(action);
      if (!point) return;
      const { windows, popups } = await (await computer.machine.tree()).snapshot();
      const inPopup = popups.some((popup) => contains(popup, point));
      const window = windows.find((each) => (inPopup ? nodeAt(each, point, true) : contains(each.box, point)));
      const node = window && nodeAt(window, point, inPopup);
      // A replay clicks into fields, and on boxes, that the run reached by keyboard. The outcome shows a wrong one.
      if (node && node.role !== 'textbox' && node.role !== 'checkbox')
        clicked.add(`${node.role} ${node.label ?? node.name}`);
    },
  });
  return { computer, desktop, clicked };
}

export async function record(task: Task, folder: string): Promise<Recorded> {
  const { computer, desktop, clicked } = await start([]);
  try {
    const checks = parseChecks(task.checks);
    const out = join(folder, 'run');
    const moves = task.moves.map((move) => () => toAction(move, desktop));
    const result = await runScripted(computer, desktop, moves, {
      task: task.name,
      out,
      open: [task.open],
      check: checkerFor(checks, computer, out),
      forFlow: { checks: { file: 'checks', text: checks.text } },
    });
    if (!result.verified) throw new Error(`${task.name}: ${result.reason} ${result.checks?.[0]?.message ?? ''}`);
    const flow = join(folder, 'flow.yaml');
    return {
      task,
      flow,
      text: (await writeFlow(flow, await stepsOfRun(out))).text,
      outcome: await task.outcome(desktop),
      clicked,
    };
  } finally {
    await computer.close();
  }
}

async function moveWindow(desktop: Desktop): Promise<void> {
  const grip = async (): Promise<{ x: number; y: number }> => {
    const { x = 0, y = 0, width = 0 } = (await desktop.windows())[0]?.box ?? {};
    return { x: x + (width >> 1), y: y - 12 };
  };
  const top = await grip();
  // A maximized window is restored first, and gets room for its menus.
  if (top.y < 20)
    await desktop.exec([
      'xdotool',
      'mousemove',
      `${top.x}`,
      `${top.y}`,
      'click',
      '--repeat',
      '2',
      '1',
      'sleep',
      '0.5',
      'getactivewindow',
      'windowsize',
      '1000',
      '620',
      'windowmove',
      '40',
      '40',
      'sleep',
      '0.5',
    ]);
  const from = await grip();
  await desktop.act({ type: 'drag', path: [from, { x: from.x + 170, y: from.y + 60 }] });
}

/** Lets the app run for a quarter of the time, in pauses far longer than a settled screen needs. */
async function throttle(computer: LocalComputer, signal: AbortSignal): Promise<void> {
  const { x, windows } = computer.machine;
  const [pid] = await x.pids(await windows.active());
  while (pid && !signal.aborted) {
    process.kill(pid, 'SIGSTOP');
    await sleep(300);
    process.kill(pid, 'SIGCONT');
    await sleep(100);
  }
}

export async function replay(recorded: Recorded, given: Change[], out: string): Promise<Replayed> {
  const { computer, desktop, clicked } = await start(given);
  const ended = new AbortController();
  let throttling: Promise<void> | undefined;
  try {
    await desktop.query('declare', { name: 'PASSWORD', value: password });
    const flow = await loadFlow(recorded.flow, { knownSecrets: ['PASSWORD'] });
    for (const step of given.includes('theme') ? flow.before : []) {
      if (step.kind === 'open')
        step.args.env = {
          GTK_THEME: 'Adwaita:dark',
          GDK_DPI_SCALE: '1.15',
          GTK2_RC_FILES: '/dev/null',
          QT_STYLE_OVERRIDE: 'Windows',
          QT_FONT_DPI: '110',
        };
    }
    const run = new FlowRun(flow, desktop, { out, id: 'replay', signal: new AbortController().signal });
    await run.prepare();
    await run.run(flow.before);
    if (given.includes('moved window')) await moveWindow(desktop);
    if (given.includes('slow app')) throttling = throttle(computer, ended.signal);
    const passed = await run.run(flow.steps);
    ended.abort();
    await throttling;
    // A typed secret reads as its name.
    const outcome = (await recorded.task.outcome(desktop).catch(() => '')).replaceAll('${PASSWORD}', password);
    const wrongClicks = [...clicked].filter((control) => !recorded.clicked.has(control));
    const [failure] = run.result.failures;
    return {
      passed,
      failure: failure && `${failure.title}: ${failure.message}`,
      rightOutcome: outcome === recorded.outcome,
      wrongClicks,
    };
  } finally {
    ended.abort();
    await throttling;
    await computer.close();
  }
}
