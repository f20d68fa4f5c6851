// `act` with a flow's steps. Stdout has only what they have read.
import { checkSteps, parseSteps, runLoose, valuesRead } from '../flow/loose.ts';
import { describeFailure } from '../flow/report/words.ts';
import { statusOf, type StepResult } from '../flow/results.ts';
import { Desktop } from '../library/desktop.ts';
import type { Asker } from '../protocol/questions.ts';
import { askAtTerminal } from './confirm.ts';
import { tellProblems } from './data-run.ts';
import { onRunningDesktop, type RunningFlags } from './running.ts';
import { watchSignals } from './signals.ts';
import { print, tell, tellLines } from './terminal.ts';
import { exitCodes, listStep } from './test-list.ts';

export type StepFlags = RunningFlags & { var?: Record<string, string>; stepTimeout?: number };

function onStep(step: StepResult): void {
  listStep(step);
  for (const note of step.notes ?? []) tell(`    ${note}`);
}

const alsoAsk: Asker = (question, asking) => {
  tell(`Waiting for a person: ${question.reason}`);
  return askAtTerminal(question, asking);
};

export async function actSteps(texts: string[], { url, var: vars, stepTimeout }: StepFlags): Promise<void> {
  try {
    const parsed = parseSteps(texts, 'argument');
    await onRunningDesktop({ url }, async (computer) => {
      const flow = await checkSteps(parsed, { vars, secrets: (await computer.query('guards', {})).secrets });
      // Steps that have begun wait for a hand-back, but none begins while a person holds control.
      await computer.act({ actions: [] });
      const { signal, exitCode } = watchSignals();
      const desktop = await Desktop.on(computer, { signal, timeout: stepTimeout });
      const result = await runLoose(flow, desktop, { vars, signal, onStep, alsoAsk });
      for (const line of valuesRead(result)) print(line);
      for (const path of result.kept) tell(`Kept: ${path}`);
      for (const failure of result.failures) tellLines(describeFailure(failure));
      const status = statusOf(result.failures[0]);
      process.exitCode = status === 'cancelled' ? exitCode() : exitCodes[status];
    });
  } catch (error) {
    tellProblems(error);
  }
}
