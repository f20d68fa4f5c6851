// Saves a run as a flow, and tells its user what to do next.
import type { Recording } from '../flow/record/recorded-step.ts';
import { freePath, writeFlow } from '../flow/record/write.ts';
import { tell } from './terminal.ts';

export async function saveFlowAs(wanted: string, recording: Recording): Promise<void> {
  // The name may have been taken during the run.
  const path = await freePath(wanted);
  await writeFlow(path, recording);
  tell(`Flow: ${path}. Review it, then replay it with "deskhand test".`);
}
