// The wording that the list, JUnit and the page share.
import type { AppRecord } from '../../desktop/apps.ts';
import type { Failure, FlowResult } from '../results.ts';

export const statusWords: Record<FlowResult['status'], string> = {
  done: 'passed',
  failed: 'failed',
  blocked: 'blocked',
  error: 'broke',
  cancelled: 'interrupted',
  skipped: 'not run',
};

export const titleOf = ({ name, repeat }: FlowResult): string => (repeat ? `${name} (repeat ${repeat})` : name);

export const duration = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

export function tally(flows: FlowResult[]): string {
  const counts = Object.entries(statusWords).flatMap(([status, word]) => {
    const count = flows.filter((flow) => flow.status === status).length;
    return count > 0 ? [`${count} ${word}`] : [];
  });
  return counts.join(', ') || 'No flows';
}

export function endingOf({ running, signal, code }: AppRecord): string {
  return running ? 'still running' : signal ? `ended by ${signal}` : `exited with code ${code}`;
}

export function describeFailure({ file, line, title, code, message }: Failure): string {
  return `${file}:${line}: ${title}\n${code}: ${message}`;
}
