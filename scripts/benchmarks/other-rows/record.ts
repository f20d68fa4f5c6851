// Has a scripted model do a task through the real loop, and saves the run as a flow.
import { join } from 'node:path';
import { LocalComputer } from '../../../desktop/local.ts';
import { stepsOfRun } from '../../../flow/record/from-run.ts';
import { writeFlow } from '../../../flow/record/write.ts';
import { Desktop } from '../../../library/desktop.ts';
import { runScripted, type Turn } from '../replay/trial.ts';
import type { Stage } from './stage.ts';
import type { Task } from './task.ts';

/** A model looks once more before it says that it is done, and no model answers within a second. */
const lastLook: Turn = async () => ({ type: 'wait', ms: 1000 });

/** Gives the flow's path. */
export async function record(task: Task, stage: Stage, port: number): Promise<string> {
  const computer = await LocalComputer.launch({ files: stage.files, home: stage.home });
  try {
    const out = join(stage.folder, 'run');
    const result = await runScripted(
      computer,
      await Desktop.on(computer, { timeout: 30_000 }),
      [...task.moves, lastLook],
      {
        task: task.text.replaceAll(/\$\{(\w+)\}/g, (written, name: string) => task.own[name] ?? written),
        out,
        open: [task.app.open(port)],
        forFlow: { vars: task.own },
      },
    );
    if (result.status !== 'done') throw new Error(`The run ended as ${result.status}: ${result.reason}`);
    const flow = join(stage.folder, 'flow.yaml');
    await writeFlow(flow, await stepsOfRun(out));
    return flow;
  } finally {
    await computer.close();
  }
}
