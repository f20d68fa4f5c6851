import type { Tone } from '../../trace/report/html.ts';
import type { FlowResult, RowResult, StepResult } from '../results.ts';

export const tones: Record<FlowResult['status'] | StepResult['status'] | RowResult['status'], Tone> = {
  done: 'good',
  ok: 'good',
  failed: 'bad',
  error: 'bad',
  blocked: 'warn',
  cancelled: 'warn',
  skipped: 'plain',
  uncertain: 'warn',
  pending: 'plain',
};
