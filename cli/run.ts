import { join } from 'node:path';
import { assertEnforceable } from '../agent/budget.ts';
import { chooseModel } from '../agent/models.ts';
import { usageError } from '../desktop/errors.ts';
import type { RunStatus } from '../trace/events.ts';
import { assertNoRunIn, newRunId, runsFolder } from '../trace/trace.ts';
import { confirmAtTerminal } from './confirm.ts';
import { type DesktopChoice, useDesktop } from './desktop.ts';
import { progressPrinter } from './progress.ts';
import { watchSignals } from './signals.ts';
import { print, tell } from './terminal.ts';

type Flags = DesktopChoice & {
  model?: string;
  open?: string[][];
  out?: string;
  maxTurns?: number;
  maxCost?: number;
  timeout?: number;
  json?: boolean;
};

const exitCodes: Record<Exclude<RunStatus, 'cancelled'>, number> = {
  done: 0,
  failed: 1,
  limit: 3,
  blocked: 3,
  error: 4,
};

export async function runCommand(task: string, flags: Flags): Promise<void> {
  if (task.trim() === '') throw usageError('The task is empty: say in words what the model should do.');
  const choice = chooseModel(flags.model, process.env);
  const limits = { maxTurns: flags.maxTurns, maxCostUsd: flags.maxCost, timeoutMs: flags.timeout };
  assertEnforceable(limits, choice.model);
  const out = flags.out ?? join(runsFolder, newRunId());
  assertNoRunIn(out);

  const { signal, exitCode } = watchSignals();
  const [desktop, { Run }] = await Promise.all([useDesktop(flags), import('../agent/run.ts')]);
  try {
    const options = { task, ...choice, ...limits, out, open: flags.open, signal };
    const result = await new Run(desktop.computer, {
      ...options,
      onEvent: progressPrinter(),
      confirm: confirmAtTerminal,
    }).run();
    tell(`Record: ${out}`);
    if (flags.json) print(JSON.stringify(result));
    else if (result.answer !== null) print(result.answer);
    process.exitCode = result.status === 'cancelled' ? exitCode() : exitCodes[result.status];
  } finally {
    await desktop.close();
  }
}
