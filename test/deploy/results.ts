// The results of shards, made up.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type FlowResult, overallStatus, type Results } from '../../flow/results.ts';
import { project } from '../flow/project.ts';

export const startedAt = '2026-03-02T09:00:00.000Z';

export function flow(name: string, more: Partial<FlowResult> = {}): FlowResult {
  const lists = { steps: [], failures: [], apps: [], kept: [] };
  return { name, file: `${name}.yaml`, status: 'done', startedAt, durationMs: 5, ...lists, ...more };
}

export function shard(index: number, count: number, flows: FlowResult[], suite?: string): Results {
  return { version: 1, status: overallStatus(flows), startedAt, durationMs: 9, shard: { index, count, suite }, flows };
}

export function entered(numbers: number[], digest = 'same') {
  const read = [{ name: 'booking', value: '=1', source: 'tree' }];
  const rows = numbers.map((row) => ({ row, key: `k${row}`, status: 'done' as const, read }));
  return [flow('entry', { rows, sheet: { key: 'Id', reads: ['booking'], rows: 3, digest } })];
}

export const failure = {
  code: 'not_found',
  message: '<b>',
  file: 'b.yaml',
  line: 2,
  title: 'click',
  screenshot: '2/f.png',
};
export const failed = flow('b', { status: 'failed', failures: [failure] });
export const first = shard(1, 2, [flow('a'), flow('c')]);
export const second = shard(2, 2, [flow('b')]);

export function folderOf(...shards: unknown[]) {
  const json = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
  return project(Object.fromEntries(shards.map((each, at) => [`s ${at + 1}/results.json`, json(each)])));
}

export const reportsIn = (folder: string) =>
  ['results.json', 'report.html', 'junit.xml'].map((name) => readFileSync(join(folder, name), 'utf8'));
