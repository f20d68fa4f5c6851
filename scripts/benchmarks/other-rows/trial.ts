// One task: recorded once, and its unedited flow replayed on its own values and on other rows.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../../base/errors.ts';
import { type Entered, enterAll, enterOne } from './enter.ts';
import { faultOfRecording, judge, straysOf, type Verdict } from './judge.ts';
import type { Cue } from './person.ts';
import { record } from './record.ts';
import { freePort, setStage, type Stage } from './stage.ts';
import type { Change, DataRow, Task } from './task.ts';
import { rehearse, teach } from './teach.ts';

export type Trial = { task: Task; flow: string; own: Verdict; rows: Verdict[] };

type Replay = Entered & { change: Change; name: string };

class Replayer {
  readonly #task: Task;
  readonly #flow: string;
  readonly #folder: string;
  readonly #port: number;
  #runs = 0;

  constructor(task: Task, flow: string, folder: string, port: number) {
    [this.#task, this.#flow, this.#folder, this.#port] = [task, flow, folder, port];
  }

  async own(row: DataRow): Promise<Verdict[]> {
    return this.#judge(await this.#replay('own', (stage) => enterOne(this.#flow, stage, row, {})));
  }

  /** After a stop, the remaining rows go on from a new desktop and the app's first data. */
  async rows(rows: DataRow[]): Promise<Verdict[]> {
    const [first] = rows;
    if (!first) return [];
    const replay = await this.#replay(`rows-${++this.#runs}`, (stage) =>
      this.#task.runsOnce ? enterOne(this.#flow, stage, first, first.values) : enterAll(this.#flow, stage, rows),
    );
    if (replay.isRefused)
      return rows.map((row) => ({
        row,
        outcome: row.mustStop ? 'right' : 'stopped',
        reason: `The flow is refused: ${replay.claims[0]?.stop?.replaceAll(this.#flow, basename(this.#flow))}`,
      }));
    const later = rows.filter((row) => !replay.claims.some((claim) => claim.row === row));
    return [...(await this.#blame(replay)), ...(await this.rows(later))];
  }

  /** Finds out which rows of a run have stored something that none asked for. */
  async #blame(replay: Replay): Promise<Verdict[]> {
    const { claims, change } = replay;
    const verdicts = this.#judge(replay);
    const strays = straysOf(this.#task, claims, change);
    if (claims.length === 1 || strays.length === 0) return verdicts;
    const apart: Verdict[] = [];
    for (const { row } of claims) apart.push(...(await this.rows([row])));
    // Harm that only the rows together do counts against all of them.
    const isFound = apart.some(({ outcome }) => outcome !== 'right' && outcome !== 'stopped');
    return isFound ? apart : verdicts;
  }

  #judge({ claims, change, name }: Replay): Verdict[] {
    return judge(this.#task, claims, change).map((each) => ({ ...each, reason: `[${name}] ${each.reason}` }));
  }

  async #replay(name: string, enter: (stage: Stage) => Promise<Entered>): Promise<Replay> {
    await using stage = await setStage(this.#task.app, join(this.#folder, name), this.#port);
    return { ...(await enter(stage)), change: stage.change(), name };
  }
}

async function cuesOf(task: Task, folder: string, port: number): Promise<Cue[]> {
  await using stage = await setStage(task.app, join(folder, 'rehearsal'), port);
  return await rehearse(task, stage, port);
}

async function flowOf(task: Task, folder: string, port: number): Promise<string> {
  const cues = task.isTaught && (await cuesOf(task, folder, port));
  await using stage = await setStage(task.app, join(folder, 'recording'), port);
  const flow = await (cues ? teach(task, cues, stage, port) : record(task, stage, port));
  const fault = faultOfRecording(task, stage.change());
  if (fault) throw new Error(`The task itself went wrong.\n${fault}`);
  return flow;
}

/** A task that cannot be recorded, or fails on its own values, counts as stopped in every row. `skipsOwn` leaves that replay out. */
export async function tryTask(task: Task, folder: string, { skipsOwn = false } = {}): Promise<Trial> {
  // The flow holds a web app's address, so every run of it gets the same port.
  const port = await freePort();
  const ownRow = { values: task.own, about: 'its own values', mustStop: false };
  const stopped = (row: DataRow, reason: string): Verdict => ({ row, outcome: 'stopped', reason });
  let flow: string;
  try {
    flow = await flowOf(task, folder, port);
  } catch (error) {
    const rows = task.rows.map((row) => stopped(row, 'There is no flow.'));
    return { task, flow: '', own: stopped(ownRow, `Not recorded: ${messageOf(error)}`), rows };
  }
  const replayer = new Replayer(task, flow, folder, port);
  const [own = stopped(ownRow, 'It was not tried.')] = skipsOwn ? [] : await replayer.own(ownRow);
  const untried = task.rows.map((row) => stopped(row, 'The flow fails on its own values.'));
  const rows = skipsOwn || own.outcome === 'right' ? await replayer.rows(task.rows) : untried;
  return { task, flow: readFileSync(flow, 'utf8'), own, rows };
}
